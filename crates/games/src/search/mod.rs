//! The searches of the built-in bots. They know only what the protocol tells any bot.

mod engines;
mod greedy;
mod mcts;

use std::hash::Hash;

pub use self::{
    engines::{Searcher, searcher},
    mcts::evaluate,
};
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

/// A move that a search has chosen.
pub struct Choice<Move> {
    /// This is the move itself.
    pub best: Move,
    /// A tree search ran this many iterations.
    pub iterations: u32,
    /// The iterations that began with the move had this mean value, from 0 (lost) to 1 (won).
    pub value: Option<f32>,
}

impl<Move> Choice<Move> {
    /// Gives the move another form.
    pub fn map<T>(self, convert: impl FnOnce(Move) -> T) -> Choice<T> {
        Choice { best: convert(self.best), iterations: self.iterations, value: self.value }
    }
}

/// What a tree search expects from its best move.
pub struct Evaluation<Move> {
    /// This is the move that it tried most often.
    pub best: Move,
    /// In the iterations that began with it, each seat beat this share of its opponents.
    pub shares: Vec<f64>,
}

/// A whole match, hidden cards included, that a search can play on.
pub trait Searchable: Clone {
    /// One ply.
    type Move: Clone + Hash + PartialEq;

    /// Returns the settings that suit this game.
    fn tuning(&self) -> Tuning;

    /// Returns the seat that moves next, or `None` once the game is over.
    fn to_move(&self) -> Option<usize>;

    /// Replaces the contents of `moves` with the legal moves.
    fn legal_moves(&self, moves: &mut Vec<Self::Move>);

    /// Applies one of the legal moves, each equally likely. The game must not be over.
    fn play_random(&mut self, rng: &mut Rng) -> Option<()>;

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
pub fn search<G: Searchable>(
    guess: Guess<G>,
    method: Method,
    rng: &mut Rng,
) -> Option<Choice<G::Move>> {
    match method {
        Method::Greedy => {
            greedy::choose(guess, rng).map(|best| Choice { best, iterations: 0, value: None })
        }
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

/// Returns the share of its opponents that each seat has beaten. If the game is not over, each two
/// seats divide their point as their estimates do.
fn shares<G: Searchable>(game: &G, players: usize) -> Vec<f64> {
    let scores = game.scores();
    let is_over = scores.is_some();
    let standings = scores.unwrap_or_else(|| (0..players).map(|it| game.estimate(it)).collect());
    let point = |own: f32, other: f32| match is_over || own == other {
        true => 0.5 + 0.5 * (f64::from(own > other) - f64::from(own < other)),
        false => f64::from(own / (own + other)),
    };
    // The sum includes half a point for a seat against itself.
    let points = |own| standings.iter().map(|&other| point(own, other)).sum::<f64>() - 0.5;
    standings.iter().map(|&own| points(own) / (players - 1) as f64).collect()
}
