//! Turns logs into rating tables. The types in this file are also the JSON output.

mod anchor;
mod conditions;
mod heading;
mod interval;
mod match_result;
mod overall;
mod ranking;
mod reader;
mod table_builder;
mod table_set;
#[cfg(test)]
mod tests;
mod totals;
mod warning;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub(crate) use anchor::Anchor;
pub(crate) use heading::{Heading, brief_options};
pub(crate) use interval::Interval;
pub(crate) use match_result::{Finish, MatchResult, built_in_game};
pub(crate) use reader::MatchReader;
pub(crate) use table_set::{TableResults, TableSet, read_results};
pub(crate) use warning::Warning;

use crate::record::{ForfeitKind, ValueHash};

/// A table with more bots than this has no crosstable.
pub(crate) const MAX_CROSSTABLE_BOTS: usize = 200;

/// All the rating tables of a league, or of a set of logs.
#[derive(Serialize)]
pub(crate) struct Standings {
    /// There is a table for each game, player count and set of options, sorted in that order.
    pub tables: Vec<Table>,
    /// There is an overall table if there are several tables, and all can compare the same two bots.
    pub overall: Option<Overall>,
    /// A Swiss or a knockout has placings for each finished game. They need its league.json.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub placings: Vec<Placings>,
}

/// The final places in one game of a Swiss or a knockout.
#[derive(Serialize)]
pub(crate) struct Placings {
    pub title: String,
    pub format: String,
    /// This is the index of the table that rates the game's matches.
    pub table: Option<usize>,
    pub bots: Vec<Placing>,
}

/// A bot's final place in a Swiss or a knockout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Placing {
    pub place: usize,
    pub name: String,
    /// This says in words what earned the place.
    pub result: String,
}

/// The ratings for one game, player count and set of options.
#[derive(Serialize)]
pub(crate) struct Table {
    /// This equals [`MatchResult::table`] for each of the table's matches.
    #[serde(skip)]
    pub key: ValueHash,
    pub game: String,
    pub players: usize,
    pub options: Map<String, Value>,
    /// The title names the game and what is unusual, as in "Cartagena, 3 players, mode=tortuga".
    pub title: String,
    pub matches: usize,
    /// This many matches played another one again, move for move.
    pub repeats: usize,
    /// This lists each seat's advantage over the last seat.
    pub seat_elo: Vec<f64>,
    pub seats: Vec<SeatStanding>,
    /// The bots are sorted by pool, and then best first.
    pub bots: Vec<Standing>,
    /// `[i][j]` tells how `bots[i]` finished against `bots[j]`, in the matches that had both.
    pub crosstable: Option<Vec<Vec<HeadToHead>>>,
    /// The summary says in plain words who leads and what is too close to call.
    pub summary: String,
    pub warnings: Vec<Warning>,
}

/// The table that combines all the others.
#[derive(Serialize)]
pub(crate) struct Overall {
    /// This says in plain words how the tables were combined.
    pub method: String,
    /// These bots are in all the tables, best first. Their `seat_scores` are empty, since seats
    /// differ between games.
    pub bots: Vec<Standing>,
    pub summary: String,
    pub warnings: Vec<Warning>,
}

/// How well one seat of a game does, whichever bot is in it.
#[derive(Serialize)]
pub(crate) struct SeatStanding {
    /// The name is the seat's role in the game, or else a number, as in "seat 0".
    pub name: String,
    /// This and `interval` tell how sure the seat's advantage in [`Table::seat_elo`] is.
    pub error: f64,
    /// Bots in this seat finished above this share of their opponents.
    pub score: f64,
    #[serde(flatten)]
    pub interval: Interval,
}

