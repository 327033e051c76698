//! Match records into rating tables. These types are also the JSON output.

mod anchor;
mod conditions;
mod heading;
mod match_result;
mod overall;
mod ranking;
mod reader;
mod table_builder;
mod table_set;
mod totals;
mod warning;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value};

pub(crate) use anchor::Anchor;
pub(crate) use heading::{Heading, brief_options};
pub(crate) use match_result::{Finish, MatchResult};
pub(crate) use reader::MatchReader;
use table_set::TableSet;
pub(crate) use warning::Warning;

use crate::record::ForfeitKind;

/// A table of more bots has no crosstable.
pub(crate) const MAX_CROSSTABLE_BOTS: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Standings {
    /// One for each game, player count and options, in that order.
    pub tables: Vec<Table>,
    /// There is one when two or more bots can be compared in each of several tables.
    pub overall: Option<Overall>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Table {
    pub game: String,
    pub players: usize,
    pub options: Map<String, Value>,
    /// The game, with what sets this table apart: "Cartagena, 3 players, mode=tortuga".
    pub title: String,
    pub matches: usize,
    /// Matches that played an earlier one again, move for move.
    pub repeats: usize,
    /// Each seat's advantage over the last.
    pub seat_elo: Vec<f64>,
    pub seats: Vec<Seat>,
    /// By pool, then best first.
    pub bots: Vec<Standing>,
    /// `[i][j]` is how `bots[i]` finished against `bots[j]`, in the matches that had both.
    pub crosstable: Option<Vec<Vec<HeadToHead>>>,
    /// Who leads and what is too close to call, in plain words.
    pub summary: String,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Overall {
    /// How the tables were combined, in plain words.
    pub method: String,
    /// With no `seat_scores`.
    pub bots: Vec<Standing>,
    pub summary: String,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Seat {
    /// Its role in the game, or "seat 0".
    pub name: String,
    /// Of its `seat_elo`.
    pub error: f64,
    /// The share of opponents beaten from this seat.
    pub score: f64,
}

/// One bot's row. A bot that had two seats in a match has that match counted twice.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Standing {
    pub name: String,
    pub elo: f64,
    /// Half of the 95% interval.
    pub error: f64,
    /// Ratings compare only within a pool. The largest is 0.
    pub pool: usize,
    pub matches: u64,
    /// Sole first places.
    pub wins: u64,
    /// Shared first places.
    pub draws: u64,
    pub losses: u64,
    pub forfeits: u64,
    /// Within its pool, from 1. Equal ratings share a rank.
    pub rank: usize,
    /// The best and the worst rank that are likely.
    pub rank_range: [usize; 2],
    /// The chance that it is stronger than the next bot of its pool.
    pub stronger_than_next: Option<f64>,
    /// Only the prior keeps its rating finite, as after a sweep.
    pub unbounded: bool,
    /// The share of opponents beaten, a tie counting half.
    pub score: f64,
    /// `None` for a seat that it never had.
    pub seat_scores: Vec<Option<f64>>,
    pub forfeit_kinds: BTreeMap<ForfeitKind, u64>,
    /// Mean wall time for a match, over the lines that tell it.
    pub think_us: Option<u64>,
    /// Mean processor time for a match.
    pub cpu_us: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct HeadToHead {
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
}

impl Standings {
    /// From logs and results folders.
    pub fn read(paths: &[PathBuf], anchor: Option<&Anchor>) -> Result<Self> {
        TableSet::read(paths)?.finish(anchor)
    }

    /// From one results folder.
    pub fn of_folder(dir: &Path) -> Result<Self> {
        Self::read(&[dir.to_owned()], None)
    }

    /// The widest error bar of the games' own tables.
    pub fn widest_error(&self) -> Option<f64> {
        self.tables.iter().flat_map(|table| &table.bots).map(|bot| bot.error).reduce(f64::max)
    }
}

impl HeadToHead {
    /// `None` for bots that never met.
    pub fn score(self) -> Option<f64> {
        let meetings = self.wins + self.draws + self.losses;
        (meetings > 0).then(|| (self.wins as f64 + self.draws as f64 / 2.0) / meetings as f64)
    }
}

/// To four decimals. Sums differ in their last bits with the order of the lines and with the
/// processor, and the output should not.
fn rounded(number: f64) -> f64 {
    // Adding 0 turns −0 into 0.
    (number * 1e4).round() / 1e4 + 0.0
}
