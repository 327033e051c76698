//! One match among seats, each a process or a person.

mod contest;
mod exchange;
mod fault;
mod match_spec;
mod person;
mod rerun;
mod scoresheet;

use std::{
    collections::VecDeque,
    io,
    pin::Pin,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use tokio::time::Sleep;

use crate::process::{EndedProcess, Host, StartError};
use exchange::Connection;
pub(crate) use match_spec::{MatchSpec, PlayedMatch, Player, PlayerKind, SeatReport, SeatedPlayer};
pub(crate) use rerun::{Rerun, messages};
pub(crate) use scoresheet::{EndlessOpening, draw_opening};

/// How long a bot has to exit once its input has ended.
const EXIT_TIME: Duration = Duration::from_secs(1);

/// The most processes that a referee keeps between matches.
pub(crate) const MAX_IDLE: usize = 8;

/// Plays one match after another on one core, and keeps the bots' processes for the next.
pub(crate) struct Referee<'a> {
    host: Host,
    /// With their players' names; the longest unused comes first.
    idle: VecDeque<(String, Connection)>,
    alarm: Pin<Box<Sleep>>,
    /// For this many requests, the waiting bots are stopped first, rather than once it proves slow.
    wary_for: usize,
    settings: RefereeSettings<'a>,
}

#[derive(Clone, Copy)]
pub(crate) struct RefereeSettings<'a> {
    /// How many cores to claim; 0 for no pinning.
    pub cores: usize,
    /// A fresh process for every match.
    pub restart: bool,
    /// Show the lines both ways.
    pub trace: bool,
    /// Once set, the match in play is given up.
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
    Opening(#[from] EndlessOpening),
}

impl<'a> Referee<'a> {
    /// Runs `work` with a referee on this thread, which it pins, and then closes its bots.
    pub fn run_on_this_thread<T>(
        settings: RefereeSettings<'a>,
        work: impl AsyncFnOnce(&mut Self) -> T,
    ) -> io::Result<T> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let host = Host::new(settings.cores)?;
        Ok(runtime.block_on(async {
            let alarm = Box::pin(tokio::time::sleep(Duration::ZERO));
            let mut referee = Self { host, idle: VecDeque::new(), alarm, wary_for: 0, settings };
            let result = work(&mut referee).await;
            while !referee.is_interrupted() && referee.close_idle().await.is_some() {}
            result
        }))
    }

    fn be_wary_for(&mut self, requests: usize) {
        self.wary_for = self.wary_for.max(requests);
    }

    fn is_interrupted(&self) -> bool {
        self.settings.stop_now.load(Ordering::Relaxed)
    }

    /// Whether the next match of the bot called `name` would reuse a process.
    pub fn has_idle(&self, name: &str) -> bool {
        self.idle.iter().any(|(idle, _)| idle == name)
    }

    fn take_idle(&mut self, name: &str) -> Option<Connection> {
        let index = self.idle.iter().position(|(idle, _)| idle == name)?;
        self.idle.remove(index).map(|(_, connection)| connection)
    }

    async fn keep_idle(&mut self, name: &str, connection: Connection) {
        self.idle.push_back((name.to_owned(), connection));
        if self.idle.len() > MAX_IDLE {
            self.close_idle().await;
        }
    }

    /// Closes the process that has been idle longest, if there is one.
    pub async fn close_idle(&mut self) -> Option<EndedProcess> {
        let (_, connection) = self.idle.pop_front()?;
        Some(self.host.close(connection.child, EXIT_TIME).await)
    }
}
