//! Works out the cores and the memory that a shard needs.
//!
//! Slurm kills a process in a job that goes over its memory. If that hits a bot which is within
//! its own limit, the bot loses a match that it should not lose.

use std::{cmp::Reverse, env, iter};

use super::arguments::SbatchArgs;
use crate::{
    referee::MAX_IDLE, roster::BUILD_MEMORY, threads::CORE_VARIABLES, tournament::Tournament,
};

const MIB: u64 = 1 << 20;

/// Palestra itself gets this much for each match that it plays at a time.
const OWN_MEMORY: u64 = 256 * MIB;

/// A bot can go a little over its limit before Palestra notices, and its keeper needs memory too.
const SLACK_PER_BOT: u64 = 32 * MIB;

/// A bot without a `memory` limit counts as this much, in a league where others have one.
const UNLIMITED_BOT_MEMORY: u64 = 1024 * MIB;

/// Slurm tells a job its memory in one of these, in MiB.
const MEMORY_VARIABLES: [&str; 2] = ["SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU"];

/// Returns the `sbatch` options for a shard with `jobs` workers, each of which plays one match at
/// a time. Where the cluster's default will do, or the user has chosen, there is no option.
pub(super) fn sbatch_options(
    tournament: &Tournament,
    jobs: Option<usize>,
    user_args: &SbatchArgs,
) -> Vec<String> {
    let (bots, mut options) = (&tournament.bots, Vec::new());
    let cores = bots.iter().map(|bot| bot.limits.cores).max().unwrap_or(1) as u64;
    let cpus = jobs.unwrap_or(1) as u64 * cores;
    if jobs.is_some() || cores > 1 {
        options.push(format!("--cpus-per-task={cpus}"));
    }
    if let Some(playing) = worker_memory(tournament).filter(|_| !user_args.sets_memory) {
        // Before the first match, every core may be building a bot.
        let builds = bots.iter().any(|bot| bot.build.is_some());
        let building = if builds { BUILD_MEMORY + OWN_MEMORY } else { 0 };
        let mib = playing.div_ceil(cores).max(building).div_ceil(MIB);
        // Without `jobs`, there are as many workers as fit the cores, so memory must grow with them.
        options.push(match jobs {
            Some(_) => format!("--mem={}M", mib.saturating_mul(cpus)),
            None => format!("--mem-per-cpu={mib}M"),
        });
    }
    options
}

/// Returns the most memory that one worker and its bots may hold while every bot keeps its limit.
/// Returns `None` if no bot has a limit.
fn worker_memory(Tournament { plan, games, bots, .. }: &Tournament) -> Option<u64> {
    let seats = plan.games.iter().map(|game| game.players).max().unwrap_or(0);
    let reuses_processes = !plan.restart && !plan.sandbox;
    let hides_cards = games.iter().any(|game| game.setup.has_secret_seed());
    // Where cards are hidden, a bot has a process for each rotation of the seats.
    let processes_per_bot = if reuses_processes && hides_cards { seats } else { 1 };
    let mut processes = Vec::from_iter(bots.iter().flat_map(|bot| {
        // A scratch folder may be in memory.
        let scratch = if plan.sandbox { bot.limits.scratch } else { 0 };
        let memory = bot.limits.memory.unwrap_or(UNLIMITED_BOT_MEMORY);
        let total = memory.saturating_add(scratch).saturating_add(SLACK_PER_BOT);
        iter::repeat_n(total, processes_per_bot)
    }));
    processes.sort_by_key(|&memory| Reverse(memory));
    processes.truncate(if reuses_processes { seats + MAX_IDLE } else { seats });
    let total = processes.into_iter().fold(OWN_MEMORY, u64::saturating_add);
    bots.iter().any(|bot| bot.limits.memory.is_some()).then_some(total)
}

/// Returns the variables that tell a Slurm job what it has been given.
pub(super) fn allocation_variables() -> impl Iterator<Item = &'static str> {
    CORE_VARIABLES.into_iter().chain(MEMORY_VARIABLES)
}

/// Lowers `jobs` to the number of workers that fit the memory of the Slurm job that this is.
///
/// A cluster with a `MaxMemPerCPU` answers a large request with more cores than were asked for, and
/// a worker on each of them would need more memory than the job has.
pub(crate) fn jobs_within_memory(tournament: &Tournament, jobs: usize) -> usize {
    let [per_node, per_cpu] = MEMORY_VARIABLES.map(|name| env::var(name).ok()?.parse::<u64>().ok());
    let cpus = CORE_VARIABLES.iter().find_map(|name| env::var(name).ok()?.parse().ok());
    let given = per_node.or(per_cpu.map(|mib| mib.saturating_mul(cpus.unwrap_or(1))));
    // A memory of 0 means all of the node's.
    let Some(given) = given.filter(|&mib| mib > 0) else { return jobs };
    let Some(needed) = worker_memory(tournament).map(|it| it.div_ceil(MIB)) else { return jobs };
    let fitting = (given / needed) as usize;
    if fitting == 0 {
        tracing::warn!(
            "Slurm gave this job {given} MiB, and its bots may use {needed} MiB within their \
             limits; a bot that Slurm kills loses its match, so ask for more memory"
        );
    } else if fitting < jobs {
        tracing::info!("Slurm gave this job {given} MiB, which is enough for --jobs {fitting}");
    }
    jobs.min(fitting.max(1))
}
