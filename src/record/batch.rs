//! Cuts a log into batches of lines, so that several threads can parse it.

use std::{iter, ops::Range, path::PathBuf};

use anyhow::Result;

use super::{Line, LogReader};
use crate::file_system::RealPath;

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
}

impl LogReader {
    /// Returns a path that opens the same log from its start, or `None` for a pipe or a device.
    pub fn path_to_read_again(&self) -> Option<PathBuf> {
        // On macOS, /dev/stdin can pass for a file, but opening it again does not rewind it.
        self.path.real_path().ok().filter(|path| path.is_file() && !path.starts_with("/dev/fd"))
    }

    pub fn batches(mut self) -> impl Iterator<Item = Batch> {
        let mut has_more = true;
        iter::from_fn(move || {
            let mut text = has_more.then(|| String::with_capacity(BATCH_BYTES * 5 / 4))?;
            let (mut spans, mut end) = (Vec::new(), Ok(()));
            while has_more && text.len() < BATCH_BYTES {
                match self.next_line() {
                    Ok(Some(line)) => {
                        spans.push((line.number, text.len()..text.len() + line.text.len()));
                        text.push_str(line.text);
                    }
                    last => (has_more, end) = (false, last.map(drop)),
                }
            }
            Some(Batch { path: self.path.clone(), text, spans, end })
        })
    }
}
