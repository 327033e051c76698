//! Sets up what a keeper needs to start a program, and keeps it for the next start.

use std::{
    io,
    os::fd::OwnedFd,
    time::{Duration, Instant},
};

use rustix::{io::Errno, process::Pid};

use super::{
    keeper_messages::StartRequest,
    os,
    scratch::{self, ScratchFolder},
};

/// Landlock's rules name files and not paths, so old rules miss a file that has been replaced.
const MAX_AGE: Duration = Duration::from_secs(1);

/// The sandbox rules and scratch folder for starting one program. It is kept so that a restart is
/// cheap, and dropping it removes the folder.
pub(super) struct PreparedLaunch {
    request: StartRequest,
    launcher: os::Launcher,
    pub scratch: Option<ScratchFolder>,
    made: Instant,
}

impl PreparedLaunch {
    /// Reuses `last` if it was made for the same request a moment ago, or else prepares afresh.
    pub fn for_request(request: StartRequest, last: Option<Self>) -> io::Result<Self> {
        if let Some(last) = last.filter(|it| it.request == request && it.made.elapsed() < MAX_AGE) {
            return Ok(last);
        }
        os::pin(&request.cores)?;
        let scratch = request.program.sandbox.as_ref().map(|_| ScratchFolder::new()).transpose()?;
        let launcher = os::Launcher::new(&request.program, scratch.as_ref().map(|it| &*it.path))?;
        Ok(Self { request, launcher, scratch, made: Instant::now() })
    }

    pub fn launch(&self, streams: Vec<OwnedFd>) -> io::Result<Pid> {
        // The kernel drops the descriptors that a process has no room for.
        self.launcher.launch(streams.try_into().or(Err(Errno::MFILE))?)
    }

    pub fn is_overfilled(&self) -> bool {
        let folders = Vec::from_iter(self.scratch.as_ref().map(|it| it.path.clone()));
        scratch::exceeds(&folders, self.request.program.limits.scratch)
    }

    /// Tells whether the bot, which has ended, left nothing here for the next one to find.
    pub fn is_reusable(&self) -> bool {
        self.scratch.as_ref().is_none_or(ScratchFolder::is_untouched)
    }
}
