//! `palestra bot` runs one of the built-in bots.

use std::{io, time::Duration};

use anyhow::Result;
use clap::{Parser, Subcommand};

use super::{Exit, output};
use crate::strategy::{self, Effort, Strategy};

const EXAMPLES: &str = "\
The referee starts these for you, as `builtin:NAME`.

Examples:
  palestra play bloc builtin:greedy builtin:random
  palestra play evasion 'builtin:mcts --iterations 500' 'builtin:mcts --time 100ms'";

#[derive(Parser)]
#[command(after_help = EXAMPLES, disable_help_subcommand = true)]
#[command(subcommand_value_name = "NAME", subcommand_help_heading = "Bots")]
pub(super) struct Args {
    #[command(subcommand)]
    name: Name,
}

#[derive(Subcommand)]
enum Name {
    /// Any legal move, each equally likely
    Random,
    /// The move after which the position looks best
    Greedy,
    /// Monte Carlo tree search, over guesses at the hidden cards
    Mcts {
        /// Search this many times a move, whatever the clock says: the same moves on any machine
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
        iterations: Option<u32>,
        /// Think no longer than this about a move, such as 100ms [default: what the clock allows]
        #[arg(long, value_parser = humantime::parse_duration, conflicts_with = "iterations")]
        time: Option<Duration>,
    },
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let strategy = match self.name {
            Name::Random => Strategy::Random,
            Name::Greedy => Strategy::Greedy,
            Name::Mcts { iterations, time } => {
                Strategy::Mcts(iterations.map_or(Effort::Time(time), Effort::Iterations))
            }
        };
        strategy::serve(strategy, io::stdin().lock(), output::stdout())?;
        Ok(Exit::Done)
    }
}
