//! One thread holds every bot to its limits, whether or not it is that bot's turn.
//!
//! The kernel's own limits do not fit: `RLIMIT_NPROC` is for a whole user, `RLIMIT_AS` breaks
//! runtimes that reserve far more than they touch, and cgroups need root. A Windows job limits
//! committed memory, which such runtimes also take far more of than they touch.

use std::{
    io,
    sync::{Arc, Mutex, Weak},
    thread,
    time::Duration,
};

use super::platform::ProcessTree;
use crate::threads::lock;

const PERIOD: Duration = Duration::from_millis(25);

static TREES: Mutex<Vec<Weak<ProcessTree>>> = Mutex::new(Vec::new());

/// Starts the watchdog, which calls `after_look` each time that it has measured the bots. Call this
/// once, and before any thread is pinned, because on a bot's own core, endless forks would leave
/// the watchdog no time to run.
pub(super) fn start(after_look: impl Fn(&[Arc<ProcessTree>]) + Send + 'static) -> io::Result<()> {
    let watch_all = move || {
        loop {
            thread::sleep(PERIOD);
            let trees: Vec<_> = lock(&TREES).iter().filter_map(Weak::upgrade).collect();
            ProcessTree::inspect_all(&trees);
            after_look(&trees);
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
