//! Keeps two commands from writing the same tables and pages at once.

use std::{
    fs::{File, TryLockError},
    path::Path,
};

use crate::file_system::open_folder_lock;

/// Where a folder cannot be locked, as on some network file systems, this holds nothing.
pub(crate) struct WritingLock(Option<File>);

impl WritingLock {
    /// Waits until no other command is writing to `folder`.
    pub fn take(folder: &Path) -> Self {
        if Self::is_taken(folder) {
            tracing::info!("waiting for another command that is writing to {}", folder.display());
        }
        Self(open(folder).filter(|file| file.lock().is_ok()))
    }

    pub fn is_taken(folder: &Path) -> bool {
        let is_blocked =
            |file: File| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        open(folder).is_some_and(is_blocked)
    }
}

impl Drop for WritingLock {
    /// Closing the file would not be enough while a child process that is starting has a copy.
    fn drop(&mut self) {
        let _ = self.0.as_ref().map(File::unlock);
    }
}

fn open(folder: &Path) -> Option<File> {
    open_folder_lock(folder, ".writing").ok()
}
