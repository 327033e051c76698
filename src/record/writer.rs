//! Appends to a log so that it holds only whole lines, whenever the writer dies.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::Mutex,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, de::IgnoredAny};

use super::{Line, LogReader, Record, create_parent, replace_file_with};
use crate::{
    file_system::{self, FileStamp},
    games::write_json,
    threads::lock,
};

/// Lines that follow a write within this time wait for the next one. A write costs as much as
/// several quick plies, and a resume plays this little again at no cost.
const WRITE_PERIOD: Duration = Duration::from_millis(2);

/// Who else may append to a log while it is open.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sharing {
    /// Nobody may, because it is the log of a results folder.
    Exclusive,
    /// Other commands may have been given the same `--log`.
    Shared,
}

pub(crate) struct LogWriter {
    file: File,
    path: PathBuf,
    sharing: Sharing,
    /// This is locked during a write, so that one that fails can be taken back before the next.
    state: Mutex<WriterState>,
}

struct WriterState {
    /// This is the file that was opened, with the length that it should have by now.
    expected: FileStamp,
    unwritten: Vec<u8>,
    next_write: Instant,
}

impl LogWriter {
    /// Creates the log, or makes it ready for more lines.
    pub fn open(path: &Path, sharing: Sharing) -> Result<Self> {
        let open = || {
            let file = File::options().read(true).append(true).create(true).open(path);
            file.with_context(|| format!("cannot write {}", path.display()))
        };
        create_parent(path)?;
        let mut file = open()?;
        if sharing == Sharing::Shared && file.metadata()?.len() > 0 {
            check_is_log(path)?;
        }
        if !is_appendable(&file)? {
            // Windows does not always replace a file that is open.
            drop(file);
            copy_log(path, path, &|line| line.parse::<IgnoredAny>().map(|_| true))?;
            file = open()?;
        }
        let expected = FileStamp::of_open(&file)?;
        let state = WriterState { expected, unwritten: Vec::new(), next_write: Instant::now() };
        Ok(Self { file, path: path.to_owned(), sharing, state: Mutex::new(state) })
    }

    /// Adds a match to the log. This is the one place where a line is logged.
    pub fn append(&self, record: &Record) -> Result<()> {
        let state = &mut *lock(&self.state);
        write_json(record, &mut state.unwritten);
        state.unwritten.push(b'\n');
        let may_wait = self.sharing == Sharing::Exclusive && Instant::now() < state.next_write;
        if may_wait { Ok(()) } else { self.write_lines(state) }
    }

    /// Writes the lines that are waiting, so that a reader of the log finds them.
    pub fn flush(&self) -> Result<()> {
        self.write_lines(&mut lock(&self.state))
    }

    /// Makes sure that the lines so far are on the disk, in the file that has the log's name.
    pub fn sync(&self) -> Result<()> {
        self.flush()?;
        match self.file.sync_data() {
            // A pipe or a terminal has nothing to sync.
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => {}
            synced => synced.with_context(|| format!("cannot write {}", self.path.display()))?,
        }
        self.check_still_ours(&lock(&self.state).expected)
    }

    fn write_lines(&self, state: &mut WriterState) -> Result<()> {
        self.check_still_ours(&state.expected)?;
        let lines = state.unwritten.drain(..);
        let written = self.write_whole(lines.as_slice());
        written.with_context(|| format!("cannot write {}", self.path.display()))?;
        state.expected.length += lines.len() as u64;
        state.next_write = Instant::now() + WRITE_PERIOD;
        Ok(())
    }

    /// An editor or `sed -i` puts a new file in the log's place, and lines that are written to the
    /// old one are lost.
    fn check_still_ours(&self, expected: &FileStamp) -> Result<()> {
        let is_ours = FileStamp::of(&self.path).is_some_and(|now| {
            now.is_same_file(expected)
                && (self.sharing == Sharing::Shared || now.length == expected.length)
        });
        ensure!(
            is_ours,
            "another program has changed, replaced or removed {}, so nothing more is written \
             there; run the same command again to go on from what is there now",
            self.path.display()
        );
        Ok(())
    }

    fn write_whole(&self, lines: &[u8]) -> io::Result<()> {
        let mut file = &self.file;
        let mut written = 0;
        while written < lines.len() {
            match file.write(&lines[written..]) {
                Ok(more) => written += more,
                Err(error) => {
                    let length = file.metadata()?.len().saturating_sub(written as u64);
                    file_system::truncate(file, &self.path, length)?;
                    return Err(error);
                }
            }
        }
        Ok(())
    }
}

/// Refuses a file that holds something other than matches, which a new line would spoil.
fn check_is_log(path: &Path) -> Result<()> {
    #[derive(Deserialize)]
    struct AnyMatch {
        #[serde(rename = "bots")]
        _bots: IgnoredAny,
    }
    let mut reader = LogReader::open(path)?;
    let first = reader.next_line()?.map(|line| line.parse::<AnyMatch>()).transpose();
    first.map(drop).context("--log needs a match log or a new file")
}

/// A log cannot be appended to when its last line is torn, or when it is in another encoding.
fn is_appendable(mut file: &File) -> io::Result<bool> {
    let Some(last) = file.metadata()?.len().checked_sub(1) else { return Ok(true) };
    let mut byte_at = |offset| {
        let mut byte = [0];
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut byte).map(|()| byte[0])
    };
    Ok(byte_at(0)? == b'{' && byte_at(last)? == b'\n')
}

/// Replaces `target` with those lines of a log that `keep` picks, and counts them.
pub(crate) fn copy_log(
    source: &Path,
    target: &Path,
    keep: &dyn Fn(&Line) -> Result<bool>,
) -> Result<u64> {
    let mut reader = LogReader::open(source)?;
    // The reader is moved, so that it is closed before its file is replaced.
    replace_file_with(target, move |out| {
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
