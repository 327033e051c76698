//! `palestra demo`

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{
    Exit,
    league::{WorkerArgs, play},
};
use crate::{
    league::{League, Tournament},
    report::Format,
};

const DEMO: &str = include_str!("../../tournaments/demo.toml");

#[derive(clap::Args)]
pub(super) struct Args {
    /// The results folder
    #[arg(long, value_name = "DIR", default_value = "results/demo")]
    out: PathBuf,
    #[command(flatten)]
    workers: WorkerArgs,
    /// How to print the tables
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let tournament = Tournament::parse(DEMO.into(), Path::new("demo.toml"))?;
        let jobs = self.workers.jobs(&tournament.bots);
        let league = League::open(tournament, &self.out, None, &[])?;
        play(league, &self.out, &self.workers, jobs, self.format)
    }
}
