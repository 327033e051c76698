//! Decides how long a search goes on.

use std::time::Duration;

/// Returns the time to spend on one move. `free` is the time that each move is given, and `left` is
/// that time plus the bank. The search gets `free` and a share of the bank, minus enough to answer
/// in time on a busy machine.
pub(super) fn budget(free: Duration, left: Duration) -> Duration {
    let share = free.min(left) + left.saturating_sub(free) / 16;
    (share - share / 8).saturating_sub(Duration::from_millis(2))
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
