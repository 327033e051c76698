//! `palestra demo` plays a small league with nothing to set up.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{
    Exit,
    league::{ResultArgs, WorkerArgs, play},
};
use crate::{
    league::{League, Redo},
    tournament::{Entries, Source, TournamentFile},
};

const DEMO: &str = include_str!("../../tournaments/demo.toml");

#[derive(clap::Args)]
pub(super) struct Args {
    /// The results folder
    #[arg(long, value_name = "DIR", default_value = "results/demo")]
    out: PathBuf,
    #[command(flatten)]
    workers: WorkerArgs,
    #[command(flatten)]
    results: ResultArgs,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let source = Source { path: Path::new("demo.toml"), text: DEMO.into() };
        let tournament =
            TournamentFile::new(source)?.tournament(None, &|_| Ok(Entries::default()))?;
        let jobs = self.workers.jobs(&tournament.bots)?;
        let league = League::open(tournament, &self.out, None, Redo::default())?;
        play(league, jobs, &self.workers, self.results)
    }
}
