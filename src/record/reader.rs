//! Reads a log line by line, in constant memory.

use std::{
    collections::HashSet,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, de::IgnoredAny};

use super::{FORMAT, LOG_FILE, ValueHash};
use crate::{file_system::RealPath, input};

const MAX_LINE_BYTES: u64 = 64 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(crate) struct LogReader {
    source: BufReader<Box<dyn Read + Send>>,
    pub(super) path: PathBuf,
    bytes: Vec<u8>,
    number: u64,
}

/// A line that is not blank, without its line ending.
pub(crate) struct Line<'a> {
    pub text: &'a str,
    pub number: u64,
    pub(super) path: &'a Path,
}

/// Visits the lines of logs and results folders.
pub(crate) fn for_each_line(
    paths: &[PathBuf],
    mut visit: impl FnMut(&Line) -> Result<()>,
) -> Result<()> {
    for log in open_each(paths) {
        let mut log = log?;
        while let Some(line) = log.next_line()? {
            visit(&line)?;
        }
    }
    Ok(())
}

/// Opens each log or results folder. A file that is named twice is opened once.
pub(crate) fn open_each(paths: &[PathBuf]) -> impl Iterator<Item = Result<LogReader>> {
    let mut files = HashSet::new();
    paths.iter().map(|path| LogReader::open(path)).filter(move |log| {
        let Ok(LogReader { path, .. }) = log else { return true };
        // A pipe has no canonical path.
        let is_new = files.insert(path.real_path().unwrap_or_else(|_| path.clone()));
        if !is_new {
            tracing::info!("{} is given twice, and counts once", path.display());
        }
        is_new
    })
}

impl LogReader {
    /// `path` is a log, or a results folder.
    pub fn open(path: &Path) -> Result<Self> {
        let path = if path.is_dir() { path.join(LOG_FILE) } else { path.to_owned() };
        let file = input::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let source = BufReader::with_capacity(1 << 16, Box::new(file) as Box<dyn Read + Send>);
        Ok(Self { source, path, bytes: Vec::new(), number: 0 })
    }

    /// Returns `None` at the end. A torn last line is skipped with a warning.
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
            // Logs that were joined into one bring their byte-order marks along.
            if self.bytes.starts_with(BYTE_ORDER_MARK) {
                self.bytes.drain(..BYTE_ORDER_MARK.len());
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

/// Says whether the end of a log, after its last newline, is a write that was cut short. A power
/// cut can leave zeros in place of the bytes that never reached the disk.
pub(super) fn is_torn(tail: &[u8]) -> bool {
    let unfinished = |error: serde_json::Error| error.is_eof() || tail.starts_with(b"{");
    // A whole value with more after it is damage, or a log with other line endings.
    let first = IgnoredAny::deserialize(&mut serde_json::Deserializer::from_slice(tail));
    tail.ends_with(b"\0") || first.is_err_and(unfinished)
}

impl<'a> Line<'a> {
    /// Wraps a line that is in no file.
    pub fn detached(text: &'a str) -> Self {
        Self { text, number: 1, path: Path::new("a new match") }
    }

    /// Returns a hash that is the same for lines that are equal as JSON. It must never be stored.
    pub fn identity(&self) -> u64 {
        ValueHash::of_json(self.text).0
    }

    /// Reads the fields that `T` names. A line of a newer format is an error.
    pub fn parse<T: Deserialize<'a>>(&self) -> Result<T> {
        self.check_format()?;
        serde_json::from_str(self.text).map_err(|error| self.damaged(&error))
    }

    /// Returns the place in the form "FILE, line N".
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
        let is_object = self.text.starts_with('{');
        ensure!(is_object, "{}: not a JSON object; a log has one on each line", self.place());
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

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::seed::Rng;

    fn read(bytes: &[u8]) -> Result<Vec<Value>> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, bytes)?;
        let mut values = Vec::new();
        for_each_line(&[file.path().into()], |line| line.parse().map(|value| values.push(value)))?;
        Ok(values)
    }

    fn records(rng: &mut Rng) -> Vec<Value> {
        let record = |_| {
            let name = ["ana", "é\n\"", "🂡\u{1b}", "\u{2028}}"][rng.below(4)];
            let info = [json!(null), json!(-1.5e-30), json!([true, {}])][rng.below(3)].clone();
            json!({"format": 1, "bots": [name], "info": info, "n": rng.below(999)})
        };
        (0..3).map(record).collect()
    }

    fn lines(records: &[Value]) -> String {
        records.iter().map(|record| format!("{record}\n")).collect()
    }

    #[test]
    fn encodings_line_endings_and_blank_lines_change_nothing() {
        let mut rng = Rng::new(1.into());
        for _ in 0..200 {
            let records = records(&mut rng);
            let ending =
                |record| format!("{record}{}", ["\n", "\r\n", " \n\t\r\n\n"][rng.below(3)]);
            let text: String = records.iter().map(ending).collect();
            let marked = format!("\u{feff}{text}");
            let bytes: Vec<u8> = match rng.below(5) {
                0 => text.trim_end().into(),
                1 => marked.into(),
                // Files with a byte-order mark each, joined by `cat`.
                2 => lines(&records).replace("\n{", "\n\u{feff}{").into(),
                3 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            };
            assert_eq!(read(&bytes).unwrap(), records);
        }
    }

    #[test]
    fn a_cut_at_any_byte_loses_only_the_unfinished_line() {
        let mut rng = Rng::new(2.into());
        for _ in 0..8 {
            let records = records(&mut rng);
            let log = lines(&records).into_bytes();
            let whole = |end: usize| &records[..log[..end].iter().filter(|&&b| b == b'\n').count()];
            for cut in 0..log.len() {
                // A line that lacks only its newline is whole.
                assert_eq!(read(&log[..cut]).unwrap(), whole(cut + 1), "cut at {cut}");
                assert_eq!(read(&[&log[..cut], &[0; 9]].concat()).unwrap(), whole(cut));
            }
        }
    }

    #[test]
    fn damage_is_never_skipped_in_silence() {
        let mut rng = Rng::new(3.into());
        let mut refused = 0;
        for _ in 0..1000 {
            let records = records(&mut rng);
            let mut log = lines(&records).into_bytes();
            let start = lines(&records[..1]).len();
            log[start + rng.below(lines(&records[1..2]).len())] = rng.below(256) as u8;
            match read(&log) {
                Ok(values) => assert_eq!(values.len(), records.len()),
                Err(error) => {
                    assert!(error.to_string().contains(", line 2: "), "{error}");
                    refused += 1;
                }
            }
        }
        assert!(refused > 500);
    }

    #[test]
    fn a_log_with_no_newline_between_its_records_is_refused() {
        let log = lines(&records(&mut Rng::new(4.into()))).replace('\n', "\r");
        assert!(read(log.as_bytes()).unwrap_err().to_string().contains("line 1"));
    }
}
