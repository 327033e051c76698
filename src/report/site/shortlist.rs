//! Chooses the matches that get a replay. Only the lines that could still fit the budget are kept
//! in memory.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap},
};

use anyhow::{Result, anyhow};

use super::{
    League,
    folder::{Folder, Key},
    list::{List, Row},
    replay::Replay,
};
use crate::{
    games::Viewer,
    record::{Line, Record},
    rules::RulesError,
    text::{count, printable},
};

/// The choice ends once this many replays were too large. One long match should not keep out the
/// short ones after it, but every try takes time.
const MAX_TOO_LARGE: usize = 4;

/// Ordinary matches get a replay only if the budget has this much for every match. A few out of
/// thousands would tell little, and would slow down the end of a fast league.
const BYTES_PER_MATCH: u64 = 4 << 10;

/// The key of each embedded replay, by the number of its line in the log.
pub(super) type Replays = BTreeMap<u64, Key>;

/// The reason why a match should get a replay. The smallest value is served first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Priority {
    /// Two of the match's bots meet for the first time. The number is the sum of the bots' places,
    /// so the best-placed bots come first, in all tables alike.
    Pairing(usize),
    /// A bot forfeits. The number counts its earlier forfeits, so every bot's first one comes before
    /// any bot's second.
    Forfeit(usize),
    /// A bot beats one that is rated higher by this many Elo.
    Upset(Reverse<u32>),
    Other,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    priority: Priority,
    line: u64,
    text: String,
    /// The match's row, if the list had no room for it.
    unlisted: Option<String>,
}

pub(super) struct Shortlist {
    budget: u64,
    takes_ordinary: bool,
    candidates: BinaryHeap<Candidate>,
    /// The total length of the candidates' lines.
    bytes: u64,
}

impl Shortlist {
    pub fn new(league: &League) -> Self {
        let budget = league.options.replay_budget.as_u64();
        let matches: usize = league.standings.tables.iter().map(|table| table.matches).sum();
        let takes_ordinary = matches as u64 * BYTES_PER_MATCH <= budget;
        Self { budget, takes_ordinary, candidates: BinaryHeap::new(), bytes: 0 }
    }

    pub fn offer(&mut self, priority: Priority, line: &Line, unlisted: Option<&Row>) {
        if priority == Priority::Other && !self.takes_ordinary {
            return;
        }
        // A replay holds most of its log line and the states too, so it is hardly ever less than
        // half as long as the line.
        let room = self.budget.saturating_mul(2);
        let bytes = self.bytes + line.text.len() as u64;
        if bytes > room && self.candidates.peek().is_none_or(|worst| worst.priority <= priority) {
            return;
        }
        let (text, unlisted) = (line.text.to_owned(), unlisted.map(Row::to_json));
        self.candidates.push(Candidate { priority, line: line.number, text, unlisted });
        self.bytes = bytes;
        while self.bytes > room
            && let Some(worst) = self.candidates.pop()
        {
            self.bytes -= worst.text.len() as u64;
        }
    }

    /// Writes replays until the budget is spent.
    pub fn embed(self, league: &League, out: &Folder, list: &mut List) -> Result<Replays> {
        let (mut replays, mut left, mut too_large) = (Replays::new(), self.budget, 0);
        let (mut errors, mut unlisted) = (Vec::new(), BTreeMap::new());
        for candidate in self.candidates.into_sorted_vec() {
            let line = Line::detached(&candidate.text);
            // A line from another harness has nothing to show, which is not an error.
            let Ok(record) = line.parse::<Record>() else { continue };
            let script = match replay_of(&record, &line, league) {
                Ok(replay) => format!("showReplay({});\n", replay.to_json()?),
                Err(error) => {
                    errors.push((candidate.line, error));
                    continue;
                }
            };
            let Some(rest) = left.checked_sub(script.len() as u64) else {
                too_large += 1;
                if too_large == MAX_TOO_LARGE {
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
        if let Some((line, error)) = errors.iter().min_by_key(|(line, _)| line) {
            tracing::warn!(
                "the report has no replay for {}, as on line {line} of the log: {}; `palestra \
                 verify` checks every match",
                count(errors.len(), "match that does not replay", "matches that do not replay"),
                printable(&format!("{error:#}"))
            );
        }
        Ok(replays)
    }
}

/// Once a rules program has failed, this gives only the moves of its matches.
fn replay_of<'a>(record: &'a Record, line: &Line, league: &League) -> Result<Replay<'a>> {
    let replay =
        |setup| Replay::new(record, line, setup, Viewer::All, &league.analyses, Some(league));
    let setup = league.rules.setup_of(record)?;
    let Some(setup) =
        setup.as_ref().filter(|_| record.rules.is_none() || !league.rules.has_failed())
    else {
        return replay(None);
    };
    let is_unchanged = setup
        .rules
        .identity()
        .zip(record.rules.as_ref())
        .is_some_and(|(now, then)| now.has_same_code(then));
    match replay(Some(setup)) {
        Err(error) if error.is::<RulesError>() => league.rules.note_failure(error),
        Err(error) if is_unchanged => league.rules.note_failure(anyhow!(
            "match {} does not replay ({error:#}), so unless the log was edited, {}",
            record.id,
            setup.unrepeatable()
        )),
        other => return other,
    }
    replay(None)
}
