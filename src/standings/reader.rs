//! Reads the matches of logs, and counts each match once even if its line was copied.
//!
//! Two lines are one match if they have an `id` and are equal as JSON values. Comparing whole lines
//! is slow, and most logs have no copies. So the reader compares only ids until one comes twice.
//! Then it reads the earlier lines again, and compares whole lines from there on.

use std::{
    collections::HashSet,
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use anyhow::{Context, Result};

use super::MatchResult;
use crate::{
    record::{Line, LogReader, ValueHash, open_each},
    text::count,
    threads::{allowed_cores, fold_in_parallel},
};

/// Only the parsing runs in parallel, so more threads would gain little.
const MAX_THREADS: usize = 4;

#[derive(Default)]
pub(crate) struct MatchReader {
    /// These are the hashes of the ids so far, or of the whole lines once `compares_lines` is set.
    known: CompactSet,
    compares_lines: bool,
    /// This lists each log whose ids are in `known`, with the number of its last such line.
    logs: Vec<(PathBuf, u64)>,
    copies: u64,
}

/// A set of hashes that takes about 10 bytes for each, where a `HashSet` takes up to 31.
#[derive(Default)]
struct CompactSet {
    sorted: Vec<u64>,
    recent: HashSet<u64>,
}

impl MatchReader {
    /// Visits the matches of logs and results folders in order, and passes over copies.
    pub fn read(
        &mut self,
        paths: &[PathBuf],
        mut visit: impl FnMut(&Line, &MatchResult) -> Result<()> + Send,
    ) -> Result<()> {
        open_each(paths).try_for_each(|log| self.read_log(log?, &mut visit))
    }

    /// Tells the user how many lines were passed over.
    pub fn close(self) {
        if self.copies > 0 {
            let copies = count(self.copies, "line is a copy", "lines are copies");
            tracing::info!("{copies}; each match counts once");
        }
    }

    fn read_log(
        &mut self,
        log: LogReader,
        visit: &mut (dyn FnMut(&Line, &MatchResult) -> Result<()> + Send),
    ) -> Result<()> {
        match log.path_to_read_again() {
            Some(path) => self.logs.push((path, 0)),
            None => self.start_comparing_lines()?,
        }
        // This tells the threads whether it is worth hashing whole lines while they parse.
        let needs_line_hashes = AtomicBool::new(self.compares_lines);
        let threads = allowed_cores().min(MAX_THREADS);
        fold_in_parallel(log.batches(), threads, (self, visit), |batch, turn| {
            let parse = |line| {
                (MatchResult::read(&line), needs_line_hashes.load(Relaxed).then(|| line.identity()))
            };
            let parsed = Vec::from_iter(batch.lines().map(parse));
            let (reader, visit) = turn.recv()??;
            for (line, (result, line_hash)) in batch.lines().zip(parsed) {
                let result = result?;
                if reader.is_new(&line, &result, line_hash)? {
                    visit(&line, &result)?;
                } else {
                    reader.copies += 1;
                }
            }
            needs_line_hashes.store(reader.compares_lines, Relaxed);
            batch.end.map(|()| (reader, visit))
        })?;
        Ok(())
    }

    fn is_new(
        &mut self,
        line: &Line,
        result: &MatchResult,
        line_hash: Option<u64>,
    ) -> Result<bool> {
        let Some(id) = result.id else { return Ok(true) };
        if let (false, Some((_, last_line))) = (self.compares_lines, self.logs.last_mut())
            && self.known.insert(ValueHash::of_json(id.get()).0)
        {
            *last_line = line.number;
            return Ok(true);
        }
        self.start_comparing_lines()?;
        Ok(self.known.insert(line_hash.unwrap_or_else(|| line.identity())))
    }

    /// Replaces the known ids by the hashes of their lines, unless that has been done.
    fn start_comparing_lines(&mut self) -> Result<()> {
        if self.compares_lines {
            return Ok(());
        }
        (self.compares_lines, self.known) = (true, CompactSet::default());
        for (path, last_line) in &self.logs {
            let (mut log, mut number) = (LogReader::open(path)?, 0);
            while number < *last_line {
                let shrank = || format!("{} got shorter while it was being read", path.display());
                let line = log.next_line()?.with_context(shrank)?;
                self.known.insert(line.identity());
                number = line.number;
            }
        }
        Ok(())
    }
}

impl CompactSet {
    /// Returns whether the hash is new.
    fn insert(&mut self, hash: u64) -> bool {
        if self.recent.len() > 1024 + self.sorted.len() / 8 {
            self.sorted.extend(self.recent.drain());
            self.sorted.sort_unstable();
        }
        self.sorted.binary_search(&hash).is_err() && self.recent.insert(hash)
    }
}
