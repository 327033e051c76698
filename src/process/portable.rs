//! This stands in for `linux` on other systems. There, bots are killed by process group, and are
//! not pinned, measured or sandboxed.

use std::{
    io,
    os::{fd::OwnedFd, unix::process::CommandExt},
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use rustix::process::{Pid, test_kill_process};

use super::{Program, environment::Variables, usage::Usage};

pub(crate) fn check_sandbox() -> io::Result<()> {
    Err(io::Error::other("the sandbox needs Linux"))
}

pub(super) struct Launcher(Program, Variables);

impl Launcher {
    pub fn new(
        program: &Program,
        variables: Variables,
        scratch: Option<&Path>,
    ) -> io::Result<Self> {
        if scratch.is_some() {
            check_sandbox()?;
        }
        Ok(Self(program.clone(), variables))
    }

    pub fn launch(&self, [stdin, stdout, stderr]: [OwnedFd; 3]) -> io::Result<Pid> {
        let mut command = Command::new(&self.0.path);
        command.env_clear().envs(&self.1);
        command.args(&self.0.arguments).current_dir(&self.0.dir).process_group(0);
        Ok(Pid::from_child(&command.stdin(stdin).stdout(stdout).stderr(stderr).spawn()?))
    }
}

pub(crate) const MEASURES_MEMORY: bool = false;

pub(super) fn own_program() -> io::Result<PathBuf> {
    std::env::current_exe()
}

pub(super) fn become_keeper() -> io::Result<()> {
    Ok(())
}

pub(super) struct Descendants;

impl Descendants {
    pub fn new(_: Pid) -> Self {
        Self
    }

    pub fn update(&mut self) {}

    pub fn iter(&self) -> impl Iterator<Item = (Pid, Pid)> {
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

pub(super) fn lengthen_time_slice() {}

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
