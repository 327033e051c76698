//! Lets the searches play Palestra's own games, in the same process.

use super::{Choice, Method, Searchable, Tuning, search};
use crate::{Engine, GameKind, Rng, Seats, SetupError, with_game};

/// Returns a legal move for one seat of one match, given the `state` of a `turn` message.
pub type Searcher = Box<dyn Fn(&str, Method, &mut Rng) -> Result<Choice<String>, SetupError>>;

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
            let game = G::from_view(&options, &view, seats, rng);
            game.filter(|game| game.to_move() == Some(seat)).map(EngineGame)
        };
        let choice = search(&guess, method, rng);
        let impossible = || SetupError(format!("`state` is no position with seat {seat} to move"));
        Ok(choice.ok_or_else(impossible)?.map(|best| best.to_string()))
    }))
}

#[derive(Clone)]
struct EngineGame<G>(G);

impl<G: Engine> Searchable for EngineGame<G> {
    type Move = G::Move;

    fn tuning(&self) -> Tuning {
        G::FACTS.tuning()
    }

    fn to_move(&self) -> Option<usize> {
        self.0.to_move()
    }

    fn legal_moves(&self, moves: &mut Vec<G::Move>) {
        self.0.legal_moves(moves);
    }

    fn play_random(&mut self, rng: &mut Rng) -> Option<()> {
        self.apply(&self.0.random_move(rng))
    }

    fn apply(&mut self, choice: &G::Move) -> Option<()> {
        self.0.apply(*choice);
        Some(())
    }

    fn scores(&self) -> Option<Vec<f32>> {
        Some(self.0.scores()?.into_iter().map(|score| score as f32).collect())
    }

    fn estimate(&self, seat: usize) -> f32 {
        self.0.estimate(seat)
    }
}
