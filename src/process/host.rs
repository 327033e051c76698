//! Starts, pauses and ends the bots of one worker, on that worker's cores.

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
    keeper_messages::{StartFailure, StartRequest},
    os,
    pipes::Pipes,
    scratch,
    tree::{ExceededLimit, ProcessTree},
    watchdog,
};

/// The last output and the exit of a killed bot may take this long to arrive.
const EXIT_TIMEOUT: Duration = Duration::from_secs(6);

/// Readies this process to run bots.
pub(crate) fn prepare() -> io::Result<()> {
    // Each bot takes four descriptors. Where the limit stays low, a start fails and says so.
    let maximum = getrlimit(Resource::Nofile).maximum;
    let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
    // Without a handler, a file size limit would kill the referee instead of failing the write.
    signal_hook::flag::register(SIGXFSZ, Arc::new(AtomicBool::new(false)))?;
    watchdog::start()
}

/// Fails if the machine is short of threads, or of disk space for a `scratch` folder of that many
/// bytes. Call it after a bot or a build has failed, so that neither is blamed for a shortage.
pub(crate) fn check_room(scratch: Option<u64>) -> Result<(), StartError> {
    /// A JVM or Node starts about this many threads.
    const THREADS: usize = 16;
    let gate = RwLock::new(());
    let threads = thread::scope(|scope| {
        // The threads wait for this lock, so they all exist at the same time.
        let _locked = gate.write();
        let wait = || thread::Builder::new().spawn_scoped(scope, || drop(gate.read())).map(drop);
        (0..THREADS).try_for_each(|_| wait())
    });
    threads.and_then(|()| scratch.map_or(Ok(()), scratch::check_room)).map_err(StartError::Machine)
}

/// Runs a program that takes no input, such as a build, and kills it after `limit`.
pub(crate) fn run_to_end(program: &Program, limit: Duration) -> Result<EndedProcess, StartError> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(StartError::Machine)?.block_on(async {
        let mut host = Host::new(0).map_err(StartError::Machine)?;
        let child = host.start(program).await?;
        Ok(host.close(child, limit).await)
    })
}

/// One worker's part of the machine: its cores, and the bots that take turns on them.
pub(crate) struct Host {
    cores: os::Cores,
    spare_keepers: Vec<KeeperHandle>,
    trees: Vec<Weak<ProcessTree>>,
    bots_go_first: bool,
}

/// The reason why a program did not start, which is either the program or the machine.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StartError {
    #[error("could not be started: {0}")]
    Unrunnable(String),
    #[error(
        "this machine cannot run another bot: {0}; try fewer --jobs, and check `ulimit -n`, \
         `ulimit -u` and the room in TMPDIR"
    )]
    Machine(io::Error),
}

/// How a process ended, and what it had used.
pub(crate) struct EndedProcess {
    /// This is `None` if the process had to be killed.
    pub status: Option<ExitStatus>,
    pub exceeded_limit: Option<ExceededLimit>,
    pub cpu: Duration,
    pub debug: String,
}

impl EndedProcess {
    /// Returns words such as "exited with code 3".
    pub fn exit_description(&self) -> Option<String> {
        let status = self.status?;
        let Some(signal) = status.signal() else {
            return Some(format!("exited with code {}", status.code()?));
        };
        let name = signal_name(signal).unwrap_or("unnamed");
        Some(format!("was killed by signal {signal} ({name})"))
    }
}

impl Host {
    /// Claims `cores` cores, if that many are free, and moves this thread to the first. With none
    /// claimed, the thread and its bots run wherever the kernel puts them.
    pub fn new(cores: usize) -> io::Result<Self> {
        let cores = os::Cores::claim(cores);
        os::pin(cores.first(1))?;
        Ok(Self { cores, spare_keepers: Vec::new(), trees: Vec::new(), bots_go_first: false })
    }

    pub async fn start(&mut self, program: &Program) -> Result<Child, StartError> {
        let keeper = self.spare_keepers.pop().map_or_else(KeeperHandle::new, Ok);
        let mut keeper = keeper.map_err(StartError::Machine)?;
        let (pipes, streams) = Pipes::new().map_err(StartError::Machine)?;
        let cores = self.cores.first(program.limits.cores);
        let request = StartRequest { program: program.clone(), cores: cores.into() };
        match keeper.start(&request, streams).await.map_err(StartError::Machine)? {
            Ok(started) => {
                let pid = Pid::from_child(&keeper.process);
                let tree = Arc::new(ProcessTree::new(pid, started, program, cores));
                watchdog::watch(&tree);
                self.trees.retain(|tree| tree.strong_count() > 0);
                self.trees.push(Arc::downgrade(&tree));
                Ok(Child { pipes, tree, keeper })
            }
            Err(StartFailure::Program(cause)) => {
                self.spare_keepers.push(keeper);
                Err(StartError::Unrunnable(cause))
            }
            Err(StartFailure::Machine(cause)) => Err(StartError::Machine(io::Error::other(cause))),
        }
    }

    /// Chooses whether a bot takes the core as soon as this thread writes to it. That suits a quick
    /// answer only, because this thread then gets the core back too late to pause a waiting bot.
    pub fn let_bots_go_first(&mut self, go_first: bool) {
        if std::mem::replace(&mut self.bots_go_first, go_first) != go_first {
            os::set_long_time_slice(go_first);
        }
    }

    /// Pauses every other bot here, so that none can think on the mover's time. Each goes on when
    /// it gets its next message.
    pub fn pause_all_but(&self, mover: &Child) {
        let trees = self.trees.iter().filter_map(Weak::upgrade);
        trees.filter(|tree| !Arc::ptr_eq(tree, &mover.tree)).for_each(|tree| tree.pause());
    }

    /// Ends the bot's input, and kills it if it has not exited after `grace`.
    pub async fn close(&mut self, child: Child, grace: Duration) -> EndedProcess {
        let Child { mut pipes, tree, mut keeper } = child;
        let mut exit = None;
        if !grace.is_zero() {
            tree.resume();
            exit = timeout(grace, keeper.exit(&mut pipes)).await.ok();
        }
        let killed = exit.is_none();
        if killed {
            tree.kill();
            exit = timeout(EXIT_TIMEOUT, keeper.exit(&mut pipes)).await.ok();
        }
        // The keeper may get a new bot now, which must not be taken for this one.
        let exceeded_limit = tree.stop_watching();
        let exit = exit.and_then(Result::ok);
        if exit.is_some() {
            self.spare_keepers.push(keeper);
        } else {
            tree.kill();
        }
        let overfilled = exit.as_ref().is_some_and(|exit| exit.overfilled);
        EndedProcess {
            status: exit.as_ref().filter(|_| !killed).map(|exit| ExitStatus::from_raw(exit.status)),
            exceeded_limit: exceeded_limit.or_else(|| tree.scratch_limit().filter(|_| overfilled)),
            cpu: exit.map_or_else(|| tree.cpu(), |exit| exit.cpu),
            debug: pipes.take_debug(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exit_is_described_by_its_code_or_its_signal() {
        let describe = |raw: Option<i32>| {
            let (status, cpu) = (raw.map(ExitStatus::from_raw), Duration::ZERO);
            EndedProcess { status, exceeded_limit: None, cpu, debug: String::new() }
                .exit_description()
        };
        assert_eq!(describe(Some(3 << 8)).unwrap(), "exited with code 3");
        assert_eq!(describe(Some(11)).unwrap(), "was killed by signal 11 (SIGSEGV)");
        assert_eq!(describe(None), None);
    }
}
