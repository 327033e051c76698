//! Reads the lines that a running league adds to its log.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::Path,
};

use anyhow::{Context, Result};

use crate::record::Line;

pub(super) struct LogTail {
    log: BufReader<File>,
    /// This holds the start of a line whose end has not been written yet.
    pending: Vec<u8>,
    lines: u64,
}

impl LogTail {
    /// Passes over what the log holds now, which must end with a whole line.
    pub fn at_end(path: &Path) -> Result<Self> {
        let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        let (mut log, mut lines) = (BufReader::with_capacity(1 << 16, file), 0);
        while log.skip_until(b'\n')? > 0 {
            lines += 1;
        }
        Ok(Self { log, pending: Vec::new(), lines })
    }

    /// Visits each line that has been completed since the last call.
    pub fn read_new(&mut self, mut visit: impl FnMut(&Line) -> Result<()>) -> Result<()> {
        while self.log.read_until(b'\n', &mut self.pending)? > 0 && self.pending.ends_with(b"\n") {
            let text = String::from_utf8(std::mem::take(&mut self.pending))?;
            self.lines += 1;
            let mut line = Line::detached(text.trim_end());
            line.number = self.lines;
            visit(&line)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_line_is_visited_once_it_is_whole() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(b"old\n\n").unwrap();
        let (mut tail, mut seen) = (LogTail::at_end(file.path()).unwrap(), Vec::new());
        for byte in "één\ntwo\nhalf".bytes() {
            file.write_all(&[byte]).unwrap();
            let note = |line: &Line| {
                seen.push(format!("{} {}", line.number, line.text));
                Ok(())
            };
            tail.read_new(note).unwrap();
        }
        assert_eq!(seen, ["3 één", "4 two"]);
    }
}
