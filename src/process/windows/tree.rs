//! Measures and kills a bot together with all of its descendants.

use std::{
    io,
    sync::{Arc, OnceLock},
    time::Duration,
};

use super::{job::Job, system::Process};
use crate::{process::ExceededLimit, record::Limits, threads::allowed_cores};

/// A bot's processes. Its worker, its keeper and the watchdog share this.
pub(in crate::process) struct ProcessTree {
    pub(super) job: Job,
    pub limits: Limits,
    exceeded_limit: OnceLock<ExceededLimit>,
}

impl ProcessTree {
    /// Makes a tree that has no process yet.
    pub(super) fn new(limits: Limits) -> io::Result<Self> {
        // The watchdog must be able to see a bot go over `processes`, and each process may have a
        // console host. So the job's own limit only bounds what a bot starts between two looks.
        let bound = u32::try_from(limits.processes.saturating_add(1).saturating_mul(2)).ok();
        Ok(Self { job: Job::new(bound)?, limits, exceeded_limit: OnceLock::new() })
    }

    pub fn inspect_all(trees: &[Arc<Self>]) {
        for tree in trees {
            tree.inspect();
        }
    }

    /// Measures the processes, and kills them if they are over a limit.
    pub fn inspect(&self) -> Option<ExceededLimit> {
        if let Some(limit) = self.find_exceeded_limit() {
            self.exceeded_limit.get_or_init(|| limit);
            self.kill();
        }
        self.exceeded_limit.get().copied()
    }

    /// Returns the limit for which the bot was killed, if any. No other bot ever gets this job, so
    /// the measuring need not stop.
    pub fn stop_watching(&self) -> Option<ExceededLimit> {
        self.exceeded_limit.get().copied()
    }

    pub fn kill(&self) {
        self.job.kill();
    }

    /// Returns the processor time of all the bot's processes, living and ended.
    pub fn cpu(&self) -> Duration {
        self.job.cpu()
    }

    pub fn core_count(&self) -> usize {
        allowed_cores()
    }

    fn find_exceeded_limit(&self) -> Option<ExceededLimit> {
        let ids = self.job.process_ids();
        if self.limits.memory.is_none() && ids.len() <= self.limits.processes {
            return None;
        }
        let all = ids.into_iter().filter_map(Process::open);
        let members = Vec::from_iter(all.filter(|process| !process.is_console_host()));
        if members.len() > self.limits.processes {
            return Some(ExceededLimit::Processes { limit: self.limits.processes });
        }
        let limit = self.limits.memory?;
        let memories = Vec::from_iter(members.iter().filter_map(Process::memory));
        let total = memories.iter().map(|memory| memory.private).sum();
        // A peak catches a spike between two looks.
        let used = memories.iter().map(|memory| memory.peak).fold(total, u64::max);
        (used > limit).then_some(ExceededLimit::Memory { used, limit })
    }
}

/// These are for pausing, for the sandbox and for excusing a starved bot, which Windows lacks.
impl ProcessTree {
    pub fn pause(&self) {}

    pub fn resume(&self) {}

    pub fn scratch_limit(&self) -> Option<ExceededLimit> {
        None
    }

    pub fn has_unrecorded_cpu(&self) -> bool {
        false
    }

    pub fn is_runnable(&self) -> bool {
        false
    }

    pub fn queued(&self) -> Duration {
        Duration::ZERO
    }

    pub fn idle(&self) -> Duration {
        Duration::ZERO
    }
}
