//! Files on Unix. `windows.rs` has the same items.

use std::{
    fs::{self, File, Metadata, Permissions},
    io,
    os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
};

use tempfile::TempDir;

use super::FileStamp;

pub(super) fn real_path(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path)
}

pub(super) fn stamp_at(path: &Path) -> io::Result<FileStamp> {
    fs::metadata(path).map(stamp)
}

pub(super) fn stamp_of(file: &File) -> io::Result<FileStamp> {
    file.metadata().map(stamp)
}

fn stamp(file: Metadata) -> FileStamp {
    FileStamp {
        device_and_inode: (file.dev(), file.ino()),
        length: file.len(),
        modified: (file.mtime(), file.mtime_nsec()),
        status_changed: (file.ctime(), file.ctime_nsec()),
    }
}

/// Creates a new file, which can be run if `model` can.
pub(crate) fn create_like(model: &File, path: &Path) -> io::Result<File> {
    create_new(path, model.metadata()?.mode() & 0o100 != 0)
}

/// Opens or creates a file for reading and writing, without following a link.
pub(crate) fn open_not_a_link(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).custom_flags(libc::O_NOFOLLOW).open(path)
}

/// Opens something to lock that stands for `folder`. Here that is the folder itself.
pub(super) fn open_folder_lock(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Takes a shared lock on `file`, in place of the lock that this handle may have.
pub(crate) fn share_lock(file: &File) -> io::Result<()> {
    file.lock_shared()
}

/// Shortens a file that is open for appending, and that lies at `path`.
pub(crate) fn truncate(file: &File, _path: &Path, length: u64) -> io::Result<()> {
    file.set_len(length)
}

/// Gives `draft` the name `target`, in the same folder, so that it keeps it after a power cut.
pub(crate) fn replace(draft: &Path, target: &Path) -> io::Result<()> {
    fs::rename(draft, target)?;
    File::open(draft.parent().unwrap_or(draft))?.sync_all()
}

/// Makes `link` lead to `folder`.
pub(crate) fn link_folder(folder: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(folder, link)
}

/// Creates a new file, which can be run if `is_program` is true.
pub(crate) fn create_new(path: &Path, is_program: bool) -> io::Result<File> {
    let mode = if is_program { 0o755 } else { 0o644 };
    File::options().write(true).create_new(true).mode(mode).open(path)
}

/// Makes a temporary folder that no other user can enter.
pub(crate) fn private_temporary_folder(prefix: &str) -> io::Result<TempDir> {
    tempfile::Builder::new().prefix(prefix).permissions(Permissions::from_mode(0o700)).tempdir()
}
