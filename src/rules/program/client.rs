//! Sends requests to a rules program. Each thread has a process of its own, which it starts on its
//! own core when it first asks, and which ends with the thread.

use std::{
    cell::RefCell,
    collections::HashMap,
    sync::{
        OnceLock,
        atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
};

use super::{
    connection::{Connection, Exchange, History, Problem, parse},
    description,
    failure::Failure,
};
use crate::{
    games::write_json,
    process::Program,
    protocol::{Description, RulesAnswer, RulesRequest, VERSION},
    record::ValueHash,
    rules::RulesError,
    text::shortened,
};

thread_local! {
    /// This thread's processes, by the id of their client.
    static CONNECTIONS: RefCell<HashMap<u64, Box<Connection>>> = RefCell::default();
}

/// Each process keeps this much of its latest exchanges, so that they can be made again.
const HISTORY_BYTES: usize = 256 << 10;

pub(super) struct Client {
    id: u64,
    pub program: Program,
    /// The user named the game like this.
    pub game: String,
    /// Every process must always describe the game as the first one did.
    description: OnceLock<ValueHash>,
    pub history_bytes: AtomicUsize,
}

impl Client {
    pub fn start(program: Program, game: String) -> Result<(Self, Description), RulesError> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Relaxed);
        let client = Self {
            id,
            program,
            game,
            description: OnceLock::new(),
            history_bytes: HISTORY_BYTES.into(),
        };
        let (description, connection) =
            client.exchange(client.open()?, &describe(), None, |line| {
                parse(line)?;
                client.description.get_or_init(|| hash(line));
                Ok(description::read(line)?)
            })?;
        client.keep(connection);
        Ok((client, description))
    }

    /// Asks about a match of `players` seats, and has `read` check the answer.
    pub fn ask<T>(
        &self,
        request: &RulesRequest,
        players: usize,
        read: impl FnOnce(&RulesAnswer) -> anyhow::Result<T>,
    ) -> Result<T, RulesError> {
        let mut line = Vec::with_capacity(256);
        write_json(request, &mut line);
        self.ask_line(&line, players, |answer| Ok(read(&parse(answer)?)?))
    }

    /// Works like [`Self::ask`], for lines that are not parsed.
    pub fn ask_line<T>(
        &self,
        request: &[u8],
        players: usize,
        read: impl FnOnce(&[u8]) -> Result<T, Problem>,
    ) -> Result<T, RulesError> {
        let read = |line: &[u8]| Ok((read(line)?, line.to_vec()));
        let ((value, answer), mut connection) =
            self.exchange(self.take_connection()?, request, Some(players), read)?;
        let exchange = Exchange { players, request: request.into(), answer };
        connection.history.push(exchange, self.history_bytes.load(Relaxed));
        self.keep(connection);
        Ok(value)
    }

    /// Asks for the description again. After an extra line, each answer would be taken for that of
    /// the next request, and this shows it.
    pub fn confirm_answers(&self) -> Result<(), RulesError> {
        self.check_description(self.take_connection()?).map(|connection| self.keep(connection))
    }

    /// Returns this thread's exchanges since the last call, as far as they were kept.
    pub fn take_history(&self) -> History {
        CONNECTIONS.with_borrow_mut(|connections| {
            connections
                .get_mut(&self.id)
                .map(|it| std::mem::take(&mut it.history))
                .unwrap_or_default()
        })
    }

    /// Ends this thread's process, so that the next request starts a fresh one.
    pub fn disconnect(&self) {
        CONNECTIONS.with_borrow_mut(|connections| connections.remove(&self.id));
    }

    fn open(&self) -> Result<Box<Connection>, RulesError> {
        let failed = |error| RulesError::NotStarted(format!("`{}`: {error}", self.game));
        Connection::open(&self.program).map(Box::new).map_err(failed)
    }

    fn take_connection(&self) -> Result<Box<Connection>, RulesError> {
        match CONNECTIONS.with_borrow_mut(|connections| connections.remove(&self.id)) {
            Some(connection) => Ok(connection),
            None => self.check_description(self.open()?),
        }
    }

    fn keep(&self, connection: Box<Connection>) {
        CONNECTIONS.with_borrow_mut(|connections| connections.insert(self.id, connection));
    }

    fn check_description(
        &self,
        connection: Box<Connection>,
    ) -> Result<Box<Connection>, RulesError> {
        let checked = self.exchange(connection, &describe(), None, |line| match parse(line)? {
            _ if self.description.get() == Some(&hash(line)) => Ok(()),
            RulesAnswer { state: Some(_), .. } => Err(Problem::ExtraLine),
            _ => Err(Problem::WrongAnswer(format!(
                "described its game differently than before, as {}; the same request must always \
                 get the same answer, on one line",
                shortened(&String::from_utf8_lossy(line), 300)
            ))),
        });
        checked.map(|((), connection)| connection)
    }

    /// Hands the connection back with the answer. If something is wrong, it ends the process.
    fn exchange<T>(
        &self,
        mut connection: Box<Connection>,
        request: &[u8],
        players: Option<usize>,
        read: impl FnOnce(&[u8]) -> Result<T, Problem>,
    ) -> Result<(T, Box<Connection>), RulesError> {
        match connection.exchange(request).and_then(read) {
            Ok(answer) => Ok((answer, connection)),
            Err(problem) => {
                Err(Failure { client: self, request, players, problem }.explain(*connection))
            }
        }
    }
}

/// Returns a hash that is the same for lines that are equal as JSON.
pub(super) fn hash(line: &[u8]) -> ValueHash {
    ValueHash::of_json(&String::from_utf8_lossy(line))
}

fn describe() -> Vec<u8> {
    let mut line = Vec::new();
    write_json(&RulesRequest::Describe { protocol: VERSION }, &mut line);
    line
}
