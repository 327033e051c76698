//! A game with its players and options settled.

use std::{fmt, sync::Arc};

use serde_json::{Map, Value, value::RawValue};

use super::{Engine, GameKind, Position, SetupError, options::ReadOptions, position, with_game};
use crate::Seed;

/// All that a match needs but a seed.
#[derive(Clone)]
pub(crate) struct Setup(Arc<Settled>);

struct Settled {
    kind: GameKind,
    players: usize,
    options: Map<String, Value>,
    sent_options: Box<RawValue>,
    deal: Box<dyn Fn(Seed) -> Box<dyn Position> + Send + Sync>,
}

impl Setup {
    pub(crate) fn new(
        kind: GameKind,
        players: usize,
        options: &Map<String, Value>,
    ) -> Result<Self, SetupError> {
        with_game!(kind, G => Self::settle::<G>(kind, players, options))
    }

    fn settle<G: Engine>(
        kind: GameKind,
        players: usize,
        given: &Map<String, Value>,
    ) -> Result<Self, SetupError> {
        G::FACTS.check_players(players)?;
        let options =
            G::Options::read(given).map_err(|error| SetupError(format!("{kind}: {error}")))?;
        Ok(Self(Arc::new(Settled {
            kind,
            players,
            options: serde_json::from_value(G::logged_options(&options))
                .expect("options are an object"),
            sent_options: serde_json::value::to_raw_value(&options)
                .expect("options are plain data"),
            deal: Box::new(move |seed| {
                let game = G::new(&options, players, seed).expect("the players were checked");
                position::boxed(game, options.clone())
            }),
        })))
    }

    pub(crate) fn kind(&self) -> GameKind {
        self.0.kind
    }

    pub(crate) fn players(&self) -> usize {
        self.0.players
    }

    /// Complete and canonical, as a log keeps them.
    pub(crate) fn options(&self) -> &Map<String, Value> {
        &self.0.options
    }

    /// As in the `start` message.
    pub(crate) fn sent_options(&self) -> &RawValue {
        &self.0.sent_options
    }

    /// Whether the seed would tell a seat something that its view does not.
    pub(crate) fn hides_cards(&self) -> bool {
        self.kind().facts().hides_cards
    }

    pub(crate) fn deal(&self, seed: Seed) -> Box<dyn Position> {
        (self.0.deal)(seed)
    }
}

impl fmt::Debug for Setup {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} for {} with {}", self.kind(), self.players(), self.sent_options())
    }
}
