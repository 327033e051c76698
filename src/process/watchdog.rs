//! One thread holds every bot to its limits, whether or not it is that bot's turn.
//!
//! The kernel's own limits do not fit: `RLIMIT_NPROC` is for a whole user, `RLIMIT_AS` breaks
//! runtimes that reserve far more than they touch, and cgroups need root.

use std::{
    io,
    sync::{
        Arc, LazyLock, Mutex, Weak,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use rustix::process::Signal;
use signal_hook::{consts::SIGTSTP, low_level::emulate_default_handler};

use super::{process_table::ProcessTable, tree::ProcessTree};
use crate::threads::lock;

const PERIOD: Duration = Duration::from_millis(25);

static TREES: Mutex<Vec<Weak<ProcessTree>>> = Mutex::new(Vec::new());
static PROCESSES: LazyLock<Mutex<ProcessTable>> = LazyLock::new(Mutex::default);

/// Starts the watchdog. Call this before any thread is pinned, because on a bot's own core, endless
/// forks would leave the watchdog no time to run.
pub(super) fn start() -> io::Result<()> {
    static STARTED: AtomicBool = AtomicBool::new(false);
    if STARTED.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    let is_suspended = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(SIGTSTP, Arc::clone(&is_suspended))?;
    let watch_all = move || {
        loop {
            thread::sleep(PERIOD);
            let trees: Vec<_> = lock(&TREES).iter().filter_map(Weak::upgrade).collect();
            inspect(&trees);
            // Ctrl-Z reaches only the referee, and must not leave the bots running unwatched.
            if is_suspended.swap(false, Ordering::Relaxed) {
                trees.iter().for_each(|tree| tree.signal_unless_paused(Signal::STOP));
                let _ = emulate_default_handler(SIGTSTP);
                trees.iter().for_each(|tree| tree.signal_unless_paused(Signal::CONT));
            }
        }
    };
    thread::Builder::new().name("watchdog".into()).spawn(watch_all).map(drop)
}

/// Watches `tree` until it is dropped.
pub(super) fn watch(tree: &Arc<ProcessTree>) {
    let mut trees = lock(&TREES);
    trees.retain(|tree| tree.strong_count() > 0);
    trees.push(Arc::downgrade(tree));
}

/// Finds the new members of `trees`, and measures them all.
pub(super) fn inspect(trees: &[Arc<ProcessTree>]) {
    lock(&PROCESSES).update();
    for tree in trees {
        tree.add_members(lock(&PROCESSES).descendants(tree.keeper));
        tree.inspect();
    }
}
