//! Makes requests again, to show a bug or to find answers that do not follow from their requests.

use std::{
    sync::atomic::Ordering::Relaxed,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    RulesProgram,
    client::hash,
    compact::compact,
    connection::{Exchange, Problem, parse},
    picture::Picture,
    snapshot::{Snapshot, read_values},
};
use crate::{rules::RulesError, text::shortened};

/// One request is sent to this many processes, to see whether they agree.
const PROCESSES: usize = 6;

/// Even a check keeps no more than this of one match.
const WHOLE_HISTORY_BYTES: usize = 256 << 20;

/// The fields of a request that say how to check its answer.
#[derive(Deserialize)]
struct Header<'a> {
    r#type: String,
    seat: Option<usize>,
    #[serde(borrow)]
    view: Option<&'a RawValue>,
}

impl RulesProgram {
    /// Sends one request to several fresh processes, checks their answers, and returns the first.
    pub fn try_request(&self, json: &str, players: usize) -> Result<String> {
        let example = r#"a request is a JSON object with a `type`, such as {"type":"new",…}"#;
        let request = compact(serde_json::from_str(json).context(example)?)?;
        let header: Header = serde_json::from_str(request.get()).context(example)?;
        let request = request.get().as_bytes();
        let answer = self.client.ask_line(request, players, |line| {
            self.check_answer(&header, line, players).map(|()| line.to_vec())
        })?;
        let exchange = Exchange { players, request: request.into(), answer };
        for _ in 1..PROCESSES {
            // The same process is asked too, since it may have kept something.
            self.ask_again(&exchange)?;
            self.confirm_answers()?;
            self.client.disconnect();
        }
        Ok(String::from_utf8_lossy(&exchange.answer).into())
    }

    /// Has every exchange kept from now on, for [`Self::check_repeatable`].
    pub(in crate::rules) fn keep_whole_history(&self) {
        self.client.history_bytes.store(WHOLE_HISTORY_BYTES, Relaxed);
    }

    /// Makes this thread's latest requests again, for up to `time`. The newest goes first, so that
    /// nothing that the program has kept can help it.
    pub(in crate::rules) fn check_repeatable(
        &self,
        in_fresh_process: bool,
        time: Duration,
    ) -> Result<(), RulesError> {
        let (history, started) = (self.client.take_history(), Instant::now());
        self.confirm_answers()?;
        if in_fresh_process {
            self.client.disconnect();
        }
        let mut exchanges = history.exchanges.iter().rev().take_while(|_| started.elapsed() < time);
        exchanges.try_for_each(|exchange| self.ask_again(exchange))?;
        self.client.take_history();
        Ok(())
    }

    fn ask_again(&self, earlier: &Exchange) -> Result<(), RulesError> {
        self.client.ask_line(&earlier.request, earlier.players, |line| {
            if line == earlier.answer || hash(line) == hash(&earlier.answer) {
                return Ok(());
            }
            let [first, second] = differing_parts([&earlier.answer, line]);
            Err(Problem::WrongAnswer(format!(
                "gave different answers to the same request; take all chance from the request's \
                 `seed`, keep nothing between requests, and sort a set before you list it\n\
                 first:\n  {first}\nthen:\n  {second}"
            )))
        })
    }

    fn check_answer(&self, request: &Header, line: &[u8], players: usize) -> Result<(), Problem> {
        let answer = parse(line)?;
        match request.r#type.as_str() {
            "new" | "play" | "guess" => {
                let position = Snapshot::read(&answer, players, self.is_hidden())?;
                if let Some((seat, view)) = request.seat.zip(request.view) {
                    position.check_fits(seat, view)?;
                }
            }
            "estimate" => drop(read_values(&answer, players)?),
            "draw" => drop(Picture::read(&answer)?),
            _ => {}
        }
        Ok(())
    }
}

/// Quotes each of two lines from a little before the first byte in which they differ.
fn differing_parts(lines: [&[u8]; 2]) -> [String; 2] {
    let same = lines[0].iter().zip(lines[1]).take_while(|(a, b)| a == b).count();
    let start = same.saturating_sub(80);
    let mark = if start > 0 { "…" } else { "" };
    lines.map(|line| mark.to_owned() + &shortened(&String::from_utf8_lossy(&line[start..]), 240))
}
