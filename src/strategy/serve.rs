//! Speaks the protocol for a built-in bot.

use std::{
    io::{BufRead, Write},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use palestra_games::unstable::{Method, Searcher, searcher};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::Strategy;
use crate::seed::Rng;

#[derive(Deserialize)]
struct Header {
    r#type: String,
}

#[derive(Deserialize)]
struct Start<'a> {
    game: String,
    #[serde(borrow)]
    options: &'a RawValue,
    seat: usize,
    seed: u64,
    clock: Clock,
}

#[derive(Deserialize)]
struct Clock {
    move_ms: u64,
}

#[derive(Deserialize)]
struct Turn<'a> {
    r#type: &'a str,
    ply: u64,
    #[serde(borrow)]
    state: &'a RawValue,
    legal: Vec<&'a str>,
    time_ms: u64,
}

/// One seat of one match. Nothing is kept after the match, so a reused process plays as a fresh one
/// would.
struct MatchState {
    /// The random bot has no searcher, so it plays any game.
    searcher: Option<Box<dyn Searcher>>,
    strategy: Strategy,
    move_time: Duration,
    rng: Rng,
}

/// Plays match after match until `input` ends.
pub(crate) fn serve(
    strategy: Strategy,
    mut input: impl BufRead,
    mut output: impl Write,
) -> Result<()> {
    let (mut line, mut reply, mut state) = (String::new(), Vec::new(), None::<MatchState>);
    while input.read_line(&mut line).context("cannot read a message")? > 0 {
        // Nearly every message is a turn, so trying that first reads most lines only once.
        match serde_json::from_str::<Turn>(&line) {
            Ok(turn) if turn.r#type == "turn" => {
                let state = state.as_mut().context("a `turn` came before any `start`")?;
                ensure!(!turn.legal.is_empty(), "`legal` is empty at ply {}", turn.ply);
                let choice = state.choose(&turn)?;
                // A move needs no escaping, since `Turn` can only borrow strings that have none.
                write!(reply, r#"{{"ply":{},"move":"{choice}"}}"#, turn.ply)?;
            }
            _ if line.trim().is_empty() => {}
            turn => {
                let header: Header = serde_json::from_str(&line).context("not a message")?;
                if header.r#type == "start" {
                    let start = serde_json::from_str(&line).context("cannot read `start`")?;
                    state = Some(MatchState::new(strategy, &start)?);
                    reply.extend_from_slice(br#"{"ready":true}"#);
                } else if header.r#type == "turn" {
                    turn.context("cannot read `turn`")?;
                }
            }
        }
        if !reply.is_empty() {
            reply.push(b'\n');
            output.write_all(&reply)?;
            output.flush()?;
        }
        line.clear();
        reply.clear();
    }
    Ok(())
}

impl MatchState {
    fn new(strategy: Strategy, start: &Start) -> Result<Self> {
        let searcher = match strategy {
            Strategy::Random => None,
            _ => Some(searcher(start.game.parse()?, start.options.get(), start.seat)?),
        };
        let move_time = Duration::from_millis(start.clock.move_ms);
        Ok(Self { searcher, strategy, move_time, rng: Rng::new(u128::from(start.seed).into()) })
    }

    fn choose(&mut self, turn: &Turn) -> Result<String> {
        let Some(searcher) = &self.searcher else {
            return Ok(turn.legal[self.rng.below(turn.legal.len())].to_owned());
        };
        let method = if let Strategy::Mcts(effort) = self.strategy {
            let limit = effort.limit(self.move_time, Duration::from_millis(turn.time_ms));
            Method::Mcts { is_done: &move |iterations| limit.is_reached(iterations) }
        } else {
            Method::Greedy
        };
        Ok(searcher.choose(turn.state.get(), method, &mut self.rng)?)
    }
}
