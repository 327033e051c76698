//! What only Linux can do. `portable.rs` has the same items for other systems.

mod census;
mod confine;
mod cores;
mod procfs;
mod seccomp;

use std::{io, os::unix::process::CommandExt, path::PathBuf, process::Command};

use rustix::process::{Signal, getpid, set_child_subreaper, set_parent_process_death_signal};

pub(super) use census::Census;
pub(crate) use confine::check_sandbox;
pub(super) use confine::confine;
pub(super) use cores::{Cores, core_count, idle, pin};
pub(super) use procfs::{
    cpu, is_runnable, memory_share, own_queued, peak_memory, queued, unlinked_bytes, usage,
};

pub(crate) const MEASURES_MEMORY: bool = true;

/// This very build, even if its file has been replaced since it started.
pub(super) fn own_program() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

/// Makes the bot's orphans this process's children, whatever session they start.
pub(super) fn become_keeper() -> io::Result<()> {
    // Under a name of its own, it outlives `pkill -9 palestra` and clears up.
    rustix::thread::set_name(c"bot-keeper")?;
    Ok(set_child_subreaper(Some(getpid()))?)
}

/// The last resort, for a keeper that is killed itself.
#[expect(unsafe_code, reason = "only the child can ask for this")]
pub(super) fn die_with_keeper(command: &mut Command) {
    // SAFETY: the closure makes one system call, and allocates nothing.
    unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) };
}
