//! Listens for Ctrl-C and SIGTERM.

use std::{
    io,
    sync::{Arc, atomic::AtomicBool},
};

use signal_hook::{consts::SIGINT, flag::register_conditional_shutdown};
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::process::Interrupt;

/// Makes Ctrl-C end this process with `code`, whenever `is_on` is set.
pub(crate) fn exit_on_ctrl_c(code: i32, is_on: Arc<AtomicBool>) -> io::Result<()> {
    register_conditional_shutdown(SIGINT, code, is_on).map(drop)
}

pub(crate) struct Interrupts {
    ctrl_c: Signal,
    terminate: Signal,
}

impl Interrupts {
    /// Call this inside a runtime.
    pub fn listen() -> io::Result<Self> {
        let ctrl_c = signal(SignalKind::interrupt())?;
        Ok(Self { ctrl_c, terminate: signal(SignalKind::terminate())? })
    }

    pub async fn next(&mut self) -> Interrupt {
        tokio::select! {
            _ = self.ctrl_c.recv() => Interrupt::CtrlC,
            _ = self.terminate.recv() => Interrupt::Terminate,
        }
    }
}
