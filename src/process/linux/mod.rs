//! The code that needs Linux. `portable.rs` has the same items for other systems.

mod confine;
mod cores;
mod descendants;
mod launcher;
mod procfs;
mod seccomp;
mod spawn;
mod system_calls;
mod time_slice;

use std::{io, path::PathBuf};

use rustix::process::{getpid, set_child_subreaper};

pub(crate) use confine::check_sandbox;
pub(super) use cores::{Cores, core_count, idle, pin};
pub(super) use descendants::Descendants;
pub(super) use launcher::Launcher;
pub(super) use procfs::{
    cpu, is_runnable, memory_share, own_queued, peak_memory, queued, unlinked_bytes, usage,
};
pub(super) use time_slice::lengthen_time_slice;

pub(crate) const MEASURES_MEMORY: bool = true;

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
