//! Reads a log line by line, in constant memory.

use std::{
    collections::HashSet,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, de::IgnoredAny};

use super::{Digest, FORMAT, LOG_FILE};
use crate::input;

const MAX_LINE_BYTES: u64 = 64 << 20;

pub(crate) struct LogReader {
    source: BufReader<Box<dyn Read>>,
    path: PathBuf,
    bytes: Vec<u8>,
    number: u64,
}

/// A line that is not blank, without its line ending.
pub(crate) struct Line<'a> {
    pub text: &'a str,
    pub number: u64,
    path: &'a Path,
}

/// Visits the lines of logs and results folders. A file that is named twice is read once.
pub(crate) fn for_each_line(
    paths: &[PathBuf],
    mut visit: impl FnMut(&Line) -> Result<()>,
) -> Result<()> {
    let mut files = HashSet::new();
    for path in paths {
        let mut log = LogReader::open(path)?;
        // A pipe has no canonical path.
        if !files.insert(log.path.canonicalize().unwrap_or_else(|_| log.path.clone())) {
            tracing::info!("{} is given twice, and counts once", log.path.display());
            continue;
        }
        while let Some(line) = log.next_line()? {
            visit(&line)?;
        }
    }
    Ok(())
}

impl LogReader {
    /// `path` is a log, or a results folder.
    pub fn open(path: &Path) -> Result<Self> {
        let path = if path.is_dir() { path.join(LOG_FILE) } else { path.to_owned() };
        let file = input::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let source = BufReader::with_capacity(1 << 16, Box::new(file) as Box<dyn Read>);
        Ok(Self { source, path, bytes: Vec::new(), number: 0 })
    }

    /// `None` at the end. A torn last line is passed over with a warning.
    pub fn next_line(&mut self) -> Result<Option<Line<'_>>> {
        loop {
            self.bytes.clear();
            self.number += 1;
            let mut source = self.source.by_ref().take(MAX_LINE_BYTES + 1);
            let read = source.read_until(b'\n', &mut self.bytes).with_context(|| self.place())?;
            ensure!(read as u64 <= MAX_LINE_BYTES, "{}: over the limit of 64 MiB", self.place());
            if read == 0 {
                return Ok(None);
            }
            if !self.bytes.trim_ascii().is_empty() {
                break;
            }
        }
        if !self.bytes.ends_with(b"\n") && is_torn(&self.bytes) {
            tracing::warn!("{}: the last line is torn, and is left out", self.place());
            return Ok(None);
        }
        let text = str::from_utf8(self.bytes.trim_ascii())
            .with_context(|| format!("{}: not UTF-8 text; save it as UTF-8", self.place()))?;
        Ok(Some(Line { text, number: self.number, path: &self.path }))
    }

    fn place(&self) -> String {
        place(&self.path, self.number)
    }
}

/// Whether the end of a log, after its last newline, is a write that was cut short. A power cut
/// can leave zeros in place of the bytes that never reached the disk.
pub(super) fn is_torn(tail: &[u8]) -> bool {
    let unfinished = |error: serde_json::Error| error.is_eof() || tail.starts_with(b"{");
    // A whole value with more after it is damage, or a log with other line endings.
    let first = IgnoredAny::deserialize(&mut serde_json::Deserializer::from_slice(tail));
    tail.ends_with(b"\0") || first.is_err_and(unfinished)
}

impl<'a> Line<'a> {
    /// A line that is in no file.
    pub fn detached(text: &'a str) -> Self {
        Self { text, number: 1, path: Path::new("a new match") }
    }

    /// The same for lines that are equal as JSON values. Compare it within one run; never store it.
    pub fn identity(&self) -> u64 {
        Digest::of_json(self.text).0
    }

    /// Reads the fields that `T` names. A line of a newer format is an error.
    pub fn parse<T: Deserialize<'a>>(&self) -> Result<T> {
        self.check_format()?;
        serde_json::from_str(self.text).map_err(|error| self.damaged(&error))
    }

    /// "FILE, line N".
    pub fn place(&self) -> String {
        place(self.path, self.number)
    }

    fn check_format(&self) -> Result<()> {
        #[derive(Deserialize)]
        struct Versioned {
            format: Option<u32>,
        }
        // Palestra's own lines open with their format, which spares them a second parse.
        if self.text.starts_with(r#"{"format":1,"#) {
            return Ok(());
        }
        ensure!(self.text.starts_with('{'), "{}: not a JSON object", self.place());
        let line: Versioned = serde_json::from_str(self.text).map_err(|e| self.damaged(&e))?;
        let format = line.format.unwrap_or(FORMAT);
        ensure!(
            format <= FORMAT,
            "{}: format {format} is newer than this Palestra reads ({FORMAT}); upgrade Palestra",
            self.place()
        );
        Ok(())
    }

    fn damaged(&self, error: &serde_json::Error) -> anyhow::Error {
        // The parser saw one line alone, so its own line number would mislead.
        let cause = error.to_string().replace(" at line 1 column", " at column");
        anyhow!("{}: not a match record: {cause}", self.place())
    }
}

fn place(path: &Path, number: u64) -> String {
    format!("{}, line {number}", path.display())
}
