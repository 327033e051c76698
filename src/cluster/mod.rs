//! Leagues on several machines: merging shards, and submitting them to Slurm.

mod merge;
pub(crate) mod slurm;

pub(crate) use merge::{Gap, Merged, merge};
