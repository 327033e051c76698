//! The built-in bots' side of the protocol, and their use of the clock. Their searches are in
//! `palestra-games`.

mod asking;
mod effort;
mod info;
pub(crate) mod musketeers_table;
mod serve;
mod tuning;

use std::time::Duration;

pub(crate) use self::{
    serve::serve,
    tuning::{as_chance, as_searched_scores, tuning_of_rules_program},
};

#[derive(Clone, Copy, clap::Subcommand)]
pub(crate) enum Strategy {
    /// Any legal move, each equally likely
    Random,
    /// The move after which the position looks best
    Greedy,
    /// Monte Carlo tree search, over guesses at the hidden cards
    Mcts(Effort),
    /// Best play wherever a solver reaches, and elsewhere the search of mcts
    Perfect(Effort),
}

#[derive(Clone, Copy, Default, clap::Args)]
pub(crate) struct Effort {
    /// Search this many times a move, whatever the clock says: the same moves on any machine
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    iterations: Option<u32>,
    /// Think no longer than this about a move, such as 100ms [default: what the clock allows]
    #[arg(long, value_parser = humantime::parse_duration, conflicts_with = "iterations")]
    time: Option<Duration>,
}
