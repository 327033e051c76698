//! One interface to every game, whether a built-in engine or a user's rules program plays it.
//!
//! [`Rules`] is a game, a [`Setup`] adds the seats and the options, and a [`Position`] is a moment
//! of a match. Behind them, [`engine`] and [`program`] each implement [`Dealer`] and [`State`].

mod check;
mod engine;
mod error;
mod known;
mod position;
mod program;
mod replay;
mod setup;

use std::{ops::RangeInclusive, sync::Arc};

use serde_json::{Map, Value, value::RawValue};

pub(crate) use self::{
    check::GameCheck,
    error::{Checked, Refusal, RulesError},
    known::KnownRules,
    position::Position,
    program::RulesProgram,
    setup::{MaxPlies, Setup},
};
use crate::{
    games::{GameKind, Viewer},
    protocol::Score,
    record::RulesIdentity,
    seed::{Rng, Seed},
};

/// A match has at most this many seats.
pub(crate) const MAX_PLAYERS: usize = 16;

/// A game that can be played. It is cheap to clone.
#[derive(Clone)]
pub(crate) struct Rules {
    pub facts: Arc<Facts>,
    source: Source,
}

#[derive(Clone)]
enum Source {
    Engine(GameKind),
    Program(Arc<RulesProgram>),
}

/// What is known about a game before its options are chosen.
pub(crate) struct Facts {
    /// The protocol and the logs use this name.
    pub name: String,
    /// People are shown this name.
    pub title: String,
    pub players: RangeInclusive<usize>,
    /// These name the seats. The list is empty if all seats are alike.
    pub roles: Vec<String>,
    pub suggested_opening_plies: usize,
    /// This is true if `what_if` and the searches of the built-in bots work.
    pub can_look_ahead: bool,
    pub can_estimate: bool,
}

impl From<GameKind> for Rules {
    fn from(kind: GameKind) -> Self {
        Self { facts: Arc::new(engine::facts(kind)), source: Source::Engine(kind) }
    }
}

impl From<RulesProgram> for Rules {
    fn from(program: RulesProgram) -> Self {
        Self { facts: Arc::new(program.facts()), source: Source::Program(Arc::new(program)) }
    }
}

impl Rules {
    /// Returns `None` for one of Palestra's own games.
    pub fn program(&self) -> Option<&RulesProgram> {
        match &self.source {
            Source::Engine(_) => None,
            Source::Program(program) => Some(program),
        }
    }

    /// Returns `None` for the game of a rules program.
    pub fn engine(&self) -> Option<GameKind> {
        match self.source {
            Source::Engine(kind) => Some(kind),
            Source::Program(_) => None,
        }
    }

    /// Returns what a log says about the rules program, if the game has one.
    pub fn identity(&self) -> Option<&RulesIdentity> {
        self.program().map(|program| &program.identity)
    }
}

impl Facts {
    /// Returns the number of players as text, such as "2" or "2 to 5".
    pub fn players_text(&self) -> String {
        match (self.players.start(), self.players.end()) {
            (least, most) if least == most => least.to_string(),
            (least, most) => format!("{least} to {most}"),
        }
    }
}

/// Starts the matches of one game, for one number of seats and one set of options.
trait Dealer: Send + Sync {
    /// Returns all the options as a log keeps them, with the keys of every object sorted.
    fn options(&self) -> &Map<String, Value>;

    /// Returns the options as the `start` message gives them to bots.
    fn sent_options(&self) -> &RawValue;

    /// Says whether the seed could tell a seat something that its view does not.
    fn has_secret_seed(&self) -> bool;

    fn deal(&self, seed: Seed) -> Result<Box<dyn State>, RulesError>;
}

/// A moment of a match as the game itself sees it. [`Position`] documents the methods.
trait State {
    fn to_move(&self) -> Option<usize>;
    fn scores(&self) -> Option<Vec<Score>>;
    fn legal_moves(&self) -> Vec<String>;
    fn write_legal(&self, out: &mut Vec<u8>);
    fn write_view(&self, viewer: Viewer, out: &mut Vec<u8>);
    fn follows_secret_move(&self) -> bool;
    fn ending(&self) -> Option<String>;
    fn copy(&self) -> Box<dyn State>;
    fn play(&mut self, text: &str) -> Checked<()>;
    fn play_random(&mut self, rng: &mut Rng) -> Result<String, RulesError>;
    fn imagine(&self, seat: usize, sample: u64) -> Checked<Box<dyn State>>;
    fn estimate(&self) -> Result<Option<Vec<f64>>, RulesError>;
    fn perft(&self, depth: u8) -> Result<u64, RulesError>;
    fn draw_text(&self, viewer: Viewer) -> Result<String, RulesError>;
    fn write_frame(&self, viewer: Viewer, out: &mut Vec<u8>) -> Result<(), RulesError>;
}
