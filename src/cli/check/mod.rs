//! `palestra check` plays a few short matches with a bot, and says what is wrong with it.

mod checker;
mod contest;
mod finding;

use std::{env, io::Write, path::PathBuf, sync::atomic::AtomicBool};

use anyhow::Result;

use self::{
    checker::{CheckedGame, Checker},
    finding::{Finding, Severity},
};
use super::{
    Exit,
    game_args::GameArgs,
    match_args::{MatchArgs, check_builtins},
    output,
};
use crate::{
    games::GameKind,
    referee::{Player, Referee, RefereeSettings},
    roster::{Bot, GameName, Roster},
    seed::random_seed,
    text::{count, printable},
};

const EXAMPLES: &str = "\
The exit code is 1 if a fault is found. Warnings leave it at 0.

Examples:
  palestra check \"python3 bot.py\"
  palestra check ./bot --game bloc --move-time 100ms
  palestra check \"java -cp . Bot\" --sandbox
  palestra check my-bot.zip --contest class.toml";

/// A contest's file takes the place of these arguments.
const SET_BY_CONTEST: [&str; 12] = [
    "game",
    "restart",
    "opening_plies",
    "max_plies",
    "move_time",
    "bank",
    "increment",
    "margin",
    "start_time",
    "memory",
    "cores",
    "sandbox",
];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The command that starts the bot, in quotes; with --contest, what you will hand in
    bot: String,
    /// Unpack, build and run a hand-in as the contest in this tournament file will
    #[arg(long, value_name = "FILE", conflicts_with_all = SET_BY_CONTEST)]
    contest: Option<PathBuf>,
    /// Check only this game, which may be rules:COMMAND [default: all of Palestra's own]
    #[arg(long)]
    game: Option<GameName>,
    /// Set one of that game's options
    #[arg(long = "set", value_name = "KEY=VALUE", requires = "game")]
    options: Vec<String>,
    /// The number of seats in that game [default: the fewest that it allows]
    #[arg(long, value_name = "N", requires = "game")]
    players: Option<usize>,
    /// Start a fresh process for every match, as in a league with `restart` or `sandbox`
    #[arg(long)]
    restart: bool,
    /// Show the lines that pass between the referee and the bot, on stderr
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    settings: MatchArgs,
}

/// A bot that is ready to be checked, with the terms on which it plays.
struct Subject {
    bot: Player,
    games: Vec<CheckedGame>,
    cores: usize,
    is_sandboxed: bool,
    restart: bool,
    /// The bot may run from this folder, which is removed after the check.
    _files: Option<tempfile::TempDir>,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let subject = match &self.contest {
            Some(file) => contest::prepare(self.bot.as_ref(), file)?,
            None => Ok(self.prepare_command()?),
        };
        let Subject { bot, games, cores, is_sandboxed, restart, _files } = match subject {
            Ok(subject) => subject,
            Err(reason) => return sum_up(&[Finding::set_aside(&reason)]),
        };
        let seed = self.settings.seed.map_or_else(random_seed, Ok)?;
        if env::var_os("PYTHONUNBUFFERED").is_some() && !is_sandboxed {
            tracing::warn!("PYTHONUNBUFFERED is set, which would hide a missing flush in Python");
        }

        let (out, name) = (&mut output::stdout(), printable(&bot.name));
        let clock = games
            .first()
            .map(|game| game.clock)
            .filter(|it| games.iter().all(|game| game.clock == *it));
        let clock = clock.map_or("the contest's clocks".into(), |clock| clock.to_string());
        writeln!(out, "Checking {name} at {clock}, against random moves.\n")?;
        let stop_now = &AtomicBool::new(false);
        let settings = RefereeSettings { cores, restart, trace: self.trace, stop_now };
        let findings = Referee::run_on_this_thread(settings, async |referee| {
            let mut checker = Checker::new(referee, &bot, seed);
            for game in &games {
                let summary = checker.check_game(game).await?;
                writeln!(out, "{:<11} {summary}", game.loaded.setup.name())?;
                if !checker.has_started {
                    break;
                }
            }
            anyhow::Ok(checker.finish().await)
        })??;

        let exit = sum_up(&findings)?;
        if matches!(exit, Exit::Fault) {
            writeln!(
                out,
                "To see the lines both ways in the same matches, add: --seed {seed} --trace"
            )?;
        }
        Ok(exit)
    }

    fn prepare_command(&self) -> Result<Subject> {
        let names =
            self.game.clone().map_or(GameKind::ALL.map(GameName::Engine).into(), |game| vec![game]);
        let (mut loaded, mut openings) = (Vec::new(), Vec::new());
        for game in names {
            let game = GameArgs { game, options: self.options.clone() };
            let game = game.load(self.players, self.settings.max_plies)?;
            openings.push(self.settings.opening_plies(&game.setup)?);
            loaded.push(game);
        }
        let (clock, limits, is_sandboxed) =
            (self.settings.clock()?, self.settings.limits(), self.settings.sandbox);
        let bots = Bot::from_arguments([&self.bot], limits)?;
        check_builtins(&bots, &loaded)?;
        let bot = Roster::of_arguments(&bots, &loaded, is_sandboxed, &[])?.remove(0);
        let games = loaded.into_iter().zip(openings);
        let games = games
            .map(|(loaded, opening_plies)| CheckedGame { loaded, opening_plies, clock })
            .collect();
        let restart = self.restart || is_sandboxed;
        Ok(Subject { bot, games, cores: limits.cores, is_sandboxed, restart, _files: None })
    }
}

/// Prints the findings and their count.
fn sum_up(findings: &[Finding]) -> Result<Exit> {
    let out = &mut output::stdout();
    for finding in findings {
        writeln!(out, "\n{finding}")?;
    }
    let faults = findings.iter().filter(|finding| finding.severity == Severity::Fault).count();
    let warnings = count(findings.len() - faults, "warning", "warnings");
    writeln!(out, "\n{}, {warnings}.", count(faults, "fault", "faults"))?;
    Ok(if faults == 0 { Exit::Done } else { Exit::Fault })
}
