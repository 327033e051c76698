//! Decides whether a bot has run out of time. These are pure functions of what the
//! [`Stopwatch`](crate::process::Stopwatch) measures.
//!
//! Only two things excuse a late bot, and the bot can cause neither of them:
//!
//! - The referee was *absent*: its own alarm came late, and the work of the match does not explain
//!   that. This happens when a run is suspended or the machine freezes.
//! - The bot was *starved*: it waited for its core while processes other than its own had it.
//!
//! Both also count at later plies if they cost the bot a part of its bank. See [`BankLoss`].

use std::time::Duration;

use super::{bank_loss::BankLoss, clock::Allowance};
use crate::process::{CoreUse, Lap};

/// Nothing is measured for a bot that answers before the first alarm.
const FIRST_ALARM: Duration = Duration::from_millis(2);
const ALARM_PERIOD: Duration = Duration::from_millis(10);

/// Alarms come this late on an idle machine too.
const NOISE: Duration = Duration::from_millis(2);

/// A machine that gives a bot less than one part in this many is too busy to judge it.
const LEAST_SHARE: u32 = 10;

#[derive(Debug, PartialEq)]
pub(super) enum Verdict {
    /// The answer counts or, if there is none yet, the bot may go on thinking.
    InTime,
    Late,
    /// The bot did not get its time, so the match must be played again.
    MachineTooBusy,
}

/// The timing of one request. Every time here counts from the sending of the request.
pub(super) struct Deadline {
    pub allowance: Allowance,
    /// The limit would be this much later if the machine had not delayed the bot's earlier plies.
    bank_loss: Duration,
    /// The referee looks at the bot again at this time.
    pub alarm: Duration,
    /// The referee has been absent for this long in all.
    pub absent: Duration,
}

impl Deadline {
    pub fn new(allowance: Allowance, bank_loss: &BankLoss) -> Self {
        Self { allowance, bank_loss: bank_loss.total, alarm: FIRST_ALARM, absent: Duration::ZERO }
    }

    /// Sets the next alarm, which is never after a limit that is still ahead.
    pub fn set_alarm(&mut self, now: Duration) {
        let left = self.allowance.limit.checked_sub(now);
        self.alarm = now + left.unwrap_or(ALARM_PERIOD).min(ALARM_PERIOD);
    }

    /// Returns by how much the referee has missed its alarm.
    pub fn alarm_delay(&self, now: Duration) -> Duration {
        now.saturating_sub(self.alarm + NOISE)
    }

    /// Counts as absence the part of the alarm's delay that the work in `lap` does not explain.
    pub fn note_absence(&mut self, now: Duration, lap: Lap) {
        // The bot delays the referee by giving it work, such as a large `what_if`, and by using
        // the core while the referee waits for it.
        let explained = lap.referee_cpu + lap.bot_cpu.min(lap.referee_queued);
        self.absent += self.alarm_delay(now).saturating_sub(explained);
    }

    /// Judges a bot that has not answered by `now`. `measure` is called only past the limit.
    pub fn judge_silence(&self, now: Duration, measure: impl FnOnce() -> CoreUse) -> Verdict {
        if now <= self.allowance.limit {
            return Verdict::InTime;
        }
        let mut core = measure();
        // The kernel counts a thread's wait only once the thread runs, so a bot that may still be
        // waiting gets the benefit of the doubt.
        if core.is_bot_runnable {
            core.bot_queued = core.span;
        }
        if self.is_late(now, core) {
            Verdict::Late
        } else if now.saturating_sub(self.absent)
            > self.fair_limit().max(ALARM_PERIOD) * LEAST_SHARE
        {
            Verdict::MachineTooBusy
        } else {
            Verdict::InTime
        }
    }

    /// Returns whether an answer at `now` is in time, whatever a measurement would show.
    pub fn is_surely_in_time(&self, now: Duration) -> bool {
        now <= self.allowance.free || now <= self.allowance.limit.min(self.tolerated_absence())
    }

