//! A game whose number of players and options have been checked.

use std::{
    fmt,
    sync::{Arc, LazyLock},
};

use serde_json::{
    Map, Value,
    value::{RawValue, to_raw_value},
};

use crate::{GameKind, Position, position, prelude::*, with_game};

/// Everything that is needed to start a match, except for the seed. It is cheap to clone.
#[derive(Clone)]
pub struct Setup(Arc<Shared>);

type WriteOptions = Box<dyn FnOnce() -> Box<RawValue> + Send>;

struct Shared {
    kind: GameKind,
    players: usize,
    options: Map<String, Value>,
    /// These are written only when a bot needs them, because a deck takes as long as a short match.
    sent_options: LazyLock<Box<RawValue>, WriteOptions>,
    deal: Box<dyn Fn(Seed) -> Box<dyn Position> + Send + Sync>,
}

impl Setup {
    /// Checks the number of players and the options, and fills in the options' defaults.
    pub fn new(
        kind: GameKind,
        players: usize,
        options: &Map<String, Value>,
    ) -> Result<Self, SetupError> {
        kind.facts().check_players(players)?;
        let name_game = |error| SetupError(format!("{kind}: {error}"));
        Ok(Self(Arc::new(with_game!(kind, G => {
            Shared::new::<G>(kind, players, ReadOptions::read(options).map_err(name_game)?)
        }))))
    }

    /// Returns which game this is.
    pub fn kind(&self) -> GameKind {
        self.0.kind
    }

    /// Returns the number of seats.
    pub fn players(&self) -> usize {
        self.0.players
    }

    /// Returns all the options as a log keeps them, with the keys of every object sorted.
    pub fn options(&self) -> &Map<String, Value> {
        &self.0.options
    }

    /// Returns the options as the `start` message gives them to bots.
    pub fn sent_options(&self) -> &RawValue {
        &self.0.sent_options
    }

    /// Returns whether the seed would tell a seat something that its view does not.
    pub fn hides_cards(&self) -> bool {
        self.kind().facts().hides_cards
    }

    /// Starts a match in which `seed` decides every shuffle.
    pub fn deal(&self, seed: Seed) -> Box<dyn Position> {
        (self.0.deal)(seed)
    }
}

impl Shared {
    fn new<G: Engine>(kind: GameKind, players: usize, options: G::Options) -> Self {
        let copy = options.clone();
        let write = move || to_raw_value(&copy).expect("options are plain data");
        let logged = G::short_options(&options).unwrap_or_else(|| write().get().to_owned());
        let sent_options = LazyLock::new(Box::new(write) as WriteOptions);
        let deal = Box::new(move |seed| {
            let game = G::new(&options, players, seed).expect("the players were checked");
            position::boxed(game, options.clone())
        });
        Self { kind, players, options: sorted_object(&logged), sent_options, deal }
    }
}

/// Match ids hash the text of the options, so the order of their keys must never change.
/// serde_json sorts them by itself only while no crate in the build turns on `preserve_order`.
fn sorted_object(json: &str) -> Map<String, Value> {
    let mut object: Map<String, Value> =
        serde_json::from_slice(json.as_bytes()).expect("options are an object");
    object.sort_keys();
    object.values_mut().for_each(Value::sort_all_objects);
    object
}

impl fmt::Debug for Setup {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} for {} with {}", self.kind(), self.players(), self.sent_options())
    }
}
