//! `palestra report` writes a results folder's tables, grades and site.

use std::{io::Write, path::PathBuf};

use anyhow::{Result, ensure};
use bytesize::ByteSize;

use super::{
    Exit,
    league::{read_standings, save_grades},
    output,
    rules_args::RulesArgs,
};
use crate::{
    record::LOG_FILE,
    report::{self, site},
};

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
        let standings = read_standings(std::slice::from_ref(&dir), &[])?;
        report::save_tables(&standings, &dir)?;
        let options = site::Options { replay_budget, debug };
        let page = rules.with(|rules| {
            save_grades(&dir, &standings, rules)?;
            site::write(&dir, &standings, rules, options)
        })?;
        writeln!(output::stdout(), "{}", page.display())?;
        Ok(Exit::Done)
    }
}
