//! These tests run the real binary, with real child processes. Their bots are shell scripts, so
//! Windows has tests/platforms instead.
#![cfg(unix)]

mod analysis;
mod bots;
mod builds;
mod changed_code;
mod check;
mod class;
mod clocks;
mod commands;
mod export;
mod faults;
mod files;
mod formats;
mod games;
mod host;
mod install;
mod layers;
mod league;
mod limits;
mod new;
mod openspiel;
mod outputs;
mod perfect;
mod pinning;
mod placings;
mod protocol;
mod quick;
mod ratings;
mod released;
mod replay;
mod report;
mod resume;
mod rules;
mod samples;
mod sandbox;
mod scripted;
mod shards;
mod slurm;
mod sprt;
mod support;
mod training_data;
mod workbench;
