//! Plays a league on several machines: it merges shards, and submits them to Slurm.

mod merge;
mod merged_log;
pub(crate) mod slurm;

pub(crate) use merge::{IncompleteShard, IncompleteShards, merge};
