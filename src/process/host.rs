//! One worker's part of the machine: its cores, and the bots that take turns on them.

use std::{
    future::poll_fn,
    io,
    os::{
        fd::{AsFd, OwnedFd},
        unix::{
            net::UnixStream as StdStream,
            process::{CommandExt, ExitStatusExt},
        },
    },
    process::{Command, ExitStatus, Stdio},
    sync::{Arc, RwLock, Weak, atomic::AtomicBool},
    thread,
    time::Duration,
};

use rustix::process::{Pid, Resource, Rlimit, getrlimit, setrlimit};
use serde::de::DeserializeOwned;
use signal_hook::{consts::SIGXFSZ, low_level::signal_name};
use tokio::{io::Interest, net::UnixStream, time::timeout};

use super::{
    Child, Program,
    child::Pipes,
    keeper, os, scratch,
    tree::{Breach, Tree},
    watchdog,
    wire::{self, Exit, Order, Outcome},
};

/// How long the output and the exit of a killed bot may take to arrive.
const LAST_WORDS: Duration = Duration::from_secs(6);

/// Readies this process to run bots.
pub(crate) fn prepare() -> io::Result<()> {
    // Each bot takes four descriptors. Where the limit stays low, a start fails and says so.
    let maximum = getrlimit(Resource::Nofile).maximum;
    let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
    // Unhandled, a file size limit would kill the referee instead of failing the write.
    signal_hook::flag::register(SIGXFSZ, Arc::new(AtomicBool::new(false)))?;
    watchdog::start()
}

/// After a bot or a build has failed: whether the machine had room for it, in threads and, where it
/// had a `scratch` folder of that many bytes, on the disk.
pub(crate) fn check_room(scratch: Option<u64>) -> Result<(), StartError> {
    /// About what a JVM or Node starts with.
    const THREADS: usize = 16;
    let gate = RwLock::new(());
    let threads = thread::scope(|scope| {
        let _shut = gate.write();
        let wait = || thread::Builder::new().spawn_scoped(scope, || drop(gate.read())).map(drop);
        (0..THREADS).try_for_each(|_| wait())
    });
    threads.and_then(|()| scratch.map_or(Ok(()), scratch::check_room)).map_err(StartError::Host)
}

pub(crate) struct Host {
    cores: os::Cores,
    spare_keepers: Vec<Keeper>,
    trees: Vec<Weak<Tree>>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum StartError {
    #[error("could not be started: {0}")]
    Unrunnable(String),
    #[error(
        "this machine cannot run another bot: {0}; try fewer --jobs, and check `ulimit -n`, \
         `ulimit -u` and the room in TMPDIR"
    )]
    Host(io::Error),
}

/// How a bot went.
pub(crate) struct Ended {
    /// `None` when it had to be killed.
    pub status: Option<ExitStatus>,
    pub breach: Option<Breach>,
    pub cpu: Duration,
    pub debug: String,
}

impl Ended {
    /// "exited with code 3", or the like.
    pub fn manner(&self) -> Option<String> {
        let status = self.status?;
        Some(match (status.code(), status.signal()) {
            (Some(code), _) => format!("exited with code {code}"),
            (_, signal) => {
                let name = signal.and_then(signal_name).unwrap_or("unnamed");
                format!("was killed by signal {} ({name})", signal.unwrap_or_default())
            }
        })
    }
}

impl Host {
    /// Claims `cores` cores, if that many are free, and moves this thread to the first. With none
    /// claimed, the thread and its bots run wherever the kernel puts them.
    pub fn new(cores: usize) -> io::Result<Self> {
        let cores = os::Cores::claim(cores)?;
        os::pin(cores.first(1))?;
        Ok(Self { cores, spare_keepers: Vec::new(), trees: Vec::new() })
    }

    pub async fn start(&mut self, program: &Program) -> Result<Child, StartError> {
        let keeper = self.spare_keepers.pop().map_or_else(Keeper::new, Ok);
        let mut keeper = keeper.map_err(StartError::Host)?;
        let (pipes, streams) = Pipes::new().map_err(StartError::Host)?;
        let cores = self.cores.first(program.limits.cores);
        let order = Order { program: std::borrow::Cow::Borrowed(program), cores: cores.into() };
        match keeper.order(&order, streams).await.map_err(StartError::Host)? {
            Ok(started) => {
                let pid = Pid::from_child(&keeper.process);
                let tree = Arc::new(Tree::new(pid, started, program, cores));
                watchdog::watch(&tree);
                self.trees.retain(|tree| tree.strong_count() > 0);
                self.trees.push(Arc::downgrade(&tree));
                Ok(Child::new(pipes, tree, keeper))
            }
            Err(refusal) if refusal.unrunnable => {
                self.spare_keepers.push(keeper);
                Err(StartError::Unrunnable(refusal.cause))
            }
            Err(refusal) => Err(StartError::Host(io::Error::other(refusal.cause))),
        }
    }

