//! Decides how long a search goes on.

use std::time::{Duration, Instant};

/// How much searching the user asked for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Effort {
    /// The search runs this many iterations whatever the clock says, so it makes the same moves on
    /// any machine.
    Iterations(u32),
    /// The search takes what the clock allows, but no more than this for one move.
    Time(Option<Duration>),
}

/// The point at which the search for one move stops.
#[derive(Clone, Copy)]
pub(super) enum Limit {
    Iterations(u32),
    Deadline(Instant),
}

impl Effort {
    /// Returns the limit for one move. `free` is the time that each move is given, and `left` is
    /// that time plus the bank.
    pub(super) fn limit(self, free: Duration, left: Duration) -> Limit {
        match self {
            Self::Iterations(count) => Limit::Iterations(count),
            Self::Time(cap) => Limit::Deadline(
                Instant::now() + budget(free, left).min(cap.unwrap_or(Duration::MAX)),
            ),
        }
    }
}

/// Returns the move's own time plus a share of the bank, minus enough to answer in time on a busy
/// machine.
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
