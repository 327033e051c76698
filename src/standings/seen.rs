//! Counts a match once, however often its line comes.

use std::collections::HashSet;

use anyhow::Result;

use super::Entry;
use crate::{record::Line, text::count};

/// Whether a log may hold a line twice. Looking for that takes half the time of reading it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Copies {
    Possible,
    Absent,
}

/// The matches read so far. Two lines are one match if they have an `id` and are equal throughout.
pub(crate) struct Seen {
    /// `None` where copies are known to be absent.
    identities: Option<HashSet<u64>>,
    copies: u64,
}

impl Seen {
    pub fn new(copies: Copies) -> Self {
        Self { identities: (copies == Copies::Possible).then(HashSet::new), copies: 0 }
    }

    /// The line's match, or `None` if it has been read before.
    pub fn admit<'a>(&mut self, line: &Line<'a>) -> Result<Option<Entry<'a>>> {
        let entry = Entry::read(line)?;
        let known = self.identities.as_mut().filter(|_| entry.id.is_some());
        let is_new = known.is_none_or(|known| known.insert(line.identity()));
        self.copies += u64::from(!is_new);
        Ok(is_new.then_some(entry))
    }

    /// Tells the user of the lines that were passed over, and the next reader what to expect.
    pub fn close(self) -> Copies {
        if self.copies == 0 {
            return Copies::Absent;
        }
        let copies = count(self.copies, "line is a copy", "lines are copies");
        tracing::info!("{copies}; each match counts once");
        Copies::Possible
    }
}
