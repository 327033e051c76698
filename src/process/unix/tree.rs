//! Measures, pauses and kills a bot together with all of its descendants.

use std::{
    collections::HashSet,
    path::PathBuf,
    sync::{Arc, LazyLock, Mutex},
    time::Duration,
};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::{
    ended_cpu::EndedCpu, keeper_messages::Started, os, process_table::ProcessTable, procfs, scratch,
};
use crate::{
    process::{ExceededLimit, Program},
    record::Limits,
    threads::lock,
};

static PROCESSES: LazyLock<Mutex<ProcessTable>> = LazyLock::new(Mutex::default);

/// A bot's processes. Its worker and the watchdog share this.
pub(in crate::process) struct ProcessTree {
    keeper: Pid,
    /// The list is empty if the bot is not pinned.
    cores: Vec<usize>,
    pub limits: Limits,
    /// The first process leads the bot's process group.
    leader: Option<Pid>,
    /// The `scratch` limit counts the files in these folders.
    writable: Vec<PathBuf>,
    /// The keeper's earlier bots used this much processor time.
    earlier_cpu: Duration,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// These were alive at the last look. Only they get signals, since an old id may be reused.
    members: HashSet<Pid>,
    ended_cpu: EndedCpu,
    is_paused: bool,
    is_unwatched: bool,
    exceeded_limit: Option<ExceededLimit>,
}

impl ProcessTree {
    pub(super) fn new(keeper: Pid, started: Started, program: &Program, cores: &[usize]) -> Self {
        let leader = Pid::from_raw(started.pid);
        let build_folder = program.sandbox.iter().flat_map(|sandbox| sandbox.build_folder.clone());
        Self {
            keeper,
            cores: cores.to_vec(),
            limits: program.limits,
            leader,
            writable: started.scratch.into_iter().chain(build_folder).collect(),
            earlier_cpu: started.earlier_cpu,
            state: Mutex::new(State { members: HashSet::from_iter(leader), ..State::default() }),
        }
    }

    /// Finds the new members of `trees`, and measures them all.
    pub fn inspect_all(trees: &[Arc<Self>]) {
        lock(&PROCESSES).update();
        for tree in trees {
            tree.add_members(lock(&PROCESSES).descendants(tree.keeper));
            tree.inspect();
        }
    }

    fn members(&self) -> Vec<Pid> {
        lock(&self.state).members.iter().copied().collect()
    }

    /// Returns the processor time of all the bot's processes, living and ended.
    pub fn cpu(&self) -> Duration {
        let state = lock(&self.state);
        let living: Duration = state.members.iter().filter_map(|&pid| os::cpu(pid)).sum();
        living + state.ended_cpu.total()
    }

    /// Tells whether the bot had children that nobody waited for. The kernel forgets their time,
    /// which could then pass for the work of other programs.
    pub fn has_unrecorded_cpu(&self) -> bool {
        lock(&self.state).ended_cpu.is_incomplete()
    }

    /// Tells whether one of the bot's threads is running or waiting for a core.
    pub fn is_runnable(&self) -> bool {
        procfs::is_runnable(&self.members())
    }

    /// Returns the time that the bot's threads have spent waiting for a core.
    pub fn queued(&self) -> Duration {
        procfs::queued(&self.members())
    }

    /// Returns how long the bot's cores have had nothing to do.
    pub fn idle(&self) -> Duration {
        os::idle(&self.cores)
    }

    /// Counts the cores that the bot can run on.
    pub fn core_count(&self) -> usize {
        os::core_count(&self.cores)
    }

    pub fn pause(&self) {
        let mut state = lock(&self.state);
        if !std::mem::replace(&mut state.is_paused, true) {
            self.signal(&state, Signal::STOP);
        }
    }

    pub fn resume(&self) {
        let mut state = lock(&self.state);
        if std::mem::take(&mut state.is_paused) {
            self.signal(&state, Signal::CONT);
        }
    }

