//! One thread that holds every bot to its limits, whether or not it is that bot's turn.
//!
//! The kernel's own limits do not fit: `RLIMIT_NPROC` is for a whole user, `RLIMIT_AS` breaks
//! runtimes that reserve far more than they touch, and cgroups need root.

use std::{
    collections::HashMap,
    io,
    sync::{
        Arc, LazyLock, Mutex, Weak,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use rustix::process::{Pid, Signal, getpid};
use signal_hook::{consts::SIGTSTP, low_level::emulate_default_handler};

use super::{os::Census, tree::ProcessTree};
use crate::threads::lock;

const PERIOD: Duration = Duration::from_millis(25);

static TREES: Mutex<Vec<Weak<ProcessTree>>> = Mutex::new(Vec::new());
static CENSUS: LazyLock<Mutex<Census>> = LazyLock::new(|| Mutex::new(Census::new(getpid())));

/// Call it before any thread is pinned: on a bot's own core, a fork bomb would starve the watchdog.
pub(super) fn start() -> io::Result<()> {
    static STARTED: AtomicBool = AtomicBool::new(false);
    if STARTED.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    let is_suspended = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(SIGTSTP, Arc::clone(&is_suspended))?;
    let patrol = move || {
        loop {
            thread::sleep(PERIOD);
            let trees: Vec<_> = lock(&TREES).iter().filter_map(Weak::upgrade).collect();
            inspect(&trees);
            // Ctrl-Z reaches only the referee, and must not leave the bots running unwatched.
            if is_suspended.swap(false, Ordering::Relaxed) {
                trees.iter().for_each(|tree| tree.signal_unless_held(Signal::STOP));
                let _ = emulate_default_handler(SIGTSTP);
                trees.iter().for_each(|tree| tree.signal_unless_held(Signal::CONT));
            }
        }
    };
    thread::Builder::new().name("watchdog".into()).spawn(patrol).map(drop)
}

pub(super) fn watch(tree: &Arc<ProcessTree>) {
    let mut trees = lock(&TREES);
    trees.retain(|tree| tree.strong_count() > 0);
    trees.push(Arc::downgrade(tree));
}

/// Finds the new members of `trees`, and measures them all.
pub(super) fn inspect(trees: &[Arc<ProcessTree>]) {
    let mut by_keeper: HashMap<Pid, Vec<Pid>> = HashMap::new();
    let mut census = lock(&CENSUS);
    census.update();
    for (pid, keeper) in census.descendants().filter(|(pid, keeper)| pid != keeper) {
        by_keeper.entry(keeper).or_default().push(pid);
    }
    drop(census);
    for tree in trees {
        tree.enroll(by_keeper.get(&tree.keeper).into_iter().flatten().copied());
        tree.inspect();
    }
}
