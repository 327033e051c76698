//! The built-in bots. Like any other bot, they know only what the protocol tells them.

mod effort;
mod greedy;
mod mcts;
mod serve;

pub(crate) use self::{effort::Effort, serve::serve};
use crate::{
    games::{Engine, Seats},
    seed::Rng,
};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Strategy {
    Random,
    Greedy,
    Mcts(Effort),
}

/// All that a seat knows when it is asked to move.
struct Knowledge<'a, G: Engine> {
    options: &'a G::Options,
    view: G::View,
    seat: usize,
}

impl<G: Engine> Knowledge<'_, G> {
    /// A match that fits what the seat knows. `None` if there is none with the seat to move.
    fn guess(&self, rng: &mut Rng) -> Option<G> {
        let seats = Seats { viewer: self.seat, to_move: Some(self.seat) };
        G::from_view(self.options, &self.view, seats, rng)
            .filter(|game| game.to_move() == seats.to_move)
    }
}

/// What a position is worth to each seat, from 0 to 1.
///
/// Estimates fill the middle half of that range. Wins lie above it and losses below, further out
/// the wider their margin, so that no hope outweighs a win.
fn worth<G: Engine>(game: &G) -> impl Fn(usize) -> f32 {
    let scores = game.scores();
    move |seat| {
        let Some(scores) = &scores else { return 0.25 + 0.5 * game.estimate(seat) };
        let others = scores.iter().enumerate().filter(|&(other, _)| other != seat);
        let (own, rival) = (scores[seat], others.map(|(_, &score)| score).max().unwrap_or(0));
        let margin = (own as f32 - rival as f32) / (own + rival).max(1) as f32;
        0.5 + 0.25 * (f32::from(own.cmp(&rival) as i8) + margin)
    }
}
