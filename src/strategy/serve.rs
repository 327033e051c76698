//! Speaks the protocol for a built-in bot.

use std::{
    io::{self, Write},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use palestra_games::unstable::{GameKind, Method, Searcher, Solver, has_proofs, searcher, solver};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Effort, Strategy, asking::Asker, effort::budget, info::Info, musketeers_table};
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
    max_plies: Option<usize>,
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
    #[serde(borrow)]
    legal: Vec<&'a RawValue>,
    time_ms: u64,
}

/// One seat of one match. Nothing is kept after the match, so a reused process plays as a fresh one
/// would.
struct MatchState {
    seat: usize,
    lookahead: Lookahead,
    solver: Option<Box<dyn Solver>>,
    /// This is false if `max_plies` could end the match before the result that the solver found.
    has_proofs: bool,
    move_time: Duration,
    rng: Rng,
}

/// How a bot learns where moves lead.
enum Lookahead {
    /// The random bot has no need to.
    None,
    /// The game is one of Palestra's own.
    Engine(Searcher),
    /// The game is that of a rules program.
    WhatIf(Asker),
}

/// Plays match after match, until standard input ends.
pub(crate) fn serve(strategy: Strategy, mut output: impl Write) -> Result<()> {
    let send = |output: &mut dyn Write, line: &str| {
        output.write_all(line.as_bytes()).and_then(|()| output.flush())
    };
    let (mut line, mut state) = (String::new(), None::<MatchState>);
    while io::stdin().read_line(&mut line).context("cannot read a message")? > 0 {
        // Nearly every message is a turn, so trying that first reads most lines only once.
        match serde_json::from_str::<Turn>(&line) {
            Ok(turn) if turn.r#type == "turn" => {
                let state = state.as_mut().context("a `turn` came before any `start`")?;
                ensure!(!turn.legal.is_empty(), "`legal` is empty at ply {}", turn.ply);
                let (choice, info) = state.choose(strategy, &turn, &mut output)?;
                let info = info.map(|info| serde_json::to_string(&info)).transpose()?;
                let info = info.map(|info| format!(",\"info\":{info}")).unwrap_or_default();
                send(&mut output, &format!("{{\"ply\":{},\"move\":{choice}{info}}}\n", turn.ply))?;
            }
            _ if line.trim().is_empty() => {}
            turn => {
                let header: Header = serde_json::from_str(&line).context("not a message")?;
                if header.r#type == "start" {
                    let start = serde_json::from_str(&line).context("cannot read `start`")?;
                    state = Some(MatchState::new(strategy, &start)?);
                    send(&mut output, "{\"ready\":true}\n")?;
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
        let lookahead = match (strategy, start.game.parse()) {
            (Strategy::Random, _) => Lookahead::None,
            (_, Ok(kind)) => Lookahead::Engine(searcher(kind, start.options.get(), start.seat)?),
            (_, Err(_)) => Lookahead::WhatIf(Asker::default()),
        };
        let solver = match (strategy, start.game.parse()) {
            (Strategy::Perfect(_), Ok(kind)) => {
                let table = (kind == GameKind::Musketeers).then(musketeers_table::open);
                solver(kind, start.options.get(), table.transpose()?)
            }
            _ => None,
        };
        let holds = |kind| has_proofs(kind, start.options.get(), start.max_plies);
        let has_proofs = start.game.parse().is_ok_and(holds);
        let move_time = Duration::from_millis(start.clock.move_ms);
        let rng = Rng::new(u128::from(start.seed).into());
        Ok(Self { seat: start.seat, lookahead, solver, has_proofs, move_time, rng })
    }

    /// Returns a move as a JSON string, with its `info`.
    fn choose(
        &mut self,
        strategy: Strategy,
        turn: &Turn,
        output: &mut dyn Write,
    ) -> Result<(String, Option<Info>)> {
        let Effort { iterations, time } = match strategy {
            Strategy::Mcts(effort) | Strategy::Perfect(effort) => effort,
            Strategy::Random | Strategy::Greedy => Effort::default(),
        };
        let allowed = budget(self.move_time, Duration::from_millis(turn.time_ms));
        let time = time.map_or(allowed, |time| time.min(allowed));
        let deadline = iterations.is_none().then(|| Instant::now() + time);
        // Half of the time is left for the search, in case the solver proves nothing.
        let is_half_time = || deadline.is_some_and(|it| Instant::now() + time / 2 >= it);
        if let Some(solver) = &mut self.solver
            && let Some((text, outcome)) = solver.best_move(
                turn.state.get().as_bytes(),
                self.seat,
                &is_half_time,
                &mut self.rng,
            )
        {
            return Ok((
                serde_json::to_string(&text)?,
                Some(Info::of_solver(outcome, self.has_proofs)),
            ));
        }
        let is_late = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let is_done = |done| done >= iterations.unwrap_or(u32::MAX) || is_late();
        let method = if matches!(strategy, Strategy::Greedy) {
            Method::Greedy
        } else {
            Method::Mcts(&is_done)
        };
        let choice = match &self.lookahead {
            Lookahead::None => {
                return Ok((turn.legal[self.rng.below(turn.legal.len())].get().into(), None));
            }
            Lookahead::Engine(search) => search(turn.state.get(), method, &mut self.rng)?,
            Lookahead::WhatIf(asker) => {
                let legal = turn.legal.iter().map(|text| serde_json::from_str(text.get()));
                let legal = legal.collect::<Result<_, _>>().context("cannot read `legal`")?;
                asker.choose((self.seat, legal), method, deadline, &mut self.rng, output)?
            }
        };
        let info = Info::of_search(&choice, matches!(strategy, Strategy::Perfect(_)));
        let is_tree_search = matches!(method, Method::Mcts(_));
        Ok((serde_json::to_string(&choice.best)?, is_tree_search.then_some(info)))
    }
}
