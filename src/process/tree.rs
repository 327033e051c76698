//! A bot with all of its descendants: measured, stopped and killed as one.

use std::{
    collections::HashMap,
    fmt,
    path::PathBuf,
    sync::{Mutex, MutexGuard},
    time::Duration,
};

use bytesize::ByteSize;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::{Program, os, scratch, wire::Started};
use crate::{
    record::{ForfeitKind, Limits},
    threads::lock,
};

/// A limit that a bot went over.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ExceededLimit {
    Memory { used: u64, limit: u64 },
    Processes { limit: usize },
    Scratch { limit: u64 },
}

impl ExceededLimit {
    pub fn kind(self) -> ForfeitKind {
        match self {
            Self::Memory { .. } => ForfeitKind::Memory,
            Self::Processes { .. } => ForfeitKind::Processes,
            Self::Scratch { .. } => ForfeitKind::Scratch,
        }
    }
}

impl fmt::Display for ExceededLimit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Memory { used, limit } => {
                write!(f, "used {} of memory; `memory` allows {}", ByteSize(used), ByteSize(limit))
            }
            Self::Processes { limit } => {
                write!(f, "ran more processes and threads than the {limit} that `processes` allows")
            }
            Self::Scratch { limit } => {
                write!(f, "wrote more than the {} that `scratch` allows", ByteSize(limit))
            }
        }
    }
}

/// What the kernel says of one process.
#[derive(Default)]
pub(super) struct Usage {
    pub threads: usize,
    pub resident: u64,
    /// The processor time of the children that it has waited for.
    pub reaped_cpu: Duration,
}

pub(super) struct ProcessTree {
    pub keeper: Pid,
    /// Empty when it is not pinned.
    pub cores: Vec<usize>,
    pub limits: Limits,
    leader: Option<Pid>,
    writable: Vec<PathBuf>,
    earlier_cpu: Duration,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// As of the last census. Only these get signals, since an older id may be someone else's now.
    members: Vec<Pid>,
    /// What the kernel has on record for the members that have ended.
    reaped_cpu: Duration,
    /// What those were last seen to have used, and the same for each that is left.
    departed_cpu: Duration,
    seen_cpu: HashMap<Pid, Duration>,
    held: bool,
    retired: bool,
    exceeded_limit: Option<ExceededLimit>,
}

impl ProcessTree {
    pub fn new(keeper: Pid, started: Started, program: &Program, cores: &[usize]) -> Self {
        let leader = Pid::from_raw(started.pid);
        let built_in = program.sandbox.iter().flat_map(|sandbox| sandbox.build_folder.clone());
        Self {
            keeper,
            cores: cores.to_vec(),
            limits: program.limits,
            leader,
            writable: started.scratch.into_iter().chain(built_in).collect(),
            earlier_cpu: started.earlier_cpu,
            state: Mutex::new(State { members: Vec::from_iter(leader), ..State::default() }),
        }
    }

    pub fn members(&self) -> Vec<Pid> {
        self.state().members.clone()
    }

    pub fn cpu(&self) -> Duration {
        let state = self.state();
        let living: Duration = state.members.iter().filter_map(|&pid| os::cpu(pid)).sum();
        living + state.reaped_cpu.max(state.departed_cpu)
    }

    /// The kernel forgets the time of children that nobody waits for, so it could pass for others'.
    pub fn has_unrecorded_cpu(&self) -> bool {
        /// The kernel rounds its record down to hundredths of a second.
        const ROUNDING: Duration = Duration::from_millis(40);
        let state = self.state();
        state.departed_cpu > state.reaped_cpu + ROUNDING
    }

    pub fn pause(&self) {
        let mut state = self.state();
        if !std::mem::replace(&mut state.held, true) {
            self.signal(&state, Signal::STOP);
        }
    }

    pub fn resume(&self) {
        let mut state = self.state();
        if std::mem::take(&mut state.held) {
            self.signal(&state, Signal::CONT);
        }
    }

