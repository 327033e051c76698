//! The searches of the built-in bots. They know only what the protocol tells any bot.

mod greedy;
mod mcts;

use crate::{Engine, GameKind, Rng, Seats, SetupError, with_game};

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

/// Returns a legal move for one seat of one match, given the `state` of a `turn` message.
pub type Searcher = Box<dyn Fn(&str, Method, &mut Rng) -> Result<String, SetupError>>;

/// Guesses a whole match, hidden cards included, that fits what the seat knows. It returns `None` if
/// there is no such match in which the seat is to move.
type Guess<'a, G> = &'a dyn Fn(&mut Rng) -> Option<G>;

/// Returns a searcher for the match that a `start` message describes. `options` is JSON.
pub fn searcher(kind: GameKind, options: &str, seat: usize) -> Result<Searcher, SetupError> {
    if seat >= *kind.players().end() {
        return Err(SetupError(format!("{kind} has no seat {seat}")));
    }
    with_game!(kind, G => searcher_of::<G>(options.as_bytes(), seat))
}

fn searcher_of<G: Engine>(options: &[u8], seat: usize) -> Result<Searcher, SetupError> {
    let unreadable = |field, error| SetupError(format!("cannot read `{field}`: {error}"));
    let options = serde_json::from_slice(options).map_err(|error| unreadable("options", error))?;
    let seats = Seats { viewer: seat, to_move: Some(seat) };
    Ok(Box::new(move |state, method, rng| {
        let view = G::read_view(state.as_bytes()).map_err(|error| unreadable("state", error))?;
        let guess = |rng: &mut Rng| {
            G::from_view(&options, &view, seats, rng).filter(|game| game.to_move() == Some(seat))
        };
        let choice = match method {
            Method::Greedy => greedy::choose::<G>(&guess, rng),
            Method::Mcts(is_done) => mcts::choose::<G>(&guess, is_done, rng),
        };
        let impossible = || SetupError(format!("`state` is no position with seat {seat} to move"));
        Ok(choice.ok_or_else(impossible)?.to_string())
    }))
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
