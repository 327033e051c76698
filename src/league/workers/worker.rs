//! One worker plays the matches of a deal that the log does not hold yet, and has them logged.

use std::{mem, sync::atomic::Ordering::Relaxed, time::Duration};

use anyhow::{Context, Result};

use super::WorkerPool;
use crate::{
    league::{Ending, League},
    process::check_room,
    record::{ForfeitKind, Record},
    referee::{MatchSpec, NoResult, Opening, Referee, SeatedPlayer},
    threads::lock,
    tournament::{Deal, MatchId, Settings},
};

pub(super) struct Worker<'a, 'r> {
    pub pool: &'a WorkerPool<'a>,
    pub referee: &'a mut Referee<'r>,
    /// For each bot, this is how often its files had been saved again when this worker last looked.
    pub rewrites_seen: Vec<u64>,
}

/// What has happened to the files of a match's bots since a worker last looked.
#[derive(PartialEq)]
enum Code {
    Untouched,
    /// A file was saved again, with the same content.
    Rewritten,
    Changed,
}

impl Worker<'_, '_> {
    /// Returns the ranks of each of the deal's matches, or `None` if one is left unplayed.
    pub async fn play_deal(&mut self, deal: &Deal) -> Result<Option<Vec<Vec<u32>>>> {
        let mut results = Vec::with_capacity(deal.matches.len());
        for (id, seating) in &deal.matches {
            results.push(match self.pool.league.logged.ranks(*id, seating.len()) {
                Some(ranks) => Some(ranks),
                None => self.play_match(deal, *id, seating).await?,
            });
        }
        Ok(results.into_iter().collect())
    }

    async fn play_match(
        &mut self,
        deal: &Deal,
        id: MatchId,
        seating: &[usize],
    ) -> Result<Option<Vec<u32>>> {
        let pool = self.pool;
        let interrupted = || {
            lock(&pool.progress).cut = Some(Ending::Interrupted);
            Ok(None)
        };
        if pool.options.stop.soon.load(Relaxed) {
            return interrupted();
        }
        let entry = &pool.league.manifest.settings.plan.games[deal.entry];
        let game = &pool.league.games[deal.entry];
        let check_rules =
            || game.files.watch.check().with_context(|| format!("the rules of {}", entry.game));
        let seat = |&bot: &usize| {
            let player = &pool.league.players[bot];
            let benched = lock(&pool.bench).sits_out(bot, deal.entry);
            SeatedPlayer { player, benched, params: deal.params.get(bot).unwrap_or(&player.params) }
        };
        let (book, no_opening) = (pool.league.books[deal.entry].as_ref(), Opening::default());
        let spec = MatchSpec {
            id: id.to_string(),
            round: (!deal.is_graded()).then_some(deal.round),
            setup: &game.setup,
            clock: entry.clock,
            opening: book.map_or(&no_opening, |book| book.opening(deal.book_turn)),
            shares_cards: entry.same_deals || deal.is_graded(),
            opening_plies: entry.opening_plies,
            seed: deal.seed,
            seats: seating.iter().map(seat).collect(),
        };
        let mut outcome = self.referee.play(&spec).await;
        check_rules()?;
        let mut code = self.check_code(seating)?;
        if code == Code::Rewritten {
            // A process may have read a file while it was different, so all start again.
            while self.referee.close_idle().await.is_some() {}
            outcome = self.referee.play(&spec).await;
            check_rules()?;
            // Only a change counts now, or a bot that saves its own files could never finish.
            code = self.check_code(seating)?;
        }
        if code == Code::Changed {
            lock(&pool.progress).cut.get_or_insert(Ending::Changed);
            return Ok(None);
        }
        let mut played = match outcome {
            Ok(played) => played,
            Err(NoResult::Interrupted) => return interrupted(),
            // The signal that stops the run may have killed the rules program.
            Err(NoResult::Rules(_)) if pool.options.stop.now.load(Relaxed) => return interrupted(),
            Err(NoResult::MachineTooBusy) => {
                lock(&pool.progress).unplayed += 1;
                return Ok(None);
            }
            Err(no_result) => return Err(no_result.into()),
        };
        played.record.leg = deal.leg;
        if !self.can_blame_bots(&played.record).await? {
            return interrupted();
        }
        pool.writer.write(&played, seating)?;
        for (seat, &bot) in seating.iter().enumerate() {
            let (moved, forfeit) = (played.seats[seat].moved, played.record.forfeit(seat));
            if spec.seats[seat].benched.is_none()
                && lock(&pool.bench).note(bot, deal.entry, moved, forfeit)
            {
                let (name, game) = (&played.record.bots[seat], &entry.game);
                tracing::warn!("{name} is benched in {game}: it never gets as far as a move");
            }
        }
        (pool.options.observer)(&played.record)?;
        Ok(Some(played.record.ranks))
    }

    /// Looks at the files of these bots. A change is an error, unless the league is a ladder.
    fn check_code(&mut self, bots: &[usize]) -> Result<Code> {
        let League { watches, players, manifest, .. } = self.pool.league;
        let mut code = Code::Untouched;
        for &bot in bots {
            let rewrites = match watches[bot].check() {
                Err(_) if manifest.settings.plan.format.is_open_ended() => {
                    return Ok(Code::Changed);
                }
                checked => checked.with_context(|| format!("bot `{}`", players[bot].name))?,
            };
            if mem::replace(&mut self.rewrites_seen[bot], rewrites) != rewrites {
                code = Code::Rewritten;
            }
        }
        Ok(code)
    }

    /// A crash or a timeout can be the machine's fault. This returns false when the run is being
    /// killed, and an error when the machine has no room left for the bots.
    async fn can_blame_bots(&self, record: &Record) -> Result<bool> {
        let has =
            |kind| record.forfeits.iter().any(|forfeit| forfeit.kind == kind && !forfeit.benched);
        if !has(ForfeitKind::Crash) && !has(ForfeitKind::Timeout) {
            return Ok(true);
        }
        // Slurm signals every process of a job, and the bots may hear of it before the referee.
        if std::env::var_os("SLURM_JOB_ID").is_some() {
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
        let Settings { plan, bots, .. } = &self.pool.league.manifest.settings;
        check_room(bots.iter().map(|bot| bot.limits.scratch).max().filter(|_| plan.sandbox))?;
        Ok(!self.pool.options.stop.now.load(Relaxed))
    }
}
