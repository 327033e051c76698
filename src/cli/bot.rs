//! `palestra bot` runs one of the built-in bots.

use anyhow::Result;
use clap::Parser;

use super::{Exit, output};
use crate::strategy::{self, Strategy};

const EXAMPLES: &str = "\
The referee starts these for you, as `builtin:NAME`.

Examples:
  palestra play bloc builtin:greedy builtin:random
  palestra play evasion \"builtin:mcts --iterations 500\" \"builtin:mcts --time 100ms\"";

#[derive(Parser)]
#[command(after_help = EXAMPLES, disable_help_subcommand = true)]
#[command(subcommand_value_name = "NAME", subcommand_help_heading = "Bots")]
pub(super) struct Args {
    #[command(subcommand)]
    pub strategy: Strategy,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        strategy::serve(self.strategy, output::stdout())?;
        Ok(Exit::Done)
    }
}
