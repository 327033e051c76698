//! Starts the bots' processes, keeps them between matches, and ends them.

use std::time::Duration;

use super::{
    NoResult, Referee,
    fairness::Pace,
    fault::{Fault, with_sandbox_hint},
};
use crate::{
    process::{Child, EndedProcess, Program, StartError},
    record::Forfeit,
    seed::Seed,
};

/// A bot has this long to exit once its input has ended.
pub(super) const EXIT_TIME: Duration = Duration::from_secs(1);

/// A referee keeps at most this many processes between matches.
pub(crate) const MAX_IDLE: usize = 8;

/// A bot's process, with what the referee has learned about it.
pub(super) struct BotProcess {
    pub child: Child,
    pub player_name: String,
    /// The processor time that it had used when it was last measured.
    pub cpu: Duration,
    pub pace: Pace,
    pub has_memory_limit: bool,
    is_sandboxed: bool,
    /// The last deal with hidden cards that it played. The matches of one deal come in a row, so
    /// no earlier deal can return.
    pub hidden_deal: Option<Seed>,
}

impl Referee<'_> {
    /// Starts a process for a bot. The inner error says why its program cannot be run.
    pub(super) async fn start_process(
        &mut self,
        player_name: &str,
        program: &Program,
    ) -> Result<Result<BotProcess, String>, NoResult> {
        match self.host.start(program).await {
            Ok(child) => Ok(Ok(BotProcess {
                child,
                player_name: player_name.to_owned(),
                cpu: Duration::ZERO,
                pace: Pace::NEW,
                has_memory_limit: program.limits.memory.is_some(),
                is_sandboxed: program.sandbox.is_some(),
                hidden_deal: None,
            })),
            Err(error @ StartError::Unrunnable(_)) => Ok(Err(error.to_string())),
            Err(error) => Err(NoResult::Start(error)),
        }
    }

    /// Ends the process of a bot that failed at `ply`, or at the start if that is `None`.
    pub(super) async fn end_faulty_process(
        &mut self,
        bot: BotProcess,
        fault: Fault,
        seat: usize,
        ply: Option<usize>,
    ) -> (Forfeit, EndedProcess) {
        let ended = self.host.close(bot.child, fault.time_to_exit(ply.is_none())).await;
        let (kind, detail) = fault.describe(&ended, ply.is_none());
        let detail =
            if bot.is_sandboxed { with_sandbox_hint(&kind, detail, &ended.debug) } else { detail };
        (Forfeit { seat, ply, kind, detail, benched: false }, ended)
    }

    /// Returns whether a process of the bot called `name` is left from an earlier match.
    pub fn has_idle(&self, name: &str) -> bool {
        self.idle.iter().any(|bot| bot.player_name == name)
    }

    /// Closes the process that has been idle longest, if there is one.
    pub async fn close_idle(&mut self) -> Option<EndedProcess> {
        let bot = self.idle.pop_front()?;
        Some(self.host.close(bot.child, EXIT_TIME).await)
    }

    /// Takes an idle process of the bot called `name`, but never one that has played `hidden_deal`.
    /// That one could remember the cards that another seat now holds.
    pub(super) fn take_idle(
        &mut self,
        name: &str,
        hidden_deal: Option<Seed>,
    ) -> Option<BotProcess> {
        let has_seen_deal =
            |bot: &BotProcess| hidden_deal.is_some() && bot.hidden_deal == hidden_deal;
        let index =
            self.idle.iter().position(|bot| bot.player_name == name && !has_seen_deal(bot))?;
        self.idle.remove(index)
    }

    pub(super) async fn keep_idle(&mut self, bot: BotProcess) {
        self.idle.push_back(bot);
        if self.idle.len() > MAX_IDLE {
            self.close_idle().await;
        }
    }
}
