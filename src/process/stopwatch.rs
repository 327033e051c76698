//! Measures one request: how long it takes, and who has the core meanwhile. What that means for
//! the bot is decided in `referee/timeout.rs`.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use super::{
    child::Child,
    platform::{self, ProcessTree},
};

thread_local! {
    /// The total time that this thread had waited for a core, as of its last lap.
    static REFEREE_QUEUED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
    /// The total time that responders have worked for this thread.
    static RESPONDER_BUSY: Cell<Duration> = const { Cell::new(Duration::ZERO) };
    /// The total time that they have waited for a core while this thread waited for them.
    static RESPONDER_QUEUED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Counts a responder's time as the referee's own. A slow `what_if` then takes the bot's time, as
/// it does with a built-in engine, and does not pass for a pause of the machine.
pub(super) fn count_responder_time(busy: Duration, queued: Duration) {
    RESPONDER_BUSY.set(RESPONDER_BUSY.get() + busy);
    RESPONDER_QUEUED.set(RESPONDER_QUEUED.get() + queued);
}

pub(crate) struct Stopwatch {
    pub started: Instant,
    /// The bot's total processor time at the last lap.
    bot_cpu: Duration,
    /// This is the referee's total processor time as a lap or [`Self::count_referee_work`] last
    /// measured it.
    referee_cpu: Option<Duration>,
    /// The kernel's totals are first read at the first lap, so that a quick answer costs nothing.
    first: Option<CoreUse>,
}

/// What the bot and the referee have done since the last lap.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lap {
    pub bot_cpu: Duration,
    pub referee_cpu: Duration,
    /// The referee was ready to run for this long, but had to wait for a core.
    pub referee_queued: Duration,
}

/// How the bot's cores have been used since the first lap.
#[derive(Clone, Copy, Default)]
pub(crate) struct CoreUse {
    /// The wall time since the first lap.
    pub span: Duration,
    /// The processor time of the bot and the referee together.
    pub match_cpu: Duration,
    /// The time that the bot's threads were ready to run but had to wait, summed over them.
    pub bot_queued: Duration,
    /// The time that the cores had nothing to do, summed over them.
    pub idle: Duration,
    /// The number of cores that the bot can run on.
    pub cores: u32,
    /// The number of cores that the bot's limits promise it.
    pub bot_cores: u32,
    /// This is true if a thread of the bot is running or waiting for a core right now.
    pub is_bot_runnable: bool,
    /// This is true if the bot has used processor time that `match_cpu` misses.
    pub has_unrecorded_cpu: bool,
}

impl Stopwatch {
    /// Resumes the bot if it is paused, and starts timing it. `bot_cpu` is its processor time at
    /// some earlier moment, and a later moment gives a more exact first lap.
    pub fn start(child: &Child, bot_cpu: Duration) -> Self {
        child.tree.resume();
        Self { started: Instant::now(), bot_cpu, referee_cpu: None, first: None }
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// Call this before the referee does work that may take long, so that the lap includes it.
    pub fn count_referee_work(&mut self) {
        self.referee_cpu.get_or_insert_with(referee_cpu);
    }

    /// Ends a lap. With `find_new_processes`, it does not wait for the watchdog to find them.
    pub fn lap(&mut self, child: &Child, find_new_processes: bool) -> Lap {
        // This is read first, so that the work of measuring belongs to the next lap.
        let total = referee_cpu();
        let referee_cpu = total.saturating_sub(self.referee_cpu.replace(total).unwrap_or(total));
        if find_new_processes {
            ProcessTree::inspect_all(std::slice::from_ref(&child.tree));
        }
        self.first = self.first.or_else(|| Some(self.totals(child)));
        let (bot_cpu, queued) = (child.cpu(), platform::own_queued() + RESPONDER_QUEUED.get());
        Lap {
            bot_cpu: bot_cpu.saturating_sub(std::mem::replace(&mut self.bot_cpu, bot_cpu)),
            referee_cpu,
            referee_queued: queued.saturating_sub(REFEREE_QUEUED.replace(queued)),
        }
    }

    pub fn core_use(&self, child: &Child) -> CoreUse {
        let tree = &child.tree;
        let is_bot_runnable = tree.is_runnable();
        ProcessTree::inspect_all(std::slice::from_ref(tree));
        let last = self.totals(child);
        let first = self.first.unwrap_or(last);
        CoreUse {
            span: last.span - first.span,
            match_cpu: last.match_cpu.saturating_sub(first.match_cpu),
            bot_queued: last.bot_queued.saturating_sub(first.bot_queued),
            idle: last.idle.saturating_sub(first.idle),
            cores: tree.core_count() as u32,
            bot_cores: tree.limits.cores as u32,
            is_bot_runnable,
            has_unrecorded_cpu: tree.has_unrecorded_cpu(),
        }
    }

    /// Reads the four counters that only grow, for [`Self::core_use`] to take their differences.
    fn totals(&self, child: &Child) -> CoreUse {
        let (span, match_cpu) = (self.elapsed(), child.cpu() + referee_cpu());
        let (bot_queued, idle) = (child.tree.queued(), child.tree.idle());
        CoreUse { span, match_cpu, bot_queued, idle, ..CoreUse::default() }
    }
}

fn referee_cpu() -> Duration {
    platform::own_cpu() + RESPONDER_BUSY.get()
}
