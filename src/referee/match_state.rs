//! The state of a match in play, and the messages that tell a seat about it.

use std::time::Duration;

use super::{
    clock::{Allowance, bank_after_move, starting_bank_ms},
    what_if::{Lookahead, Question},
};
use crate::{
    games::Viewer,
    protocol::{Awaited, Json, Params, Ply, Request, ToldClock, VERSION},
    record::Clock,
    rules::{Checked, Position, RulesError, Setup},
    seed::{Rng, Seed},
};

/// What `start` tells one seat about itself.
pub(super) struct SeatTerms {
    pub seed: u32,
    pub clock: Clock,
    pub params: Params,
}

/// A match so far: its position, its plies and the seats' clocks.
pub(super) struct MatchState<'a> {
    pub setup: &'a Setup,
    pub seats: Vec<SeatTerms>,
    pub position: Position,
    lookahead: Option<Lookahead>,
    /// Each seat has asked this many `what_if`s.
    pub what_ifs: Vec<u64>,
    pub plies: Vec<Ply>,
    pub times_us: Vec<u64>,
    banks_us: Vec<u64>,
    /// Each seat has been sent this many plies.
    plies_told: Vec<usize>,
}

impl<'a> MatchState<'a> {
    pub fn new(setup: &'a Setup, seed: Seed, seats: Vec<SeatTerms>) -> Result<Self, RulesError> {
        let bank_us = |seat: &SeatTerms| starting_bank_ms(seat.clock).saturating_mul(1000);
        Ok(Self {
            setup,
            position: setup.deal(seed)?,
            lookahead: None,
            what_ifs: vec![0; setup.players()],
            plies: Vec::with_capacity(32),
            times_us: Vec::with_capacity(32),
            banks_us: seats.iter().map(bank_us).collect(),
            seats,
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
            self.banks_us[seat] =
                bank_after_move(self.seats[seat].clock, self.banks_us[seat], time_us);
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
            Awaited::Ready => Allowance::for_start(self.seats[seat].clock),
            Awaited::Move { .. } => {
                Allowance::for_move(self.seats[seat].clock, self.banks_us[seat])
            }
        }
    }

    /// Writes the `start` or the `turn` that asks for the awaited answer.
    pub fn write_request(&mut self, seat: usize, awaited: Awaited, out: &mut Vec<u8>) {
        let game = self.setup.name();
        let Awaited::Move { ply } = awaited else {
            let SeatTerms { seed, clock, ref params } = self.seats[seat];
            let Clock { move_ms, increment_ms, .. } = clock;
            let clock = ToldClock { move_ms, bank_ms: starting_bank_ms(clock), increment_ms };
            let options = Json(&|out| out.extend(self.setup.sent_options().get().as_bytes()));
            let (protocol, players) = (VERSION, self.setup.players());
            let max_plies = self.setup.max_plies();
            let start = Request::Start {
                protocol,
                game,
                options,
                players,
                seat,
                seed,
                clock,
                max_plies,
                params,
            };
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
        question: &Question,
        out: &mut Vec<u8>,
    ) -> Result<(), RulesError> {
        self.what_ifs[question.seat] += 1;
        question.write_answer(&self.position, &mut self.lookahead, out)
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
