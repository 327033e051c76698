//! Knows which files the kernel can run.

use std::{
    fs::{self, Permissions},
    io,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use rustix::fs::{Access, access};

use crate::process::locate::{head, search, search_path};

pub(crate) fn is_executable(path: &Path) -> bool {
    access(path, Access::EXEC_OK).is_ok()
}

/// Sets the execute bit, which a sandboxed linker cannot set and which archives often lose.
pub(crate) fn make_executable(program: &Path) -> io::Result<()> {
    let metadata = fs::symlink_metadata(program)?;
    if !metadata.is_file() {
        return Ok(());
    }
    fs::set_permissions(program, Permissions::from_mode(metadata.permissions().mode() | 0o100))
}

/// Only on Windows does `./bot` stand for a file with a longer name.
pub(crate) fn with_program_ending(_: &Path) -> Option<PathBuf> {
    None
}

pub(in crate::process) fn find_on_path(name: &str) -> Option<PathBuf> {
    search_path().map(|folder| folder.join(name)).find(|path| path.is_file() && is_executable(path))
}

/// Says whether `folder` holds the programs of a virtual environment.
pub(in crate::process) fn is_runtime_folder(folder: &Path) -> bool {
    folder.with_file_name("pyvenv.cfg").exists()
}

/// Says why the file `program` would not start in `dir`.
pub(in crate::process) fn check_runnable(program: &Path, dir: &Path) -> Result<()> {
    let (shown, advice) =
        (program.display(), "run `chmod +x` on it, or name its interpreter first");
    ensure!(is_executable(program), "{shown} is not executable; {advice}");
    check_first_line(program, dir).with_context(|| format!("cannot run {shown}"))
}

fn check_first_line(program: &Path, dir: &Path) -> Result<()> {
    let head = head(program);
    let line = head.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let has_mark = line.starts_with(b"\xef\xbb\xbf#!");
    ensure!(!has_mark, "a byte-order mark hides its #! line; save it without");
    let Some(line) = line.strip_prefix(b"#!") else {
        let is_text = !head.is_empty() && !head.contains(&0);
        ensure!(!is_text, "it has no #! line; add one, or name its interpreter first");
        return Ok(());
    };
    let line = String::from_utf8_lossy(line);
    ensure!(!line.ends_with('\r'), "its #! line ends in CRLF; save it with Unix line endings (LF)");
    let mut words = line.split_whitespace();
    let first = words.next().unwrap_or_default();
    ensure!(dir.join(first).is_file(), "its #! line names {first}, which does not exist");
    let is_program = |word: &&str| !word.starts_with('-') && !word.contains(['=', '/']);
    let on_path = words.next().filter(|_| first.ends_with("/env")).filter(is_program);
    on_path.map_or(Ok(()), |name| search(name, dir).map(drop))
}
