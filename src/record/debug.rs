//! Stores the bots' debug output, in a text file for each seat of each match that had any.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::Record;
use crate::text::printable_lines;

const DEBUG_FOLDER: &str = "debug";

pub(crate) fn write_debug(dir: &Path, record: &Record, seat: usize, text: &str) -> Result<()> {
    write_text(dir, &record.id, seat, text)
}

fn write_text(dir: &Path, id: &str, seat: usize, text: &str) -> Result<()> {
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
    read_debug(from, id, seat).map_or(Ok(()), |text| write_text(to, id, seat, &text))
}

pub(crate) fn debug_path(dir: &Path, id: &str, seat: usize) -> PathBuf {
    dir.join(DEBUG_FOLDER).join(format!("{id}-seat{seat}.txt"))
}
