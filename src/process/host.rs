//! Starts, pauses and ends the bots of one worker, on that worker's cores.

use std::{
    future::poll_fn,
    io,
    process::ExitStatus,
    sync::{Arc, RwLock, Weak},
    thread,
    time::Duration,
};

use tokio::time::timeout;

use super::{
    Child, ExceededLimit, Program,
    child::Exit,
    pipes::Pipes,
    platform::{self, KeeperHandle, ProcessTree, SHORTAGE_ADVICE, Starter},
    watchdog,
};

/// The last output and the exit of a killed bot may take this long to arrive.
const EXIT_TIMEOUT: Duration = Duration::from_secs(6);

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
    let disk = || scratch.map_or(Ok(()), platform::check_scratch_room);
    threads.and_then(|()| disk()).map_err(StartError::Machine)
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
    starter: Starter,
    trees: Vec<Weak<ProcessTree>>,
    bots_go_first: bool,
}

/// The reason why a program did not start, which is either the program or the machine.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StartError {
    #[error("could not be started: {0}")]
    Unrunnable(String),
    #[error("this machine cannot run another bot: {0}; {SHORTAGE_ADVICE}")]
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
        self.status.map(platform::describe_exit)
    }
}

impl Host {
    /// Claims `cores` cores, if that many are free, and moves this thread to the first. With none
    /// claimed, the thread and its bots run wherever the kernel puts them.
    pub fn new(cores: usize) -> io::Result<Self> {
        Ok(Self { starter: Starter::new(cores)?, trees: Vec::new(), bots_go_first: false })
    }

    pub async fn start(&mut self, program: &Program) -> Result<Child, StartError> {
        let (pipes, streams) = Pipes::new().map_err(StartError::Machine)?;
        let (tree, keeper) = self.starter.start(program, streams).await?;
        watchdog::watch(&tree);
        self.trees.retain(|tree| tree.strong_count() > 0);
        self.trees.push(Arc::downgrade(&tree));
        Ok(Child { pipes, tree, keeper })
    }

    /// Chooses whether a bot takes the core as soon as this thread writes to it. That suits a quick
    /// answer only, because this thread then gets the core back too late to pause a waiting bot.
    pub fn let_bots_go_first(&mut self, go_first: bool) {
        if std::mem::replace(&mut self.bots_go_first, go_first) != go_first {
            platform::set_long_time_slice(go_first);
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
            exit = timeout(grace, wait_for_exit(&mut keeper, &mut pipes)).await.ok();
        }
        let killed = exit.is_none();
        if killed {
            tree.kill();
            exit = timeout(EXIT_TIMEOUT, wait_for_exit(&mut keeper, &mut pipes)).await.ok();
        }
        // The keeper may get a new bot now, which must not be taken for this one.
        let exceeded_limit = tree.stop_watching();
        let exit = exit.and_then(Result::ok);
        if exit.is_some() {
            self.starter.take_back(keeper);
        } else {
            tree.kill();
        }
        let overfilled = exit.as_ref().is_some_and(|exit| exit.overfilled);
        EndedProcess {
            status: exit.as_ref().filter(|_| !killed).map(|exit| exit.status),
            exceeded_limit: exceeded_limit.or_else(|| tree.scratch_limit().filter(|_| overfilled)),
            cpu: exit.map_or_else(|| tree.cpu(), |exit| exit.cpu),
            debug: pipes.take_debug(),
        }
    }
}

/// Waits for the bot's last output and for the keeper's report of its end.
async fn wait_for_exit(keeper: &mut KeeperHandle, pipes: &mut Pipes) -> io::Result<Exit> {
    poll_fn(|cx| pipes.poll_drain(cx)).await;
    keeper.exit().await
}
