//! Adds up what a busy machine has taken from a bot's bank during one match.
//!
//! The loss is never paid back. It only decides whether a late bot forfeits or plays again.

use std::time::Duration;

use super::timeout::{Deadline, starvation};
use crate::process::CoreUse;

#[derive(Default)]
pub(super) struct BankLoss {
    /// The bank would hold this much more if the machine had delayed none of the bot's plies.
    pub total: Duration,
    /// The referee was absent for this long during the plies that were measured.
    absent: Duration,
    /// This is the sum of the measurements of those plies.
    core: CoreUse,
}

impl BankLoss {
    /// Takes in a ply that was answered after `time`. A quick ply does not call `measure`.
    pub fn add_ply(
        &mut self,
        deadline: &Deadline,
        time: Duration,
        measure: impl FnOnce() -> CoreUse,
    ) {
        let mut delay = Duration::ZERO;
        if deadline.may_have_lost_bank(time) {
            let core = measure();
            delay = deadline.absent + starvation(core);
            self.absent += deadline.absent;
            self.core = CoreUse {
                span: self.core.span + core.span,
                match_cpu: self.core.match_cpu + core.match_cpu,
                bot_queued: self.core.bot_queued + core.bot_queued,
                idle: self.core.idle + core.idle,
                ..core
            };
        } else if self.total.is_zero() {
            return;
        }
        let (bank, overtime) =
            (deadline.allowance.bank(), time.saturating_sub(deadline.allowance.free));
        let fair_bank = (bank + self.total).saturating_sub(overtime.saturating_sub(delay));
        let loss = fair_bank - bank.saturating_sub(overtime);
        // The kernel counts idle time in steps of 10 ms, so a bot's own short sleep can pass for
        // starvation in one ply. In the sum of the measurements, those errors cancel out.
        self.total = loss.min(self.absent + starvation(self.core));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        record::Clock,
        referee::{
            clock::{Allowance, bank_after_move},
            timeout::Verdict::{self, *},
        },
    };

    fn ms(millis: u64) -> Duration {
        Duration::from_millis(millis)
    }

    /// Describes one core during a ply of `span` milliseconds.
    fn core(span: u64, match_cpu: u64, idle: u64, bot_queued: u64) -> CoreUse {
        let [span, match_cpu, idle, bot_queued] = [span, match_cpu, idle, bot_queued].map(ms);
        CoreUse { span, match_cpu, idle, bot_queued, cores: 1, bot_cores: 1, ..CoreUse::default() }
    }

    fn working(span: u64) -> CoreUse {
        core(span, span, 0, 0)
    }

    /// Describes a ply in which another program has the core for half of the time.
    fn starved(span: u64) -> CoreUse {
        core(span, span / 2, 0, span / 2)
    }

    /// A seat's clock, which has a margin of 50 ms.
    struct Seat {
        clock: Clock,
        bank_us: u64,
        loss: BankLoss,
    }

    impl Seat {
        fn after(move_ms: u64, bank_ms: u64, plies: &[CoreUse]) -> Self {
            let clock = Clock { move_ms, bank_ms, margin_ms: 50, ..Clock::default() };
            let mut seat = Self { clock, bank_us: bank_ms * 1000, loss: BankLoss::default() };
            for &ply in plies {
                assert_eq!(seat.judge(ply), InTime);
                seat.loss.add_ply(&seat.deadline(), ply.span, || ply);
                seat.bank_us = bank_after_move(clock, seat.bank_us, ply.span.as_micros() as u64);
            }
            seat
        }

        fn deadline(&self) -> Deadline {
            Deadline::new(Allowance::for_move(self.clock, self.bank_us), &self.loss)
        }

        fn judge(&self, ply: CoreUse) -> Verdict {
            self.deadline().judge_answer(ply.span, || ply)
        }
    }

    #[test]
    fn earlier_starvation_excuses_only_its_own_length() {
        let seat = Seat::after(0, 1700, &[starved(400); 4]);
        assert_eq!(seat.judge(working(150)), InTime);
        assert_eq!(seat.judge(working(200)), MachineTooBusy);
        assert_eq!(seat.judge(working(950)), MachineTooBusy);
        assert_eq!(seat.judge(working(951)), Late);
    }

    #[test]
    fn a_bot_that_hangs_after_it_was_starved_still_forfeits() {
        let deadline = Seat::after(0, 1600, &[starved(400); 4]).deadline();
        assert_eq!(deadline.judge_silence(ms(850), || working(850)), InTime);
        assert_eq!(deadline.judge_silence(ms(851), || working(851)), Late);
    }

    #[test]
    fn short_absences_add_up() {
        let mut seat = Seat::after(0, 5000, &[]);
        for _ in 0..3 {
            let mut deadline = seat.deadline();
            deadline.absent = ms(80);
            seat.loss.add_ply(&deadline, ms(100), || working(20));
        }
        assert_eq!(seat.loss.total, ms(240));
    }

    #[test]
    fn only_what_came_off_the_bank_is_lost() {
        let loss = |move_ms, bank_ms, plies| Seat::after(move_ms, bank_ms, plies).loss.total;
        let plies = [starved(140); 3];
        assert_eq!(loss(200, 1000, &plies), ms(0));
        assert_eq!(loss(100, 1000, &plies), ms(120));
        assert_eq!(loss(100, 10, &plies), ms(10));
        assert_eq!(loss(100, 0, &plies), ms(0));
    }

    #[test]
    fn plies_inside_the_margin_use_up_the_loss() {
        let plies = [starved(100), working(40), working(3)];
        assert_eq!(Seat::after(0, 100, &plies).loss.total, ms(7));
    }

    #[test]
    fn a_bot_cannot_cause_a_loss() {
        let own_threads = core(200, 200, 0, 1400);
        let asleep_on_a_busy_core = core(200, 0, 0, 0);
        let lost_children = CoreUse { has_unrecorded_cpu: true, ..starved(200) };
        for ply in [own_threads, asleep_on_a_busy_core, lost_children] {
            assert_eq!(Seat::after(0, 1000, &[ply; 5]).judge(working(51)), Late);
        }
        // It sleeps for 5 ms in each ply, which the kernel shows as 0 ms and 10 ms by turns.
        let naps = [core(20, 15, 0, 100), core(20, 15, 10, 100)].repeat(25);
        assert_eq!(Seat::after(0, 1000, &naps).judge(working(51)), Late);
    }

    #[test]
    fn a_quick_answer_is_not_measured() {
        let mut seat = Seat::after(0, 1000, &[starved(100)]);
        seat.loss.add_ply(&seat.deadline(), ms(4), || panic!("it was measured"));
        assert_eq!(seat.loss.total, ms(50));
    }
}
