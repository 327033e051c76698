//! On Windows, a bot's keeper is a thread. It waits for the bot's first process to end, and then
//! kills the others.

use std::{
    io,
    process::Child,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use tokio::sync::oneshot;

use super::ProcessTree;
use crate::process::child::Exit;

/// On Unix, this hidden command makes `palestra` a keeper.
pub(crate) const COMMAND: &str = "keep";

/// The keeper gives up after this long, since it cannot kill a process that hangs in a driver.
const CLEANUP_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) fn serve() -> io::Result<()> {
    Err(io::Error::other("Windows has no keeper processes"))
}

/// The referee's end of a keeper. Dropping it kills the bot, and waits until the bot is gone.
pub(in crate::process) struct KeeperHandle {
    tree: Arc<ProcessTree>,
    report: oneshot::Receiver<io::Result<Exit>>,
}

impl KeeperHandle {
    /// `first` is the first process of `tree`.
    pub(super) fn new(tree: &Arc<ProcessTree>, first: Child) -> io::Result<Self> {
        let (sender, report) = oneshot::channel();
        let kept = Arc::clone(tree);
        thread::Builder::new().spawn(move || drop(sender.send(keep(&kept, first))))?;
        Ok(Self { tree: Arc::clone(tree), report })
    }

    /// Waits for the keeper's report of the bot's end.
    pub async fn exit(&mut self) -> io::Result<Exit> {
        (&mut self.report).await.map_err(io::Error::other)?
    }
}

impl Drop for KeeperHandle {
    fn drop(&mut self) {
        // Joining the thread could hang. This may run while its own thread exits, and Windows lets
        // only one thread exit at a time.
        kill_and_wait(&self.tree);
    }
}

fn keep(tree: &ProcessTree, mut first: Child) -> io::Result<Exit> {
    let status = first.wait()?;
    // A job goes on counting an ended process for as long as a handle to it is open.
    drop(first);
    if !status.success() {
        // The bot may have failed because the job refused it another process.
        tree.inspect();
    }
    kill_and_wait(tree);
    Ok(Exit { status, overfilled: false, cpu: tree.cpu() })
}

fn kill_and_wait(tree: &ProcessTree) {
    tree.kill();
    let deadline = Instant::now() + CLEANUP_TIMEOUT;
    while !tree.job.is_empty() && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(1));
    }
}