/// One bot's row in a table. A match in which the bot had two seats counts twice.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Standing {
    pub name: String,
    /// The bot should take this share of the points from the rest of its pool, if it met every bot
    /// equally often in every seat. It is `None` for a bot that is alone in its pool.
    pub expected_score: Option<f64>,
    pub elo: f64,
    #[serde(flatten)]
    pub interval: Interval,
    /// This is half the width of the interval, or the distance to its only limit.
    pub error: f64,
    /// Ratings can be compared only within a pool. The largest pool is 0.
    pub pool: usize,
    pub matches: u64,
    /// A win is a first place that is not shared.
    pub wins: u64,
    /// A draw is a shared first place.
    pub draws: u64,
    pub losses: u64,
    pub forfeits: u64,
    /// Ranks count from 1 within the pool. Equal ratings share a rank.
    pub rank: usize,
    /// These are the best and the worst rank that are likely.
    pub rank_range: [usize; 2],
    /// This is the chance that the bot is stronger than the next one in its pool.
    pub stronger_than_next: Option<f64>,
    /// This is true if the interval lacks a limit, as after a sweep.
    pub unbounded: bool,
    /// This is true if a limit is missing only because the rating can move with a seat's advantage.
    #[serde(skip)]
    pub moves_with_seat: bool,
    /// This is true if the rating lay past a limit, which was then moved out to it.
    #[serde(skip)]
    pub is_limit_moved: bool,
    /// The bot finished above this share of its opponents. A tie counts half.
    pub score: f64,
    /// This lists the score from each seat, with `None` for a seat that the bot never had.
    pub seat_scores: Vec<Option<f64>>,
    pub forfeit_kinds: BTreeMap<ForfeitKind, u64>,
    /// This is the mean wall time for a match, over the lines that record it.
    pub think_us: Option<u64>,
    /// This is the mean processor time for a match, over the lines that record it.
    pub cpu_us: Option<u64>,
    /// This describes the bot's clock, if it had odds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock: Option<String>,
    /// This is true if a ladder's bot no longer plays. The log does not say so, but league.json does.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub retired: bool,
}

/// How often one bot finished above, level with and below another.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct HeadToHead {
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
}

impl Standings {
    /// Rates the matches of logs and results folders.
    pub fn read(paths: &[PathBuf], anchors: &[Anchor]) -> Result<Self> {
        TableSet::read(paths)?.rate(anchors)
    }

    /// Rates the matches of one results folder.
    pub fn of_folder(dir: &Path) -> Result<Self> {
        Self::read(&[dir.to_owned()], &[])
    }

    /// Rates the matches of one results folder, apart from those whose id `is_left_out` picks.
    pub fn of_folder_without(
        dir: &Path,
        is_left_out: &(dyn Fn(&str) -> bool + Sync),
    ) -> Result<Self> {
        #[derive(serde::Deserialize)]
        struct Named {
            id: String,
        }
        let mut tables = TableSet::default();
        MatchReader::default().read(&[dir.to_owned()], |line, result| {
            if is_left_out(&line.parse::<Named>()?.id) { Ok(()) } else { tables.add(result) }
        })?;
        tables.rate(&[])
    }

    pub fn matches(&self) -> usize {
        self.tables.iter().map(|table| table.matches).sum()
    }

    /// Returns the largest `error` of any bot in any game. The overall table is left out.
    pub fn widest_error(&self) -> Option<f64> {
        self.tables.iter().flat_map(|table| &table.bots).map(|bot| bot.error).reduce(f64::max)
    }
}

impl Placings {
    /// Returns each bot with the sum of its places, which ranks it over several events.
    pub fn summed<'a>(events: impl IntoIterator<Item = &'a Self>) -> Vec<(&'a str, usize)> {
        let mut sums = BTreeMap::<&str, usize>::new();
        for bot in events.into_iter().flat_map(|event| &event.bots) {
            *sums.entry(&bot.name).or_default() += bot.place;
        }
        sums.into_iter().collect()
    }
}

impl HeadToHead {
    /// Returns `None` for bots that never met.
    pub fn score(self) -> Option<f64> {
        let meetings = self.wins + self.draws + self.losses;
        (meetings > 0).then(|| (self.wins as f64 + self.draws as f64 / 2.0) / meetings as f64)
    }
}

/// Rounds to four decimals. The last bits of a sum depend on the order of the lines and on the
/// processor, and the output should not.
fn rounded(number: f64) -> f64 {
    // Adding 0 turns −0 into 0.
    (number * 1e4).round() / 1e4 + 0.0
}
