//! Times one request, and tells a slow bot from a machine that did not let it run.
//!
//! Only two things excuse a late bot, and it can bring about neither:
//!
//! - *absence*: the referee's own alarm came late, and the bot's work does not explain it. That is
//!   a suspended run or a frozen machine.
//! - *starvation*: the bot waited for its core while processes other than its own had it.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use rustix::time::{ClockId, clock_gettime};

use super::{Child, os, watchdog};

/// A bot that answers before the first alarm costs no measurement at all.
const FIRST_ALARM: Duration = Duration::from_millis(2);
const ALARM_PERIOD: Duration = Duration::from_millis(10);
/// Alarms are this late on an idle machine too.
const NOISE: Duration = Duration::from_millis(2);
/// A machine that leaves a bot less than one part in this many is too busy to judge it.
const LEAST_SHARE: u32 = 10;

thread_local! {
    /// How long this thread had waited for a core in all, at the last look.
    static REFEREE_QUEUED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

#[derive(Debug, PartialEq)]
pub(crate) enum Verdict {
    InTime,
    Late,
    /// Late through no fault of its own.
    Hindered,
}

pub(crate) struct Stopwatch {
    started: Instant,
    allowed: Duration,
    alarm: Instant,
    /// The bot's processor time at the last look.
    cpu: Duration,
    absent: Duration,
    first: Option<Sample>,
}

/// Counters that only grow, at one moment.
struct Sample {
    at: Instant,
    /// The bot's, and what the referee spent on serving it.
    cpu: Duration,
    /// Over all of the bot's threads: ready to run, and not running.
    queued: Duration,
    /// Over the bot's cores.
    idle: Duration,
}

impl Stopwatch {
    /// `cpu` is the bot's processor time at some moment up to now; the later the better.
    pub fn start(child: &Child, allowed: Duration, cpu: Duration) -> Self {
        child.tree.resume();
        let started = Instant::now();
        let alarm = started + FIRST_ALARM;
        Self { started, allowed, alarm, cpu, absent: Duration::ZERO, first: None }
    }

    /// When to call [`Self::check`] next.
    pub fn alarm(&self) -> Instant {
        self.alarm
    }

    /// At the alarm, with no answer yet. [`Verdict::InTime`] means: wait on.
    pub fn check(&mut self, child: &Child) -> Verdict {
        let now = Instant::now();
        self.note_absence(child, now);
        let elapsed = now - self.started;
        if elapsed <= self.allowed {
            self.first.get_or_insert_with(|| Sample::take(child));
            self.alarm = now + ALARM_PERIOD.min(self.allowed - elapsed);
            return Verdict::InTime;
        }
        // A thread's wait is counted only once it runs, so one that is still waiting gets the doubt.
        let waiting = os::is_runnable(&child.tree.members());
        if elapsed.saturating_sub(self.lost(child, waiting)) > self.allowed {
            return Verdict::Late;
        }
        if elapsed - self.absent > self.allowed.max(ALARM_PERIOD) * LEAST_SHARE {
            return Verdict::Hindered;
        }
        self.alarm = Instant::now() + ALARM_PERIOD;
        Verdict::InTime
    }

    /// At the answer. `free` is the time that costs the bot nothing; past it, time comes off its
    /// bank, which a suspended run must not empty.
    pub fn stop(&mut self, child: &Child, free: Duration) -> (Duration, Verdict) {
        let now = Instant::now();
        let elapsed = now - self.started;
        if elapsed <= free {
            return (elapsed, Verdict::InTime);
        }
        self.note_absence(child, now);
        let verdict = if elapsed <= self.allowed {
            let spoiled = self.absent > self.allowed / LEAST_SHARE + 10 * ALARM_PERIOD;
            if spoiled { Verdict::Hindered } else { Verdict::InTime }
        } else if elapsed.saturating_sub(self.lost(child, false)) > self.allowed {
            Verdict::Late
        } else {
            Verdict::Hindered
        };
        (elapsed, verdict)
    }

    fn note_absence(&mut self, child: &Child, now: Instant) {
        let late = now.saturating_duration_since(self.alarm + NOISE);
        if !late.is_zero() {
            watchdog::inspect(std::slice::from_ref(&child.tree));
        }
        let cpu = child.cpu();
        // The bot can delay the referee only by using the core while the referee waits for it.
        let queued = os::own_queued();
        let waited = queued.saturating_sub(REFEREE_QUEUED.replace(queued));
        self.absent += late.saturating_sub(cpu.saturating_sub(self.cpu).min(waited));
        self.cpu = cpu;
    }

    /// The time that the machine has cost the bot.
    fn lost(&mut self, child: &Child, still_waiting: bool) -> Duration {
        watchdog::inspect(std::slice::from_ref(&child.tree));
        let last = Sample::take(child);
        let first = self.first.get_or_insert_with(|| Sample::take(child));
        let span = last.at.saturating_duration_since(first.at);
        let own = last.cpu.saturating_sub(first.cpu);
        let cores = os::core_count(&child.tree.cores) as u32;

        let queued = if still_waiting { span } else { last.queued.saturating_sub(first.queued) };
        let others =
            (span * cores).saturating_sub(own + last.idle.saturating_sub(first.idle)) / cores;
        let missed = span.saturating_sub(own / child.tree.limits.cores as u32);
        let starved = queued.min(others).min(missed);
        self.absent
            + if starved > NOISE && !child.tree.has_unrecorded_cpu() {
                starved
            } else {
                Duration::ZERO
            }
    }
}

impl Sample {
    fn take(child: &Child) -> Self {
        let referee = Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
        Self {
            at: Instant::now(),
            cpu: child.cpu() + referee,
            queued: os::queued(&child.tree.members()),
            idle: os::idle(&child.tree.cores),
        }
    }
}
