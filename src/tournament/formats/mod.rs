//! The tournament formats. Each is a module that implements [`Format`].
//!
//! To add one, write its module, and add it to [`FormatKind`] in this file.

mod event;
mod gauntlet;
mod knockout;
mod ladder;
mod repeated_tables;
mod round_robin;
mod sample;
pub(crate) mod sprt;
mod swiss;
mod swiss_tables;
pub(crate) mod tune;

use std::{fmt, ops::Deref};

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub(crate) use self::event::{Event, Meeting, Round, Side};
use super::{DealPlayer, Plan, Schedule, Settings, Shard};

/// The name of a format, as it is written in a tournament file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Pairing"))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FormatKind {
    #[default]
    RoundRobin,
    Gauntlet,
    Swiss,
    Knockout,
    Ladder,
    /// Only the `sprt` command uses this format.
    #[cfg_attr(test, schemars(skip))]
    Sprt,
    /// Only the `tune` command uses this format.
    #[cfg_attr(test, schemars(skip))]
    Tune,
}

impl FormatKind {
    pub const ALL: [Self; 7] = [
        Self::RoundRobin,
        Self::Gauntlet,
        Self::Swiss,
        Self::Knockout,
        Self::Ladder,
        Self::Sprt,
        Self::Tune,
    ];
}

/// This lets every method of [`Format`] be called on the format's name.
impl Deref for FormatKind {
    type Target = dyn Format;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::RoundRobin => &round_robin::RoundRobin,
            Self::Gauntlet => &gauntlet::Gauntlet,
            Self::Swiss => &swiss::Swiss,
            Self::Knockout => &knockout::Knockout,
            Self::Ladder => &ladder::Ladder,
            Self::Tune => &tune::TuneFormat,
            Self::Sprt => &sprt::SprtFormat,
        }
    }
}

impl fmt::Display for FormatKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// The rules that say who meets whom. A list of `bots` holds their names, in the order of the file.
pub(crate) trait Format {
    /// Hands batches of deals to `player` until the end, or until `player` stops. A format that
    /// has events returns one for each game, finished or not.
    fn play(&self, schedule: &Schedule, player: &mut dyn DealPlayer) -> Result<Vec<Event>>;

    /// Counts the matches of the plan's game number `entry`, without tie-breaks.
    fn match_count(&self, plan: &Plan, bots: &[&str], entry: usize, shard: Option<Shard>) -> u128;

    /// Says whether the next deals depend on the results so far. If they do, the league cannot be
    /// split into shards, and unless it is open-ended, no bot can be added or played again.
    fn follows_results(&self) -> bool {
        true
    }

    /// Says whether the league has no rounds and no end of its own. Its bots may then come, change
    /// and go at any time.
    fn is_open_ended(&self) -> bool {
        false
    }

    /// Says whether level results lead to more matches than [`Self::match_count`] counts.
    fn has_tie_breaks(&self) -> bool {
        false
    }

    /// Says whether each game is an [`Event`], with rounds and placings.
    fn has_events(&self) -> bool {
        false
    }

    /// Lists the keys of a tournament file that only some formats take, and this one does.
    fn own_keys(&self) -> &[FormatKey] {
        &[]
    }

    /// Refuses a plan that these bots cannot play in this format.
    fn check(&self, _plan: &Plan, _bots: &[&str]) -> Result<()> {
        Ok(())
    }

    /// Says whether a game's `rounds` may go from `old` to `new` when the log holds matches up to
    /// the round `last_round`.
    fn may_change_rounds(&self, _old: u64, _new: u64, _last_round: u64) -> bool {
        true
    }

    /// Tells the user how to start again when the results so far cannot be resumed.
    fn how_to_start_afresh(&self) -> &str {
        "pass another --out, or delete that folder, to start afresh"
    }

    /// Returns the names that the seed of a deal is made from, given the sorted names at its table.
    fn deal_names<'a>(&self, _settings: &'a Settings, table: Vec<&'a str>) -> Vec<&'a str> {
        table
    }
}

/// A key of the tournament file that only some formats take.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FormatKey {
    Tables,
    Challengers,
    UntilError,
    SameDeals,
    Seeding,
}
