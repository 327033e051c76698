//! The course of a match: the start, the plies, the forfeits and the end.

use std::{borrow::Cow, collections::BTreeMap, time::SystemTime};

use serde_json::Value;

use super::{
    BotProcess, EXIT_TIME, MatchSpec, NoResult, PlayedMatch, PlayerKind, Referee, SeatedPlayer,
    bank_loss::BankLoss,
    fault::{BotFault, RequestError},
    match_spec::{Restart, SeatReport},
    match_state::{MatchState, SeatTerms},
    person,
};
use crate::{
    process::{Program, StartError},
    protocol::{Answer, Awaited, Info},
    record::{self, Forfeit, ForfeitKind, Record},
    rules::RulesError,
    seed::{Rng, Seed},
};

/// On a machine that is too busy, a match is begun this many times before it is left unplayed.
const TRIES: usize = 3;

/// An opening that passed the check of the settings needs far fewer tries than this.
const OPENING_TRIES: usize = 100_000;

impl Referee<'_> {
    pub async fn play(&mut self, spec: &MatchSpec<'_>) -> Result<PlayedMatch, NoResult> {
        let (cards, opening) =
            spec.opening.draw(spec.setup, spec.seed, spec.opening_plies, OPENING_TRIES)?;
        let terms = |(seat, seated): (usize, &SeatedPlayer)| SeatTerms {
            seed: spec.seed.derive("bot", &[&[seat as u8]]).bits() as u32 >> 1,
            clock: spec.clock.with(seated.player.odds),
            params: seated.params.clone(),
        };
        // An idle process gets its `end` now, unless its bot plays on and a `start` will follow.
        for bot in self.idle.iter_mut().filter(|bot| !bot.child.pipes.outbox.is_empty()) {
            let is_seated =
                |seat: &SeatedPlayer| seat.player.name == bot.player_name && seat.benched.is_none();
            if !spec.seats.iter().any(is_seated) {
                bot.child.send_without_waiting();
            }
        }
        for attempt in 1..=TRIES {
            self.fairness.always_pause = attempt > 1;
            let in_play = MatchInPlay {
                referee: self,
                spec,
                state: MatchState::new(
                    spec.setup,
                    cards,
                    spec.seats.iter().enumerate().map(terms).collect(),
                )?,
                cards,
                started_at: SystemTime::now(),
                bots: spec.seats.iter().map(|_| None).collect(),
                reports: spec.seats.iter().map(|_| SeatReport::default()).collect(),
                forfeits: Vec::new(),
                info: BTreeMap::new(),
            };
            match in_play.play(&opening).await {
                Err(why @ NoResult::MachineTooBusy) => tracing::debug!("match {}: {why}", spec.id),
                result => return result,
            }
        }
        Err(NoResult::MachineTooBusy)
    }
}

struct MatchInPlay<'a, 'r> {
    referee: &'a mut Referee<'r>,
    spec: &'a MatchSpec<'a>,
    state: MatchState<'a>,
    /// The match was dealt with this seed.
    cards: Seed,
    started_at: SystemTime,
    /// A seat has a process here from when it is ready until it fails or the match ends.
    bots: Vec<Option<BotProcess>>,
    reports: Vec<SeatReport>,
    forfeits: Vec<Forfeit>,
    info: BTreeMap<usize, Value>,
}

impl MatchInPlay<'_, '_> {
    async fn play(mut self, opening: &[String]) -> Result<PlayedMatch, NoResult> {
        for text in opening {
            if self.state.play(text, None)?.is_err() {
                return Err(self.spec.setup.unrepeatable().into());
            }
        }
        // The bots start one at a time, so that each has the core for its whole `start_time`.
        for (seat, place) in self.spec.seats.iter().enumerate() {
            if let Some(forfeit) = &place.benched {
                self.forfeits.push(Forfeit { seat, ply: None, ..forfeit.clone() });
            } else if let PlayerKind::Program(program) = &place.player.kind {
                let forfeit = self.start(seat, program).await?;
                self.forfeits.extend(forfeit);
            }
        }
        let mut random_moves = None;
        while let Some(seat) = self.state.position.to_move()
            && self.bots.len() - self.forfeits.len() > 1
        {
            let resign_after = match self.spec.seats[seat].player.kind {
                PlayerKind::RandomOpponent { resign_after } => Some(resign_after),
                _ => None,
            };
            let has_left = self.forfeits.iter().any(|forfeit| forfeit.seat == seat);
            let think_time = || self.reports.iter().map(|report| report.think_time).sum();
            if !has_left && resign_after.is_some_and(|resign_after| resign_after < think_time()) {
                self.resign(seat);
            } else if has_left || resign_after.is_some() {
                let seed = || Rng::new(self.spec.seed.derive("stand-in", &[]));
                self.state.play_random(seat, random_moves.get_or_insert_with(seed))?;
            } else if let Err(error) = self.turn(seat).await {
                let forfeit = self.remove_bot(seat, error, Some(self.state.plies.len())).await?;
                self.forfeits.push(forfeit);
            }
        }
        self.check_rules()?;
        Ok(self.finish(opening.len()).await)
    }

