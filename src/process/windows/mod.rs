//! The back end for Windows.
//!
//! Each bot runs in a job object of its own, which holds every process that the bot starts. Windows
//! kills them all when Palestra ends, however that happens. Bots are not pinned, paused or
//! sandboxed, and Windows does not tell how long a thread has waited for a core.

pub(super) mod executables;
pub(super) mod interrupts;
mod job;
pub(crate) mod keeper;
mod starter;
pub(super) mod streams;
mod system;
mod tree;

use std::{
    fs, io,
    path::Path,
    process::ExitStatus,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use windows_sys::Win32::Foundation::{
    STATUS_ACCESS_VIOLATION, STATUS_DLL_NOT_FOUND, STATUS_INTEGER_DIVIDE_BY_ZERO,
    STATUS_STACK_BUFFER_OVERRUN, STATUS_STACK_OVERFLOW,
};

use super::watchdog;
use job::Job;

pub(super) use keeper::KeeperHandle;
pub(super) use starter::Starter;
pub(super) use system::own_cpu;
pub(super) use tree::ProcessTree;

pub(crate) const MEASURES_MEMORY: bool = true;

pub(super) const SHORTAGE_ADVICE: &str = "try fewer --jobs, and close other programs";

/// Readies this process to run bots.
pub(crate) fn prepare() -> io::Result<()> {
    static IS_PREPARED: AtomicBool = AtomicBool::new(false);
    if IS_PREPARED.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    // A new process is in this job from the start, so it ends with Palestra even if Palestra is
    // killed before that process has a job of its own.
    let job = Job::new(None)?;
    job.add_this_process()?;
    std::mem::forget(job);
    system::hide_error_dialogs();
    system::use_exact_timers();
    watchdog::start(|_| {})
}

pub(crate) fn check_sandbox() -> io::Result<()> {
    Err(io::Error::other("the sandbox needs Linux"))
}

/// Only the sandbox has scratch folders.
pub(super) fn check_scratch_room(_: u64) -> io::Result<()> {
    check_sandbox()
}

pub(crate) fn remove_folder(top: &Path) -> io::Result<()> {
    fs::remove_dir_all(top)
}

pub(super) fn set_long_time_slice(_: bool) {}

pub(super) fn own_queued() -> Duration {
    Duration::ZERO
}

pub(super) fn describe_exit(status: ExitStatus) -> String {
    let code = status.code().unwrap_or_default();
    let meaning = match code {
        STATUS_ACCESS_VIOLATION => "access violation",
        STATUS_STACK_OVERFLOW => "stack overflow",
        STATUS_INTEGER_DIVIDE_BY_ZERO => "division by zero",
        STATUS_STACK_BUFFER_OVERRUN => "aborted",
        STATUS_DLL_NOT_FOUND => "a DLL that it needs is missing",
        // Windows writes its own codes, which have the highest bit set, in hexadecimal.
        ..-0xffff => return format!("exited with code {code:#010X}"),
        _ => return format!("exited with code {code}"),
    };
    format!("exited with code {code:#010X} ({meaning})")
}
