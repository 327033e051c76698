//! What a referee is asked to play, and what it hands back.

use std::time::Duration;

use crate::{
    process::Program,
    record::{Clock, Forfeit, Record},
    rules::Setup,
    seed::Seed,
};

pub(crate) struct Player {
    pub name: String,
    pub fingerprint: String,
    /// A hash of the code that the bot's script imports, or "" if there is none.
    pub source_hash: String,
    pub kind: PlayerKind,
}

pub(crate) enum PlayerKind {
    Program(Program),
    /// A person plays at this terminal, with no clock.
    Person,
    /// The referee plays random moves, and resigns once the others have thought for this long.
    RandomOpponent {
        resign_after: Duration,
    },
}

pub(crate) struct SeatedPlayer<'a> {
    pub player: &'a Player,
    /// A benched bot is not started, and this forfeit is logged for it.
    pub benched: Option<Forfeit>,
}

pub(crate) struct MatchSpec<'a> {
    pub id: String,
    pub round: Option<u64>,
    pub setup: &'a Setup,
    pub clock: Clock,
    pub opening_plies: usize,
    /// The cards, the opening and the bots' seeds all come from this seed of the deal.
    pub seed: Seed,
    pub seats: Vec<SeatedPlayer<'a>>,
}

pub(crate) struct PlayedMatch {
    pub record: Record,
    pub seats: Vec<SeatReport>,
}

/// What the referee noted about one seat of a match.
#[derive(Default)]
pub(crate) struct SeatReport {
    /// The end of the bot's debug output.
    pub debug: String,
    /// The time that the bot took to get ready.
    pub start_time: Duration,
    pub think_time: Duration,
    pub cpu: Duration,
    pub longest_ply: Duration,
    /// This is true if the bot made a legal move.
    pub moved: bool,
    /// This is true if the bot sent an `info` that was too long to log.
    pub dropped_info: bool,
    pub restart: Option<Restart>,
}

/// Why the process from a bot's last match had to be replaced.
pub(crate) struct Restart {
    pub cause: String,
    /// What the process printed after that match.
    pub debug: String,
}
