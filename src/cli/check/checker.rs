//! Plays the matches of a check, and collects what they show.

use std::time::Duration;

use anyhow::Result;

use super::finding::{Finding, Severity, short_time};
use crate::{
    record::{Clock, Forfeit, ForfeitKind},
    referee::{MatchSpec, Opening, PlayedMatch, Player, PlayerKind, Referee, SeatedPlayer},
    roster::LoadedGame,
    seed::Seed,
    text::count,
};

/// To keep a match short, the opponents resign once the bot has thought for this long in all.
const RESIGN_AFTER: Duration = Duration::from_secs(2);

/// The check waits at most this long past the clock, to tell a slow bot from a silent one.
const OVERTIME_MS: u64 = 3000;

/// A game to check the bot in.
pub(super) struct CheckedGame {
    pub loaded: LoadedGame,
    pub opening_plies: usize,
    pub clock: Clock,
}

pub(super) struct Checker<'a, 'r> {
    referee: &'a mut Referee<'r>,
    bot: &'a Player,
    seed: Seed,
    findings: Vec<Finding>,
    /// The bot's output in its last match.
    last_debug: String,
    /// A bot that has never got ready would only keep the check waiting in the other games.
    pub has_started: bool,
}

impl<'a, 'r> Checker<'a, 'r> {
    pub fn new(referee: &'a mut Referee<'r>, bot: &'a Player, seed: Seed) -> Self {
        let (findings, last_debug) = Default::default();
        Self { referee, bot, seed, findings, last_debug, has_started: false }
    }

    /// Plays a match in each seat, up to the first fault, and sums them up in a line.
    pub async fn check_game(&mut self, game: &CheckedGame) -> Result<String> {
        let (setup, opening_plies) = (&game.loaded.setup, game.opening_plies);
        let (mut longest, mut resigned) = (Duration::ZERO, "");
        for seat in 0..setup.players() {
            // One match begins at the game's first position, and the others begin as in a league.
            let suggested = if seat == 0 { 0 } else { setup.facts().suggested_opening_plies };
            let plies = opening_plies.max(suggested);
            let was_running = self.referee.has_idle(&self.bot.name);
            let played = self.play(game, seat, plies).await?;
            let (report, forfeit) = (&played.seats[seat], played.record.forfeit(seat));
            let place = format!("{}, seat {seat}", setup.name());

            let mut found = Finding::of_report(report, game.clock, &self.last_debug);
            self.has_started |= forfeit.is_none_or(|forfeit| forfeit.ply.is_some());
            match forfeit {
                Some(Forfeit { kind: ForfeitKind::Resign, .. }) => resigned = "; it resigned",
                Some(fault) => {
                    let was_reused = was_running && report.restart.is_none();
                    if was_reused
                        && self.play(game, seat, plies).await?.record.forfeit(seat).is_none()
                    {
                        found.push(Finding::second_match_fails(fault));
                    } else {
                        found.push(Finding::forfeit(fault, self.is_sandboxed()));
                    }
                }
                None => {}
            }
            self.last_debug.clone_from(&report.debug);
            longest = longest.max(report.longest_ply);
            let fault = found.iter().find(|finding| finding.severity == Severity::Fault);
            let fault = fault.map(|fault| format!("FAULT  {}", fault.title));
            found.into_iter().for_each(|finding| self.note(finding.at(&place)));
            if let Some(fault) = fault {
                return Ok(fault);
            }
        }
        let matches = count(setup.players(), "match", "matches");
        Ok(format!("ok     {matches}, its slowest move {}{resigned}", short_time(longest)))
    }

    /// Ends the bot's input, and returns all that was found.
    pub async fn finish(mut self) -> Vec<Finding> {
        let ended = self.referee.close_idle().await;
        if ended.is_some_and(|ended| ended.status.is_none()) {
            self.note(Finding::ignores_end_of_input());
        }
        self.findings
    }

    fn is_sandboxed(&self) -> bool {
        matches!(&self.bot.kind, PlayerKind::Program(program) if program.sandbox.is_some())
    }

    /// Adds a finding, unless one of its kind is there already.
    fn note(&mut self, finding: Finding) {
        if !self.findings.iter().any(|known| known.is_like(&finding)) {
            self.findings.push(finding);
        }
    }

    async fn play(
        &mut self,
        game: &CheckedGame,
        seat: usize,
        opening: usize,
    ) -> Result<PlayedMatch> {
        let (setup, mut clock) = (&game.loaded.setup, game.clock);
        let (name, fingerprint, source_hash, odds, params) = Default::default();
        let kind = PlayerKind::RandomOpponent { resign_after: RESIGN_AFTER };
        let opponent = Player { name, fingerprint, source_hash, odds, params, kind };
        let players = (0..setup.players()).map(|it| if it == seat { self.bot } else { &opponent });
        // With a bank, only the referee knows how much time each ply had, so it must judge.
        if clock.bank_ms + clock.increment_ms == 0 {
            clock.margin_ms += OVERTIME_MS.min(clock.start_ms);
        }
        let spec = MatchSpec {
            id: String::new(),
            round: None,
            setup,
            clock,
            opening: &Opening::default(),
            shares_cards: false,
            opening_plies: opening,
            seed: self.seed.derive("check", &[setup.name().as_bytes(), &[seat as u8]]),
            seats: players.map(SeatedPlayer::from).collect(),
        };
        Ok(self.referee.play(&spec).await?)
    }
}
