//! Appends to a log so that no finished match is lost, whenever the writer dies.

use std::{
    fs::File,
    io::{self, Write},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
    sync::Mutex,
};

use anyhow::{Context, Result};
use serde::de::IgnoredAny;

use super::{Line, LogReader, Record, replace_file_with};
use crate::threads::lock;

pub(crate) struct LogWriter {
    file: File,
    path: PathBuf,
    /// Held over a write, so that one that fails can be taken back before the next.
    turn: Mutex<()>,
}

impl LogWriter {
    /// Creates the log, or readies it for more lines.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let file = File::options().read(true).append(true).create(true).open(path);
            file.with_context(|| format!("cannot write {}", path.display()))
        };
        let mut file = open()?;
        if !is_appendable(&file)? {
            copy_log(path, path, |line| line.parse::<IgnoredAny>().map(|_| true))?;
            file = open()?;
        }
        Ok(Self { file, path: path.to_owned(), turn: Mutex::new(()) })
    }

    pub fn append(&self, record: &Record) -> Result<()> {
        let mut line = Vec::with_capacity(1024);
        serde_json::to_writer(&mut line, record)?;
        line.push(b'\n');
        let _turn = lock(&self.turn);
        self.write_whole(&line).with_context(|| format!("cannot write {}", self.path.display()))
    }

    pub fn sync(&self) -> Result<()> {
        match self.file.sync_data() {
            // A pipe or a terminal has nothing to sync.
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => Ok(()),
            synced => synced.with_context(|| format!("cannot write {}", self.path.display())),
        }
    }

    fn write_whole(&self, line: &[u8]) -> io::Result<()> {
        let mut file = &self.file;
        let mut written = 0;
        while written < line.len() {
            match file.write(&line[written..]) {
                Ok(more) => written += more,
                Err(error) => {
                    file.set_len(file.metadata()?.len().saturating_sub(written as u64))?;
                    return Err(error);
                }
            }
        }
        Ok(())
    }
}

/// Not so with a torn last line, or once an editor has saved it in another encoding.
fn is_appendable(file: &File) -> io::Result<bool> {
    let Some(last) = file.metadata()?.len().checked_sub(1) else { return Ok(true) };
    let byte_at = |offset| {
        let mut byte = [0];
        file.read_exact_at(&mut byte, offset).map(|()| byte[0])
    };
    Ok(byte_at(0)? == b'{' && byte_at(last)? == b'\n')
}

/// Replaces `target` with those lines of a log that `keep` picks, and counts them.
pub(crate) fn copy_log(
    source: &Path,
    target: &Path,
    mut keep: impl FnMut(&Line) -> Result<bool>,
) -> Result<u64> {
    let mut reader = LogReader::open(source)?;
    replace_file_with(target, |out| {
        let mut kept = 0;
        while let Some(line) = reader.next_line()? {
            if keep(&line)? {
                writeln!(out, "{}", line.text)?;
                kept += 1;
            }
        }
        Ok(kept)
    })
}