    /// Returns whether the machine can have cost the bot a part of its bank with an answer at `now`.
    /// That is never so for a quick answer, in which no delay could be told from noise.
    pub fn may_have_lost_bank(&self, now: Duration) -> bool {
        now > self.allowance.free.max(FIRST_ALARM + NOISE)
            && !(self.allowance.bank() + self.bank_loss).is_zero()
    }

    /// Judges an answer that came at `now`. `measure` is called only past the limit.
    pub fn judge_answer(&self, now: Duration, measure: impl FnOnce() -> CoreUse) -> Verdict {
        let is_past_limit = now > self.allowance.limit;
        // The time comes off the bot's bank, which a suspended run must not empty.
        let drains_bank = now > self.allowance.free && self.absent > self.tolerated_absence();
        if is_past_limit && self.is_late(now, measure()) {
            Verdict::Late
        } else if is_past_limit || drains_bank {
            Verdict::MachineTooBusy
        } else {
            Verdict::InTime
        }
    }

    fn is_late(&self, now: Duration, core: CoreUse) -> bool {
        now.saturating_sub(self.absent + starvation(core)) > self.fair_limit()
    }

    fn fair_limit(&self) -> Duration {
        self.allowance.limit + self.bank_loss
    }

    fn tolerated_absence(&self) -> Duration {
        self.allowance.limit / LEAST_SHARE + 10 * ALARM_PERIOD
    }
}

/// Returns how long other processes kept the bot from running. Each of three measurements gives an
/// upper limit for that, and the lowest one counts.
pub(super) fn starvation(core: CoreUse) -> Duration {
    let used_by_others =
        (core.span * core.cores).saturating_sub(core.match_cpu + core.idle) / core.cores;
    let not_received = core.span.saturating_sub(core.match_cpu / core.bot_cores);
    let starved = core.bot_queued.min(used_by_others).min(not_received);
    if starved > NOISE && !core.has_unrecorded_cpu { starved } else { Duration::ZERO }
}

#[cfg(test)]
mod tests {
    use super::{Verdict::*, *};

    fn ms(millis: u64) -> Duration {
        Duration::from_millis(millis)
    }

    fn deadline(free: u64, limit: u64) -> Deadline {
        let allowance =
            Allowance { free: ms(free), told_ms: limit, limit: ms(limit), has_bank: true };
        Deadline::new(allowance, &BankLoss::default())
    }

    /// Describes one core over `span`, on which the bot and the referee used `match_cpu`.
    fn core(span: u64, match_cpu: u64, idle: u64, bot_queued: u64) -> CoreUse {
        let [span, match_cpu, idle, bot_queued] = [span, match_cpu, idle, bot_queued].map(ms);
        CoreUse { span, match_cpu, idle, bot_queued, cores: 1, bot_cores: 1, ..CoreUse::default() }
    }

    fn unmeasured() -> CoreUse {
        panic!("a bot inside its limit needs no measurement")
    }

    #[test]
    fn the_limit_itself_is_in_time() {
        let deadline = deadline(100, 150);
        assert_eq!(deadline.judge_answer(ms(150), unmeasured), InTime);
        assert_eq!(deadline.judge_silence(ms(150), unmeasured), InTime);
        assert_eq!(deadline.judge_answer(ms(151), || core(149, 149, 0, 0)), Late);
        assert_eq!(deadline.judge_silence(ms(151), || core(149, 0, 149, 0)), Late);
    }

    #[test]
    fn an_alarm_rings_at_the_limit() {
        let mut deadline = deadline(100, 150);
        for (now, alarm) in [(2, 12), (145, 150), (151, 161)] {
            deadline.set_alarm(ms(now));
            assert_eq!(deadline.alarm, ms(alarm));
        }
    }

