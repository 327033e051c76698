//! Starts one program again and again, with all that can be done once done once.

use std::{io, os::fd::OwnedFd, path::Path, sync::mpsc, thread};

use rustix::process::{Pid, setpgid};

use super::{confine::Confinement, spawn::Exec};
use crate::process::{Program, prepared_launch::UNCONFINED, program::Variables};

type Streams = [OwnedFd; 3];

/// Keep it for as long as its bot runs.
pub(in crate::process) struct Launcher(Box<dyn FnMut(Streams) -> io::Result<Pid>>);

impl Launcher {
    /// `scratch` is for a program with a sandbox.
    pub fn new(
        program: &Program,
        variables: Variables,
        scratch: Option<&Path>,
    ) -> io::Result<Self> {
        let exec = Exec::new(program, variables)?;
        match program.sandbox.as_ref().zip(scratch) {
            Some((sandbox, scratch)) => {
                Self::confined(exec, Confinement::new(sandbox, scratch, program.limits)?)
            }
            None => Ok(Self::open(exec)),
        }
    }

    /// The bot leads a process group of its own, and dies with the keeper.
    pub fn launch(&mut self, streams: Streams) -> io::Result<Pid> {
        (self.0)(streams)
    }

    #[expect(unsafe_code, reason = "only the child can prepare itself")]
    fn open(exec: Exec) -> Self {
        // SAFETY: the closure is one system call.
        Self(Box::new(move |streams| unsafe { exec.spawn(streams, || Ok(setpgid(None, None)?)) }))
    }

    /// Installing a seccomp filter costs a tenth of a small bot's start, and inheriting one costs
    /// nothing. The keeper needs calls that the filter refuses, so one thread takes it for the bots.
    #[expect(unsafe_code, reason = "only the child can confine itself")]
    fn confined(exec: Exec, confinement: Confinement) -> io::Result<Self> {
        let (orders, taken) = mpsc::channel();
        let (report, outcomes) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            let is_filtered = confinement.filter_thread().is_ok();
            let enter = || match is_filtered && confinement.enter().is_ok() {
                true => Ok(()),
                false => Err(UNCONFINED.into()),
            };
            // SAFETY: `Confinement::enter` makes only system calls.
            taken.iter().try_for_each(|streams| report.send(unsafe { exec.spawn(streams, enter) }))
        })?;
        Ok(Self(Box::new(move |streams| {
            orders.send(streams).map_err(io::Error::other)?;
            outcomes.recv().map_err(io::Error::other)?
        })))
    }
}
