//! Reads the matches of logs: each once, however often its line comes.

use std::{collections::HashSet, path::PathBuf};

use anyhow::Result;

use super::MatchResult;
use crate::{
    record::{Line, open_each},
    text::count,
    threads::{allowed_cores, relay},
};

/// Only the parsing is shared out, so more would gain little.
const MAX_THREADS: usize = 4;

/// The matches read so far. Two lines are one match if they have an `id` and are equal throughout.
#[derive(Default)]
pub(crate) struct MatchReader {
    identities: HashSet<u64>,
    copies: u64,
}

impl MatchReader {
    /// Visits the new matches of logs and results folders, in order.
    pub fn read(
        &mut self,
        paths: &[PathBuf],
        mut visit: impl FnMut(&Line, &MatchResult) -> Result<()> + Send,
    ) -> Result<()> {
        let threads = allowed_cores().min(MAX_THREADS);
        for log in open_each(paths) {
            relay(log?.batches(), threads, (&mut *self, &mut visit), |batch, baton| {
                let parsed = Vec::from_iter(batch.lines().map(|line| parse(&line)));
                let (reader, visit) = baton.take()?;
                for (line, parsed) in batch.lines().zip(parsed) {
                    let (result, identity) = parsed?;
                    if reader.admit(identity) {
                        visit(&line, &result)?;
                    }
                }
                batch.end.map(|()| (reader, visit))
            })?;
        }
        Ok(())
    }

    fn admit(&mut self, identity: Option<u64>) -> bool {
        let is_new = identity.is_none_or(|identity| self.identities.insert(identity));
        self.copies += u64::from(!is_new);
        is_new
    }

    /// Tells the user of the lines that were passed over.
    pub fn close(self) {
        if self.copies > 0 {
            let copies = count(self.copies, "line is a copy", "lines are copies");
            tracing::info!("{copies}; each match counts once");
        }
    }
}

/// A line's match, and what to compare it by, if anything.
fn parse<'a>(line: &Line<'a>) -> Result<(MatchResult<'a>, Option<u64>)> {
    let result = MatchResult::read(line)?;
    let identity = result.id.is_some().then(|| line.identity());
    Ok((result, identity))
}
