//! Measures what the machine can do with no referee in the way.

use std::{
    env,
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
    thread,
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

use crate::bots::{ECHO, FIRST_MOVE};

/// This script plays Clobber, which is Bloc without its markers, and prints the moves a second.
const OPEN_SPIEL: &str = include_str!("clobber.py");

struct Peer {
    child: Child,
    output: BufReader<ChildStdout>,
    reply: Vec<u8>,
}

impl Peer {
    fn start(role: &str) -> Result<Self> {
        let mut command = Command::new(env::current_exe()?);
        let mut child = command.arg(role).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        Ok(Self { child, output, reply: Vec::new() })
    }

    fn send_and_read(&mut self, line: &[u8]) -> Result<()> {
        self.child.stdin.as_mut().expect("it is piped").write_all(line)?;
        self.reply.clear();
        ensure!(self.output.read_until(b'\n', &mut self.reply)? > 0, "a child ended");
        Ok(())
    }
}

/// Returns the round trips a second of one process with two children: 400 bytes out and 20 back.
pub fn floor() -> Result<f64> {
    floors(&[sched_getcpu()])
}

/// Returns the round trips a second of two floors that run at once, added up.
pub fn two_floors() -> Result<f64> {
    let allowed = sched_getaffinity(None)?;
    let cores = Vec::from_iter((0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)));
    floors(cores.get(..2).context("this needs two cores")?)
}

fn floors(cores: &[usize]) -> Result<f64> {
    const TRIPS: usize = 150_000;
    let seconds = on_cores(cores, || start_and_exchange(ECHO, TRIPS))?;
    Ok(seconds.iter().map(|seconds| TRIPS as f64 / seconds).sum())
}

/// Returns the matches a second of a loop that starts two bots, exchanges `lines` lines with them
/// and waits for their exit.
pub fn bare_restarts(matches: usize, lines: usize) -> Result<f64> {
    let restarts = || (0..matches).try_for_each(|_| start_and_exchange(FIRST_MOVE, lines));
    Ok(matches as f64 / on_cores(&[sched_getcpu()], restarts)?[0])
}

/// Returns OpenSpiel's moves a second, or `None` if it is not installed.
pub fn open_spiel() -> Option<f64> {
    let output = Command::new("python3").args(["-c", OPEN_SPIEL]).output().ok()?;
    String::from_utf8(output.stdout).ok()?.trim().parse().ok()
}

fn start_and_exchange(role: &str, trips: usize) -> Result<()> {
    let line = format!("{:>399}\n", r#""legal":["c3-c4"]}"#);
    let mut peers = [Peer::start(role)?, Peer::start(role)?];
    for trip in 0..trips {
        peers[trip % 2].send_and_read(line.as_bytes())?;
    }
    peers.into_iter().try_for_each(|mut peer| Ok(peer.child.wait().map(drop)?))
}

/// Times `work` on each core at once. It runs in threads, so that the pinning ends with it.
fn on_cores(cores: &[usize], work: impl Fn() -> Result<()> + Sync) -> Result<Vec<f64>> {
    let pinned = |core: usize| {
        let mut only = CpuSet::new();
        only.set(core);
        sched_setaffinity(None, &only)?;
        let started = Instant::now();
        work().map(|()| started.elapsed().as_secs_f64())
    };
    thread::scope(|scope| {
        let threads = Vec::from_iter(cores.iter().map(|&core| scope.spawn(move || pinned(core))));
        threads.into_iter().map(|thread| thread.join().expect("it does not panic")).collect()
    })
}
