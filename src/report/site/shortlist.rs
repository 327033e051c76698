//! Which matches get a replay. Only the lines that could still fit the budget are kept in memory.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap},
    path::Path,
};

use anyhow::Result;

use super::{
    League,
    folder::{Folder, Key},
    list::List,
    replay::{Replay, Venue},
};
use crate::{
    record::{Line, Record},
    text::{count, printable},
};

/// One long match should not keep out the short ones after it, but each try costs a replay's time.
const MAX_MISFITS: usize = 4;

/// Ordinary matches are embedded only where the budget has this much for every match. A few out of
/// thousands would slow the end of a fast league, and tell little.
const BYTES_PER_MATCH: u64 = 4 << 10;

/// The embedded replays, by their lines in the log.
pub(super) type Replays = BTreeMap<u64, Key>;

/// A match's reason to be embedded. The least comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Claim {
    /// Two of its bots' first meeting. The leaders' come first, in every table alike.
    Pairing {
        places: usize,
    },
    /// Every bot's first forfeit comes before any bot's second.
    Forfeit {
        earlier: usize,
    },
    Upset {
        elo_gap: Reverse<u32>,
    },
    Other,
}

impl Claim {
    pub fn upset(elo_gap: f64) -> Self {
        Self::Upset { elo_gap: Reverse(elo_gap as u32) }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    claim: Claim,
    line: u64,
    text: String,
    /// Its row, if the list had no room for it.
    unlisted: Option<String>,
}

pub(super) struct Shortlist {
    budget: u64,
    takes_ordinary: bool,
    candidates: BinaryHeap<Candidate>,
    /// Of the candidates' lines.
    bytes: u64,
}

impl Shortlist {
    pub fn new(league: &League) -> Self {
        let budget = league.options.replay_budget.as_u64();
        let matches: usize = league.standings.tables.iter().map(|table| table.matches).sum();
        let takes_ordinary = matches as u64 * BYTES_PER_MATCH <= budget;
        Self { budget, takes_ordinary, candidates: BinaryHeap::new(), bytes: 0 }
    }

    pub fn offer(&mut self, claim: Claim, line: &Line, unlisted: impl FnOnce() -> Option<String>) {
        if claim == Claim::Other && !self.takes_ordinary {
            return;
        }
        // A replay holds most of its line and the states too, so it is hardly ever under half as long.
        let room = self.budget.saturating_mul(2);
        let bytes = self.bytes + line.text.len() as u64;
        if bytes > room && self.candidates.peek().is_none_or(|worst| worst.claim <= claim) {
            return;
        }
        let (text, unlisted) = (line.text.to_owned(), unlisted());
        self.candidates.push(Candidate { claim, line: line.number, text, unlisted });
        self.bytes = bytes;
        while self.bytes > room
            && let Some(worst) = self.candidates.pop()
        {
            self.bytes -= worst.text.len() as u64;
        }
    }

    /// Writes replays until the budget is spent.
    pub fn embed(
        self,
        dir: &Path,
        league: &League,
        out: &Folder,
        list: &mut List,
    ) -> Result<Replays> {
        let (mut replays, mut left, mut misfits) = (Replays::new(), self.budget, 0);
        let (mut faults, mut unlisted) = (Vec::new(), BTreeMap::new());
        for candidate in self.candidates.into_sorted_vec() {
            let line = Line::detached(&candidate.text);
            // A line from another harness is no fault, and has nothing to show.
            let Ok(record) = line.parse::<Record>() else { continue };
            let script = match Replay::new(&record, &line, Venue::Site(dir, league.options)) {
                Ok(replay) => format!("showReplay({});\n", replay.to_json()?),
                Err(error) => {
                    faults.push((candidate.line, error));
                    continue;
                }
            };
            let Some(rest) = left.checked_sub(script.len() as u64) else {
                misfits += 1;
                if misfits == MAX_MISFITS {
                    break;
                }
                continue;
            };
            left = rest;
            let key = Key::of(&candidate.text);
            out.write(&format!("replays/{key}.js"), script)?;
            replays.insert(candidate.line, key);
            unlisted.extend(candidate.unlisted.map(|row| (candidate.line, row)));
        }
        unlisted.values().try_for_each(|row| list.add_anyway(row))?;
        if let Some((line, error)) = faults.iter().min_by_key(|(line, _)| line) {
            tracing::warn!(
                "the report has no replay for {}, as on line {line} of the log: {}; `palestra \
                 verify` checks every match",
                count(faults.len(), "match that does not replay", "matches that do not replay"),
                printable(&format!("{error:#}"))
            );
        }
        Ok(replays)
    }
}
