//! Listens for Ctrl-C and Ctrl-Break.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use tokio::signal::windows::{CtrlBreak, CtrlC, ctrl_break, ctrl_c};

use crate::process::Interrupt;

/// Makes Ctrl-C end this process with `code`, whenever `is_on` is set.
pub(crate) fn exit_on_ctrl_c(code: i32, is_on: Arc<AtomicBool>) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut presses = runtime.block_on(async { ctrl_c() })?;
    let listen = async move {
        while presses.recv().await.is_some() {
            if is_on.load(Ordering::Relaxed) {
                std::process::exit(code);
            }
        }
    };
    thread::Builder::new().spawn(move || runtime.block_on(listen)).map(drop)
}

pub(crate) struct Interrupts {
    ctrl_c: CtrlC,
    ctrl_break: CtrlBreak,
}

impl Interrupts {
    /// Call this inside a runtime.
    pub fn listen() -> io::Result<Self> {
        Ok(Self { ctrl_c: ctrl_c()?, ctrl_break: ctrl_break()? })
    }

    pub async fn next(&mut self) -> Interrupt {
        tokio::select! {
            _ = self.ctrl_c.recv() => Interrupt::CtrlC,
            _ = self.ctrl_break.recv() => Interrupt::Terminate,
        }
    }
}
