//! The settings of a tournament file, as flags for the commands that have no file.

use std::num::NonZero;

use anyhow::{Result, anyhow, bail, ensure};
use clap::Parser;

use crate::{
    record::{Clock, Limits},
    roster::{Bot, LoadedGame},
    rules::{MaxPlies, Setup},
    seed::Seed,
    strategy::Strategy,
    tournament::{Size, Time, check_opening},
};

#[derive(clap::Args)]
#[command(next_help_heading = "Match settings")]
pub(super) struct MatchArgs {
    /// An integer or a hex string, such as a log line's `seed` [default: random]
    #[arg(long)]
    pub seed: Option<Seed>,
    /// How many random moves the referee plays first
    #[arg(long, value_name = "N", default_value_t = 0)]
    opening_plies: usize,
    /// End a match as a draw after this many plies [default: 10000 for a rules program]
    #[arg(long, value_name = "N")]
    pub max_plies: Option<MaxPlies>,
    /// The time for each move, besides the bank [default: 1s]
    #[arg(long, value_name = "TIME")]
    move_time: Option<Time>,
    /// Spare time for the whole match [default: 0s]
    #[arg(long, value_name = "TIME")]
    bank: Option<Time>,
    /// The time added to the bank after each move [default: 0s]
    #[arg(long, value_name = "TIME")]
    increment: Option<Time>,
    /// How late a bot may be without losing; it is not told [default: 50ms]
    #[arg(long, value_name = "TIME")]
    margin: Option<Time>,
    /// The time to answer `start` [default: 10s]
    #[arg(long, value_name = "TIME")]
    start_time: Option<Time>,
    /// The memory limit for each bot, such as 512MiB [default: no limit]
    #[arg(long, value_name = "SIZE")]
    memory: Option<Size>,
    /// Cores for each bot
    #[arg(long, value_name = "N", default_value = "1")]
    cores: NonZero<u16>,
    /// Run the bots in the sandbox (Linux only)
    #[arg(long)]
    pub sandbox: bool,
}

impl MatchArgs {
    pub fn clock(&self) -> Result<Clock> {
        Time::clock([self.move_time, self.bank, self.increment, self.margin, self.start_time])
    }

    pub fn opening_plies(&self, setup: &Setup) -> Result<usize> {
        check_opening(setup, self.opening_plies)?;
        Ok(self.opening_plies)
    }

    pub fn limits(&self) -> Limits {
        let (memory, cores) = (self.memory.map(|size| size.0), self.cores.get().into());
        Limits { memory, cores, ..Limits::default() }
    }
}

/// Refuses a `builtin:` bot with a wrong name or flag, or one that cannot play one of the `games`.
/// It refuses a person too, who cannot play in a league.
pub(super) fn check_builtins<'a>(
    bots: impl IntoIterator<Item = &'a Bot>,
    games: &[LoadedGame],
) -> Result<()> {
    for bot in bots {
        let Some(arguments) = bot.command.builtin() else { continue };
        ensure!(!bot.command.is_person(), "builtin:human can sit only in `palestra play`");
        let parsed =
            super::bot::Args::try_parse_from(bot.params.fill_in(&arguments)).map_err(|error| {
                let error = error.to_string().replace("subcommand", "built-in bot");
                let cause =
                    error.split("\n\nUsage").next().unwrap_or_default().replace("\n\n ", ";");
                let cause = cause.trim_start_matches("error: ");
                anyhow!("bot `{}`: {cause} (`palestra bot --help` lists them)", bot.name)
            })?;
        for facts in games.iter().map(|game| game.setup.facts()) {
            let lacking = match parsed.strategy {
                Strategy::Greedy | Strategy::Mcts(_) | Strategy::Perfect(_)
                    if !facts.can_look_ahead =>
                {
                    "guess"
                }
                Strategy::Greedy if !facts.can_estimate => "estimate",
                _ => continue,
            };
            bail!(
                "bot `{}` cannot play {}, since its rules do not list `{lacking}` in `can`; \
                 builtin:random plays every game",
                bot.name,
                facts.name
            );
        }
    }
    Ok(())
}
