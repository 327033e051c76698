//! Copies matches from the merged log into the shards' logs, so that no shard plays them again.
//!
//! The merged folder has matches that a shard lacks when `run` has played there, when a shard's
//! folder was deleted, or when a new bot has changed which shard gets which deal.

use std::{
    collections::BTreeMap,
    fs::File,
    io::Write,
    ops::ControlFlow,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::{
    league::{LoggedMatches, ResultsFolder},
    record::LogReader,
    tournament::{DealPlayer, Deals, MatchId, OnDealEnd, Schedule, Settings},
};

/// The lines are written out whenever this many bytes have been collected.
const BUFFER_BYTES: usize = 16 << 20;

/// The matches that are to be copied, and the shard that each goes to.
pub(super) struct MatchCopies<'a> {
    merged: &'a LoggedMatches,
    /// Each shard has its folder, and the lines that are not yet written there.
    shards: Vec<(PathBuf, String)>,
    /// Each match has an index into `shards`.
    destinations: BTreeMap<MatchId, usize>,
}

impl<'a> MatchCopies<'a> {
    pub fn new(merged: &'a LoggedMatches) -> Self {
        Self { merged, shards: Vec::new(), destinations: BTreeMap::new() }
    }

    /// Chooses the merged matches that the shard in `dir` lacks, and adds them to `logged`.
    pub fn choose_for(
        &mut self,
        dir: PathBuf,
        settings: &Settings,
        logged: &mut LoggedMatches,
    ) -> Result<()> {
        let mut search = Search { merged: self.merged, own: logged, found: Vec::new() };
        Schedule::new(settings).play(&mut search)?;
        for (id, ranks) in search.found {
            logged.add(&id.to_string(), &ranks, None);
            self.destinations.insert(id, self.shards.len());
        }
        logged.index();
        self.shards.push((dir, String::new()));
        Ok(())
    }

    /// Appends the chosen matches to the shards' logs, in one pass over the merged log.
    pub fn copy_from(mut self, merged_dir: &Path) -> Result<()> {
        #[derive(Deserialize)]
        struct PartialRecord {
            id: String,
        }
        let (mut reader, mut buffered) = (LogReader::open(merged_dir)?, 0);
        while !self.destinations.is_empty()
            && let Some(line) = reader.next_line()?
        {
            let id = line.parse::<PartialRecord>()?.id.parse().ok();
            let Some(shard) = id.and_then(|id| self.destinations.remove(&id)) else { continue };
            self.shards[shard].1.extend([line.text, "\n"]);
            buffered += line.text.len();
            if buffered > BUFFER_BYTES {
                self.flush()?;
                buffered = 0;
            }
        }
        self.flush()
    }

    /// There may be more shards than a process can have open files, so each is opened in turn.
    fn flush(&mut self) -> Result<()> {
        for (dir, lines) in self.shards.iter_mut().filter(|(_, lines)| !lines.is_empty()) {
            let folder = ResultsFolder::lock(dir, Duration::ZERO)?;
            let log = File::options().append(true).open(folder.log());
            log.and_then(|mut log| log.write_all(std::mem::take(lines).as_bytes()))
                .with_context(|| format!("cannot write {}", folder.log().display()))?;
        }
        Ok(())
    }
}

/// Goes through a shard's schedule without playing, and finds what only the merged log has.
struct Search<'a> {
    merged: &'a LoggedMatches,
    own: &'a LoggedMatches,
    found: Vec<(MatchId, Vec<u32>)>,
}

impl DealPlayer for Search<'_> {
    fn play(&mut self, deals: Deals, _: OnDealEnd) -> Result<ControlFlow<()>> {
        // A league with a time limit may have billions of rounds that are never reached.
        let reached = deals.take_while(|deal| deal.round <= self.merged.last_round());
        for (id, seating) in reached.flat_map(|deal| deal.matches) {
            if self.own.ranks(id, seating.len()).is_none() {
                self.found.extend(self.merged.ranks(id, seating.len()).map(|ranks| (id, ranks)));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn log(&mut self) -> Result<Option<std::path::PathBuf>> {
        Ok(None)
    }

    fn is_precise(&mut self, _: u64, _: f64) -> Result<bool> {
        Ok(false)
    }
}
