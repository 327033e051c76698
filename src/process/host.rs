//! One worker's part of the machine: its cores, and the bots that take turns on them.

use std::{
    io,
    os::unix::process::ExitStatusExt,
    process::ExitStatus,
    sync::{Arc, RwLock, Weak, atomic::AtomicBool},
    thread,
    time::Duration,
};

use rustix::process::{Pid, Resource, Rlimit, getrlimit, setrlimit};
use signal_hook::{consts::SIGXFSZ, low_level::signal_name};
use tokio::time::timeout;

use super::{
    Child, Program,
    keeper_handle::KeeperHandle,
    os,
    pipes::Pipes,
    scratch,
    tree::{ExceededLimit, ProcessTree},
    watchdog,
    wire::Order,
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

/// Runs a program that takes no input, such as a build, and kills it after `time_limit`.
pub(crate) fn run_to_end(
    program: &Program,
    time_limit: Duration,
) -> Result<EndedProcess, StartError> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(StartError::Host)?.block_on(async {
        let mut host = Host::new(0).map_err(StartError::Host)?;
        let child = host.start(program).await?;
        Ok(host.close(child, time_limit).await)
    })
}

pub(crate) struct Host {
    cores: os::Cores,
    spare_keepers: Vec<KeeperHandle>,
    trees: Vec<Weak<ProcessTree>>,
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
pub(crate) struct EndedProcess {
    /// `None` when it had to be killed.
    pub status: Option<ExitStatus>,
    pub exceeded_limit: Option<ExceededLimit>,
    pub cpu: Duration,
    pub debug: String,
}

impl EndedProcess {
    /// "exited with code 3", or the like.
    pub fn exit_description(&self) -> Option<String> {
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
        let keeper = self.spare_keepers.pop().map_or_else(KeeperHandle::new, Ok);
        let mut keeper = keeper.map_err(StartError::Host)?;
        let (pipes, streams) = Pipes::new().map_err(StartError::Host)?;
        let cores = self.cores.first(program.limits.cores);
        let order = Order { program: std::borrow::Cow::Borrowed(program), cores: cores.into() };
        match keeper.order(&order, streams).await.map_err(StartError::Host)? {
            Ok(started) => {
                let pid = Pid::from_child(&keeper.process);
                let tree = Arc::new(ProcessTree::new(pid, started, program, cores));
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
    pub fn pause_all_but(&self, mover: &Child) {
        let trees = self.trees.iter().filter_map(Weak::upgrade);
        trees.filter(|tree| !Arc::ptr_eq(tree, &mover.tree)).for_each(|tree| tree.pause());
    }

    /// Ends the bot's input, and kills it if it has not exited after `grace`.
    pub async fn close(&mut self, child: Child, grace: Duration) -> EndedProcess {
        let (mut pipes, tree, mut keeper) = child.into_parts();
        let mut exit = None;
        if !grace.is_zero() {
            tree.resume();
            exit = timeout(grace, keeper.exit(&mut pipes)).await.ok();
        }
        let killed = exit.is_none();
        if killed {
            tree.kill();
            exit = timeout(LAST_WORDS, keeper.exit(&mut pipes)).await.ok();
        }
        // The keeper may get a new bot now, which must not be taken for this one.
        let exceeded_limit = tree.retire();
        let exit = exit.and_then(Result::ok);
        if exit.is_some() {
            self.spare_keepers.push(keeper);
        } else {
            tree.kill();
        }
        let status =
            exit.as_ref().filter(|_| !killed).map(|exit| ExitStatus::from_raw(exit.status));
        let overfilled = exit.as_ref().is_some_and(|exit| exit.overfilled);
        EndedProcess {
            status,
            exceeded_limit: exceeded_limit.or_else(|| tree.scratch_breach().filter(|_| overfilled)),
            cpu: exit.map_or_else(|| tree.cpu(), |exit| exit.cpu),
            debug: pipes.take_debug(),
        }
    }
}