    pub fn signal_unless_held(&self, signal: Signal) {
        let state = self.state();
        if !state.held {
            self.signal(&state, signal);
        }
    }

    /// The keeper sees to any descendant that this misses.
    pub fn kill(&self) {
        self.signal(&self.state(), Signal::KILL);
    }

    /// Ends the watch, and tells whether it had killed the bot.
    pub fn retire(&self) -> Option<ExceededLimit> {
        let mut state = self.state();
        state.retired = true;
        state.exceeded_limit
    }

    /// Takes in the processes that a census found below the keeper.
    pub fn enroll(&self, found: impl Iterator<Item = Pid>) {
        let mut state = self.state();
        if state.retired {
            return;
        }
        for pid in found {
            if !state.members.contains(&pid) {
                state.members.push(pid);
            }
        }
    }

    /// Measures the members, and kills them if they are over a limit.
    pub fn inspect(&self) -> Option<ExceededLimit> {
        // Not under the lock: the worker takes that at every ply.
        let measured = self.members().into_iter().map(|pid| (pid, os::usage(pid)));
        let (mut alive, mut gone, mut total) = (Vec::new(), Vec::new(), Usage::default());
        for (pid, usage) in measured {
            let Some(usage) = usage else {
                gone.push(pid);
                continue;
            };
            alive.push(pid);
            total.threads += usage.threads;
            total.resident += usage.resident;
            total.reaped_cpu += usage.reaped_cpu;
        }
        let orphans = os::usage(self.keeper).unwrap_or_default().reaped_cpu;
        let exceeded_limit = self.check(&alive, &total);
        let seen: Vec<_> = alive.iter().filter_map(|&pid| Some((pid, os::cpu(pid)?))).collect();

        let mut state = self.state();
        if !state.retired {
            state.members.retain(|pid| !gone.contains(pid));
            let departed: Duration = gone.iter().filter_map(|pid| state.seen_cpu.remove(pid)).sum();
            state.departed_cpu += departed;
            state.seen_cpu.extend(seen);
            state.reaped_cpu = total.reaped_cpu + orphans.saturating_sub(self.earlier_cpu);
            state.exceeded_limit = state.exceeded_limit.or(exceeded_limit);
            if state.exceeded_limit.is_some() {
                self.signal(&state, Signal::KILL);
            } else if state.held {
                // Again, for newcomers and for a bot that has found a way to wake itself.
                self.signal(&state, Signal::STOP);
            }
        }
        state.exceeded_limit
    }

    /// What it would be to overfill the scratch folder, if the bot has one.
    pub fn scratch_breach(&self) -> Option<ExceededLimit> {
        (!self.writable.is_empty()).then_some(ExceededLimit::Scratch { limit: self.limits.scratch })
    }

    fn check(&self, members: &[Pid], total: &Usage) -> Option<ExceededLimit> {
        if total.threads > self.limits.processes {
            return Some(ExceededLimit::Processes { limit: self.limits.processes });
        }
        if let Some(limit) = self.limits.memory {
            let peaks = members.iter().filter_map(|&pid| os::peak_memory(pid));
            let mut used = peaks.max().unwrap_or(0);
            // The plain sum counts shared pages many times, but is far cheaper than the fair one.
            if total.resident > limit {
                used = used.max(members.iter().filter_map(|&pid| os::memory_share(pid)).sum());
            }
            if used > limit {
                return Some(ExceededLimit::Memory { used, limit });
            }
        }
        self.scratch_breach().filter(|_| {
            let left = self.limits.scratch.checked_sub(os::unlinked_bytes(members));
            left.is_none_or(|left| scratch::exceeds(&self.writable, left))
        })
    }

    /// A failure means that the process has just ended.
    fn signal(&self, state: &State, signal: Signal) {
        // The group reaches the children that the last census was too early for.
        if let Some(leader) = self.leader.filter(|leader| state.members.contains(leader)) {
            let _ = kill_process_group(leader, signal);
        }
        for &pid in &state.members {
            let _ = kill_process(pid, signal);
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }
}
