//! The state of a match in play, and the messages that tell a seat about it.

use std::time::Duration;

use super::clock::{Allowance, Bank};
use crate::{
    games::{Position, Refusal, Setup, Viewer},
    protocol::{self, Json, Ply, Request, ToldClock},
    record::Clock,
    seed::{Rng, Seed},
    text::shortened,
};

/// A match so far: its position, its plies and the seats' clocks.
pub(super) struct MatchState<'a> {
    pub setup: &'a Setup,
    pub clock: Clock,
    pub position: Box<dyn Position>,
    pub plies: Vec<Ply>,
    pub times_us: Vec<u64>,
    seats: Vec<SeatState>,
}

#[derive(Clone)]
struct SeatState {
    bank: Bank,
    plies_told: usize,
}

impl<'a> MatchState<'a> {
    pub fn new(setup: &'a Setup, seed: Seed, clock: Clock) -> Self {
        let seat = SeatState { bank: Bank::at_start(clock), plies_told: 0 };
        Self {
            setup,
            clock,
            position: setup.deal(seed),
            plies: Vec::with_capacity(32),
            times_us: Vec::with_capacity(32),
            seats: vec![seat; setup.players()],
        }
    }

    /// Plays a move for the seat whose turn it is, or hands the move back with the rule that it
    /// breaks. `time` is `None` if no clock ran for the move.
    pub fn play(&mut self, text: String, time: Option<Duration>) -> Result<(), (String, Refusal)> {
        let seat = self.position.to_move().unwrap_or_default();
        if let Err(rule) = self.position.play(&text) {
            return Err((text, rule));
        }
        let time_us = time.map(|time| time.as_micros() as u64);
        if let Some(time_us) = time_us {
            self.seats[seat].bank = self.seats[seat].bank.after_move(self.clock, time_us);
        }
        self.add_ply(seat, text, time_us.unwrap_or(0));
        Ok(())
    }

    pub fn play_random(&mut self, seat: usize, rng: &mut Rng) {
        let text = self.position.play_random(rng);
        self.add_ply(seat, text, 0);
    }

    /// Returns the time that `seat` has for its next ply.
    pub fn allowance(&self, seat: usize) -> Allowance {
        Allowance::for_move(self.clock, self.seats[seat].bank)
    }

    pub fn write_start(&self, seat: usize, seed: u32, out: &mut Vec<u8>) {
        let Clock { move_ms, increment_ms, .. } = self.clock;
        let bank_ms = Bank::at_start(self.clock).millis();
        let options = self.setup.sent_options().get();
        let start = Request::Start {
            protocol: protocol::VERSION,
            game: self.setup.kind().name(),
            options: Json(&|out| out.extend_from_slice(options.as_bytes())),
            players: self.setup.players(),
            seat,
            seed,
            clock: ToldClock { move_ms, bank_ms, increment_ms },
        };
        start.write_line(out);
    }

    pub fn write_turn(&mut self, seat: usize, out: &mut Vec<u8>) {
        let first_untold = self.mark_as_told(seat);
        let turn = Request::Turn {
            game: self.setup.kind().name(),
            seat,
            ply: self.plies.len(),
            moves: &self.plies[first_untold..],
            state: Json(&|out| self.position.write_view(Viewer::Seat(seat), out)),
            legal: Json(&|out| self.position.write_legal(out)),
            time_ms: self.allowance(seat).told_ms,
        };
        turn.write_line(out);
    }

    /// Answers a `what_if`. The answer depends only on the asker's view, `moves` and `sample`.
    pub fn write_what_if(&self, seat: usize, moves: &[String], sample: u64, out: &mut Vec<u8>) {
        let mut position = self.position.imagine(seat, Seed::from(u128::from(sample)));
        for (index, text) in moves.iter().enumerate() {
            if let Err(refusal) = position.play(text) {
                let error = format!("move {index}, `{}`: {refusal}", shortened(text, 40));
                return Request::WhatIfError { error: &error }.write_line(out);
            }
        }
        let scores = position.scores();
        let answer = Request::WhatIf {
            state: Json(&|out| position.write_view(Viewer::Seat(seat), out)),
            to_move: position.to_move(),
            legal: Json(&|out| position.write_legal(out)),
            scores: scores.as_deref(),
        };
        answer.write_line(out);
    }

    pub fn write_end(
        &mut self,
        seat: usize,
        scores: Option<&[u32]>,
        ranks: &[u32],
        out: &mut Vec<u8>,
    ) {
        let first_untold = self.mark_as_told(seat);
        let state = Json(&|out| self.position.write_view(Viewer::Seat(seat), out));
        Request::End { moves: &self.plies[first_untold..], state, scores, ranks }.write_line(out);
    }

    /// Notes that `seat` is now told of every ply, and returns the first one that is new to it.
    pub fn mark_as_told(&mut self, seat: usize) -> usize {
        std::mem::replace(&mut self.seats[seat].plies_told, self.plies.len())
    }

    fn add_ply(&mut self, seat: usize, text: String, time_us: u64) {
        self.plies.push(Ply { seat, text });
        self.times_us.push(time_us);
    }
}
