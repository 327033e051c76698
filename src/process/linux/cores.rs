//! Pinning. A worker and its bots share one core, since waking a process on another core costs
//! several times what a whole ply does.

use std::{
    io,
    os::{
        linux::net::SocketAddrExt,
        unix::net::{SocketAddr, UnixDatagram},
    },
    time::Duration,
};

use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

use super::procfs;

/// Cores that no other worker on this machine has, of this run or of another.
#[derive(Default)]
pub(in crate::process) struct Cores {
    numbers: Vec<usize>,
    /// Names in the abstract socket namespace: any user can take one, and it goes with its owner.
    claims: Vec<UnixDatagram>,
}

impl Cores {
    /// `count` of the cores that this thread is allowed, or none if there are not that many free.
    pub fn claim(count: usize) -> io::Result<Self> {
        let mut candidates = allowed();
        // The kernel has put this thread on a quiet core, so look there first.
        let here = candidates.iter().position(|&core| core == sched_getcpu());
        candidates.rotate_left(here.unwrap_or(0));

        let mut cores = Self::default();
        for core in candidates {
            if cores.numbers.len() == count {
                break;
            }
            let name = SocketAddr::from_abstract_name(format!("palestra/core/{core}"))?;
            if let Ok(claim) = UnixDatagram::bind_addr(&name) {
                cores.numbers.push(core);
                cores.claims.push(claim);
            }
        }
        Ok(if cores.numbers.len() == count { cores } else { Self::default() })
    }

    pub fn first(&self, count: usize) -> &[usize] {
        &self.numbers[..count.min(self.numbers.len())]
    }
}

/// Keeps this thread, and what it starts, on `cores`. An empty list changes nothing.
pub(in crate::process) fn pin(cores: &[usize]) -> io::Result<()> {
    if cores.is_empty() {
        return Ok(());
    }
    let mut set = CpuSet::new();
    cores.iter().for_each(|&core| set.set(core));
    Ok(sched_setaffinity(None, &set)?)
}

/// How many cores a bot that is pinned to `cores` can run on.
pub(in crate::process) fn core_count(cores: &[usize]) -> usize {
    usable(cores).len().max(1)
}

/// The time that those cores have had nothing to do.
pub(in crate::process) fn idle(cores: &[usize]) -> Duration {
    let cores = usable(cores);
    let idle_ticks = |line: &str| {
        let mut fields = line.strip_prefix("cpu")?.split(' ').map(str::parse::<u64>);
        let core = fields.next()?.ok()? as usize;
        // After user, nice and system come idle and iowait.
        cores.contains(&core).then(|| fields.skip(3).take(2).flatten().sum::<u64>())
    };
    procfs::ticks(
        procfs::read("/proc/stat").unwrap_or_default().lines().filter_map(idle_ticks).sum(),
    )
}

fn usable(cores: &[usize]) -> Vec<usize> {
    if cores.is_empty() { allowed() } else { cores.to_vec() }
}

fn allowed() -> Vec<usize> {
    let set = sched_getaffinity(None).unwrap_or_default();
    (0..CpuSet::MAX_CPU).filter(|&core| set.is_set(core)).collect()
}
