//! A match so far: the position, the plies and the clocks, and what each seat is told of them.

use std::time::Duration;

use crate::{
    games::{Position, Refusal, Setup, Viewer},
    protocol::{self, Json, Ply, Request, ToldClock},
    record::Clock,
    seed::{Rng, Seed},
    text::shortened,
};

pub(super) struct Scoresheet<'a> {
    pub setup: &'a Setup,
    pub position: Box<dyn Position>,
    pub plies: Vec<Ply>,
    pub times_us: Vec<u64>,
    clock: Clock,
    seats: Vec<Standing>,
    /// Kept for their room, since both are written at every ply.
    state: Vec<u8>,
    legal: Vec<u8>,
}

#[derive(Clone)]
struct Standing {
    bank_us: u64,
    plies_told: usize,
}

#[derive(Debug, thiserror::Error)]
#[error("{0} random plies nearly always end the game; lower `opening_plies`")]
pub(crate) struct EndlessOpening(usize);

/// The random first plies of a deal: ones that leave the game going, if `tries` draws find any.
pub(crate) fn draw_opening(
    setup: &Setup,
    seed: Seed,
    plies: usize,
    tries: usize,
) -> Result<Vec<String>, EndlessOpening> {
    if plies == 0 {
        return Ok(Vec::new());
    }
    let mut rng = Rng::new(seed.derive("opening", &[]));
    let mut draw = || {
        let mut position = setup.deal(seed);
        let ply = |_| {
            let text = position.play_random(&mut rng);
            position.to_move().map(|_| text)
        };
        (0..plies).map(ply).collect()
    };
    (0..tries).find_map(|_| draw()).ok_or(EndlessOpening(plies))
}

impl<'a> Scoresheet<'a> {
    pub fn new(setup: &'a Setup, seed: Seed, clock: Clock) -> Self {
        let standing = Standing { bank_us: clock.bank_ms.saturating_mul(1000), plies_told: 0 };
        Self {
            setup,
            position: setup.deal(seed),
            plies: Vec::with_capacity(32),
            times_us: Vec::with_capacity(32),
            clock,
            seats: vec![standing; setup.players()],
            state: Vec::with_capacity(512),
            legal: Vec::with_capacity(512),
        }
    }

    /// Plays a move for the seat whose turn it is. `time` is `None` for one that no clock ran for.
    /// A refused move is handed back.
    pub fn play(&mut self, text: String, time: Option<Duration>) -> Result<(), (String, Refusal)> {
        let seat = self.position.to_move().unwrap_or_default();
        if let Err(rule) = self.position.play(&text) {
            return Err((text, rule));
        }
        let time_us = time.map(|time| time.as_micros() as u64);
        if let Some(time_us) = time_us {
            let overtime = time_us.saturating_sub(self.clock.move_ms.saturating_mul(1000));
            let bank = &mut self.seats[seat].bank_us;
            *bank = bank
                .saturating_sub(overtime)
                .saturating_add(self.clock.increment_ms.saturating_mul(1000));
        }
        self.note(seat, text, time_us.unwrap_or(0));
        Ok(())
    }

    pub fn play_random(&mut self, seat: usize, rng: &mut Rng) {
        let text = self.position.play_random(rng);
        self.note(seat, text, 0);
    }

    /// The most that `seat` may take over its next ply, as it is told.
    pub fn time_ms(&self, seat: usize) -> u64 {
        self.clock.move_ms.saturating_add(self.seats[seat].bank_us / 1000)
    }

    pub fn write_start(&self, seat: usize, seed: u32, out: &mut Vec<u8>) {
        let Clock { move_ms, bank_ms, increment_ms, .. } = self.clock;
        let start = Request::Start {
            protocol: protocol::VERSION,
            game: self.setup.kind().name(),
            options: Json(self.setup.sent_options().get().as_bytes()),
            players: self.setup.players(),
            seat,
            seed,
            clock: ToldClock { move_ms, bank_ms, increment_ms },
        };
        start.write_line(out);
    }

    pub fn write_turn(&mut self, seat: usize, out: &mut Vec<u8>) {
        let told = self.tell(seat);
        describe(&*self.position, seat, &mut self.state, &mut self.legal);
        let turn = Request::Turn {
            game: self.setup.kind().name(),
            seat,
            ply: self.plies.len(),
            moves: &self.plies[told..],
            state: Json(&self.state),
            legal: Json(&self.legal),
            time_ms: self.time_ms(seat),
        };
        turn.write_line(out);
    }

    /// The answer depends on the asker's view, `moves` and `sample`, and on nothing else.
    pub fn write_what_if(&mut self, seat: usize, moves: &[String], sample: u64, out: &mut Vec<u8>) {
        let mut position = self.position.imagine(seat, Seed::from(u128::from(sample)));
        for (index, text) in moves.iter().enumerate() {
            if let Err(refusal) = position.play(text) {
                let error = format!("move {index}, `{}`: {refusal}", shortened(text, 40));
                return Request::WhatIfError { error: &error }.write_line(out);
            }
        }
        describe(&*position, seat, &mut self.state, &mut self.legal);
        let scores = position.scores();
        let answer = Request::WhatIf {
            state: Json(&self.state),
            to_move: position.to_move(),
            legal: Json(&self.legal),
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
        let told = self.tell(seat);
        self.state.clear();
        self.position.write_view(Viewer::Seat(seat), &mut self.state);
        Request::End { moves: &self.plies[told..], state: Json(&self.state), scores, ranks }
            .write_line(out);
    }

    /// The first ply that `seat` has not been sent, and now will be.
    pub fn tell(&mut self, seat: usize) -> usize {
        std::mem::replace(&mut self.seats[seat].plies_told, self.plies.len())
    }

    fn note(&mut self, seat: usize, text: String, time_us: u64) {
        self.plies.push(Ply { seat, text });
        self.times_us.push(time_us);
    }
}

fn describe(position: &dyn Position, seat: usize, state: &mut Vec<u8>, legal: &mut Vec<u8>) {
    state.clear();
    legal.clear();
    position.write_view(Viewer::Seat(seat), state);
    position.write_legal(legal);
}