    /// Stops every other bot here, so that none can think on the mover's time. Each goes on when
    /// it is next spoken to.
    pub fn make_way_for(&self, mover: &Child) {
        let trees = self.trees.iter().filter_map(Weak::upgrade);
        trees.filter(|tree| !Arc::ptr_eq(tree, &mover.tree)).for_each(|tree| tree.hold());
    }

    /// Ends the bot's input, and kills it if it has not exited after `grace`.
    pub async fn close(&mut self, child: Child, grace: Duration) -> Ended {
        let (mut pipes, tree, mut keeper) = child.into_parts();
        let mut exit = None;
        if !grace.is_zero() {
            tree.release();
            exit = timeout(grace, keeper.exit(&mut pipes)).await.ok();
        }
        let killed = exit.is_none();
        if killed {
            tree.kill();
            exit = timeout(LAST_WORDS, keeper.exit(&mut pipes)).await.ok();
        }
        // The keeper may get a new bot now, which must not be taken for this one.
        let breach = tree.retire();
        let exit = exit.and_then(Result::ok);
        if exit.is_some() {
            self.spare_keepers.push(keeper);
        } else {
            tree.kill();
        }
        let status =
            exit.as_ref().filter(|_| !killed).map(|exit| ExitStatus::from_raw(exit.status));
        let overfilled = exit.as_ref().is_some_and(|exit| exit.overfilled);
        Ended {
            status,
            breach: breach.or_else(|| tree.scratch_breach().filter(|_| overfilled)),
            cpu: exit.map_or_else(|| tree.cpu(), |exit| exit.cpu),
            debug: pipes.take_debug(),
        }
    }
}

/// The referee's end of a keeper. Dropping it waits until the keeper has cleared up.
pub(super) struct Keeper {
    process: std::process::Child,
    socket: UnixStream,
    received: Vec<u8>,
}

impl Keeper {
    fn new() -> io::Result<Self> {
        let (socket, keepers_end) = StdStream::pair()?;
        socket.set_nonblocking(true)?;
        let socket = UnixStream::from_std(socket)?;
        // In a process group of its own, it is spared what the terminal sends to the referee.
        let process = Command::new(os::own_program()?)
            .arg0("bot-keeper")
            .arg(keeper::COMMAND)
            .stdin(OwnedFd::from(keepers_end))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok(Self { process, socket, received: Vec::new() })
    }

    async fn order(&mut self, order: &Order<'_>, streams: [OwnedFd; 3]) -> io::Result<Outcome> {
        let line = wire::encode(order)?;
        let mut sent = 0;
        while sent < line.len() {
            let borrowed = streams.each_ref().map(AsFd::as_fd);
            let passed = if sent == 0 { &borrowed[..] } else { &[] };
            let send = || wire::send(self.socket.as_fd(), &line[sent..], passed);
            sent += self.socket.async_io(Interest::WRITABLE, send).await?;
        }
        drop(streams);
        self.report().await
    }

    /// Waits for the bot's last output and for the news of its end.
    async fn exit(&mut self, pipes: &mut Pipes) -> io::Result<Exit> {
        poll_fn(|cx| pipes.poll_drain(cx)).await;
        self.report().await
    }

    async fn report<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        loop {
            if let Some(end) = self.received.iter().position(|&byte| byte == b'\n') {
                return Ok(serde_json::from_slice(self.received.drain(..=end).as_slice())?);
            }
            self.socket.readable().await?;
            let mut chunk = [0; 512];
            match self.socket.try_read(&mut chunk) {
                Ok(0) => return Err(io::Error::other("the bot's keeper process ended")),
                Ok(read) => self.received.extend(&chunk[..read]),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                Err(error) => return Err(error),
            }
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        let _ = rustix::net::shutdown(&self.socket, rustix::net::Shutdown::Both);
        // A bot can stop its parent, and a stopped keeper would never finish.
        let _ = rustix::process::kill_process(
            Pid::from_child(&self.process),
            rustix::process::Signal::CONT,
        );
        let _ = self.process.wait();
    }
}
