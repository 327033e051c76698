//! Makes, measures and removes the one folder that a sandboxed bot may write to.

use std::{
    fs::{self, File, FileTimes, Permissions},
    io::{self, ErrorKind},
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
    time::SystemTime,
};

use rustix::io::Errno;

use crate::record::Limits;

/// Every entry counts for at least this much, so that empty files are not free.
const MIN_ENTRY_BYTES: u64 = 4096;

/// A new folder gets this as its times. Any use sets them to the present, and a sandboxed bot cannot
/// set them back.
const UNTOUCHED_TIME: SystemTime = SystemTime::UNIX_EPOCH;

/// A private temporary folder, which is removed when this is dropped.
pub(super) struct ScratchFolder {
    pub path: PathBuf,
}

impl ScratchFolder {
    pub fn new() -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        let folder = builder.prefix("palestra-").permissions(owner_only()).tempdir()?;
        let scratch = Self { path: folder.keep() };
        let times = FileTimes::new().set_accessed(UNTOUCHED_TIME).set_modified(UNTOUCHED_TIME);
        File::open(&scratch.path)?.set_times(times)?;
        Ok(scratch)
    }

    /// Tells whether nothing has been put in the folder, even for a moment.
    pub fn is_untouched(&self) -> bool {
        let times = fs::metadata(&self.path).and_then(|it| Ok([it.accessed()?, it.modified()?]));
        times.is_ok_and(|times| times == [UNTOUCHED_TIME; 2])
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.path).or_else(|_| remove_folder(&self.path));
    }
}

/// Removes a folder that a bot has written in, even if the bot made parts of it unreadable.
pub(crate) fn remove_folder(top: &Path) -> io::Result<()> {
    let mut folders = vec![top.to_owned()];
    while let Some(folder) = folders.pop() {
        let _ = fs::set_permissions(&folder, owner_only());
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let inner = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        folders.extend(inner.map(|entry| entry.path()));
    }
    fs::remove_dir_all(top)
}

/// Fails if the disk with the scratch folders lacks room for `bytes`, or for the default limit if
/// that is less.
pub(in crate::process) fn check_room(bytes: u64) -> io::Result<()> {
    let disk = rustix::fs::statvfs(std::env::temp_dir())?;
    let free = disk.f_bavail.saturating_mul(disk.f_frsize);
    if free < bytes.min(Limits::default().scratch) { Err(Errno::NOSPC.into()) } else { Ok(()) }
}

fn owner_only() -> Permissions {
    Permissions::from_mode(0o700)
}

/// Tells whether `folders` hold more than `limit` bytes, or something that hides its size.
pub(super) fn exceeds(folders: &[PathBuf], limit: u64) -> bool {
    let hides_size = |error: &io::Error| {
        error.kind() == ErrorKind::PermissionDenied
            || Errno::from_io_error(error) == Some(Errno::NAMETOOLONG)
    };
    let mut folders = folders.to_vec();
    let mut total = 0;
    while let Some(folder) = folders.pop() {
        let entries = fs::read_dir(folder);
        if entries.as_ref().is_err_and(hides_size) {
            return true;
        }
        for entry in entries.into_iter().flatten().flatten() {
            let metadata = entry.metadata();
            if let Ok(metadata) = &metadata {
                total += (metadata.blocks() * 512).max(MIN_ENTRY_BYTES);
                folders.extend(metadata.is_dir().then(|| entry.path()));
            }
            if total > limit || metadata.as_ref().is_err_and(hides_size) {
                return true;
            }
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_was_removed_again_still_marks_the_folder_as_used() {
        let scratch = ScratchFolder::new().unwrap();
        assert!(scratch.is_untouched());
        fs::write(scratch.path.join("cards"), "").unwrap();
        fs::remove_file(scratch.path.join("cards")).unwrap();
        assert!(!scratch.is_untouched());
    }

    #[test]
    fn empty_files_count_at_any_depth() {
        let scratch = ScratchFolder::new().unwrap();
        fs::create_dir(scratch.path.join("inner")).unwrap();
        for name in 0..99 {
            fs::write(scratch.path.join(format!("inner/{name}")), "").unwrap();
        }
        let folders = [scratch.path.clone()];
        assert!(
            exceeds(&folders, 99 * MIN_ENTRY_BYTES) && !exceeds(&folders, 200 * MIN_ENTRY_BYTES)
        );
    }
}