    /// Signals a bot that the referee has not paused. A paused bot must stay paused.
    pub fn signal_unless_paused(&self, signal: Signal) {
        let state = lock(&self.state);
        if !state.is_paused {
            self.signal(&state, signal);
        }
    }

    /// Kills the known members. The keeper kills any descendant that this misses.
    pub fn kill(&self) {
        self.signal(&lock(&self.state), Signal::KILL);
    }

    /// Takes no more measurements, and returns the limit for which the bot was killed, if any.
    pub fn stop_watching(&self) -> Option<ExceededLimit> {
        let mut state = lock(&self.state);
        state.is_unwatched = true;
        state.exceeded_limit
    }

    /// Adds the processes that were found below the keeper.
    fn add_members(&self, found: Vec<Pid>) {
        let mut state = lock(&self.state);
        if !state.is_unwatched {
            state.members.extend(found);
        }
    }

    /// Measures the members, and kills them if they are over a limit.
    pub fn inspect(&self) -> Option<ExceededLimit> {
        // Measuring is slow, so it must not hold the lock that the worker takes at every ply.
        let (mut alive, mut gone, mut total) = (Vec::new(), Vec::new(), procfs::Usage::default());
        for pid in self.members() {
            let Some(usage) = procfs::usage(pid) else {
                gone.push(pid);
                continue;
            };
            alive.push(pid);
            total.threads += usage.threads;
            total.resident_bytes += usage.resident_bytes;
            total.reaped_cpu += usage.reaped_cpu;
        }
        let orphans = procfs::usage(self.keeper).unwrap_or_default().reaped_cpu;
        let exceeded_limit = self.find_exceeded_limit(&alive, &total);
        let seen: Vec<_> = alive.iter().filter_map(|&pid| Some((pid, os::cpu(pid)?))).collect();

        let mut state = lock(&self.state);
        if !state.is_unwatched {
            state.members.retain(|pid| !gone.contains(pid));
            let recorded = total.reaped_cpu + orphans.saturating_sub(self.earlier_cpu);
            state.ended_cpu.update(seen, &gone, recorded);
            state.exceeded_limit = state.exceeded_limit.or(exceeded_limit);
            if state.exceeded_limit.is_some() {
                self.signal(&state, Signal::KILL);
            } else if state.is_paused {
                // The repeated signal stops new children, and a bot that has woken itself.
                self.signal(&state, Signal::STOP);
            }
        }
        state.exceeded_limit
    }

    /// Returns the limit on the scratch folder, if the bot has one.
    pub fn scratch_limit(&self) -> Option<ExceededLimit> {
        (!self.writable.is_empty()).then_some(ExceededLimit::Scratch { limit: self.limits.scratch })
    }

    fn find_exceeded_limit(&self, members: &[Pid], sum: &procfs::Usage) -> Option<ExceededLimit> {
        if sum.threads > self.limits.processes {
            return Some(ExceededLimit::Processes { limit: self.limits.processes });
        }
        if let Some(limit) = self.limits.memory {
            let peaks = members.iter().filter_map(|&pid| procfs::peak_memory(pid));
            let mut used = peaks.max().unwrap_or(0);
            // The plain sum counts shared pages many times, but is far cheaper than the fair one.
            if sum.resident_bytes > limit {
                used = used.max(members.iter().filter_map(|&pid| procfs::memory_share(pid)).sum());
            }
            if used > limit {
                return Some(ExceededLimit::Memory { used, limit });
            }
        }
        self.scratch_limit().filter(|_| {
            let left = self.limits.scratch.checked_sub(procfs::unlinked_bytes(members));
            left.is_none_or(|left| scratch::exceeds(&self.writable, left))
        })
    }

    /// Ignores failures, which only mean that a process has just ended.
    fn signal(&self, state: &State, signal: Signal) {
        // The group reaches the children that have started since the last look.
        if let Some(leader) = self.leader.filter(|leader| state.members.contains(leader)) {
            let _ = kill_process_group(leader, signal);
        }
        for &pid in &state.members {
            let _ = kill_process(pid, signal);
        }
    }
}
