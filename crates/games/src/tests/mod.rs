//! Worked examples for each game, and the suites that every game must pass.

mod abyss;
mod bloc;
mod cartagena;
mod deck;
mod evasion;
mod golden;
mod musketeers;
mod notation;
mod random_play;
mod schemas;
mod setup;

use serde_json::{Value, json};

use super::{Engine, GameKind, Seats, Setup, SetupError, Viewer};
use crate::seed::Rng;

fn rng(seed: u128) -> Rng {
    Rng::new(seed.into())
}

fn setup(game: &str, players: usize, options: Value) -> Result<Setup, SetupError> {
    Setup::new(game.parse::<GameKind>()?, players, options.as_object().unwrap())
}

fn start<G: Engine>(options: Value, players: usize, seed: u128) -> G {
    G::new(&serde_json::from_value(options).unwrap(), players, seed.into()).unwrap()
}

/// Returns a position that looks like `view` to `seat`. That seat is to move if it can.
fn position<G: Engine>(options: Value, view: Value, seat: usize) -> G {
    let (options, view) = (serde_json::from_value(options), serde_json::from_value(view));
    let seats = Seats { viewer: seat, to_move: Some(seat) };
    G::from_view(&options.unwrap(), &view.unwrap(), seats, &mut rng(0)).unwrap()
}

/// Helper methods that keep the worked examples short.
trait Example: Engine {
    #[track_caller]
    fn after(&self, moves: &str) -> Self {
        let mut game = self.clone();
        for text in moves.split_whitespace() {
            game.play(text.parse().unwrap()).unwrap_or_else(|rule| panic!("{text}: {rule}"));
        }
        game
    }

    /// Returns the rule that a move breaks.
    #[track_caller]
    fn refusal(&self, text: &str) -> String {
        self.clone().play(text.parse().unwrap()).unwrap_err().to_string()
    }

    /// Lists the legal moves in alphabetical order.
    fn legal(&self) -> Vec<String> {
        let mut moves = Vec::new();
        self.each_move(|choice| moves.push(choice.to_string()));
        moves.sort();
        moves
    }

    fn seen_by(&self, seat: usize) -> Value {
        json!(self.view(seat))
    }

    fn seen_by_all(&self) -> Value {
        let mut json = Vec::new();
        self.write_view(Viewer::All, &mut json);
        serde_json::from_slice(&json).unwrap()
    }

    /// Plays to the end at random.
    fn played_out(mut self, rng: &mut Rng) -> Self {
        while self.to_move().is_some() {
            self.apply(self.random_move(rng));
        }
        self
    }
}

impl<G: Engine> Example for G {}

#[track_caller]
fn assert_counts(setup: Setup, opening: &str, counts: &[u64]) {
    let mut position = setup.deal(0.into());
    opening.split_whitespace().for_each(|text| position.play(text).unwrap());
    let counted: Vec<_> = (1..=counts.len() as u8).map(|depth| position.perft(depth)).collect();
    assert_eq!(counted, counts);
}

/// Replaces, drops or repeats one part of `value`, at any depth.
fn damage(value: &mut Value, rng: &mut Rng) {
    match value {
        Value::Object(fields) if !fields.is_empty() && rng.below(10) > 0 => {
            let field = rng.below(fields.len());
            damage(fields.values_mut().nth(field).unwrap(), rng);
        }
        Value::Array(items) if !items.is_empty() => {
            let item = rng.below(items.len());
            match rng.below(6) {
                0 => drop(items.remove(item)),
                1 => items.push(items[item].clone()),
                _ => damage(&mut items[item], rng),
            }
        }
        _ => {
            let odd =
                json!([null, 0, 1, 3, 7, 54, 127, 255, -1, -128, 0.5, "", "red", "MMwwb", []]);
            *value = odd[rng.below(15)].clone();
        }
    }
}
