//! Submits a league to Slurm, as an array of shards and a job that merges them.
//!
//! Palestra keeps no list of past jobs. The shards' folders say what is unfinished, and Slurm's
//! queue says what is waiting or running.

mod arguments;
mod client;
mod match_copies;
mod resources;
mod script;
mod shard_folders;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};

use self::{
    arguments::SbatchArgs,
    client::{Queue, Sbatch},
    resources::WorkerNeeds,
    script::Scripts,
    shard_folders::ShardFolders,
};
pub(crate) use self::{client::JobId, resources::jobs_within_memory};
use crate::{
    league::{League, Manifest, ResultsFolder, audit},
    tournament::{Shard, Tournament},
};

/// How a tournament is to be played on the cluster.
pub(crate) struct Request<'a> {
    pub file: &'a Path,
    /// This is the merged results folder. The shards' folders are inside it.
    pub dir: &'a Path,
    pub shards: u32,
    /// At most this many shards run at a time.
    pub throttle: Option<u32>,
    /// Each shard plays this many matches at a time, if the user chose a number.
    pub jobs: Option<usize>,
    pub pin: bool,
    /// The matches of these bots are to be played again.
    pub redo: &'a [String],
    pub sbatch_args: &'a [String],
}

/// What is in Slurm's queue after a submission.
pub(crate) struct Submission {
    /// These shards were in the queue already.
    pub already_queued: Vec<u32>,
    /// This is the new array with its shards, if any shard needed submitting.
    pub array: Option<(JobId, Vec<u32>)>,
    /// Palestra gave `sbatch` these options for the array's cores and memory.
    pub resources: Vec<String>,
    /// This is `None` if an earlier merge job will still run after all the shards.
    pub merge: Option<JobId>,
    pub log_folder: PathBuf,
}

/// Submits whatever is neither finished nor in the queue. Returns `None` if the league is complete.
pub(crate) fn submit(mut tournament: Tournament, request: &Request) -> Result<Option<Submission>> {
    tournament.check(Some(Shard { number: 1, count: request.shards }))?;
    let user_args = SbatchArgs::parse(request.sbatch_args)?;
    client::check_array_size(request.shards)?;
    let needs = WorkerNeeds::of(&tournament);
    let memory = needs.memory_option(request.jobs).filter(|_| !user_args.sets_memory);
    let resources = Vec::from_iter(needs.cores_option(request.jobs).into_iter().chain(memory));

    let scripts = Scripts::new(request.dir)?;
    // While this lock is held, no other submission can add to the queue that is read next.
    let submission_lock = ResultsFolder::lock(&scripts.folder, Duration::ZERO)?;
    let queue = Queue::read(&scripts)?;
    let mut already_queued = Vec::from_iter(queue.tasks.iter().map(|(_, shard)| *shard));
    already_queued.sort_unstable();
    let folders = ShardFolders::read(request, &already_queued)?;
    folders.check_before_opening(&tournament.plan)?;

    let merged = Manifest::read(request.dir)?;
    tournament.seed =
        tournament.seed.or(folders.seed()).or(merged.as_ref().map(|it| it.settings.seed));
    let redoing = merged.map(|merged| merged.state.redoing).unwrap_or_default();
    ensure!(
        already_queued.is_empty() || request.redo.iter().all(|name| redoing.contains(name)),
        "--redo cannot start while shards are in the queue; wait for them, or cancel them"
    );
    // This builds the bots, so that a broken one is refused now and not hours later.
    let redo = if already_queued.is_empty() { request.redo } else { &[] };
    let league = League::open(tournament, request.dir, None, redo)?;
    if redo.is_empty() && audit(league.manifest(), league.logged())?.missing == 0 {
        return Ok(None);
    }
    let unfinished = folders.update(&league, &redoing)?;
    remember_redo(&league, request, &redoing)?;

    scripts.write(request, league.manifest())?;
    let league_name = league.manifest().settings.name.clone();
    let sbatch = Sbatch { league_name, scripts: &scripts, user_args: &user_args };
    let mut awaited = queue.merges.clone();
    awaited.extend(queue.tasks.iter().map(|(job, _)| job));
    let mut array = None;
    if !unfinished.is_empty() {
        let job = sbatch.submit_array(&unfinished, request.throttle, &resources)?;
        awaited.push(job);
        array = Some((job, unfinished));
    }
    // With `--wait`, the next step lasts until the merge job has had the folder.
    drop((league, submission_lock));
    let needs_merge = array.is_some() || !queue.ends_with_merge() || user_args.waits;
    let merge = needs_merge.then(|| sbatch.submit_merge(awaited)).transpose();
    let merge =
        merge.context("the merge job failed or was not submitted; run the same command again")?;
    Ok(Some(Submission { already_queued, array, resources, merge, log_folder: scripts.folder }))
}

/// Notes in the merged folder which bots are being redone, even if it has no match yet. Until a
/// merge completes the league, the same `--redo` then goes on instead of starting again.
fn remember_redo(league: &League, request: &Request, redoing: &[String]) -> Result<()> {
    let mut manifest = league.manifest().clone();
    let names = manifest.settings.bots.iter().map(|bot| bot.name.clone());
    manifest.state.redoing =
        names.filter(|name| request.redo.contains(name) || redoing.contains(name)).collect();
    manifest.write(request.dir)
}