    /// Makes sure that a rules program has not caused this result by a bug. Asking everything twice
    /// would halve the speed, so that is done after a forfeit, and otherwise ever more seldom.
    fn check_rules(&mut self) -> Result<(), RulesError> {
        let setup = self.spec.setup;
        if setup.rules.program().is_none() {
            return Ok(());
        }
        let finished = self.referee.finished.entry(setup.name().into()).or_default();
        *finished += 1;
        let is_due = *finished < 4 || finished.is_power_of_two() || !self.forfeits.is_empty();
        if is_due { setup.confirm_repeatable() } else { setup.confirm_answers() }
    }

    /// Gets a bot ready, in a process from an earlier match if there is one, or returns its forfeit.
    async fn start(&mut self, seat: usize, program: &Program) -> Result<Option<Forfeit>, NoResult> {
        let name = &self.spec.seats[seat].player.name;
        let (params, mut program) = (self.spec.seats[seat].params, Cow::Borrowed(program));
        if !params.is_empty() {
            program.to_mut().arguments = params.fill_in(&program.arguments);
        }
        let hidden = self.spec.setup.has_secret_seed().then_some(self.cards);
        let mut idle = self.referee.take_idle(name, &program, hidden);
        loop {
            let is_reused = idle.is_some();
            let started = match idle.take() {
                Some(bot) => Ok(bot),
                None => self.referee.start_process(name, &program).await,
            };
            let bot = match started {
                Ok(bot) => self.bots[seat].insert(bot),
                Err(error @ StartError::Unrunnable(_)) => {
                    let (kind, detail) = (ForfeitKind::Crash, error.to_string());
                    return Ok(Some(Forfeit { seat, ply: None, kind, detail, benched: false }));
                }
                Err(error) => return Err(NoResult::Start(error)),
            };
            (bot.seat, bot.earlier_cpu, bot.bank_loss) = (seat, bot.cpu, BankLoss::default());
            if let Some(cards) = hidden {
                bot.seen.add(cards, self.spec.shares_cards || self.spec.opening.seed.is_some());
            }
            let forfeit =
                match self.referee.await_answer(bot, &mut self.state, Awaited::Ready).await {
                    Ok((_, time)) => {
                        self.reports[seat].start_time = time;
                        return Ok(None);
                    }
                    Err(error) => self.remove_bot(seat, error, None).await?,
                };
            // What a process did after its last match must not cost it this one.
            if !is_reused {
                return Ok(Some(forfeit));
            }
            let cause = match forfeit.kind {
                ForfeitKind::Timeout => "was not ready for the next match within `start_time`",
                _ => forfeit.cause(),
            };
            let (cause, debug) = (cause.to_owned(), self.reports[seat].debug.clone());
            self.reports[seat].restart = Some(Restart { cause, debug });
        }
    }

    async fn turn(&mut self, seat: usize) -> Result<(), RequestError> {
        let (report, ply) = (&mut self.reports[seat], self.state.plies.len());
        let awaited = Awaited::Move { ply };
        let (answer, time) = match &mut self.bots[seat] {
            Some(bot) => self.referee.await_answer(bot, &mut self.state, awaited).await?,
            None => person::ask_move(&mut self.state, seat)?,
        };
        report.think_time += time;
        report.longest_ply = report.longest_ply.max(time);
        let Answer::Move { text, info, names_ply } = answer else {
            self.resign(seat);
            return Ok(());
        };
        if let Err(rule) = self.state.play(&text, Some(time))? {
            let may_be_stale = report.moved && !names_ply && rule.could_be_a_move();
            let fault = if may_be_stale { BotFault::IllegalOrStale } else { BotFault::Illegal };
            return Err(RequestError::Fault(fault(text, rule)));
        }
        report.moved = true;
        match info {
            Info::None => {}
            Info::Kept(info) => drop(self.info.insert(ply, info)),
            Info::Dropped => report.dropped_info = true,
        }
        Ok(())
    }

