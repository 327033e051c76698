//! `palestra export` writes the matches for other programs.

use std::{
    io::{BufWriter, Write},
    path::PathBuf,
};

use anyhow::Result;

use super::{Exit, output, rules_args::RulesArgs};
use crate::report::{self, ExportFormat};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  palestra export results/demo --format csv > matches.csv
  palestra export results/demo --format pgn --game bloc > bloc.pgn
  palestra export results/demo --format positions --game bloc > bloc.jsonl")]
pub(super) struct Args {
    /// Results folders or match logs
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to write the matches
    #[arg(long, value_enum, ignore_case = true)]
    format: ExportFormat,
    /// Only this game's matches
    #[arg(long)]
    game: Option<String>,
    #[command(flatten)]
    rules: RulesArgs,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let mut out = BufWriter::new(output::stdout_apart_from(&self.paths)?);
        let game = self.game.as_deref();
        self.rules.with(|rules| report::export(&self.paths, game, self.format, rules, &mut out))?;
        out.flush()?;
        Ok(Exit::Done)
    }
}
