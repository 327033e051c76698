//! Pins a worker and its bots to one core, since waking a process on another core costs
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

use crate::process::unix::procfs;

/// A set of cores that no other worker on this machine has, in this run or in another.
#[derive(Default)]
pub(in crate::process) struct Cores {
    numbers: Vec<usize>,
    /// Each claim is an abstract socket name. Any user can take one, and it ends with its owner.
    _claims: Vec<UnixDatagram>,
}

impl Cores {
    /// Claims `count` of the cores that this thread may use, or none if too few are free.
    pub fn claim(count: usize) -> Self {
        let mut candidates = allowed();
        // The kernel has put this thread on a quiet core, so look there first.
        let here = candidates.iter().position(|&core| core == sched_getcpu());
        candidates.rotate_left(here.unwrap_or(0));

        let claim = |core| {
            let name = SocketAddr::from_abstract_name(format!("palestra/core/{core}")).ok()?;
            Some((core, UnixDatagram::bind_addr(&name).ok()?))
        };
        let (numbers, _claims) = candidates.into_iter().filter_map(claim).take(count).unzip();
        Some(Self { numbers, _claims }).filter(|it| it.numbers.len() == count).unwrap_or_default()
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

/// Counts the cores that a bot that is pinned to `cores` can run on.
pub(in crate::process) fn core_count(cores: &[usize]) -> usize {
    usable(cores).len().max(1)
}

/// Returns how long the cores of a bot that is pinned to `cores` have had nothing to do.
pub(in crate::process) fn idle(cores: &[usize]) -> Duration {
    procfs::ticks(idle_ticks(&procfs::read("/proc/stat").unwrap_or_default(), &usable(cores)))
}

fn idle_ticks(stat: &str, cores: &[usize]) -> u64 {
    let of_line = |line: &str| {
        let mut fields = line.strip_prefix("cpu")?.split(' ').map(str::parse::<u64>);
        let core = fields.next()?.ok()? as usize;
        // After user, nice and system come idle and iowait.
        cores.contains(&core).then(|| fields.skip(3).take(2).flatten().sum::<u64>())
    };
    stat.lines().filter_map(of_line).sum()
}

fn usable(cores: &[usize]) -> Vec<usize> {
    if cores.is_empty() { allowed() } else { cores.to_vec() }
}

fn allowed() -> Vec<usize> {
    let set = sched_getaffinity(None).unwrap_or_default();
    (0..CpuSet::MAX_CPU).filter(|&core| set.is_set(core)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn idle_time_is_summed_over_the_given_cores_only() {
        let stat = "cpu  1 1 1 9000 9000 1\ncpu0 1 1 1 10 2 1\ncpu1 1 1 1 300 40 1\ncpu10 1 1 1 5000 0 1\nctxt 1";
        assert_eq!([idle_ticks(stat, &[1]), idle_ticks(stat, &[0, 10])], [340, 5012]);
    }
}
