//! Chooses the replays of a live report, which are those of the latest matches.

use std::{collections::VecDeque, time::Instant};

use anyhow::Result;

use crate::{
    record::Line,
    report::site::{
        League,
        folder::Folder,
        list::Row,
        shortlist::{Candidate, Embedded, Replays},
    },
};

/// At most this many matches wait for a replay, and at most this many have one.
const MAX_REPLAYS: usize = 500;

#[derive(Default)]
pub(super) struct LatestReplays {
    pub embedded: Replays,
    bytes: u64,
    /// The latest match is last.
    waiting: VecDeque<Candidate>,
}

impl LatestReplays {
    pub fn offer(&mut self, line: &Line, row: &Row, is_listed: bool) {
        if Candidate::could_replay(row) {
            self.waiting.push_back(Candidate::new(line, row, is_listed));
        }
        if self.waiting.len() > MAX_REPLAYS {
            self.waiting.pop_front();
        }
    }

    pub fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Writes replays until `deadline`, the latest first. Returns the older ones that no longer fit
    /// the budget, whose files can go once no page leads to them.
    pub fn embed(
        &mut self,
        league: &League,
        folder: &mut Folder,
        deadline: Instant,
    ) -> Result<Vec<Embedded>> {
        while let Some(candidate) = self.waiting.pop_back() {
            let line = candidate.line;
            // The report at the league's end warns of a match that does not replay.
            if let Ok(Some((replay, script))) = candidate.replay(league) {
                folder.write(&replay.file(), &script)?;
                self.bytes += replay.bytes;
                self.embedded.insert(line, replay);
            }
            if Instant::now() >= deadline {
                break;
            }
        }
        let mut dropped = Vec::new();
        while (self.bytes > league.options.replay_budget.as_u64()
            || self.embedded.len() > MAX_REPLAYS)
            && let Some((line, oldest)) = self.embedded.pop_first()
        {
            self.bytes -= oldest.bytes;
            self.waiting.retain(|candidate| candidate.line > line);
            dropped.push(oldest);
        }
        Ok(dropped)
    }
}
