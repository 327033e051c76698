//! Tests of the real binary, with real child processes.

mod bots;
mod check;
mod class;
mod clocks;
mod export;
mod faults;
mod files;
mod formats;
mod games;
mod host;
mod install;
mod layers;
mod league;
mod new;
mod protocol;
mod ratings;
mod replay;
mod report;
mod resume;
mod samples;
mod sandbox;
mod scripted;
mod shards;
mod slurm;
mod sprt;
mod support;
