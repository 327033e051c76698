//! How a league is run, and how a run can end.

use std::sync::atomic::AtomicBool;

use anyhow::Result;

use crate::record::Record;

/// The choices for one run. None of them changes which matches are played.
pub(crate) struct RunOptions<'a> {
    pub jobs: usize,
    pub pin: bool,
    pub stop: &'a Stop,
    pub observer: Observer<'a>,
}

/// The requests to stop that Ctrl-C and other signals make.
#[derive(Default)]
pub(crate) struct Stop {
    /// Once this is set, no other match starts.
    pub soon: AtomicBool,
    /// Once this is set, the running matches are given up too.
    pub now: AtomicBool,
}

/// This is shown each match once it is logged. An error from it stops the run.
pub(crate) type Observer<'a> = &'a (dyn Fn(&Record) -> Result<()> + Sync);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ending {
    Complete,
    /// Every error bar is within `until_error`.
    Precise,
    OutOfTime,
    Interrupted,
    /// The file or the bots of a ladder have changed, so it must be opened again.
    Changed,
    /// The machine never gave the bots of this many matches their time.
    Unplayed(u64),
}
