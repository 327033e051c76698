//! The back end for Linux, macOS and other Unix systems.
//!
//! Each bot is the child of a *keeper*, a small `palestra` process that adopts whatever the bot
//! leaves behind and kills it all when the bot ends or the referee does, however that happens.

mod ended_cpu;
pub(super) mod executables;
pub(super) mod interrupts;
pub(crate) mod keeper;
mod keeper_handle;
pub(super) mod keeper_messages;
#[cfg(any(not(target_os = "linux"), feature = "unstable-portable"))]
mod portable;
mod prepared_launch;
mod process_table;
pub(super) mod procfs;
mod scratch;
mod starter;
pub(super) mod streams;
mod tree;

use std::{
    io,
    os::unix::process::ExitStatusExt,
    process::ExitStatus,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use rustix::{
    process::{Resource, Rlimit, Signal, getrlimit, setrlimit},
    time::{ClockId, clock_gettime},
};
use signal_hook::{
    consts::{SIGTSTP, SIGXFSZ},
    low_level::{emulate_default_handler, signal_name},
};

#[cfg(all(target_os = "linux", not(feature = "unstable-portable")))]
use super::linux as os;
use super::watchdog;
#[cfg(any(not(target_os = "linux"), feature = "unstable-portable"))]
use portable as os;

pub(super) use keeper_handle::KeeperHandle;
pub(super) use os::set_long_time_slice;
pub(crate) use os::{MEASURES_MEMORY, check_sandbox};
pub(super) use procfs::own_queued;
pub(super) use scratch::check_room as check_scratch_room;
pub(crate) use scratch::remove_folder;
pub(super) use starter::Starter;
pub(super) use tree::ProcessTree;

pub(super) const SHORTAGE_ADVICE: &str =
    "try fewer --jobs, and check `ulimit -n`, `ulimit -u` and the room in TMPDIR";

/// Readies this process to run bots.
pub(crate) fn prepare() -> io::Result<()> {
    static IS_PREPARED: AtomicBool = AtomicBool::new(false);
    if IS_PREPARED.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    // Each bot takes four descriptors. Where the limit stays low, a start fails and says so.
    let maximum = getrlimit(Resource::Nofile).maximum;
    // macOS reports no maximum, but refuses more than its OPEN_MAX.
    let current = maximum.or(Some(10_240));
    let _ = setrlimit(Resource::Nofile, Rlimit { current, maximum });
    // Without a handler, a file size limit would kill the referee instead of failing the write.
    signal_hook::flag::register(SIGXFSZ, Arc::new(AtomicBool::new(false)))?;

    let is_suspended = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(SIGTSTP, Arc::clone(&is_suspended))?;
    watchdog::start(move |trees| {
        // Ctrl-Z reaches only the referee, and must not leave the bots running unwatched.
        if is_suspended.swap(false, Ordering::Relaxed) {
            trees.iter().for_each(|tree| tree.signal_unless_paused(Signal::STOP));
            let _ = emulate_default_handler(SIGTSTP);
            trees.iter().for_each(|tree| tree.signal_unless_paused(Signal::CONT));
        }
    })
}

/// Returns the processor time of the calling thread.
pub(super) fn own_cpu() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default()
}

pub(super) fn describe_exit(status: ExitStatus) -> String {
    let Some(signal) = status.signal() else {
        return format!("exited with code {}", status.code().unwrap_or_default());
    };
    format!("was killed by signal {signal} ({})", signal_name(signal).unwrap_or("unnamed"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exit_is_described_by_its_code_or_its_signal() {
        let describe = |raw| describe_exit(ExitStatus::from_raw(raw));
        assert_eq!(describe(3 << 8), "exited with code 3");
        assert_eq!(describe(11), "was killed by signal 11 (SIGSEGV)");
    }
}
