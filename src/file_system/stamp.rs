//! Tells cheaply whether a file has been changed or replaced.

use std::{fs::File, io, path::Path};

use super::platform;

/// What the file system says about a file at one moment. Any change to the file changes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FileStamp {
    pub(super) device_and_inode: (u64, u64),
    pub length: u64,
    pub(super) modified: (i64, i64),
    /// No ordinary program sets this time back, but a new link or permission moves it too.
    pub(super) status_changed: (i64, i64),
}

impl FileStamp {
    /// Returns `None` if there is no file at `path`.
    pub fn of(path: &Path) -> Option<Self> {
        platform::stamp_at(path).ok()
    }

    pub fn of_open(file: &File) -> io::Result<Self> {
        platform::stamp_of(file)
    }

    /// Says whether both stamps are of one file, whatever was written to it in between.
    pub fn is_same_file(&self, other: &Self) -> bool {
        self.device_and_inode == other.device_and_inode
    }

    /// Says whether both stamps are of one file that shows no sign of a write in between.
    pub fn is_unwritten_since(&self, earlier: &Self) -> bool {
        *self == Self { status_changed: self.status_changed, ..*earlier }
    }
}

/// Says whether two paths lead to one file or folder. Neither is opened, since a pipe could block.
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    FileStamp::of(a).zip(FileStamp::of(b)).is_some_and(|(a, b)| a.is_same_file(&b))
}
