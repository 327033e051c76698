//! Keeps two commands from writing in one folder at once.

use std::{
    fs::{File, TryLockError},
    path::Path,
    thread,
    time::{Duration, Instant},
};

use super::platform::open_folder_lock;

/// Windows cannot lock a folder, so there a file of this name stands for it.
pub(crate) const FOLDER_LOCK_FILE: &str = ".palestra-lock";

/// A lock can outlast a process that was killed, because a child that it was just starting holds
/// the lock too, until its `exec`. That takes milliseconds, so a lock held for this long is in use.
const RELEASE_TIME: Duration = Duration::from_secs(1);

const RETRY_PERIOD: Duration = Duration::from_millis(20);

/// Locks `file`, waiting for up to `timeout`, and at least until a killed holder has let go.
pub(crate) fn lock_within(file: &File, timeout: Duration) -> Result<(), TryLockError> {
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if start.elapsed() < timeout.max(RELEASE_TIME) => {
                thread::sleep(RETRY_PERIOD);
            }
            result => return result,
        }
    }
}

/// Where a folder cannot be locked, as on some network file systems, this holds nothing.
pub(crate) struct FolderLock(Option<File>);

impl FolderLock {
    /// Waits until nothing else is writing to `folder`. `writer` says what the user is waiting for,
    /// such as a "build".
    pub fn take(folder: &Path, writer: &str) -> Self {
        Self::try_take(folder).unwrap_or_else(|| {
            tracing::info!("waiting for another {writer} that is writing to {}", folder.display());
            Self(open_folder_lock(folder).ok().filter(|file| file.lock().is_ok()))
        })
    }

    /// Returns nothing if another command is still writing to `folder` after [`RELEASE_TIME`].
    pub fn try_take(folder: &Path) -> Option<Self> {
        let Ok(file) = open_folder_lock(folder) else { return Some(Self(None)) };
        match lock_within(&file, Duration::ZERO) {
            Ok(()) => Some(Self(Some(file))),
            Err(TryLockError::WouldBlock) => None,
            Err(TryLockError::Error(_)) => Some(Self(None)),
        }
    }
}

impl Drop for FolderLock {
    /// Closing the file would not be enough while a child process that is starting has a copy.
    fn drop(&mut self) {
        let _ = self.0.as_ref().map(File::unlock);
    }
}
