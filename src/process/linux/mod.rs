//! The code that needs Linux. `unix/portable.rs` has the same items for other systems.

mod confine;
mod cores;
mod environment;
mod launcher;
mod seccomp;
mod spawn;
mod system_calls;
mod time_slice;

use std::{io, path::PathBuf, time::Duration};

use rustix::process::{Pid, getpid, set_child_subreaper};

pub(crate) use confine::check_sandbox;
pub(super) use cores::{Cores, core_count, idle, pin};
pub(super) use launcher::Launcher;
pub(super) use time_slice::set_long_time_slice;

pub(crate) const MEASURES_MEMORY: bool = true;
pub(super) const HAS_PROCFS: bool = true;

/// Returns a path to this very build, even if its file has been replaced since it started.
pub(super) fn own_program() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

/// Makes the bot's orphans this process's children, whatever session they start.
pub(super) fn become_keeper() -> io::Result<()> {
    // With a name of its own, the keeper outlives `pkill -9 palestra` and can clean up.
    rustix::thread::set_name(c"bot-keeper")?;
    Ok(set_child_subreaper(Some(getpid()))?)
}

/// Returns the processor time of all of a process's threads, past and present, to the nanosecond.
#[expect(unsafe_code, reason = "rustix has no clock for another process")]
pub(super) fn cpu(pid: Pid) -> Option<Duration> {
    // This is the clock that clock_getcpuclockid(3) names, without the system call that it adds.
    let clock = (!pid.as_raw_nonzero().get() << 3) | 2;
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: The call writes to `time` alone.
    let failed = unsafe { libc::clock_gettime(clock, &mut time) } != 0;
    (!failed).then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}
