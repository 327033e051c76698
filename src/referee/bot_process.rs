//! Starts the bots' processes, keeps them between matches, and ends them.

use std::{collections::HashSet, time::Duration};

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
    pub seen: SeenCards,
    /// It was started with these arguments, which may hold the values of parameters.
    arguments: Vec<String>,
    /// While there is a buffer here, every line for the bot is copied to it.
    pub sent: Option<Vec<u8>>,
}

/// The deals with hidden cards or dice that a process has played, by the seeds of their cards.
#[derive(Default)]
pub(super) struct SeenCards {
    /// The matches of one deal come in a row, so mostly only the last one can return.
    last: Option<Seed>,
    /// These came from a book or were shared among tables, so they may return at any time.
    recurring: HashSet<Seed>,
}

impl SeenCards {
    pub fn add(&mut self, cards: Seed, may_recur: bool) {
        self.last = Some(cards);
        self.recurring.extend(may_recur.then_some(cards));
    }

    fn contains(&self, cards: Seed) -> bool {
        self.last == Some(cards) || self.recurring.contains(&cards)
    }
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
            seen: SeenCards::default(),
            arguments: program.arguments.clone(),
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

    /// Takes an idle process of the bot called `name` that runs `program`. It never takes one that
    /// has played with the `hidden` cards, which could remember those of another seat.
    pub(super) fn take_idle(
        &mut self,
        name: &str,
        program: &Program,
        hidden: Option<Seed>,
    ) -> Option<BotProcess> {
        let index = self.idle.iter().position(|bot| {
            let has_seen = hidden.is_some_and(|cards| bot.seen.contains(cards));
            bot.player_name == name && bot.arguments == program.arguments && !has_seen
        })?;
        self.idle.remove(index)
    }

    pub(super) async fn keep_idle(&mut self, bot: BotProcess) {
        self.idle.push_back(bot);
        if self.idle.len() > MAX_IDLE {
            self.close_idle().await;
        }
    }
}
