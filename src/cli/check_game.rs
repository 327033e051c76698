//! `palestra check-game` plays random matches of a game, and says what is wrong with its rules.

use std::{fs, io::Write};

use anyhow::{Context, Result};

use super::{Exit, game_args::GameArgs, output};
use crate::{
    rules::{GameCheck, MaxPlies, Rules, RulesError, Setup},
    seed::Seed,
    text::{count, printable_lines},
};

const EXAMPLES: &str = "\
The exit code is 1 if a fault is found. Warnings leave it at 0.

Examples:
  palestra check-game \"rules:python3 rules.py\"
  palestra check-game \"rules:./rules\" --players 4 --set columns=9 --matches 500
  palestra check-game \"openspiel:go(board_size=9)\"";

/// Unless the user says otherwise, each number of seats gets this many matches.
const MATCHES: usize = 50;

/// Unless the user says otherwise, no new match begins after this many plies.
const ENOUGH_PLIES: usize = 2000;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// The number of seats [default: both the fewest and the most]
    #[arg(long, value_name = "N")]
    players: Option<usize>,
    /// How many matches to play [default: 50, or fewer of a long game]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    matches: Option<u32>,
    /// Another seed plays other matches
    #[arg(long, default_value = "0")]
    seed: Seed,
    /// End a match as a draw after this many plies
    #[arg(long, value_name = "N")]
    max_plies: Option<MaxPlies>,
    /// Send only this request, and check and print the answer; @FILE is read from that file
    #[arg(long, value_name = "JSON", conflicts_with_all = ["matches", "options", "max_plies"])]
    request: Option<String>,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let out = &mut output::stdout();
        match self.check(out).map_err(|error| error.downcast::<RulesError>()) {
            Ok(()) => Ok(Exit::Done),
            Err(Ok(RulesError::Bug(fault))) => {
                writeln!(out, "FAULT  {}", printable_lines(&fault))?;
                Ok(Exit::Fault)
            }
            Err(Ok(other)) => Err(other.into()),
            Err(Err(other)) => Err(other),
        }
    }

    fn check(&self, out: &mut dyn Write) -> Result<()> {
        let (rules, _) = self.game.game.load_here()?;
        let mut counts = match self.players {
            Some(players) => vec![players],
            None => vec![*rules.facts.players.start(), *rules.facts.players.end()],
        };
        counts.dedup();
        if let Some(request) = &self.request {
            return Ok(writeln!(out, "{}", printable_lines(&send(&rules, request, counts[0])?))?);
        }
        for players in counts {
            let setup = rules.setup(players, &self.game.options()?, self.max_plies)?;
            let GameCheck { matches, plies, longest, warnings, .. } = self.play(&setup)?;
            let (matches, plies) =
                (count(matches, "match", "matches"), count(plies, "ply", "plies"));
            let name = setup.name();
            writeln!(
                out,
                "ok     {name} for {players}: {matches}, {plies}, the longest {longest}"
            )?;
            warnings.iter().try_for_each(|warning| writeln!(out, "warning: {warning}"))?;
        }
        if !rules.facts.can_look_ahead {
            writeln!(
                out,
                "note: with no `guess`, there is no `what_if`, builtin:mcts or builtin:greedy"
            )?;
        } else if !rules.facts.can_estimate {
            writeln!(out, "note: with no `estimate`, builtin:greedy cannot play")?;
        }
        Ok(())
    }

    fn play(&self, setup: &Setup) -> Result<GameCheck, RulesError> {
        let has_chosen_limit = self.max_plies.is_some()
            || setup.rules.program().is_some_and(|it| it.max_plies.is_some());
        let is_done = |check: &GameCheck| match self.matches {
            Some(matches) => check.matches >= matches as usize,
            None => check.matches >= MATCHES || check.plies >= ENOUGH_PLIES,
        };
        let mut check = GameCheck::default();
        while !is_done(&check) {
            check
                .play(setup, self.seed.derive("check", &[&(check.matches as u64).to_le_bytes()]))?;
            if check.cut_short > 0 && !has_chosen_limit {
                return Err(RulesError::Bug(format!(
                    "`{}` did not end a random match in {} plies; give `scores` once the game is \
                     over, or if it can go on for ever, give `max_plies` in `describe`",
                    self.game.game, check.longest
                )));
            }
        }
        if check.cut_short > 0 {
            let matches = count(check.cut_short, "match", "matches");
            check.warnings.insert(format!("{matches} did not end, and `max_plies` made a draw"));
        }
        Ok(check)
    }
}

fn send(rules: &Rules, request: &str, players: usize) -> Result<String> {
    let program = rules.program().context("--request is only for a rules program")?;
    rules.check_players(players)?;
    let request = match request.strip_prefix('@') {
        Some(path) => fs::read_to_string(path).with_context(|| format!("cannot read {path}"))?,
        None => request.into(),
    };
    let answer = program.try_request(&request, players)?;
    tracing::info!(
        "this request works in a fresh process; if it failed in a match, the program may keep \
         something between requests, which `check-game` without --request looks for"
    );
    Ok(answer)
}
