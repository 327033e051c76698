//! Keeps count of the processor time that a bot's processes used before they ended.

use std::{collections::HashMap, time::Duration};

use rustix::process::Pid;

/// The processor time of those of a bot's processes that have ended.
#[derive(Default)]
pub(super) struct EndedCpu {
    /// The kernel's record covers only the processes that someone waited for.
    recorded: Duration,
    /// The sum of what the ended processes had used when they were last seen.
    observed: Duration,
    /// What each living process had used when it was last seen.
    last_seen: HashMap<Pid, Duration>,
}

impl EndedCpu {
    /// Takes in one look at the processes, and the kernel's record at that moment.
    pub fn update(&mut self, living: Vec<(Pid, Duration)>, ended: &[Pid], recorded: Duration) {
        self.observed += ended.iter().filter_map(|pid| self.last_seen.remove(pid)).sum();
        self.last_seen.extend(living);
        self.recorded = recorded;
    }

    pub fn total(&self) -> Duration {
        self.recorded.max(self.observed)
    }

    /// Tells whether the kernel's record misses some time, as it does when a bot ignores SIGCHLD.
    pub fn is_incomplete(&self) -> bool {
        /// The kernel rounds its record down to hundredths of a second.
        const ROUNDING: Duration = Duration::from_millis(40);
        self.observed > self.recorded + ROUNDING
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A child is seen at 100 ms and at 300 ms, and has ended by the next two looks.
    fn after_a_child(recorded_ms: u64) -> (u128, bool) {
        let (child, mut cpu) = (Pid::from_raw(7).unwrap(), EndedCpu::default());
        for used in [100, 300] {
            cpu.update(vec![(child, Duration::from_millis(used))], &[], Duration::ZERO);
            assert_eq!(cpu.total(), Duration::ZERO);
        }
        for _ in 0..2 {
            cpu.update(Vec::new(), &[child], Duration::from_millis(recorded_ms));
        }
        (cpu.total().as_millis(), cpu.is_incomplete())
    }

    #[test]
    fn a_child_that_was_waited_for_counts_once() {
        assert_eq!(after_a_child(320), (320, false));
        assert_eq!(after_a_child(290), (300, false));
    }

    #[test]
    fn a_child_that_nobody_waited_for_counts_as_last_seen() {
        assert_eq!(after_a_child(0), (300, true));
    }
}
