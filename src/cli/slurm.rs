//! `palestra run --slurm` submits a league to a cluster.

use std::path::Path;

use anyhow::Result;

use super::{
    Exit,
    league::{WorkerArgs, publish},
    output,
};
use crate::{
    cluster::slurm::{self, Request},
    report::TableFormat,
    rules::KnownRules,
    tournament::{Shard, Tournament},
};

#[derive(clap::Args)]
#[command(next_help_heading = "On a cluster")]
pub(super) struct SlurmArgs {
    /// Submit the league to Slurm as N shards and a merge; a second time, only what is unfinished
    #[arg(long = "slurm", id = "slurm", value_name = "N", conflicts_with_all = ["shard", "live"])]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(Shard::MAX_COUNT)))]
    shards: Option<u32>,
    /// Let at most N of the shards run at a time
    #[arg(long, value_name = "N", requires = "slurm")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    throttle: Option<u32>,
    /// More arguments for sbatch, such as --partition=short
    #[arg(last = true, requires = "slurm", value_name = "SBATCH_ARGS")]
    sbatch_args: Vec<String>,
}

impl SlurmArgs {
    /// Returns how many shards can run at a time, or `None` without `--slurm`.
    pub fn parallel_shards(&self) -> Option<u32> {
        Some(self.shards?.min(self.throttle.unwrap_or(u32::MAX)))
    }

    /// Returns `None` without `--slurm`.
    pub fn request<'a>(
        &'a self,
        file: &'a Path,
        dir: &'a Path,
        workers: &WorkerArgs,
        redo: &'a [String],
    ) -> Option<Request<'a>> {
        let (jobs, pin) = (workers.jobs.map(usize::from), !workers.no_pin);
        let &Self { shards, throttle, ref sbatch_args } = self;
        Some(Request { file, dir, shards: shards?, throttle, jobs, pin, redo, sbatch_args })
    }
}

pub(super) fn submit(
    tournament: Tournament,
    request: &Request,
    format: TableFormat,
) -> Result<Exit> {
    let rules = KnownRules::new(tournament.games.iter().map(|game| game.setup.rules.clone()));
    if !slurm::submit(tournament, request, &mut output::stdout())? {
        tracing::info!("the league is complete, so there is nothing to submit");
        publish(request.dir, &rules, format)?;
    }
    Ok(Exit::Done)
}
