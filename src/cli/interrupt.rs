//! Handles Ctrl-C. In a league, the first one lets the running matches finish. Anywhere else it ends
//! the command.

use std::{
    io,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use super::Exit;
use crate::{
    league::Stop,
    process::{self, Interrupt, Interrupts},
};

/// The workers get this long to kill their bots, and then the process ends anyway.
const SHUTDOWN_TIME: Duration = Duration::from_secs(3);

static EXITS_AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(AtomicBool::new(true)));

pub(super) fn exit_on_ctrl_c() -> io::Result<()> {
    process::exit_on_ctrl_c(Exit::Interrupted as i32, EXITS_AT_ONCE.clone())
}

/// Runs `play`, and tells it of Ctrl-C and SIGTERM.
pub(super) fn stoppable<T>(play: impl FnOnce(&Stop) -> T) -> io::Result<T> {
    let stop = Arc::new(Stop::default());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut interrupts = runtime.block_on(async { Interrupts::listen() })?;
    let requests = Arc::clone(&stop);
    let listen = async move {
        loop {
            if interrupts.next().await == Interrupt::Terminate {
                requests.soon.store(true, Relaxed);
            }
            if requests.soon.swap(true, Relaxed) {
                break;
            }
            tracing::info!("letting the running matches finish; press Ctrl-C again to stop now");
        }
        requests.now.store(true, Relaxed);
        tokio::time::sleep(SHUTDOWN_TIME).await;
        std::process::exit(Exit::Interrupted as i32)
    };
    thread::Builder::new().spawn(move || runtime.block_on(listen))?;

    EXITS_AT_ONCE.store(false, Relaxed);
    let result = play(&stop);
    EXITS_AT_ONCE.store(true, Relaxed);
    Ok(result)
}
