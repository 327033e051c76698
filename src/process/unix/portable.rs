//! This stands in for `linux` on other systems. There, bots are killed by process group, and are
//! not pinned, measured or sandboxed. The feature `unstable-portable` chooses it on Linux too, to
//! test it.

use std::{
    io,
    os::{fd::OwnedFd, unix::process::CommandExt},
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use rustix::process::Pid;

use crate::process::Program;

pub(crate) fn check_sandbox() -> io::Result<()> {
    Err(io::Error::other("the sandbox needs Linux"))
}

pub(super) struct Launcher(Program);

impl Launcher {
    pub fn new(program: &Program, scratch: Option<&Path>) -> io::Result<Self> {
        scratch.map_or(Ok(()), |_| check_sandbox())?;
        Ok(Self(program.clone()))
    }

    pub fn launch(&self, [stdin, stdout, stderr]: [OwnedFd; 3]) -> io::Result<Pid> {
        let mut command = Command::new(&self.0.path);
        command.args(&self.0.arguments).envs(&self.0.env).current_dir(&self.0.dir).process_group(0);
        Ok(Pid::from_child(&command.stdin(stdin).stdout(stdout).stderr(stderr).spawn()?))
    }
}

pub(crate) const MEASURES_MEMORY: bool = false;
pub(super) const HAS_PROCFS: bool = false;

pub(super) fn own_program() -> io::Result<PathBuf> {
    std::env::current_exe()
}

pub(super) fn become_keeper() -> io::Result<()> {
    Ok(())
}

pub(super) struct Cores;

impl Cores {
    pub fn claim(_: usize) -> Self {
        Self
    }

    pub fn first(&self, _: usize) -> &[usize] {
        &[]
    }
}

pub(super) fn pin(_: &[usize]) -> io::Result<()> {
    Ok(())
}

pub(in crate::process) fn set_long_time_slice(_: bool) {}

pub(super) fn core_count(_: &[usize]) -> usize {
    1
}

pub(super) fn cpu(_: Pid) -> Option<Duration> {
    None
}

pub(super) fn idle(_: &[usize]) -> Duration {
    Duration::ZERO
}
