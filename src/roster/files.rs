//! Lists and copies the files of a bot's folder.

use std::{
    fs::{self, File, Metadata},
    io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, ensure};

use crate::file_system::{FOLDER_LOCK_FILE, create_like};

/// The names of the files that lock a build in a bot's folder begin with this.
pub(super) const BUILD_LOCK_PREFIX: &str = ".palestra-build-";

const MAX_FILES: usize = 20_000;
const MAX_BYTES: u64 = 1 << 30;

/// Tools leave these behind, and make them again when they are missing.
pub(super) const CACHES: [&str; 7] =
    ["__pycache__", ".mypy_cache", ".ruff_cache", ".git", ".DS_Store", "__MACOSX", "target"];

/// An error that is the fault of the results folder, and not of the bot that is copied into it.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {}", .0.display(), .1)]
pub(crate) struct CannotWrite(pub PathBuf, pub io::Error);

/// Lists the plain files below `folder` in order, without caches and `skipped`. Links are not
/// followed.
pub(super) fn list(folder: &Path, skipped: &[PathBuf]) -> Result<Vec<PathBuf>> {
    list_where(folder, skipped, Metadata::is_file)
}

/// Lists the links below `folder`, as [`list`] does the plain files.
pub(super) fn list_links(folder: &Path, skipped: &[PathBuf]) -> Result<Vec<PathBuf>> {
    list_where(folder, skipped, Metadata::is_symlink)
}

fn list_where(
    folder: &Path,
    skipped: &[PathBuf],
    is_wanted: fn(&Metadata) -> bool,
) -> Result<Vec<PathBuf>> {
    let (mut files, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    let (mut entries, mut bytes) = (0, 0);
    while let Some(inner) = folders.pop() {
        let unreadable = || format!("cannot read {}", inner.display());
        for entry in fs::read_dir(&inner).with_context(unreadable)? {
            let entry = entry?;
            let (path, metadata) = (entry.path(), entry.metadata()?);
            let name = entry.file_name();
            let is_lock = name == FOLDER_LOCK_FILE
                || name.as_encoded_bytes().starts_with(BUILD_LOCK_PREFIX.as_bytes());
            if is_lock || CACHES.iter().any(|cache| name == *cache) || skipped.contains(&path) {
                continue;
            }
            entries += 1;
            bytes += metadata.len();
            ensure!(entries <= MAX_FILES, "its folder is over the limit of {MAX_FILES} files");
            ensure!(bytes <= MAX_BYTES, "its folder is over the limit of 1 GiB");
            if metadata.is_dir() {
                folders.push(path);
            } else if is_wanted(&metadata) {
                files.push(path);
            }
        }
    }
    files.sort();
    Ok(files)
}

/// Returns a time before that of any file that [`copy`] writes.
pub(super) fn long_ago() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 29)
}

/// Copies what [`list`] finds in `folder` to `target`. The files keep their times, from which `make`
/// tells what is out of date, unless those are long ago or in the future.
pub(super) fn copy(folder: &Path, skipped: &[PathBuf], target: &Path) -> Result<()> {
    let (earliest, now) = (long_ago() + Duration::from_secs(60), SystemTime::now());
    fs::create_dir_all(target).map_err(|error| CannotWrite(target.to_owned(), error))?;
    for file in list(folder, skipped)? {
        let unreadable = || format!("cannot read {}", file.display());
        let mut source = File::open(&file).with_context(unreadable)?;
        let copy = target.join(file.strip_prefix(folder)?);
        let mut write = || {
            fs::create_dir_all(copy.parent().unwrap_or(target))?;
            let mut copy = create_like(&source, &copy)?;
            io::copy(&mut source, &mut copy)?;
            let modified = source.metadata()?.modified()?;
            copy.set_modified(modified.max(earliest).min(now))
        };
        write().map_err(|error| CannotWrite(copy.clone(), error))?;
    }
    Ok(())
}
