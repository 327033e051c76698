//! What a keeper sets up to start a program, and keeps for its next start.

use std::{
    env, io,
    os::fd::OwnedFd,
    path::Path,
    time::{Duration, Instant},
};

use rustix::{io::Errno, process::Pid};

use super::{
    Sandbox, os,
    scratch::Scratch,
    wire::{Order, Refusal},
};

/// How a child that could not enter its sandbox says so; `exec` never fails with this.
pub(super) const UNCONFINED: Errno = Errno::NOTRECOVERABLE;

/// Landlock's rules hold on to files, not to their names, so they miss one that has been replaced.
const SHELF_LIFE: Duration = Duration::from_secs(1);

/// Dropping it removes the scratch folder.
pub(super) struct PreparedLaunch {
    order: Order<'static>,
    launcher: os::Launcher,
    scratch: Option<Scratch>,
    made: Instant,
}

impl PreparedLaunch {
    /// `last` again if it was made for the same order a moment ago, and else a new one.
    pub fn for_order(order: Order<'static>, last: Option<Self>) -> Result<Self, Refusal> {
        let fits = |last: &Self| last.order == order && last.made.elapsed() < SHELF_LIFE;
        last.filter(fits).map_or_else(|| Self::new(order), Ok).map_err(|error| Refusal {
            // A zero byte in its command.
            unrunnable: error.kind() == io::ErrorKind::InvalidInput
                && error.raw_os_error().is_none(),
            cause: error.to_string(),
        })
    }

    fn new(order: Order<'static>) -> io::Result<Self> {
        os::pin(&order.cores)?;
        let scratch = order.program.sandbox.as_ref().map(|_| Scratch::new()).transpose()?;
        let folder = scratch.as_ref().map(Scratch::path);
        let own = &order.program.env;
        let mut variables = folder.map_or_else(|| env::vars_os().collect(), Sandbox::environment);
        variables.retain(|(name, _)| name.to_str().is_none_or(|name| !own.contains_key(name)));
        variables.extend(own.iter().map(|(name, value)| (name.into(), value.into())));
        let launcher = os::Launcher::new(&order.program, variables, folder)?;
        Ok(Self { order, launcher, scratch, made: Instant::now() })
    }

    pub fn launch(&self, streams: Vec<OwnedFd>) -> Result<Pid, Refusal> {
        // The kernel drops the descriptors that a process has no room for.
        let streams = streams.try_into().or(Err(Errno::MFILE.into()));
        streams.and_then(|streams| self.launcher.launch(streams)).map_err(|error| {
            let hosts = [Errno::AGAIN, Errno::NOMEM, Errno::MFILE, Errno::NFILE, UNCONFINED];
            let unrunnable = Errno::from_io_error(&error).is_none_or(|e| !hosts.contains(&e));
            Refusal { cause: error.to_string(), unrunnable }
        })
    }

    pub fn scratch(&self) -> Option<&Path> {
        self.scratch.as_ref().map(Scratch::path)
    }

    pub fn is_overfilled(&self) -> bool {
        self.scratch.as_ref().is_some_and(|it| it.exceeds(self.order.program.limits.scratch))
    }

    /// Once its bot is gone: whether that has left nothing here for the next to find.
    pub fn is_as_new(&self) -> bool {
        self.scratch.as_ref().is_none_or(Scratch::is_untouched)
    }
}
