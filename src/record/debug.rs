//! Bots' debug output: a text file for each seat of each match that had any.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::Record;
use crate::text::printable_lines;

const DEBUG_FOLDER: &str = "debug";

pub(crate) fn write_debug(dir: &Path, record: &Record, seat: usize, text: &str) -> Result<()> {
    let path = debug_path(dir, &record.id, seat);
    fs::create_dir_all(dir.join(DEBUG_FOLDER))
        .and_then(|()| fs::write(&path, printable_lines(text) + "\n"))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// `None` where the seat printed nothing, or it was not kept.
pub(crate) fn read_debug(dir: &Path, id: &str, seat: usize) -> Option<String> {
    // An id from a foreign log must not lead out of the folder.
    let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_plain.then(|| fs::read_to_string(debug_path(dir, id, seat)).ok()).flatten()
}

pub(crate) fn debug_path(dir: &Path, id: &str, seat: usize) -> PathBuf {
    dir.join(DEBUG_FOLDER).join(format!("{id}-seat{seat}.txt"))
}
