//! The state of a match in play, and the messages that tell a seat about it.

use std::time::Duration;

use super::{
    clock::{Allowance, bank_after_move, starting_bank_ms},
    what_if::{self, Lookahead},
};
use crate::{
    games::Viewer,
    protocol::{Awaited, Json, Ply, Request, ToldClock, VERSION, WhatIf},
    record::Clock,
    rules::{Checked, Position, RulesError, Setup},
    seed::{Rng, Seed},
};

/// A match so far: its position, its plies and the seats' clocks.
pub(super) struct MatchState<'a> {
    pub setup: &'a Setup,
    clock: Clock,
    pub position: Position,
    lookahead: Option<Lookahead>,
    /// Each seat has asked this many `what_if`s.
    pub what_ifs: Vec<u64>,
    pub plies: Vec<Ply>,
    pub times_us: Vec<u64>,
    /// Each seat is sent its seed in `start`.
    pub bot_seeds: Vec<u32>,
    banks_us: Vec<u64>,
    /// Each seat has been sent this many plies.
    plies_told: Vec<usize>,
}

impl<'a> MatchState<'a> {
    pub fn new(setup: &'a Setup, seed: Seed, clock: Clock) -> Result<Self, RulesError> {
        let bot_seed = |seat| seed.derive("bot", &[&[seat as u8]]).bits() as u32 >> 1;
        Ok(Self {
            setup,
            clock,
            position: setup.deal(seed)?,
            lookahead: None,
            what_ifs: vec![0; setup.players()],
            plies: Vec::with_capacity(32),
            times_us: Vec::with_capacity(32),
            bot_seeds: (0..setup.players()).map(bot_seed).collect(),
            banks_us: vec![starting_bank_ms(clock).saturating_mul(1000); setup.players()],
            plies_told: vec![0; setup.players()],
        })
    }

    /// Plays a move for the seat whose turn it is. `time` is `None` if no clock ran for the move.
    pub fn play(&mut self, text: &str, time: Option<Duration>) -> Checked<()> {
        let seat = self.position.to_move().unwrap_or_default();
        if let Err(rule) = self.position.play(text)? {
            return Ok(Err(rule));
        }
        let time_us = time.map(|time| time.as_micros() as u64);
        if let Some(time_us) = time_us {
            self.banks_us[seat] = bank_after_move(self.clock, self.banks_us[seat], time_us);
        }
        self.add_ply(seat, text.into(), time_us.unwrap_or(0));
        Ok(Ok(()))
    }

    pub fn play_random(&mut self, seat: usize, rng: &mut Rng) -> Result<(), RulesError> {
        let text = self.position.play_random(rng)?;
        self.add_ply(seat, text, 0);
        Ok(())
    }

    /// Returns the time that `seat` has for the awaited answer.
    pub fn allowance(&self, seat: usize, awaited: Awaited) -> Allowance {
        match awaited {
            Awaited::Ready => Allowance::for_start(self.clock),
            Awaited::Move { .. } => Allowance::for_move(self.clock, self.banks_us[seat]),
        }
    }

    /// Writes the `start` or the `turn` that asks for the awaited answer.
    pub fn write_request(&mut self, seat: usize, awaited: Awaited, out: &mut Vec<u8>) {
        let game = self.setup.name();
        let Awaited::Move { ply } = awaited else {
            let Clock { move_ms, increment_ms, .. } = self.clock;
            let clock = ToldClock { move_ms, bank_ms: starting_bank_ms(self.clock), increment_ms };
            let options = Json(&|out| out.extend(self.setup.sent_options().get().as_bytes()));
            let (protocol, players, seed) = (VERSION, self.setup.players(), self.bot_seeds[seat]);
            let start = Request::Start { protocol, game, options, players, seat, seed, clock };
            return start.write_line(out);
        };
        let first_untold = self.mark_as_told(seat);
        let (moves, time_ms) = (&self.plies[first_untold..], self.allowance(seat, awaited).told_ms);
        let state = Json(&|out| self.position.write_view(Viewer::Seat(seat), out));
        let legal = Json(&|out| self.position.write_legal(out));
        Request::Turn { game, seat, ply, moves, state, legal, time_ms }.write_line(out);
    }

    pub fn write_what_if(
        &mut self,
        seat: usize,
        question: &WhatIf,
        out: &mut Vec<u8>,
    ) -> Result<(), RulesError> {
        self.what_ifs[seat] += 1;
        what_if::write_answer(&self.position, seat, question, &mut self.lookahead, out)
    }

    pub fn write_end(&mut self, seat: usize, ranks: &[u32], out: &mut Vec<u8>) {
        let first_untold = self.mark_as_told(seat);
        let (moves, scores) = (&self.plies[first_untold..], self.position.scores());
        let state = Json(&|out| self.position.write_view(Viewer::Seat(seat), out));
        Request::End { seat, moves, state, scores: scores.as_deref(), ranks }.write_line(out);
    }

    /// Notes that `seat` is now told of every ply, and returns the first one that is new to it.
    pub fn mark_as_told(&mut self, seat: usize) -> usize {
        std::mem::replace(&mut self.plies_told[seat], self.plies.len())
    }

    fn add_ply(&mut self, seat: usize, text: String, time_us: u64) {
        self.plies.push(Ply { seat, text, is_secret: self.position.follows_secret_move() });
        self.lookahead = None;
        self.times_us.push(time_us);
    }
}