    /// Ends the process of a seat that failed, and returns the forfeit for that.
    async fn remove_bot(
        &mut self,
        seat: usize,
        error: RequestError,
        ply: Option<usize>,
    ) -> Result<Forfeit, NoResult> {
        if let RequestError::NoResult(no_result) = error {
            return Err(no_result);
        }
        let bot = self.bots[seat].take().expect("only a process can be at fault");
        let earlier_cpu = bot.earlier_cpu;
        let (forfeit, ended) = self.referee.end_failed_process(bot, error, ply).await?;
        self.reports[seat].cpu = ended.cpu.saturating_sub(earlier_cpu);
        self.reports[seat].debug += &ended.debug;
        Ok(forfeit)
    }

    fn resign(&mut self, seat: usize) {
        let (ply, kind) = (Some(self.state.plies.len()), ForfeitKind::Resign);
        self.forfeits.push(Forfeit { seat, ply, kind, detail: "resigned".into(), benched: false });
    }

    async fn finish(mut self, opening_plies: usize) -> PlayedMatch {
        let (spec, scores) = (self.spec, self.state.position.scores());
        let ranks = record::ranks(self.bots.len(), scores.as_deref(), &self.forfeits);
        for mut bot in self.bots.into_iter().flatten() {
            let (seat, report) = (bot.seat, &mut self.reports[bot.seat]);
            self.referee.queue_line(&mut bot, |out| self.state.write_end(seat, &ranks, out));
            if self.referee.settings.restart {
                let ended = self.referee.host.close(bot.child, EXIT_TIME).await;
                report.cpu = ended.cpu;
                report.debug += &ended.debug;
            } else {
                // The `end` stays in the outbox. Sent with the next `start`, it saves a system call
                // and two switches between processes.
                bot.cpu = bot.child.cpu();
                report.cpu = bot.cpu.saturating_sub(bot.earlier_cpu);
                report.debug += &bot.child.pipes.take_debug();
                self.referee.keep_idle(bot).await;
            }
        }

        let players = || spec.seats.iter().map(|seat| seat.player);
        let reports = || self.reports.iter();
        let (seats, has_odds) = (self.state.seats, players().any(|player| !player.odds.is_none()));
        let movers = self.state.plies.iter().filter(|_| !self.info.is_empty()).map(|ply| ply.seat);
        let record = Record {
            movers: movers.collect(),
            format: record::FORMAT,
            id: spec.id.clone(),
            game: spec.setup.name().into(),
            options: spec.setup.options().clone(),
            deal: spec.seed.derive("name", &[]).label(),
            seed: self.cards,
            bots: players().map(|player| player.name.clone()).collect(),
            moves: self.state.plies.into_iter().map(|ply| ply.text).collect(),
            scores,
            ranks,
            forfeits: self.forfeits,
            round: spec.round,
            leg: 0,
            opening_plies,
            opening_line: spec.opening.line,
            max_plies: spec.setup.max_plies(),
            rules: spec.setup.rules.identity().cloned(),
            clock: spec.clock,
            clocks: seats.iter().filter(|_| has_odds).map(|seat| seat.clock).collect(),
            bot_seeds: seats.iter().map(|seat| seat.seed).collect(),
            params: seats.into_iter().map(|seat| seat.params).collect(),
            started_at: humantime::format_rfc3339_millis(
                self.started_at.max(SystemTime::UNIX_EPOCH),
            )
            .to_string(),
            fingerprints: players().map(|player| player.fingerprint.clone()).collect(),
            source_hashes: players().map(|player| player.source_hash.clone()).collect(),
            times_us: self.state.times_us,
            think_us: reports().map(|report| report.think_time.as_micros() as u64).collect(),
            cpu_us: reports().map(|report| report.cpu.as_micros() as u64).collect(),
            what_ifs: self.state.what_ifs,
            info: self.info,
            version: env!("CARGO_PKG_VERSION").into(),
        };
        PlayedMatch { record, seats: self.reports }
    }
}
