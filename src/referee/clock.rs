//! The clock: how much time a bot has for each request. Nothing here reads the real time.

use std::time::Duration;

use crate::record::Clock;

/// The time that a bot has for one request.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// This much does not come off the bot's bank.
    pub free: Duration,
    /// This is the limit that the bot is told, as `time_ms`.
    pub told_ms: u64,
    /// This is the real limit, which includes the margin.
    pub limit: Duration,
    /// This is true for a move on a clock with a bank, even if that bank is empty by now.
    pub has_bank: bool,
}

impl Allowance {
    pub fn for_start(clock: Clock) -> Self {
        Self::new(clock.start_ms, clock.start_ms, clock)
    }

    pub fn for_move(clock: Clock, bank_us: u64) -> Self {
        let told_ms = clock.move_ms.saturating_add(bank_us / 1000);
        Self {
            has_bank: clock.bank_ms > 0 || clock.increment_ms > 0,
            ..Self::new(clock.move_ms, told_ms, clock)
        }
    }

    /// Returns what is left in the bot's bank.
    pub fn bank(self) -> Duration {
        Duration::from_millis(self.told_ms).saturating_sub(self.free)
    }

    fn new(free_ms: u64, told_ms: u64, clock: Clock) -> Self {
        let limit = Duration::from_millis(told_ms.saturating_add(clock.margin_ms));
        Self { free: Duration::from_millis(free_ms), told_ms, limit, has_bank: false }
    }
}

/// Returns the spare time that a seat begins with. A clock with only an increment would leave no
/// time for the first move, so its bank begins with one increment.
pub(super) fn starting_bank_ms(clock: Clock) -> u64 {
    if clock.move_ms == 0 && clock.bank_ms == 0 { clock.increment_ms } else { clock.bank_ms }
}

/// Takes the time over `move_ms` off a bank and then adds the increment, all in microseconds.
pub(super) fn bank_after_move(clock: Clock, bank_us: u64, used_us: u64) -> u64 {
    let overtime_us = used_us.saturating_sub(clock.move_ms.saturating_mul(1000));
    bank_us.saturating_sub(overtime_us).saturating_add(clock.increment_ms.saturating_mul(1000))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the `time_ms` of the first turn, and of the turn after each of the moves.
    fn told([move_ms, bank_ms, increment_ms]: [u64; 3], used_us: &[u64]) -> Vec<u64> {
        let clock = Clock { move_ms, bank_ms, increment_ms, ..Clock::default() };
        let mut banks = vec![starting_bank_ms(clock).saturating_mul(1000)];
        for (index, &used) in used_us.iter().enumerate() {
            banks.push(bank_after_move(clock, banks[index], used));
        }
        banks.into_iter().map(|bank| Allowance::for_move(clock, bank).told_ms).collect()
    }

    #[test]
    fn unused_move_time_is_not_saved() {
        assert_eq!(told([100, 0, 0], &[1, 100_000]), [100, 100, 100]);
    }

    #[test]
    fn overtime_comes_off_the_bank_before_the_increment_goes_on() {
        assert_eq!(told([100, 1000, 7], &[300_000, 50_000]), [1100, 907, 914]);
        assert_eq!(told([100, 0, 7], &[0, 0]), [100, 107, 114]);
        assert_eq!(told([0, 500, 7], &[100_000]), [500, 407]);
    }

    #[test]
    fn a_clock_with_only_an_increment_begins_with_one() {
        assert_eq!(told([0, 0, 1000], &[400_000, 1_600_000]), [1000, 1600, 1000]);
    }

    #[test]
    fn a_move_inside_the_margin_leaves_no_debt() {
        assert_eq!(told([100, 20, 7], &[160_000]), [120, 107]);
    }

    #[test]
    fn fractions_of_a_millisecond_add_up() {
        assert_eq!(told([0, 10, 0], &[400, 400, 400]), [10, 9, 9, 8]);
    }

    #[test]
    fn the_margin_is_allowed_but_not_told() {
        let start = Allowance::for_start(Clock { start_ms: 900, ..Clock::default() });
        assert_eq!((start.told_ms, start.limit), (900, Duration::from_millis(950)));
    }

    #[test]
    fn a_huge_clock_does_not_overflow() {
        assert_eq!(told([u64::MAX; 3], &[u64::MAX]), [u64::MAX; 2]);
    }
}
