//! `palestra report` writes a results folder's tables, grades and site.

use std::{io::Write, path::PathBuf};

use anyhow::{Result, ensure};
use bytesize::ByteSize;

use super::{Exit, league::save_results, output, rules_args::RulesArgs};
use crate::{record::LOG_FILE, report::site};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  palestra report results/demo
  palestra report results/demo --replay-budget 40MB
  palestra report results/class --debug")]
pub(super) struct Args {
    /// A results folder, or any folder with a matches.jsonl
    dir: PathBuf,
    /// How large the embedded replays may be, all together
    #[arg(long, value_name = "SIZE", default_value_t = site::Options::default().replay_budget)]
    replay_budget: ByteSize,
    /// Include the bots' debug output and commands, which may be private
    #[arg(long)]
    debug: bool,
    #[command(flatten)]
    rules: RulesArgs,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let Self { dir, replay_budget, debug, rules } = self;
        let advice = format!("give the folder that holds the log, which must be named {LOG_FILE}");
        ensure!(!dir.is_file(), "{} is a file; {advice}", dir.display());
        let options = site::Options { replay_budget, debug };
        let (_, page) = rules.with(|rules| save_results(&dir, rules, options))?;
        writeln!(output::stdout(), "{}", page.display())?;
        Ok(Exit::Done)
    }
}
