//! Speaks the protocol for a built-in bot.

use std::{
    io::{self, Write},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use palestra_games::unstable::{Method, Searcher, searcher};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Strategy, effort::budget};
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
    searcher: Option<Searcher>,
    move_time: Duration,
    rng: Rng,
}

/// Plays match after match, until standard input ends.
pub(crate) fn serve(strategy: Strategy, mut output: impl Write) -> Result<()> {
    let mut send = |line: &str| output.write_all(line.as_bytes()).and_then(|()| output.flush());
    let (mut line, mut state) = (String::new(), None::<MatchState>);
    while io::stdin().read_line(&mut line).context("cannot read a message")? > 0 {
        // Nearly every message is a turn, so trying that first reads most lines only once.
        match serde_json::from_str::<Turn>(&line) {
            Ok(turn) if turn.r#type == "turn" => {
                let state = state.as_mut().context("a `turn` came before any `start`")?;
                ensure!(!turn.legal.is_empty(), "`legal` is empty at ply {}", turn.ply);
                let choice = state.choose(strategy, &turn)?;
                // A move needs no escaping, since `Turn` can only borrow strings that have none.
                send(&format!("{{\"ply\":{},\"move\":\"{choice}\"}}\n", turn.ply))?;
            }
            _ if line.trim().is_empty() => {}
            turn => {
                let header: Header = serde_json::from_str(&line).context("not a message")?;
                if header.r#type == "start" {
                    let start = serde_json::from_str(&line).context("cannot read `start`")?;
                    state = Some(MatchState::new(strategy, &start)?);
                    send("{\"ready\":true}\n")?;
                } else if header.r#type == "turn" {
                    turn.context("cannot read `turn`")?;
                }
            }
        }
        line.clear();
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
        Ok(Self { searcher, move_time, rng: Rng::new(u128::from(start.seed).into()) })
    }

    fn choose(&mut self, strategy: Strategy, turn: &Turn) -> Result<String> {
        let Some(search) = &self.searcher else {
            return Ok(turn.legal[self.rng.below(turn.legal.len())].to_owned());
        };
        let Strategy::Mcts { iterations, time } = strategy else {
            return Ok(search(turn.state.get(), Method::Greedy, &mut self.rng)?);
        };
        let allowed = budget(self.move_time, Duration::from_millis(turn.time_ms));
        let deadline = Instant::now() + time.map_or(allowed, |time| time.min(allowed));
        let is_late = || iterations.is_none() && Instant::now() >= deadline;
        let is_done = |done| done >= iterations.unwrap_or(u32::MAX) || is_late();
        Ok(search(turn.state.get(), Method::Mcts(&is_done), &mut self.rng)?)
    }
}
