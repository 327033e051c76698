//! What the machine can do with no referee in the way.

use std::{
    env,
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
    thread,
    time::Instant,
};

use anyhow::{Result, ensure};
use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};

use crate::bots::{ECHO, FIRST_MOVE};

/// Plays Clobber, which is Bloc without its markers, and prints the moves a second.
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

    fn trade(&mut self, line: &[u8]) -> Result<()> {
        self.child.stdin.as_mut().expect("it is piped").write_all(line)?;
        self.reply.clear();
        ensure!(self.output.read_until(b'\n', &mut self.reply)? > 0, "a child ended");
        Ok(())
    }
}

/// Round trips a second of one process with two children: 400 bytes out and 20 back.
pub fn floor() -> Result<f64> {
    const TRIPS: usize = 150_000;
    Ok(TRIPS as f64 / on_one_core(|| converse(ECHO, TRIPS))?)
}

/// Matches a second of a loop that starts two bots, trades `lines` lines and waits for their exit.
pub fn bare_restarts(matches: usize, lines: usize) -> Result<f64> {
    Ok(matches as f64 / on_one_core(|| (0..matches).try_for_each(|_| converse(FIRST_MOVE, lines)))?)
}

/// `None` without the package.
pub fn open_spiel() -> Option<f64> {
    let output = Command::new("python3").args(["-c", OPEN_SPIEL]).output().ok()?;
    String::from_utf8(output.stdout).ok()?.trim().parse().ok()
}

fn converse(role: &str, trips: usize) -> Result<()> {
    let line = format!("{:>399}\n", r#""legal":["c3-c4"]}"#);
    let mut peers = [Peer::start(role)?, Peer::start(role)?];
    for trip in 0..trips {
        peers[trip % 2].trade(line.as_bytes())?;
    }
    peers.into_iter().try_for_each(|mut peer| Ok(peer.child.wait().map(drop)?))
}

/// The seconds that `work` takes, on a thread of its own so that the pinning ends with it.
fn on_one_core(work: impl FnOnce() -> Result<()> + Send) -> Result<f64> {
    let pinned = || {
        let mut core = CpuSet::new();
        core.set(sched_getcpu());
        sched_setaffinity(None, &core)?;
        let started = Instant::now();
        work().map(|()| started.elapsed().as_secs_f64())
    };
    thread::scope(|scope| scope.spawn(pinned).join().expect("it does not panic"))
}
