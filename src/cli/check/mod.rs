//! `palestra check` plays a few short matches with a bot, and says what is wrong with it.

mod checker;
mod finding;

use std::{env, io::Write, sync::atomic::AtomicBool};

use anyhow::Result;

use self::{checker::Checker, finding::Severity};
use super::{
    Exit,
    game_args::GameArgs,
    match_args::{MatchArgs, check_builtins},
    output,
};
use crate::{
    games::GameKind,
    referee::{Referee, RefereeSettings},
    roster::{Bot, GameName, LoadedGame, Roster},
    seed::random_seed,
    text::{count, printable},
};

const EXAMPLES: &str = "\
The exit code is 1 if a fault is found. Warnings leave it at 0.

Examples:
  palestra check \"python3 bot.py\"
  palestra check ./bot --game bloc --move-time 100ms
  palestra check \"java -cp . Bot\" --sandbox";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The command that starts the bot, in quotes
    bot: String,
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

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let (mut games, mut openings) = (Vec::new(), Vec::new());
        for game in self.game.map_or(GameKind::ALL.map(GameName::Engine).into(), |game| vec![game])
        {
            let game = GameArgs { game, options: self.options.clone() };
            let game = game.load(self.players, self.settings.max_plies)?;
            openings.push(self.settings.opening_plies(&game.setup)?);
            games.push(game);
        }
        let (clock, limits) = (self.settings.clock()?, self.settings.limits());
        let bots = Bot::from_arguments([&self.bot], limits)?;
        check_builtins(&bots, &games)?;
        let bot = Roster::of_arguments(&bots, &games, self.settings.sandbox, &[])?.remove(0);
        let seed = self.settings.seed.map_or_else(random_seed, Ok)?;

        if env::var_os("PYTHONUNBUFFERED").is_some() && !self.settings.sandbox {
            tracing::warn!("PYTHONUNBUFFERED is set, which would hide a missing flush in Python");
        }

        let out = &mut output::stdout();
        writeln!(out, "Checking {} at {clock}, against random moves.\n", printable(&bot.name))?;
        let restart = self.restart || self.settings.sandbox;
        let stop_now = &AtomicBool::new(false);
        let settings =
            RefereeSettings { cores: limits.cores, restart, trace: self.trace, stop_now };
        let findings = Referee::run_on_this_thread(settings, async |referee| {
            let mut checker = Checker::new(referee, &bot, clock, seed);
            for (LoadedGame { setup, .. }, opening_plies) in games.iter().zip(&openings) {
                let summary = checker.check_game(setup, *opening_plies).await?;
                writeln!(out, "{:<11} {summary}", setup.name())?;
                if !checker.has_started {
                    break;
                }
            }
            anyhow::Ok(checker.finish().await)
        })??;

        for finding in &findings {
            writeln!(out, "\n{finding}")?;
        }
        let faults = findings.iter().filter(|finding| finding.severity == Severity::Fault).count();
        let warnings = count(findings.len() - faults, "warning", "warnings");
        writeln!(out, "\n{}, {warnings}.", count(faults, "fault", "faults"))?;
        if faults == 0 {
            return Ok(Exit::Done);
        }
        writeln!(
            out,
            "To see the lines both ways in the same matches, add: --seed {seed} --trace"
        )?;
        Ok(Exit::Fault)
    }
}
