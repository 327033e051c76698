//! `palestra run --slurm` submits a league to a cluster.

use std::{io::Write, path::Path};

use anyhow::Result;

use super::{
    Exit,
    league::{WorkerArgs, publish},
    output,
};
use crate::{
    cluster::slurm::{self, Request, Submission},
    report::TableFormat,
    text::{listed, printable},
    tournament::{Shard, Tournament},
};

#[derive(clap::Args)]
#[command(next_help_heading = "On a cluster")]
pub(super) struct SlurmArgs {
    /// Submit the league to Slurm as N shards and a merge; a second time, only what is unfinished
    #[arg(long = "slurm", id = "slurm", value_name = "N", conflicts_with = "shard")]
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
        Some(Request {
            file,
            dir,
            shards: self.shards?,
            throttle: self.throttle,
            jobs,
            pin,
            redo,
            sbatch_args: &self.sbatch_args,
        })
    }
}

pub(super) fn submit(
    tournament: Tournament,
    request: &Request,
    format: TableFormat,
) -> Result<Exit> {
    let Some(Submission { already_queued, array, resources, merge, log_folder }) =
        slurm::submit(tournament, request)?
    else {
        tracing::info!("the league is complete, so there is nothing to submit");
        publish(request.dir, format)?;
        return Ok(Exit::Done);
    };
    let out = &mut output::stdout();
    if !already_queued.is_empty() {
        writeln!(out, "Still queued or running: {}.", shards(&already_queued, request.shards))?;
    }
    if let Some((job, numbers)) = array {
        writeln!(out, "Submitted {} as job {job}.", shards(&numbers, request.shards))?;
        if !resources.is_empty() {
            writeln!(out, "For each shard, Palestra asked for {}.", resources.join(" "))?;
        }
    }
    match merge {
        Some(job) => writeln!(out, "Submitted the merge as job {job}.")?,
        None => writeln!(out, "The merge is in the queue; there is nothing more to submit.")?,
    }
    let shown = |path: &Path| printable(&path.to_string_lossy());
    writeln!(
        out,
        "The results go to {}, and the jobs' output to {}.",
        shown(request.dir),
        shown(&log_folder)
    )?;
    Ok(Exit::Done)
}

/// Returns words such as "shards 1 and 3 of 4".
fn shards(numbers: &[u32], count: u32) -> String {
    let noun = if numbers.len() == 1 { "shard" } else { "shards" };
    format!("{noun} {} of {count}", listed(numbers.iter().map(u32::to_string)))
}
