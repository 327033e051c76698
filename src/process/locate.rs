//! Finds the program that a command names, and says why it would not start.

use std::{
    env,
    fs::{self, File, Permissions},
    io::{self, Read},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use rustix::fs::{Access, access};

/// Returns the absolute path of the program `name`, for a command that runs in `dir`. Links are
/// not followed, because a virtual environment's interpreter is one.
pub(crate) fn locate(name: &str, dir: &Path) -> Result<PathBuf> {
    let path = if name.contains('/') { dir.join(name) } else { search(name, dir)? };
    let shown = path.display();
    let metadata = fs::metadata(&path).with_context(|| format!("cannot find {shown}"))?;
    ensure!(metadata.is_file(), "{shown} is not a file");
    let advice = "run `chmod +x` on it, or name its interpreter first";
    ensure!(is_executable(&path), "{shown} is not executable; {advice}");
    check_first_line(&path, dir).with_context(|| format!("cannot run {shown}"))?;
    Ok(path)
}

/// Says whether `program` belongs to the machine, as an interpreter does, and not to a bot.
pub(crate) fn is_installed(program: &Path) -> bool {
    let Some(folder) = program.parent() else { return false };
    let mut system = search_path().chain(["/bin", "/usr/bin"].map(PathBuf::from));
    system.any(|system| system == folder) || folder.with_file_name("pyvenv.cfg").exists()
}

/// Sets the execute bit, which a sandboxed linker cannot set and which archives often lose.
pub(crate) fn make_executable(program: &Path) -> io::Result<()> {
    let metadata = fs::symlink_metadata(program)?;
    if !metadata.is_file() {
        return Ok(());
    }
    fs::set_permissions(program, Permissions::from_mode(metadata.permissions().mode() | 0o100))
}

pub(super) fn search_path() -> impl Iterator<Item = PathBuf> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    folders.into_iter().filter(|folder| folder.is_absolute())
}

fn search(name: &str, dir: &Path) -> Result<PathBuf> {
    let mut candidates = search_path().map(|folder| folder.join(name));
    match candidates.find(|path| path.is_file() && is_executable(path)) {
        Some(path) => Ok(path),
        None if dir.join(name).is_file() => {
            bail!("cannot find `{name}` on PATH; write `./{name}`, or name its interpreter first")
        }
        None => bail!("cannot find `{name}` on PATH; is it installed?"),
    }
}

pub(crate) fn is_executable(path: &Path) -> bool {
    access(path, Access::EXEC_OK).is_ok()
}

/// Returns the program that a script's #! line names.
pub(super) fn interpreter(script: &Path) -> Option<PathBuf> {
    let head = head(script);
    Some(String::from_utf8_lossy(head.strip_prefix(b"#!")?).split_whitespace().next()?.into())
}

/// Returns as much of a program as the kernel looks at, or nothing if it may be run but not read.
fn head(program: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    let _ = File::open(program).and_then(|file| file.take(256).read_to_end(&mut head));
    head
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
