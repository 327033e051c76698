//! `palestra merge` joins the shards' results into one league.

use std::{path::PathBuf, slice};

use anyhow::Result;

use super::{Exit, league::publish, rules_args::RulesArgs};
use crate::{
    cluster::{IncompleteShard, IncompleteShards, merge},
    file_system::is_same_file,
    report::TableFormat,
    text::listed,
    tournament::Time,
};

const EXAMPLES: &str = "\
If shards are missing or unfinished, it warns and merges the rest. `palestra verify` on the
merged folder exits with 1 until the league is complete.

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
    /// If another run is using the merged folder, wait this long for it
    #[arg(long, value_name = "TIME", default_value = "0s")]
    wait: Time,
    /// How to print the tables
    #[arg(long, value_enum, default_value = "table")]
    format: TableFormat,
    #[command(flatten)]
    rules: RulesArgs,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        // The matches in `--out` are kept anyway, so it need not be read as a shard too.
        let others =
            Vec::from_iter(self.dirs.iter().filter(|dir| !is_same_file(dir, &self.out)).cloned());
        let dirs = if others.is_empty() { slice::from_ref(&self.out) } else { &others };
        let merged = merge(dirs, &self.out, self.wait.0)?;
        let published = self.rules.with(|rules| publish(merged.folder.path(), rules, self.format));
        // The warnings come last, so that long tables do not scroll them away.
        merged.gaps.iter().for_each(warn_of_gaps);
        published.map(|()| Exit::Done)
    }
}

fn warn_of_gaps(gaps: &IncompleteShards) {
    for (gap, shards) in gaps {
        let (noun, verb) = if shards.len() == 1 { ("shard", "is") } else { ("shards", "are") };
        let shards = listed(shards.iter().map(ToString::to_string));
        match gap {
            IncompleteShard::Missing => tracing::warn!("{noun} {shards} {verb} missing"),
            IncompleteShard::Unfinished => tracing::warn!("{noun} {shards} {verb} unfinished"),
            IncompleteShard::OutOfTime => {
                tracing::warn!("{noun} {shards} stopped at the time limit")
            }
        }
    }
    tracing::warn!(
        "the tables are of an incomplete league; play the rest and merge again, \
         or resume the merged folder with `palestra run`"
    );
}
