//! Sends requests to a rules program. Each thread has a process of its own, which it starts on its
//! own core when it first asks, and which ends with the thread.

use std::{
    cell::RefCell,
    collections::HashMap,
    sync::{
        Mutex, OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use super::{
    connection::{Connection, Problem, parse},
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
    threads::lock,
};

thread_local! {
    /// This thread's processes, by the id of their client.
    static CONNECTIONS: RefCell<HashMap<u64, Box<Connection>>> = RefCell::default();
}

/// A request and its answer, each without its newline.
pub(super) struct Exchange {
    pub request: Vec<u8>,
    pub answer: Vec<u8>,
}

pub(super) struct Client {
    id: u64,
    pub program: Program,
    /// The user named the game like this.
    pub game: String,
    /// Every process must always describe the game as the first one did.
    description: OnceLock<ValueHash>,
    /// While there is a list here, every exchange is added to it.
    pub recording: Mutex<Option<Vec<Exchange>>>,
}

impl Client {
    pub fn start(program: Program, game: String) -> Result<(Self, Description), RulesError> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let (id, (description, recording)) = (NEXT_ID.fetch_add(1, Relaxed), Default::default());
        let client = Self { id, program, game, description, recording };
        let description = client.exchange(client.open()?, &describe(), None, |line| {
            parse(line)?;
            client.description.get_or_init(|| hash(line));
            Ok(description::read(line)?)
        })?;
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
        self.exchange(self.take_connection()?, request, Some(players), |answer| {
            if let Some(exchanges) = &mut *lock(&self.recording) {
                exchanges.push(Exchange { request: request.into(), answer: answer.into() });
            }
            read(answer)
        })
    }

    /// Asks for the description again. After an extra line, each answer would be taken for that of
    /// the next request, and this shows it.
    pub fn confirm_answers(&self) -> Result<(), RulesError> {
        self.check_description(self.take_connection()?)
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
        loop {
            match CONNECTIONS.with_borrow_mut(|connections| connections.remove(&self.id)) {
                Some(connection) => return Ok(connection),
                None => self.check_description(self.open()?)?,
            }
        }
    }

    fn check_description(&self, connection: Box<Connection>) -> Result<(), RulesError> {
        self.exchange(connection, &describe(), None, |line| match parse(line)? {
            _ if self.description.get() == Some(&hash(line)) => Ok(()),
            RulesAnswer { state: Some(_), .. } => Err(Problem::ExtraLine),
            _ => Err(Problem::WrongAnswer(format!(
                "described its game differently than before, as {}; the same request must always \
                 get the same answer, on one line",
                shortened(&String::from_utf8_lossy(line), 300)
            ))),
        })
    }

    /// Keeps the connection for this thread's next request, unless something is wrong.
    fn exchange<T>(
        &self,
        mut connection: Box<Connection>,
        request: &[u8],
        players: Option<usize>,
        read: impl FnOnce(&[u8]) -> Result<T, Problem>,
    ) -> Result<T, RulesError> {
        match connection.exchange(request).and_then(read) {
            Ok(answer) => {
                CONNECTIONS.with_borrow_mut(|connections| connections.insert(self.id, connection));
                Ok(answer)
            }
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
