//! The searches of the built-in bots. They know only what the protocol tells any bot.

mod engines;
mod greedy;
mod mcts;

use std::hash::Hash;

pub use self::engines::{Searcher, searcher};
use crate::Rng;

/// Says whether a search should stop, given the number of finished iterations.
type IsDone<'a> = &'a dyn Fn(u32) -> bool;

/// A way to choose a move.
#[derive(Clone, Copy)]
pub enum Method<'a> {
    /// Takes the move after which the position looks best.
    Greedy,
    /// Runs a Monte Carlo tree search.
    Mcts(IsDone<'a>),
}

/// A whole match, hidden cards included, that a search can play on.
pub trait Searchable: Clone {
    /// One ply.
    type Move: Clone + Hash;

    /// Returns the settings that suit this game.
    fn tuning(&self) -> Tuning;

    /// Returns the seat that moves next, or `None` once the game is over.
    fn to_move(&self) -> Option<usize>;

    /// Replaces the contents of `moves` with the legal moves.
    fn legal_moves(&self, moves: &mut Vec<Self::Move>);

    /// Draws one of the legal moves, each equally likely. The game must not be over.
    fn random_move(&self, rng: &mut Rng) -> Self::Move;

    /// Makes a legal move. If it returns `None`, the search ends with what it has found so far.
    fn apply(&mut self, choice: &Self::Move) -> Option<()>;

    /// Returns each seat's score, once the game is over.
    fn scores(&self) -> Option<Vec<f32>>;

    /// Guesses how well `seat` stands in a game that is not over, from 0 (lost) to 1 (won).
    fn estimate(&self, seat: usize) -> f32;
}

/// The settings of the tree search for one game.
#[derive(Clone, Copy)]
pub struct Tuning {
    /// This is true if the same moves can lead to different positions in different guesses.
    pub has_chance: bool,
    /// A search plays this many random plies before it trusts an estimate.
    pub playout_plies: usize,
    /// UCB1's constant says how much a search favors moves that it has seldom tried.
    pub exploration: f32,
}

/// Guesses a whole match, hidden cards included, that fits what the seat knows. It returns `None` if
/// there is no such match in which the seat is to move.
type Guess<'a, G> = &'a dyn Fn(&mut Rng) -> Option<G>;

/// Chooses a move for the seat to move, unless `guess` finds no match.
pub fn search<G: Searchable>(guess: Guess<G>, method: Method, rng: &mut Rng) -> Option<G::Move> {
    match method {
        Method::Greedy => greedy::choose(guess, rng),
        Method::Mcts(is_done) => mcts::choose(guess, is_done, rng),
    }
}

/// Returns a function that gives the position's value to each seat, from 0 to 1.
///
/// Estimates fill the middle half of that range. Wins lie above it and losses below it, so an
/// estimate never counts for more than a win. A wider margin lies further out.
fn value<G: Searchable>(game: &G) -> impl Fn(usize) -> f32 {
    let scores = game.scores();
    move |seat| {
        let Some(scores) = &scores else { return 0.25 + 0.5 * game.estimate(seat) };
        let others = scores.iter().enumerate().filter(|&(other, _)| other != seat);
        let (own, rival) = (scores[seat], others.map(|(_, &score)| score).fold(f32::MIN, f32::max));
        let margin = (own - rival) / (own.abs() + rival.abs()).max(1.0);
        0.5 + 0.25 * (f32::from(own > rival) - f32::from(own < rival) + margin)
    }
}
