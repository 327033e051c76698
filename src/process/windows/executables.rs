//! Knows which files Windows can run, and what it calls the programs that have other names on Unix.

use std::{
    collections::BTreeMap,
    env, io,
    path::{Path, PathBuf},
    process::Command,
    sync::Mutex,
};

use anyhow::{Result, ensure};

use crate::{
    process::locate::{head, search, search_path},
    threads::lock,
};

/// Windows can start these by itself. `PATHEXT` may list more, which only a shell can open.
const PROGRAM_ENDINGS: [&str; 4] = ["com", "exe", "bat", "cmd"];

/// A compiler that is told to write `bot` may add no ending, so a program's first bytes count too.
pub(crate) fn is_executable(path: &Path) -> bool {
    PROGRAM_ENDINGS.iter().any(|ending| has_ending(path, ending)) || head(path).starts_with(b"MZ")
}

/// Windows has no execute bit.
pub(crate) fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Returns the file that `bot` stands for, such as `bot.exe`, in the order of `PATHEXT`.
pub(crate) fn with_program_ending(path: &Path) -> Option<PathBuf> {
    if PROGRAM_ENDINGS.iter().any(|ending| has_ending(path, ending)) {
        return None;
    }
    let listed = env::var("PATHEXT").unwrap_or_default().to_lowercase();
    let listed = listed.split(';').filter_map(|ending| ending.trim().strip_prefix('.'));
    let endings = listed.filter(|it| PROGRAM_ENDINGS.contains(it)).chain(PROGRAM_ENDINGS);
    endings.map(|ending| path.with_added_extension(ending)).find(|path| path.is_file())
}

/// Finds `name`, or the program that does its job on Windows.
pub(in crate::process) fn find_on_path(name: &str) -> Option<PathBuf> {
    match name {
        // A virtual environment has only `python`, which must win over a later `python3`.
        "python3" | "python" => find_any(&[name, "python"]).or_else(|| find_any(&["py"])),
        "cc" => find_any(&[name, "gcc", "clang"]),
        "c++" => find_any(&[name, "g++", "clang++"]),
        _ => find_any(&[name]),
    }
}

/// Returns the Python that is to run `program`, if that is a Python script.
pub(super) fn python_for(program: &Path) -> Option<PathBuf> {
    has_ending(program, "py").then(|| find_on_path("python3"))?
}

/// Says whether `folder` holds the programs of a virtual environment, of Python or of Java.
pub(in crate::process) fn is_runtime_folder(folder: &Path) -> bool {
    ["../pyvenv.cfg", "Lib/os.py", "java.dll"].iter().any(|mark| folder.join(mark).exists())
}

/// Says why the file `program` would not start in `dir`.
pub(in crate::process) fn check_runnable(program: &Path, dir: &Path) -> Result<()> {
    if has_ending(program, "py") {
        return search("python3", dir).map(drop);
    }
    let shown = program.display();
    ensure!(is_executable(program), "{shown} is not a Windows program; name its interpreter first");
    if has_ending(program, "bat") || has_ending(program, "cmd") {
        ensure!(
            program.to_string_lossy().matches('%').count() < 2,
            "cmd would take a part of {shown} for a variable; use a path without `%`"
        );
        ensure!(
            !dir.to_string_lossy().starts_with(r"\\"),
            "cmd cannot run {shown} in a network folder; copy the bot to a local drive"
        );
    }
    Ok(())
}

/// Looks for each of `names` in one folder of `PATH` after another.
fn find_any(names: &[&str]) -> Option<PathBuf> {
    let paths = search_path().flat_map(|folder| names.iter().map(move |name| folder.join(name)));
    let mut programs = paths.map(|path| with_program_ending(&path).unwrap_or(path));
    programs.find(|path| path.is_file() && is_executable(path) && !is_store_stub(path))
}

/// Windows comes with a `python.exe` and a `python3.exe` that only advertise the Microsoft Store.
/// The Store's real Python has the same paths, so only running one tells them apart.
fn is_store_stub(program: &Path) -> bool {
    static KNOWN: Mutex<BTreeMap<PathBuf, bool>> = Mutex::new(BTreeMap::new());
    let path = program.with_extension("").to_string_lossy().to_lowercase();
    let fails = || !Command::new(program).arg("-V").output().is_ok_and(|it| it.status.success());
    path.trim_end_matches('3').ends_with(r"\windowsapps\python")
        && *lock(&KNOWN).entry(program.to_owned()).or_insert_with(fails)
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending))
}
