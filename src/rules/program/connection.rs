//! One running process of a rules program, and the limits on its lines and its time.

use std::{collections::VecDeque, time::Duration};

use crate::{
    process::{Event, Program, Responder, StartError},
    protocol::{RulesAnswer, diagnose},
    text::{printable, shortened},
};

pub(super) const MAX_LINE_MIB: usize = 8;

/// The program has this long to start and to answer its first request.
pub(super) const START_TIME: Duration = Duration::from_secs(20);

/// The program has this long for each later request.
pub(super) const ANSWER_TIME: Duration = Duration::from_secs(10);

/// The program may print this many lines of notes on stdout before each answer.
pub(super) const MAX_NOTES: usize = 10_000;

/// What a rules program did wrong with one request.
pub(super) enum Problem {
    Closed,
    Silent(Duration),
    Overlong,
    Flood,
    /// A line of JSON came that no request had asked for.
    ExtraLine,
    /// The answer has this `error`.
    Refused(String),
    /// The text completes the sentence "the program …".
    WrongAnswer(String),
}

impl From<anyhow::Error> for Problem {
    fn from(error: anyhow::Error) -> Self {
        Self::WrongAnswer(error.to_string())
    }
}

/// A request about a match of `players` seats and its answer, each without its newline.
pub(super) struct Exchange {
    pub players: usize,
    pub request: Vec<u8>,
    pub answer: Vec<u8>,
}

/// The latest exchanges with one process, oldest first.
#[derive(Default)]
pub(super) struct History {
    pub exchanges: VecDeque<Exchange>,
    bytes: usize,
}

impl History {
    /// Adds an exchange, and forgets earlier ones while there are over `max_bytes`.
    pub fn push(&mut self, exchange: Exchange, max_bytes: usize) {
        let size = |exchange: &Exchange| exchange.request.len() + exchange.answer.len();
        self.bytes += size(&exchange);
        self.exchanges.push_back(exchange);
        while self.bytes > max_bytes && self.exchanges.len() > 1 {
            self.bytes -= self.exchanges.pop_front().as_ref().map_or(0, size);
        }
    }
}

pub(super) struct Connection {
    pub responder: Responder,
    pub history: History,
    time_limit: Duration,
}

impl Connection {
    pub fn open(program: &Program) -> Result<Self, StartError> {
        let responder = Responder::start(program, MAX_LINE_MIB << 20)?;
        Ok(Self { responder, history: History::default(), time_limit: START_TIME })
    }

    /// Sends a line of JSON, and returns the line that answers it.
    pub fn exchange(&mut self, request: &[u8]) -> Result<&[u8], Problem> {
        while let Some(Event::Line) = self.responder.pipes().find_line() {
            if self.has_answer_line() {
                return Err(Problem::ExtraLine);
            }
        }
        trace("<-", request);
        self.responder.pipes().outbox.extend(request.iter().chain(b"\n"));
        let limit = std::mem::replace(&mut self.time_limit, ANSWER_TIME);
        let mut time_left = limit;
        for _ in 0..=MAX_NOTES {
            match self.responder.next(&mut time_left) {
                Event::Line if self.has_answer_line() => return self.take_answer(),
                Event::Line | Event::Sent => {}
                Event::Overlong => return Err(Problem::Overlong),
                Event::Closed => return Err(Problem::Closed),
                Event::Alarm => return Err(Problem::Silent(limit)),
            }
        }
        Err(Problem::Flood)
    }

    /// Says whether the last line is meant as an answer. If not, it is kept as a note.
    fn has_answer_line(&mut self) -> bool {
        let pipes = self.responder.pipes();
        let line = trimmed(pipes.line());
        let is_answer = line.starts_with(b"{") || line == b"null";
        if !is_answer {
            pipes.keep_line_as_debug();
        }
        is_answer
    }

    fn take_answer(&mut self) -> Result<&[u8], Problem> {
        let pipes = self.responder.pipes();
        if tracing::enabled!(tracing::Level::DEBUG) {
            for note in pipes.take_debug().lines() {
                tracing::debug!("rules: {}", printable(note));
            }
        }
        let line = trimmed(pipes.line());
        trace("->", line);
        if pipes.outbox.is_empty() { Ok(line) } else { Err(Problem::ExtraLine) }
    }
}

/// Parses an answer. One with an `error` is a problem too.
pub(super) fn parse(line: &[u8]) -> Result<RulesAnswer<'_>, Problem> {
    if line == b"null" {
        return Err(Problem::WrongAnswer("answered `null`; is a `return` missing?".into()));
    }
    let answer: RulesAnswer = serde_json::from_slice(line).map_err(|error| {
        let quote = shortened(&String::from_utf8_lossy(line), 200);
        Problem::WrongAnswer(format!("{}\nit printed:\n  {quote}", diagnose(line, &error)))
    })?;
    let Some(error) = answer.error else { return Ok(answer) };
    let text = serde_json::from_str(error.get()).unwrap_or_else(|_| error.get().to_owned());
    Err(Problem::Refused(shortened(&text, 4000)))
}

fn trimmed(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii()
}

fn trace(arrow: &str, line: &[u8]) {
    tracing::trace!("rules {arrow} {}", printable(&String::from_utf8_lossy(line)));
}
