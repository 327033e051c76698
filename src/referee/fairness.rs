//! Decides when the waiting bots are paused, so that none of them can think on the mover's time.
//!
//! Pausing a bot and resuming it takes longer than a quick bot's whole move. So the waiting bots
//! are paused at the first alarm of a request, and before the request only if it may be slow.

use std::time::Duration;

/// A waiting bot could get in the way of an answer that takes longer than this.
const SLOW: Duration = Duration::from_millis(1);

/// After a slow move, this many requests begin with a pause. A bot that uses the core out of turn
/// makes its opponent's moves slow, so it is nearly always paused.
const PAUSES_AFTER_SLOW_MOVE: usize = 16;

/// This is less than any time slice that the kernel would give to another process.
const QUICK: Duration = Duration::from_micros(300);

/// After this many quick answers in a row, nothing else seems to want the core.
const QUICK_STREAK: usize = 64;

/// How the core is handed to the bot that must answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Handover {
    /// The waiting bots are paused before the request is sent.
    PauseOthers,
    /// The referee sends the request and sleeps until the answer or the alarm comes.
    Wait,
    /// The referee yields the core and then reads, which costs less than a sleep. On a busy core,
    /// that could give the core to another process for milliseconds.
    Quick,
}

/// How fast one process has answered lately.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub was_slow: bool,
    quick_streak: usize,
}

impl Pace {
    /// A new process counts as slow, because it has still to load.
    pub const NEW: Self = Self { was_slow: true, quick_streak: 0 };

    pub fn after_answer(self, time: Duration) -> Self {
        let quick_streak = if time < QUICK { self.quick_streak + 1 } else { 0 };
        Self { was_slow: time > SLOW, quick_streak }
    }
}

/// What a referee remembers about slow answers, from any bot and across matches.
#[derive(Default)]
pub(super) struct Fairness {
    /// This many of the next requests begin with a pause.
    pauses_left: usize,
    /// This is set for a match's second try, in case a waiting bot kept the machine busy.
    pub always_pause: bool,
}

impl Fairness {
    /// Chooses how to send the next request, which goes to a process with this `pace`.
    pub fn next_handover(&mut self, pace: Pace) -> Handover {
        if self.always_pause || self.pauses_left > 0 || pace.was_slow {
            self.pauses_left = self.pauses_left.saturating_sub(1);
            Handover::PauseOthers
        } else if pace.quick_streak >= QUICK_STREAK {
            Handover::Quick
        } else {
            Handover::Wait
        }
    }

    /// A slow start is normal, so it leads to only one pause.
    pub fn note_slow_answer(&mut self, at_start: bool) {
        self.pauses_left = self.pauses_left.max(if at_start { 1 } else { PAUSES_AFTER_SLOW_MOVE });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pace_after(micros: impl IntoIterator<Item = u64>) -> Pace {
        micros.into_iter().map(Duration::from_micros).fold(Pace::NEW, Pace::after_answer)
    }

    fn count_pauses(fairness: &mut Fairness) -> usize {
        let handovers = (0..100).map(|_| fairness.next_handover(pace_after([10; 64])));
        handovers.take_while(|&handover| handover == Handover::PauseOthers).count()
    }

    #[test]
    fn the_handover_follows_the_latest_answers() {
        let handover = |pace| Fairness::default().next_handover(pace);
        assert_eq!(handover(Pace::NEW), Handover::PauseOthers);
        assert_eq!(handover(pace_after([10, 1001])), Handover::PauseOthers);
        assert_eq!(handover(pace_after([1001, 1000])), Handover::Wait);
        assert_eq!(handover(pace_after([299; 63])), Handover::Wait);
        assert_eq!(handover(pace_after([299; 64])), Handover::Quick);
        assert_eq!(handover(pace_after([299; 64].into_iter().chain([300, 1]))), Handover::Wait);
    }

    #[test]
    fn a_slow_move_leads_to_sixteen_pauses_even_for_a_quick_bot() {
        let mut fairness = Fairness::default();
        assert_eq!(count_pauses(&mut fairness), 0);
        fairness.note_slow_answer(false);
        assert_eq!(count_pauses(&mut fairness), 16);
    }

    #[test]
    fn a_slow_start_leads_to_one_pause_and_does_not_shorten_the_sixteen() {
        let mut fairness = Fairness::default();
        fairness.note_slow_answer(true);
        assert_eq!(count_pauses(&mut fairness), 1);
        fairness.note_slow_answer(false);
        fairness.note_slow_answer(true);
        assert_eq!(count_pauses(&mut fairness), 16);
    }
}
