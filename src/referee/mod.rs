//! The referee plays one match at a time. Each seat is a bot's process or a person.
//!
//! [`play`] has the course of a match, and [`await_answer`] has one request to a bot. The rules
//! that they apply are pure functions: [`clock`] says how much time a bot has, [`timeout`] decides
//! whether it was late, and [`fairness`] decides when the waiting bots are paused.

mod await_answer;
mod bank_loss;
mod bot_process;
mod clock;
mod fairness;
mod fault;
mod match_spec;
mod match_state;
mod opening;
mod person;
mod play;
mod replay_seat;
mod timeout;
mod what_if;

use std::{
    collections::{HashMap, VecDeque},
    io,
    pin::Pin,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use tokio::time::Sleep;

use crate::{
    process::{Host, StartError},
    rules::RulesError,
};
pub(crate) use bot_process::MAX_IDLE;
use bot_process::{BotProcess, EXIT_TIME};
use fairness::Fairness;
pub(crate) use match_spec::*;
pub(crate) use opening::Opening;
pub(crate) use replay_seat::{Differences, SeatReplay, messages};

/// A referee plays one match after another on one core, and keeps the bots' processes for reuse.
pub(crate) struct Referee<'a> {
    host: Host,
    /// The process that has been idle longest comes first.
    idle: VecDeque<BotProcess>,
    /// One timer serves every request, because making a timer costs more than resetting one.
    alarm: Pin<Box<Sleep>>,
    fairness: Fairness,
    /// It has finished this many matches of each game.
    finished: HashMap<String, u64>,
    settings: RefereeSettings<'a>,
}

#[derive(Clone, Copy)]
pub(crate) struct RefereeSettings<'a> {
    /// The referee claims this many cores. With 0, nothing is pinned.
    pub cores: usize,
    /// If this is set, every match gets fresh processes.
    pub restart: bool,
    /// If this is set, the lines to and from the bots are shown on stderr.
    pub trace: bool,
    /// Once this is set, the match in play is given up.
    pub stop_now: &'a AtomicBool,
}

/// Why a match has no result. None of these is a bot's fault.
#[derive(Debug, thiserror::Error)]
pub(crate) enum NoResult {
    #[error("the machine was too busy or was suspended, so a bot did not get its time")]
    MachineTooBusy,
    #[error("interrupted")]
    Interrupted,
    #[error(transparent)]
    Start(StartError),
    #[error(transparent)]
    Rules(#[from] RulesError),
    #[error("{0} random plies nearly always end the game; lower `opening_plies`")]
    EndlessOpening(usize),
    #[error("the opening cannot be played: {0}")]
    IllegalOpening(String),
}

impl<'a> Referee<'a> {
    /// Pins this thread, runs `work` on it with a new referee, and then closes the referee's bots.
    pub fn run_on_this_thread<T>(
        settings: RefereeSettings<'a>,
        work: impl AsyncFnOnce(&mut Self) -> T,
    ) -> io::Result<T> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let host = Host::new(settings.cores)?;
        Ok(runtime.block_on(async {
            let alarm = Box::pin(tokio::time::sleep(Duration::ZERO));
            let (idle, fairness, finished) = Default::default();
            let mut referee = Self { host, idle, alarm, fairness, finished, settings };
            let result = work(&mut referee).await;
            while !referee.is_interrupted() && referee.close_idle().await.is_some() {}
            result
        }))
    }

    fn is_interrupted(&self) -> bool {
        self.settings.stop_now.load(Ordering::Relaxed)
    }
}
