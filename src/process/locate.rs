//! Finds the program that a command names, and says why it would not start.

use std::{
    env,
    fs::{self, File},
    io::Read,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};

use super::platform::executables::{
    check_runnable, find_on_path, is_executable, is_runtime_folder, with_program_ending,
};

/// Returns the absolute path of the program `name`, for a command that runs in `dir`. Links are
/// not followed, because a virtual environment's interpreter is one.
pub(crate) fn locate(name: &str, dir: &Path) -> Result<PathBuf> {
    let path = if is_path(name) { dir.join(name) } else { search(name, dir)? };
    let path = match with_program_ending(&path) {
        Some(other) if path.is_file() && is_executable(&path) => bail!(
            "both {} and {} are programs; delete the one that is out of date",
            path.display(),
            other.display()
        ),
        other => other.unwrap_or(path),
    };
    let shown = path.display();
    let metadata = fs::metadata(&path).with_context(|| format!("cannot find {shown}"))?;
    ensure!(metadata.is_file(), "{shown} is not a file");
    check_runnable(&path, dir)?;
    Ok(path)
}

/// Says whether a command names its program by a path, and not by a name to look up on `PATH`.
pub(crate) fn is_path(name: &str) -> bool {
    name.contains(path::is_separator)
}

/// Says whether `program` belongs to the machine, as an interpreter does, and not to a bot.
pub(crate) fn is_installed(program: &Path) -> bool {
    let Some(folder) = program.parent() else { return false };
    let mut system = search_path().chain(["/bin", "/usr/bin"].map(PathBuf::from));
    system.any(|system| system == folder) || is_runtime_folder(folder)
}

pub(super) fn search_path() -> impl Iterator<Item = PathBuf> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    folders.into_iter().filter(|folder| folder.is_absolute())
}

pub(super) fn search(name: &str, dir: &Path) -> Result<PathBuf> {
    let here = dir.join(name);
    match find_on_path(name) {
        Some(path) => Ok(path),
        None if here.is_file() || with_program_ending(&here).is_some() => {
            bail!("cannot find `{name}` on PATH; write `./{name}`, or name its interpreter first")
        }
        None => bail!("cannot find `{name}` on PATH; is it installed?"),
    }
}

/// Returns the program that a script's #! line names.
pub(super) fn interpreter(script: &Path) -> Option<PathBuf> {
    let head = head(script);
    Some(String::from_utf8_lossy(head.strip_prefix(b"#!")?).split_whitespace().next()?.into())
}

/// Returns as much of a program as the kernel looks at, or nothing if it may be run but not read.
pub(super) fn head(program: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    let _ = File::open(program).and_then(|file| file.take(256).read_to_end(&mut head));
    head
}
