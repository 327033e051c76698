//! What changes for a league that runs inside a Slurm job.

use std::{env, time::Duration};

/// How long after a bot's death the referee may learn that the whole job is being stopped.
///
/// Slurm signals a job's processes one by one, and the bots may come first.
pub(in crate::league) fn signal_lag() -> Option<Duration> {
    env::var_os("SLURM_JOB_ID").map(|_| Duration::from_millis(500))
}
