//! Stores the bots' debug output, in a text file for each seat of each match that had any.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::text::printable_lines;

const DEBUG_FOLDER: &str = "debug";

pub(crate) fn write_debug(dir: &Path, id: &str, seat: usize, text: &str) -> Result<()> {
    let path = debug_path(dir, id, seat);
    fs::create_dir_all(dir.join(DEBUG_FOLDER))
        .and_then(|()| fs::write(&path, printable_lines(text) + "\n"))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Returns `None` if the seat printed nothing, or it was not kept.
pub(crate) fn read_debug(dir: &Path, id: &str, seat: usize) -> Option<String> {
    // An id from a foreign log must not lead out of the folder.
    let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_plain.then(|| fs::read_to_string(debug_path(dir, id, seat)).ok()).flatten()
}

/// Copies a seat's debug output, if it has any, from one results folder to another.
pub(crate) fn copy_debug(from: &Path, to: &Path, id: &str, seat: usize) -> Result<()> {
    read_debug(from, id, seat).map_or(Ok(()), |text| write_debug(to, id, seat, &text))
}

/// Moves the debug output of the matches whose id `is_stale` picks into a new folder. A match that
/// is played again has the same id, and must not inherit the old output.
pub(crate) fn move_debug_aside(dir: &Path, is_stale: &dyn Fn(&str) -> bool) -> Result<()> {
    let folder = dir.join(DEBUG_FOLDER);
    let mut asides = (1..).map(|number| folder.join(format!("replaced-{number}")));
    let aside = asides.find(|aside| !aside.exists()).unwrap_or_default();
    for file in Vec::from_iter(fs::read_dir(&folder).into_iter().flatten().flatten()) {
        let name = file.file_name();
        if name.to_string_lossy().split_once("-seat").is_some_and(|(id, _)| is_stale(id)) {
            fs::create_dir_all(&aside)
                .and_then(|()| fs::rename(file.path(), aside.join(name)))
                .with_context(|| format!("cannot write {}", aside.display()))?;
        }
    }
    Ok(())
}

pub(crate) fn debug_path(dir: &Path, id: &str, seat: usize) -> PathBuf {
    dir.join(DEBUG_FOLDER).join(format!("{id}-seat{seat}.txt"))
}
