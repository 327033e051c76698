//! Tells with one system call whether a file has been changed or replaced.

use std::{
    fs::{self, Metadata},
    os::unix::fs::MetadataExt,
    path::Path,
};

/// What the file system says about a file at one moment. Any change to the file changes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FileStamp {
    device_and_inode: (u64, u64),
    pub length: u64,
    modified: (i64, i64),
    /// No program can set this time back, but a new link or permission moves it too.
    status_changed: (i64, i64),
}

impl FileStamp {
    /// Returns `None` if there is no file at `path`.
    pub fn of(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().map(Self::from)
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

impl From<Metadata> for FileStamp {
    fn from(file: Metadata) -> Self {
        Self {
            device_and_inode: (file.dev(), file.ino()),
            length: file.len(),
            modified: (file.mtime(), file.mtime_nsec()),
            status_changed: (file.ctime(), file.ctime_nsec()),
        }
    }
}
