//! Tells other commands that a run is keeping the report current. They must then leave it alone, or
//! they would remove replays that its pages lead to.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::Path,
};

use anyhow::{Context, Result};

use crate::{
    file_system::open_folder_lock,
    report::site::folder::{cannot_write, path_of_report},
};

pub(in crate::report::site) struct LiveLock(File);

impl LiveLock {
    /// Locks the report of the results folder `dir`.
    pub fn take(dir: &Path) -> Result<Self> {
        let report = path_of_report(dir);
        let lock = fs::create_dir_all(&report).and_then(|()| open(&report));
        let lock = lock.with_context(|| cannot_write(&report))?;
        // Some network file systems cannot lock a folder, and a live report works without that.
        let _ = lock.lock();
        Ok(Self(lock))
    }

    pub fn is_taken(dir: &Path) -> bool {
        let lock = open(&path_of_report(dir));
        lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

impl Drop for LiveLock {
    /// Closing the file would not be enough while a child process that is starting has a copy.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

fn open(report: &Path) -> io::Result<File> {
    open_folder_lock(report, ".lock")
}
