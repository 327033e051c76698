//! `palestra rename` gives a bot of a tournament a new name, and lets it keep its matches.

use std::path::PathBuf;

use anyhow::Result;

use super::Exit;
use crate::tournament::{Source, TournamentFile};

#[derive(clap::Args)]
#[command(after_help = "\
The next `palestra run` moves the bot's matches to its new name, and plays none of them again.

Example:
  palestra rename ladder.toml v7 transposition-table")]
pub(super) struct Args {
    /// A tournament file
    file: PathBuf,
    /// The bot's name now
    old: String,
    /// Its new name
    new: String,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        TournamentFile::new(Source::read(&self.file)?)?.rename_bot(&self.old, &self.new)?;
        tracing::info!("`palestra run {}` now brings the results up to date", self.file.display());
        Ok(Exit::Done)
    }
}
