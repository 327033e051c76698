//! What a referee is asked to play, and what it hands back.

use std::time::Duration;

use super::Opening;
use crate::{
    process::Program,
    protocol::Params,
    record::{Clock, Forfeit, Odds, Record},
    rules::Setup,
    seed::Seed,
};

pub(crate) struct Player {
    pub name: String,
    pub fingerprint: String,
    /// A hash of the code that the bot's script imports, or "" if there is none.
    pub source_hash: String,
    pub odds: Odds,
    pub params: Params,
    pub kind: PlayerKind,
}

#[cfg_attr(windows, expect(clippy::large_enum_variant, reason = "nearly all are programs"))]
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
    /// A tuner chooses these for each deal, and otherwise they are the player's own.
    pub params: &'a Params,
}

impl<'a> From<&'a Player> for SeatedPlayer<'a> {
    fn from(player: &'a Player) -> Self {
        Self { player, benched: None, params: &player.params }
    }
}

pub(crate) struct MatchSpec<'a> {
    pub id: String,
    pub round: Option<u64>,
    pub setup: &'a Setup,
    pub clock: Clock,
    pub opening: &'a Opening,
    /// This many random plies follow the given opening.
    pub opening_plies: usize,
    /// This is true if other tables may get the same cards.
    pub shares_cards: bool,
    /// The bots' seeds and the random plies come from this seed of the deal. So do the cards, unless
    /// the opening has its own.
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
