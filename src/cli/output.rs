//! Where the commands write: standard output, and the files that users name.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};

use crate::{file_system::is_same_file, record::LogReader};

/// Returns standard output. When its reader leaves, as in `palestra verify DIR | head`, the rest
/// of the output is dropped, so that the command still ends with its true exit code.
pub(super) fn stdout() -> impl Write {
    IgnoreBrokenPipe(io::stdout())
}

/// Returns standard output for a command that prints while it reads these logs or results folders.
/// Opening a log fails if the output goes to it, and that must happen before anything is printed.
pub(super) fn stdout_apart_from(logs: &[PathBuf]) -> Result<impl Write + use<>> {
    for log in logs.iter().filter(|path| path.is_file() || path.is_dir()) {
        LogReader::open(log)?;
    }
    Ok(stdout())
}

/// Returns standard error, which drops its output in the same way as [`stdout`].
pub(super) fn stderr() -> impl Write {
    IgnoreBrokenPipe(io::stderr())
}

struct IgnoreBrokenPipe<W>(W);

impl<W: Write> Write for IgnoreBrokenPipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_broken_pipe(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_broken_pipe(self.0.flush(), ())
    }
}

/// Returns `result`, or `instead` if it failed because nobody reads the pipe any more.
pub(super) fn unless_broken_pipe<T>(result: io::Result<T>, instead: T) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(instead),
        other => other,
    }
}

/// Refuses an `output` file that is one of the command's `inputs`, under any name or link.
pub(super) fn check_not_an_input(output: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    for input in inputs.iter().map(AsRef::as_ref).filter(|it| it.is_file()) {
        ensure!(
            !is_same_file(input, output),
            "writing {} would destroy {}, which this command reads; name another file",
            output.display(),
            input.display()
        );
    }
    Ok(())
}
