//! The one folder that a sandboxed bot may write to.

use std::{
    fs::{self, File, FileTimes, Permissions},
    io::{self, ErrorKind},
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
    time::SystemTime,
};

use rustix::io::Errno;

use crate::record::Limits;

/// What an entry counts for at least, so that empty files are not free.
const ENTRY_BYTES: u64 = 4096;

/// The times of a new folder. Any use sets them to the present, and a sandboxed bot cannot set them
/// back.
const MARK: SystemTime = SystemTime::UNIX_EPOCH;

/// Removed when dropped.
pub(super) struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        let folder = builder.prefix("palestra-").permissions(private()).tempdir()?;
        let scratch = Self(folder.keep());
        File::open(&scratch.0)?
            .set_times(FileTimes::new().set_accessed(MARK).set_modified(MARK))?;
        Ok(scratch)
    }

    /// Whether nothing has been put in it, even for a moment.
    pub fn is_untouched(&self) -> bool {
        let times = fs::metadata(&self.0).and_then(|it| Ok([it.accessed()?, it.modified()?]));
        times.is_ok_and(|times| times == [MARK; 2])
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn exceeds(&self, limit: u64) -> bool {
        exceeds(std::slice::from_ref(&self.0), limit)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.0).or_else(|_| remove_folder(&self.0));
    }
}

/// Removes a folder that a bot has written in, and so may hold some that their owner cannot list.
pub(crate) fn remove_folder(top: &Path) -> io::Result<()> {
    let mut folders = vec![top.to_owned()];
    while let Some(folder) = folders.pop() {
        let _ = fs::set_permissions(&folder, private());
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let inner = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        folders.extend(inner.map(|entry| entry.path()));
    }
    fs::remove_dir_all(top)
}

/// Fails where the disk of the scratch folders has less than `bytes` free, up to the usual limit.
pub(super) fn check_room(bytes: u64) -> io::Result<()> {
    let disk = rustix::fs::statvfs(std::env::temp_dir())?;
    if disk.f_bavail.saturating_mul(disk.f_frsize) < bytes.min(Limits::default().scratch) {
        Err(Errno::NOSPC.into())
    } else {
        Ok(())
    }
}

fn private() -> Permissions {
    Permissions::from_mode(0o700)
}

/// Whether `folders` hold more than `limit` bytes, or something that hides its size.
pub(super) fn exceeds(folders: &[PathBuf], limit: u64) -> bool {
    let hides = |error: &io::Error| {
        error.kind() == ErrorKind::PermissionDenied
            || Errno::from_io_error(error) == Some(Errno::NAMETOOLONG)
    };
    let mut folders = folders.to_vec();
    let mut total = 0;
    while let Some(folder) = folders.pop() {
        let entries = match fs::read_dir(folder) {
            Ok(entries) => entries,
            Err(error) if hides(&error) => return true,
            Err(_) => continue,
        };
        for entry in entries.flatten() {
            match entry.metadata() {
                Ok(metadata) => {
                    total += (metadata.blocks() * 512).max(ENTRY_BYTES);
                    folders.extend(metadata.is_dir().then(|| entry.path()));
                }
                Err(error) if hides(&error) => return true,
                Err(_) => {}
            }
            if total > limit {
                return true;
            }
        }
    }
    false
}
