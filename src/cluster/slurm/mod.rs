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

use std::{io::Write, path::Path, time::Duration};

use anyhow::{Context, Result, ensure};

pub(crate) use self::resources::jobs_within_memory;
use self::{
    arguments::SbatchArgs,
    client::{Queue, Sbatch},
    script::Scripts,
    shard_folders::ShardFolders,
};
use crate::{
    league::{League, Manifest, Redo, ResultsFolder, audit},
    text::{listed, printable},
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

/// Submits whatever is neither finished nor in the queue, and tells of each job on `out`. Returns
/// `false` if the league is complete, so that there is nothing to submit.
pub(crate) fn submit(
    mut tournament: Tournament,
    request: &Request,
    out: &mut dyn Write,
) -> Result<bool> {
    ensure!(cfg!(unix), "Slurm needs Linux; on Windows, use --shard and `palestra merge`");
    tournament.check(Some(Shard { number: 1, count: request.shards }))?;
    let user_args = SbatchArgs::parse(request.sbatch_args)?;
    client::check_array_size(request.shards)?;
    let resources = resources::sbatch_options(&tournament, request.jobs, &user_args);

    let scripts = Scripts::new(request.dir)?;
    // While this lock is held, no other submission can add to the queue that is read next.
    let submission_lock = ResultsFolder::lock(&scripts.folder, Duration::ZERO)?;
    let queue = Queue::read(&scripts)?;
    let queued = Vec::from_iter(queue.tasks.keys().copied());
    let folders = ShardFolders::read(request, &queued)?;
    folders.check_before_opening(&tournament.plan)?;

    let merged = Manifest::read(request.dir)?;
    let merged_seed = merged.as_ref().map(|merged| merged.settings.seed);
    tournament.seed = tournament.seed.or(folders.seed).or(merged_seed);
    let redoing = merged.map(|merged| merged.state.redoing).unwrap_or_default();
    ensure!(
        queued.is_empty() || request.redo.iter().all(|name| redoing.contains(name)),
        "--redo cannot start while shards are in the queue; wait for them, or cancel them"
    );
    // This builds the bots, so that a broken one is refused now and not hours later.
    let redo = if queued.is_empty() { request.redo } else { &[] };
    let league = League::open(tournament, request.dir, None, Redo { names: redo, changed: false })?;
    if redo.is_empty() && audit(league.manifest(), league.logged())?.missing == 0 {
        return Ok(false);
    }
    let unfinished = folders.update(&league, &redoing)?;
    remember_redo(&league, request, &redoing)?;

    scripts.write(request, league.manifest())?;
    let league_name = league.manifest().settings.name.clone();
    let sbatch = Sbatch { league_name, scripts: &scripts, user_args: &user_args };
    let mut awaited = Vec::from_iter(queue.tasks.values().chain(&queue.merges).copied());
    if !queued.is_empty() {
        writeln!(out, "Still queued or running: {}.", shard_list(&queued, request.shards))?;
    }
    if !unfinished.is_empty() {
        let job = sbatch.submit_array(&unfinished, request.throttle, &resources)?;
        awaited.push(job);
        writeln!(out, "Submitted {} as job {job}.", shard_list(&unfinished, request.shards))?;
        if !resources.is_empty() {
            writeln!(out, "For each shard, Palestra asked for {}.", resources.join(" "))?;
        }
    }
    // With `--wait`, the next step lasts until the merge job has had the folder.
    drop((league, submission_lock));
    if unfinished.is_empty() && queue.ends_with_merge() && !user_args.waits {
        writeln!(out, "The merge is in the queue; there is nothing more to submit.")?;
    } else {
        let failure = "the merge job failed or was not submitted; run the same command again";
        let job = sbatch.submit_merge(awaited).context(failure)?;
        writeln!(out, "Submitted the merge as job {job}.")?;
    }
    let [dir, logs] = [request.dir, &scripts.folder].map(|it| printable(&it.to_string_lossy()));
    writeln!(out, "The results go to {dir}, and the jobs' output to {logs}.")?;
    Ok(true)
}

/// Returns words such as "shards 1 and 3 of 4".
fn shard_list(numbers: &[u32], count: u32) -> String {
    let noun = if numbers.len() == 1 { "shard" } else { "shards" };
    format!("{noun} {} of {count}", listed(numbers.iter().map(u32::to_string)))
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
