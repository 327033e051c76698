//! Starts the bots' processes, keeps them between matches, and ends them.

use std::time::Duration;

use super::{
    NoResult, Referee,
    bank_loss::BankLoss,
    fairness::Pace,
    fault::{RequestError, Stage, add_sandbox_hint},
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
    /// The seat that it plays in its current match.
    pub seat: usize,
    /// The processor time that it had used when it was last measured.
    pub cpu: Duration,
    /// The processor time that it had used before its current match.
    pub earlier_cpu: Duration,
    pub pace: Pace,
    pub bank_loss: BankLoss,
    /// This is true once it has answered a turn of its current match.
    pub has_moved: bool,
    pub has_memory_limit: bool,
    is_sandboxed: bool,
    /// The last deal with hidden cards or dice that it played. The matches of one deal come in a row, so
    /// no earlier deal can return.
    pub hidden_deal: Option<Seed>,
    /// While there is a buffer here, every line for the bot is copied to it.
    pub sent: Option<Vec<u8>>,
}

impl Referee<'_> {
    pub(super) async fn start_process(
        &mut self,
        name: &str,
        program: &Program,
    ) -> Result<BotProcess, StartError> {
        Ok(BotProcess {
            child: self.host.start(program).await?,
            player_name: name.to_owned(),
            seat: 0,
            cpu: Duration::ZERO,
            earlier_cpu: Duration::ZERO,
            pace: Pace::NEW,
            bank_loss: BankLoss::default(),
            has_moved: false,
            has_memory_limit: program.limits.memory.is_some(),
            is_sandboxed: program.sandbox.is_some(),
            hidden_deal: None,
            sent: None,
        })
    }

    /// Ends the process of a bot that failed at `ply`, or at the start if that is `None`.
    pub(super) async fn end_failed_process(
        &mut self,
        bot: BotProcess,
        error: RequestError,
        ply: Option<usize>,
    ) -> Result<(Forfeit, EndedProcess), NoResult> {
        let fault = match error {
            RequestError::Fault(fault) => fault,
            RequestError::NoResult(no_result) => return Err(no_result),
        };
        let stage = match ply {
            None => Stage::Start,
            Some(_) if bot.has_moved => Stage::LaterTurn,
            Some(_) => Stage::FirstTurn,
        };
        let ended = self.host.close(bot.child, fault.time_to_exit(stage)).await;
        let (kind, mut detail) = fault.describe(&ended, stage);
        if bot.is_sandboxed {
            add_sandbox_hint(&kind, &mut detail, &ended.debug);
        }
        Ok((Forfeit { seat: bot.seat, ply, kind, detail, benched: false }, ended))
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

    /// Takes an idle process of the bot called `name`. For a `deal` with hidden cards, it never
    /// takes one that has played that deal, which could remember the cards of another seat.
    pub(super) fn take_idle(&mut self, name: &str, deal: Option<Seed>) -> Option<BotProcess> {
        let has_seen = |bot: &BotProcess| deal.is_some() && bot.hidden_deal == deal;
        let index = self.idle.iter().position(|bot| bot.player_name == name && !has_seen(bot))?;
        self.idle.remove(index)
    }

    pub(super) async fn keep_idle(&mut self, bot: BotProcess) {
        self.idle.push_back(bot);
        if self.idle.len() > MAX_IDLE {
            self.close_idle().await;
        }
    }
}
