//! A running bot: its pipes, its processes and its keeper.

use std::{process::ExitStatus, sync::Arc, time::Duration};

use super::{
    ExceededLimit,
    pipes::Pipes,
    platform::{KeeperHandle, ProcessTree},
};

/// What a keeper reports once a bot and all of its descendants are gone.
pub(super) struct Exit {
    pub status: ExitStatus,
    /// The bot failed with too much in its scratch folder.
    pub overfilled: bool,
    pub cpu: Duration,
}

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
