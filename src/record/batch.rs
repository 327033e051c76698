//! Cuts a log into batches of lines, so that several threads can parse it.

use std::{iter, ops::Range, path::PathBuf};

use anyhow::Result;

use super::{Line, LogReader};

/// A batch of this size stays in a core's cache while it is parsed.
const BATCH_BYTES: usize = 64 << 10;

pub(crate) struct Batch {
    path: PathBuf,
    text: String,
    /// This holds each line's number and its place in `text`.
    spans: Vec<(u64, Range<usize>)>,
    /// This is an error if the line after the batch could not be read.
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
    /// Returns a path that opens the same log from its start, or `None` for a pipe or a device.
    pub fn path_to_read_again(&self) -> Option<PathBuf> {
        // On macOS, /dev/stdin can pass for a file, but opening it again does not rewind it.
        self.path.canonicalize().ok().filter(|path| path.is_file() && !path.starts_with("/dev/fd"))
    }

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
