//! Sets up what a keeper needs to start a program, and keeps it for the next start.

use std::{
    env, io,
    os::fd::OwnedFd,
    path::Path,
    time::{Duration, Instant},
};

use rustix::{io::Errno, process::Pid};

use super::{
    environment,
    keeper_messages::{StartFailure, StartRequest},
    os,
    scratch::ScratchFolder,
};

/// Landlock's rules name files and not paths, so old rules miss a file that has been replaced.
const MAX_AGE: Duration = Duration::from_secs(1);

/// The sandbox rules and scratch folder for starting one program. It is kept so that a restart is
/// cheap, and dropping it removes the folder.
pub(super) struct PreparedLaunch {
    request: StartRequest<'static>,
    launcher: os::Launcher,
    scratch: Option<ScratchFolder>,
    made: Instant,
}

impl PreparedLaunch {
    /// Reuses `last` if it was made for the same request a moment ago, or else prepares afresh.
    pub fn for_request(
        request: StartRequest<'static>,
        last: Option<Self>,
    ) -> Result<Self, StartFailure> {
        let fits = |last: &Self| last.request == request && last.made.elapsed() < MAX_AGE;
        last.filter(fits)
            .map_or_else(|| Self::new(request), Ok)
            .map_err(StartFailure::while_preparing)
    }

    fn new(request: StartRequest<'static>) -> io::Result<Self> {
        os::pin(&request.cores)?;
        let scratch = request.program.sandbox.as_ref().map(|_| ScratchFolder::new()).transpose()?;
        let folder = scratch.as_ref().map(ScratchFolder::path);
        let variables =
            environment::for_program(env::vars_os().collect(), &request.program.env, folder);
        let launcher = os::Launcher::new(&request.program, variables, folder)?;
        Ok(Self { request, launcher, scratch, made: Instant::now() })
    }

    pub fn launch(&self, streams: Vec<OwnedFd>) -> Result<Pid, StartFailure> {
        // The kernel drops the descriptors that a process has no room for.
        let streams = streams.try_into().or(Err(Errno::MFILE.into()));
        streams
            .and_then(|streams| self.launcher.launch(streams))
            .map_err(StartFailure::while_starting)
    }

    pub fn scratch(&self) -> Option<&Path> {
        self.scratch.as_ref().map(ScratchFolder::path)
    }

    pub fn is_overfilled(&self) -> bool {
        self.scratch.as_ref().is_some_and(|it| it.exceeds(self.request.program.limits.scratch))
    }

    /// Tells whether the bot, which has ended, left nothing here for the next one to find.
    pub fn is_reusable(&self) -> bool {
        self.scratch.as_ref().is_none_or(ScratchFolder::is_untouched)
    }
}
