//! A running bot: its pipes, its processes and its keeper.

use std::{sync::Arc, time::Duration};

use super::{
    keeper_handle::KeeperHandle,
    pipes::Pipes,
    tree::{ExceededLimit, ProcessTree},
};

/// A running bot. Dropping it kills the bot and every process that the bot started.
pub(crate) struct Child {
    pub pipes: Pipes,
    pub(super) tree: Arc<ProcessTree>,
    pub(super) keeper: KeeperHandle,
}

impl Child {
    /// Resumes the bot, and sends as much of the outbox as its pipe takes now.
    pub fn send_without_waiting(&mut self) {
        self.tree.resume();
        self.pipes.send_now();
    }

    /// Returns the processor time that the bot and its descendants have used so far.
    pub fn cpu(&self) -> Duration {
        self.tree.cpu()
    }

    /// Checks the bot's limits now, without waiting for the watchdog.
    pub fn exceeded_limit(&self) -> Option<ExceededLimit> {
        self.tree.inspect()
    }
}
