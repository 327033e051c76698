//! What a referee is asked to play, and what it hands back.

use std::time::Duration;

use crate::{
    games::Setup,
    process::Program,
    record::{Clock, Forfeit, Record},
    seed::Seed,
};

pub(crate) struct Player {
    pub name: String,
    pub fingerprint: String,
    pub source_hash: String,
    pub kind: PlayerKind,
}

pub(crate) enum PlayerKind {
    Program(Program),
    /// At this terminal, with no clock.
    Person,
    /// The referee's own random moves. It resigns once the others have thought for `patience`.
    Sparring {
        patience: Duration,
    },
}

pub(crate) struct SeatedPlayer<'a> {
    pub player: &'a Player,
    /// For a benched bot: the forfeit to log for it, in place of starting it.
    pub benched: Option<Forfeit>,
}

pub(crate) struct MatchSpec<'a> {
    pub id: String,
    pub round: Option<u64>,
    pub setup: &'a Setup,
    pub clock: Clock,
    pub opening_plies: usize,
    /// The deal's. The cards, the opening and the bots' seeds all come from it.
    pub seed: Seed,
    pub seats: Vec<SeatedPlayer<'a>>,
}

pub(crate) struct PlayedMatch {
    pub record: Record,
    pub seats: Vec<SeatReport>,
}

/// What a seat did that its record does not hold.
#[derive(Default)]
pub(crate) struct SeatReport {
    /// The end of its debug output.
    pub debug: String,
    /// How long it took to get ready.
    pub start_time: Duration,
    pub longest_ply: Duration,
    /// Whether it made a legal move.
    pub moved: bool,
    pub dropped_info: bool,
    pub restart: Option<Restart>,
}

/// Why the process of a seat's last match had to be replaced.
pub(crate) struct Restart {
    pub cause: String,
    /// What it printed after that match.
    pub debug: String,
}
