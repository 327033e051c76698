//! A log in pieces that threads can share out.

use std::{iter, ops::Range, path::PathBuf};

use anyhow::Result;

use super::{Line, LogReader};

/// It stays in a core's cache while it is parsed.
const BATCH_BYTES: usize = 64 << 10;

pub(crate) struct Batch {
    path: PathBuf,
    text: String,
    /// Each line's number, and where it is in `text`.
    spans: Vec<(u64, Range<usize>)>,
    /// An error where the line after these could not be read.
    pub end: Result<()>,
}

impl Batch {
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let spans = self.spans.iter().cloned();
        spans.map(|(number, span)| Line { text: &self.text[span], number, path: &self.path })
    }

    fn push(&mut self, line: &Line) {
        let start = self.text.len();
        self.text.push_str(line.text);
        self.spans.push((line.number, start..self.text.len()));
    }
}

impl LogReader {
    pub fn batches(mut self) -> impl Iterator<Item = Batch> {
        let mut has_more = true;
        iter::from_fn(move || has_more.then(|| self.next_batch(&mut has_more)))
    }

    fn next_batch(&mut self, has_more: &mut bool) -> Batch {
        let text = String::with_capacity(BATCH_BYTES + BATCH_BYTES / 4);
        let mut batch = Batch { path: self.path.clone(), text, spans: Vec::new(), end: Ok(()) };
        while *has_more && batch.text.len() < BATCH_BYTES {
            match self.next_line() {
                Ok(Some(line)) => batch.push(&line),
                last => (*has_more, batch.end) = (false, last.map(drop)),
            }
        }
        batch
    }
}
