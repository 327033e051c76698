//! The searches of the built-in bots. They know only what the protocol tells any bot.

mod greedy;
mod mcts;

use crate::{Engine, GameKind, Seats, seed::Rng, with_game};

/// A way to choose a move.
#[derive(Clone, Copy)]
pub enum Method<'a> {
    /// Takes the move after which the position looks best.
    Greedy,
    /// Runs a Monte Carlo tree search.
    Mcts {
        /// Says whether to stop, given the number of finished iterations.
        is_done: &'a dyn Fn(u32) -> bool,
    },
}

/// A fault in the messages that a search was given.
#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    /// The named field of a message does not have the form that the game gives it.
    #[error("cannot read `{0}`")]
    Unreadable(&'static str, #[source] serde_json::Error),
    /// The game never has this seat.
    #[error("{0} has no seat {1}")]
    NoSuchSeat(GameKind, usize),
    /// No match looks like the view while this seat is to move.
    #[error("`state` is no position with seat {0} to move")]
    ImpossibleView(usize),
}

/// Chooses the moves of one seat in one match.
pub trait Searcher {
    /// Returns a legal move, given the `state` of a `turn` message.
    fn choose(&self, state: &str, method: Method, rng: &mut Rng) -> Result<String, SearchError>;
}

/// Returns a searcher for the match that a `start` message describes. `options` is JSON.
pub fn searcher(
    kind: GameKind,
    options: &str,
    seat: usize,
) -> Result<Box<dyn Searcher>, SearchError> {
    if seat >= *kind.players().end() {
        return Err(SearchError::NoSuchSeat(kind, seat));
    }
    let unreadable = |error| SearchError::Unreadable("options", error);
    with_game!(kind, G => {
        let options = serde_json::from_slice(options.as_bytes()).map_err(unreadable)?;
        Ok(Box::new(SeatSearcher::<G> { options, seat }))
    })
}

struct SeatSearcher<G: Engine> {
    options: G::Options,
    seat: usize,
}

impl<G: Engine> Searcher for SeatSearcher<G> {
    fn choose(&self, state: &str, method: Method, rng: &mut Rng) -> Result<String, SearchError> {
        let view = G::read_view(state.as_bytes());
        let view = view.map_err(|error| SearchError::Unreadable("state", error))?;
        let known = Knowledge::<G> { options: &self.options, view, seat: self.seat };
        let choice = match method {
            Method::Greedy => greedy::choose(&known, rng),
            Method::Mcts { is_done } => mcts::choose(&known, is_done, rng),
        };
        Ok(choice.ok_or(SearchError::ImpossibleView(self.seat))?.to_string())
    }
}

/// Everything that a seat knows when it is asked to move.
struct Knowledge<'a, G: Engine> {
    options: &'a G::Options,
    view: G::View,
    seat: usize,
}

impl<G: Engine> Knowledge<'_, G> {
    /// Guesses a match that fits what the seat knows. Returns `None` if there is none in which this
    /// seat is to move.
    fn guess(&self, rng: &mut Rng) -> Option<G> {
        let seats = Seats { viewer: self.seat, to_move: Some(self.seat) };
        G::from_view(self.options, &self.view, seats, rng)
            .filter(|game| game.to_move() == seats.to_move)
    }
}

/// Returns a function that gives the position's value to each seat, from 0 to 1.
///
/// Estimates fill the middle half of that range. Wins lie above it and losses below it, so an
/// estimate never counts for more than a win. A wider margin lies further out.
fn value<G: Engine>(game: &G) -> impl Fn(usize) -> f32 {
    let scores = game.scores();
    move |seat| {
        let Some(scores) = &scores else { return 0.25 + 0.5 * game.estimate(seat) };
        let others = scores.iter().enumerate().filter(|&(other, _)| other != seat);
        let (own, rival) = (scores[seat], others.map(|(_, &score)| score).max().unwrap_or(0));
        let margin = (own as f32 - rival as f32) / (own + rival).max(1) as f32;
        0.5 + 0.25 * (f32::from(own.cmp(&rival) as i8) + margin)
    }
}
