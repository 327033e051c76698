//! Starts the bots of one worker, each under a keeper that is used again afterwards.

use std::{io, os::fd::OwnedFd, sync::Arc};

use rustix::process::Pid;

use super::{
    KeeperHandle, ProcessTree,
    keeper_messages::{StartFailure, StartRequest},
    os,
};
use crate::process::{Program, StartError};

pub(in crate::process) struct Starter {
    cores: os::Cores,
    spare_keepers: Vec<KeeperHandle>,
}

impl Starter {
    /// Claims `cores` cores, if that many are free, and moves this thread to the first.
    pub fn new(cores: usize) -> io::Result<Self> {
        let cores = os::Cores::claim(cores);
        os::pin(cores.first(1))?;
        Ok(Self { cores, spare_keepers: Vec::new() })
    }

    /// Starts `program`, with `streams` as its stdin, stdout and stderr.
    pub async fn start(
        &mut self,
        program: &Program,
        streams: [OwnedFd; 3],
    ) -> Result<(Arc<ProcessTree>, KeeperHandle), StartError> {
        let keeper = self.spare_keepers.pop().map_or_else(KeeperHandle::new, Ok);
        let mut keeper = keeper.map_err(StartError::Machine)?;
        let cores = self.cores.first(program.limits.cores);
        let request = StartRequest { program: program.clone(), cores: cores.into() };
        match keeper.start(&request, streams).await.map_err(StartError::Machine)? {
            Ok(started) => {
                let pid = Pid::from_child(&keeper.process);
                Ok((Arc::new(ProcessTree::new(pid, started, program, cores)), keeper))
            }
            Err(StartFailure::Program(cause)) => {
                self.take_back(keeper);
                Err(StartError::Unrunnable(cause))
            }
            Err(StartFailure::Machine(cause)) => Err(StartError::Machine(io::Error::other(cause))),
        }
    }

    /// Takes a keeper whose bot has ended.
    pub fn take_back(&mut self, keeper: KeeperHandle) {
        self.spare_keepers.push(keeper);
    }
}
