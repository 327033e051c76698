//! How long a search goes on.

use std::time::{Duration, Instant};

/// What the user asked of the search.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Effort {
    /// The same moves on any machine, whatever the clock says.
    Iterations(u32),
    /// What the clock allows, but no more than this for one move.
    Time(Option<Duration>),
}

/// When the search for one move stops.
#[derive(Clone, Copy)]
pub(super) enum Limit {
    Iterations(u32),
    Deadline(Instant),
}

impl Effort {
    /// `free` is the time that each move is given, and `left` is that plus the bank.
    pub(super) fn limit(self, free: Duration, left: Duration) -> Limit {
        match self {
            Self::Iterations(count) => Limit::Iterations(count),
            Self::Time(cap) => Limit::Deadline(
                Instant::now() + budget(free, left).min(cap.unwrap_or(Duration::MAX)),
            ),
        }
    }
}

/// A move's own time and a share of the bank, less enough to answer from a busy machine.
fn budget(free: Duration, left: Duration) -> Duration {
    let share = free.min(left) + left.saturating_sub(free) / 16;
    (share - share / 8).saturating_sub(Duration::from_millis(2))
}

impl Limit {
    pub(super) fn is_reached(self, iterations: u32) -> bool {
        match self {
            Self::Iterations(count) => iterations >= count,
            Self::Deadline(deadline) => iterations == u32::MAX || Instant::now() >= deadline,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_budget_stays_inside_the_clock() {
        let ms = |free, left| {
            budget(Duration::from_millis(free), Duration::from_millis(left)).as_millis()
        };
        assert_eq!(ms(1000, 1000), 873);
        assert_eq!(ms(0, 16_000), 873);
        assert_eq!(ms(1000, 80), 68);
        assert_eq!(ms(1, 1), 0);
    }
}
