//! Reads and writes what a results folder stores, which is above all one [`Record`] for each match.

mod batch;
mod clock;
mod debug;
mod forfeit;
mod limits;
mod reader;
mod replace;
mod rules_identity;
mod value_hash;
mod writer;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub(crate) use clock::{Clock, Odds};
pub(crate) use debug::{copy_debug, debug_path, move_debug_aside, read_debug, write_debug};
pub(crate) use forfeit::{Forfeit, ForfeitKind, ranks};
pub(crate) use limits::Limits;
pub(crate) use reader::{Line, LogReader, for_each_line, open_each};
pub(crate) use replace::{create_parent, replace_file, replace_file_with};
pub(crate) use rules_identity::{RulesData, RulesIdentity};
pub(crate) use value_hash::ValueHash;
pub(crate) use writer::{LogWriter, Sharing, copy_log};

use crate::{
    protocol::{Params, Score},
    seed::Seed,
};

/// The version of the stored formats. Every earlier one must stay readable.
pub(crate) const FORMAT: u32 = 1;

/// The log's name in a results folder.
pub(crate) const LOG_FILE: &str = "matches.jsonl";

/// The name of the file that holds a results folder's settings.
pub(crate) const MANIFEST_FILE: &str = "league.json";

/// A finished match: one line of a log, with all that it takes to replay it.
///
/// Its lists have an item for each seat, except `moves`, `movers` and `times_us`, which have one for each ply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub format: u32,
    pub id: String,
    pub game: String,
    pub options: Map<String, Value>,
    /// The matches that have the same cards and opening share this label.
    pub deal: String,
    pub seed: Seed,
    pub bots: Vec<String>,
    pub moves: Vec<String>,
    /// There are no scores when forfeits ended the match before the game was over.
    pub scores: Option<Vec<Score>>,
    pub ranks: Vec<u32>,
    pub forfeits: Vec<Forfeit>,
    /// The first round is 1. A match of `palestra play` has no round, nor has a graded one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub round: Option<u64>,
    /// This tells apart the deals that one table has in one round.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub leg: u64,
    #[serde(default)]
    pub opening_plies: usize,
    /// The opening is from this line of the book.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opening_line: Option<usize>,
    /// The match was to end as a draw after this many plies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_plies: Option<usize>,
    /// Palestra's own games have no rules program.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules: Option<RulesIdentity>,
    #[serde(default)]
    pub clock: Clock,
    /// If a bot had odds, this has each seat's own clock.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clocks: Vec<Clock>,
    #[serde(default, skip_serializing_if = "have_no_params")]
    pub params: Vec<Params>,
    /// The match began at this time, in RFC 3339 and UTC.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub started_at: String,
    #[serde(default)]
    pub bot_seeds: Vec<u32>,
    #[serde(default)]
    pub fingerprints: Vec<String>,
    /// Each bot has a hash of the code that its script imports, or "" if there is none.
    #[serde(default, skip_serializing_if = "are_all_empty")]
    pub source_hashes: Vec<String>,
    /// Each ply took this much wall time. It is 0 for the plies that the referee played.
    #[serde(default)]
    pub times_us: Vec<u64>,
    /// Each bot took this much wall time over all its plies.
    #[serde(default)]
    pub think_us: Vec<u64>,
    /// Each bot used this much processor time, with its threads and child processes.
    #[serde(default)]
    pub cpu_us: Vec<u64>,
    /// Each bot asked this many `what_if`s.
    #[serde(default, skip_serializing_if = "are_all_zero")]
    pub what_ifs: Vec<u64>,
    /// This holds what the bots said about their moves, by ply.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub info: BTreeMap<usize, Value>,
    /// If there is any `info`, this has the seat of each ply, so that no rules are needed to tell
    /// whose it is.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub movers: Vec<usize>,
    /// This version of Palestra wrote the line.
    #[serde(default)]
    pub version: String,
}

impl Record {
    pub fn forfeit(&self, seat: usize) -> Option<&Forfeit> {
        self.forfeits.iter().find(|forfeit| forfeit.seat == seat)
    }

    /// Says whether `seat` had forfeited by `ply`, so that the referee played for it there.
    pub fn has_left(&self, seat: usize, ply: usize) -> bool {
        self.forfeit(seat).is_some_and(|forfeit| forfeit.ply <= Some(ply))
    }
}

fn are_all_empty(texts: &[String]) -> bool {
    texts.iter().all(String::is_empty)
}

fn have_no_params(seats: &[Params]) -> bool {
    seats.iter().all(Params::is_empty)
}

fn are_all_zero(numbers: &[u64]) -> bool {
    numbers.iter().all(is_zero)
}

pub(crate) fn is_zero(number: &u64) -> bool {
    *number == 0
}
