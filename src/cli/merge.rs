//! `palestra merge`

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, league::publish};
use crate::{
    cluster::{Gap, Merged, merge},
    report::TableFormat,
    text::{count, listed},
};

const EXAMPLES: &str = "\
With shards missing or unfinished, it warns and writes what there is. `palestra verify` on the
merged folder exits with 1 until the league is whole.

Example:
  palestra run league.toml --seed 7 --shard 1/2    # on one machine
  palestra run league.toml --seed 7 --shard 2/2    # on another
  palestra merge results/league-shard-* --out results/league";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The shards' results folders, in any order
    #[arg(value_name = "DIR", required = true)]
    dirs: Vec<PathBuf>,
    /// The merged results folder; matches that it already holds are kept
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How to print the tables
    #[arg(long, value_enum, default_value = "table")]
    format: TableFormat,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let merged = merge(&self.dirs, &self.out)?;
        tracing::info!(
            "merged {} ({} new)",
            count(merged.matches, "match", "matches"),
            merged.added
        );
        let published = publish(&self.out, self.format);
        // Last, so that long tables do not scroll it away.
        warn_of_gaps(&merged);
        published.map(|()| Exit::Done)
    }
}

fn warn_of_gaps(merged: &Merged) {
    let kinds = [
        (Gap::Missing, "is missing", "are missing"),
        (Gap::Unfinished, "is unfinished", "are unfinished"),
        (Gap::OutOfTime, "stopped at the time limit", "stopped at the time limit"),
    ];
    for (kind, one, many) in kinds {
        let shards = merged.gaps.iter().filter(|(_, gap)| *gap == kind);
        let shards: Vec<_> = shards.map(|(shard, _)| shard.to_string()).collect();
        match shards.len() {
            0 => {}
            1 => tracing::warn!("shard {} {one}", shards[0]),
            _ => tracing::warn!("shards {} {many}", listed(shards)),
        }
    }
    if !merged.is_complete {
        tracing::warn!(
            "the tables are of an incomplete league; play the rest and merge again, \
             or resume the merged folder with `palestra run`"
        );
    }
}
