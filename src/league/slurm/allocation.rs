//! What changes for a league that runs inside a Slurm job.

use std::{env, num::NonZero, thread, time::Duration};

/// Slurm sets the first only if the job asked for it.
pub(super) const CORE_VARIABLES: [&str; 2] = ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"];

/// The cores that this process may use. Not every cluster holds a job to those that it gave it.
pub(crate) fn allowed_cores() -> usize {
    let usable = thread::available_parallelism().map_or(1, NonZero::get);
    let given = CORE_VARIABLES.iter().find_map(|name| env::var(name).ok()?.parse().ok());
    given.map_or(usable, |given: NonZero<usize>| usable.min(given.get()))
}

/// How long after a bot's death the referee may learn that the whole job is being stopped.
///
/// Slurm signals a job's processes one by one, and the bots may come first.
pub(in crate::league) fn signal_lag() -> Option<Duration> {
    env::var_os("SLURM_JOB_ID").map(|_| Duration::from_millis(500))
}
