//! Systems other than Linux. Bots are killed by process group, and are neither pinned, measured
//! nor sandboxed.

use std::{
    io,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use rustix::process::{Pid, test_kill_process};

use super::{Sandbox, tree::Usage};
use crate::record::Limits;

pub(crate) fn check_sandbox() -> io::Result<()> {
    Err(io::Error::other("the sandbox needs Linux"))
}

pub(super) fn confine(_: &mut Command, _: &Sandbox, _: &Path, _: Limits) -> io::Result<()> {
    check_sandbox()
}

pub(crate) const MEASURES_MEMORY: bool = false;

pub(super) fn own_program() -> io::Result<PathBuf> {
    std::env::current_exe()
}

pub(super) fn become_keeper() -> io::Result<()> {
    Ok(())
}

pub(super) fn die_with_keeper(_: &mut Command) {}

pub(super) struct Census;

impl Census {
    pub fn new(_: Pid) -> Self {
        Self
    }

    pub fn update(&mut self) {}

    pub fn descendants(&self) -> impl Iterator<Item = (Pid, Pid)> {
        std::iter::empty()
    }
}

pub(super) struct Cores;

impl Cores {
    pub fn claim(_: usize) -> io::Result<Self> {
        Ok(Self)
    }

    pub fn first(&self, _: usize) -> &[usize] {
        &[]
    }
}

pub(super) fn pin(_: &[usize]) -> io::Result<()> {
    Ok(())
}

pub(super) fn core_count(_: &[usize]) -> usize {
    1
}

pub(super) fn usage(pid: Pid) -> Option<Usage> {
    test_kill_process(pid).ok().map(|()| Usage::default())
}

pub(super) fn cpu(_: Pid) -> Option<Duration> {
    None
}

pub(super) fn peak_memory(_: Pid) -> Option<u64> {
    None
}

pub(super) fn memory_share(_: Pid) -> Option<u64> {
    None
}

pub(super) fn unlinked_bytes(_: &[Pid]) -> u64 {
    0
}

pub(super) fn is_runnable(_: &[Pid]) -> bool {
    false
}

pub(super) fn queued(_: &[Pid]) -> Duration {
    Duration::ZERO
}

pub(super) fn own_queued() -> Duration {
    Duration::ZERO
}

pub(super) fn idle(_: &[usize]) -> Duration {
    Duration::ZERO
}
