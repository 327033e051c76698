//! The bot's side of the protocol.

use std::{
    io::{BufRead, Write},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Knowledge, Strategy, greedy, mcts};
use crate::{
    games::{Engine, GameKind, with_game},
    seed::Rng,
};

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

#[derive(Serialize)]
struct Reply<'a> {
    ply: u64,
    r#move: &'a str,
}

type Chooser = Box<dyn Fn(&Turn, &mut Rng) -> Result<String>>;

/// One seat of one match. Nothing outlives it, so a reused process plays as a fresh one would.
struct Player {
    choose: Chooser,
    rng: Rng,
}

/// Plays match after match until `input` ends.
pub(crate) fn serve(
    strategy: Strategy,
    mut input: impl BufRead,
    mut output: impl Write,
) -> Result<()> {
    let (mut line, mut reply, mut player) = (String::new(), Vec::new(), None::<Player>);
    while input.read_line(&mut line).context("cannot read a message")? > 0 {
        // Nearly every message is a turn, so trying that first reads most lines only once.
        match serde_json::from_str::<Turn>(&line) {
            Ok(turn) if turn.r#type == "turn" => {
                let player = player.as_mut().context("a `turn` came before any `start`")?;
                ensure!(!turn.legal.is_empty(), "`legal` is empty at ply {}", turn.ply);
                let choice = (player.choose)(&turn, &mut player.rng)?;
                serde_json::to_writer(&mut reply, &Reply { ply: turn.ply, r#move: &choice })?;
            }
            _ if line.trim().is_empty() => {}
            turn => {
                let header: Header = serde_json::from_str(&line).context("not a message")?;
                if header.r#type == "start" {
                    let start = serde_json::from_str(&line).context("cannot read `start`")?;
                    player = Some(Player::new(strategy, &start)?);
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

impl Player {
    fn new(strategy: Strategy, start: &Start) -> Result<Self> {
        let game = || start.game.parse::<GameKind>();
        let move_time = Duration::from_millis(start.clock.move_ms);
        let choose: Chooser = match strategy {
            Strategy::Random => {
                Box::new(|turn, rng| Ok(turn.legal[rng.below(turn.legal.len())].to_owned()))
            }
            Strategy::Greedy => with_game!(game()?, G => {
                thinker::<G>(start, |known, _, rng| greedy::choose(known, rng))?
            }),
            Strategy::Mcts(effort) => with_game!(game()?, G => {
                thinker::<G>(start, move |known, left, rng| {
                    mcts::choose(known, effort.limit(move_time, left), rng)
                })?
            }),
        };
        Ok(Self { choose, rng: Rng::new(u128::from(start.seed).into()) })
    }
}

/// Chooses by `think`, which is given what the seat knows and the time that it has left.
fn thinker<G: Engine>(
    start: &Start,
    think: impl Fn(&Knowledge<G>, Duration, &mut Rng) -> Option<G::Move> + 'static,
) -> Result<Chooser> {
    let options = serde_json::from_str(start.options.get()).context("cannot read `options`")?;
    let seat = start.seat;
    ensure!(seat < *G::FACTS.players.end(), "{} has no seat {seat}", G::FACTS.name);
    Ok(Box::new(move |turn, rng| {
        let view = serde_json::from_str(turn.state.get()).context("cannot read `state`")?;
        let known = Knowledge { options: &options, view, seat };
        let choice = think(&known, Duration::from_millis(turn.time_ms), rng);
        let impossible = || format!("`state` is no position with seat {seat} to move");
        Ok(choice.with_context(impossible)?.to_string())
    }))
}