    #[test]
    fn a_suspended_run_excuses_only_its_own_length() {
        let mut deadline = deadline(100, 150);
        deadline.note_absence(ms(1004), Lap::default());
        let asleep = || core(100, 0, 100, 0);
        assert_eq!(deadline.judge_silence(ms(1150), asleep), InTime);
        assert_eq!(deadline.judge_answer(ms(1150), asleep), MachineTooBusy);
        assert_eq!(deadline.judge_silence(ms(1151), asleep), Late);
        assert_eq!(deadline.judge_answer(ms(1151), asleep), Late);
    }

    #[test]
    fn a_suspended_run_must_not_empty_a_bank() {
        for (free, verdict) in [(100, MachineTooBusy), (2000, InTime)] {
            let mut deadline = deadline(free, 5000);
            deadline.note_absence(ms(1004), Lap::default());
            assert_eq!(deadline.judge_answer(ms(1010), unmeasured), verdict);
            assert_eq!(deadline.is_surely_in_time(ms(1010)), verdict == InTime);
        }
        assert!(deadline(0, 5000).is_surely_in_time(ms(600)));
        assert!(!deadline(0, 50).is_surely_in_time(ms(51)));
    }

    #[test]
    fn a_bot_that_keeps_the_referee_off_the_core_is_not_excused() {
        let absence = |bot_cpu, referee_queued| {
            let mut deadline = deadline(100, 150);
            let [bot_cpu, referee_queued] = [bot_cpu, referee_queued].map(ms);
            deadline.note_absence(ms(204), Lap { bot_cpu, referee_queued, ..Lap::default() });
            deadline.absent
        };
        assert_eq!(absence(200, 200), ms(0));
        // Here the referee waited for other processes.
        assert_eq!(absence(50, 200), ms(150));
        // Here only the referee was suspended, and the bot ran on.
        assert_eq!(absence(200, 0), ms(200));
    }

    #[test]
    fn the_referees_work_for_a_bot_is_on_that_bots_clock() {
        let (mut deadline, busy) = (deadline(100, 150), || core(100, 100, 0, 0));
        deadline.note_absence(ms(160), Lap { referee_cpu: ms(158), ..Lap::default() });
        assert_eq!(deadline.judge_answer(ms(160), busy), Late);
        assert_eq!(deadline.judge_silence(ms(160), busy), Late);
        // A suspension in the middle of such work still counts.
        deadline.set_alarm(ms(160));
        deadline.note_absence(ms(1200), Lap { referee_cpu: ms(28), ..Lap::default() });
        assert_eq!(deadline.absent, ms(1000));
    }

    #[test]
    fn a_starved_bot_is_excused() {
        let deadline = deadline(100, 150);
        assert_eq!(deadline.judge_answer(ms(200), || core(200, 100, 0, 100)), MachineTooBusy);
        assert_eq!(deadline.judge_answer(ms(300), || core(300, 200, 0, 100)), Late);
    }

    #[test]
    fn starvation_needs_evidence_from_outside_the_bot() {
        // The bot's own threads kept each other waiting.
        assert_eq!(starvation(core(200, 200, 0, 1400)), ms(0));
        // The bot slept while other processes ran.
        assert_eq!(starvation(core(200, 0, 0, 0)), ms(0));
        // The core had nothing to do.
        assert_eq!(starvation(core(200, 100, 100, 100)), ms(0));
        // The time of the bot's lost children could pass for that of other processes.
        let unrecorded = CoreUse { has_unrecorded_cpu: true, ..core(200, 100, 0, 100) };
        assert_eq!(starvation(unrecorded), ms(0));
        // A bot that is not pinned got its one core, while other processes used the rest.
        assert_eq!(starvation(CoreUse { cores: 4, ..core(200, 200, 0, 200) }), ms(0));
    }

    #[test]
    fn a_bot_that_never_gets_the_core_is_waited_for_but_not_for_ever() {
        let deadline = deadline(100, 150);
        let waiting = |span| move || CoreUse { is_bot_runnable: true, ..core(span, 0, 0, 0) };
        assert_eq!(deadline.judge_silence(ms(1500), waiting(1498)), InTime);
        assert_eq!(deadline.judge_silence(ms(1501), waiting(1499)), MachineTooBusy);
    }
}
