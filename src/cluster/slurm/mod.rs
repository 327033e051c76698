//! Hands a league to Slurm: an array of shards, and a job that merges them.
//!
//! Nothing is remembered of past jobs. The shards' folders say what is unfinished, and Slurm's
//! queue says what is under way.

mod client;
mod script;

use std::{
    fs,
    path::{self, Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};

pub(crate) use client::JobId;

use crate::{
    league::{League, Manifest, ResultsFolder, audit, has_matches, resume},
    tournament::{Shard, Tournament},
};
use client::Queued;
use script::Scripts;

/// How a tournament is to be played on the cluster.
pub(crate) struct Request<'a> {
    pub file: &'a Path,
    /// The merged results folder. The shards' own are inside it.
    pub dir: &'a Path,
    pub shards: u32,
    /// For each shard, if the user chose.
    pub jobs: Option<usize>,
    pub pin: bool,
    pub redo: &'a [String],
    pub sbatch_args: &'a [String],
}

pub(crate) enum Submitted {
    /// The merged folder has every match.
    Nothing,
    Jobs {
        /// The shards that an earlier submission still has in the queue.
        under_way: Vec<u32>,
        array: Option<(JobId, Vec<u32>)>,
        /// `None` where an earlier one still covers everything.
        merge: Option<JobId>,
        logs: PathBuf,
    },
}

/// Submits whatever is neither finished nor in the queue.
pub(crate) fn submit(mut tournament: Tournament, request: &Request) -> Result<Submitted> {
    tournament.check(Some(Shard { number: 1, count: request.shards }))?;
    client::check_arguments(request.sbatch_args)?;
    let dir = path::absolute(request.dir)?;
    let earlier = earlier_shards(&dir)?;
    let kept_seed = match earlier.first() {
        Some((_, shard)) => Some(shard.settings.seed),
        None => Manifest::read(&dir)?.map(|merged| merged.settings.seed),
    };
    tournament.seed = tournament.seed.or(kept_seed);
    // Before the folder takes on today's settings.
    let is_queued = !earlier.is_empty() && !client::queued(&Scripts::new(&dir)?)?.0.is_empty();
    for (folder, shard) in earlier.iter().filter(|(folder, _)| is_queued || has_matches(folder)) {
        let count = shard.settings.shard.map_or(request.shards, |shard| shard.count);
        ensure!(
            count == request.shards,
            "this league was submitted as {count} shards; pass --slurm {count}, or another --out"
        );
        ensure!(
            !is_queued || shard.settings.plan == tournament.plan,
            "{} was submitted with other settings; wait for the queued shards, or cancel them",
            folder.display()
        );
    }
    // This builds the bots, so that one that is broken is refused here, and not hours later.
    let league = League::open(tournament, &dir, None, request.redo)?;
    if audit(league.manifest(), league.logged())?.missing == 0 {
        return Ok(Submitted::Nothing);
    }

    let scripts = Scripts::new(&dir)?;
    // Again: the builds may have taken minutes, and only now does the lock keep other submissions out.
    let (tasks, merges) = client::queued(&scripts)?;
    let under_way: Vec<u32> = tasks.iter().filter_map(|task| task.index).collect();
    for (folder, shard) in &earlier {
        check_earlier(folder, shard, league.manifest(), request.shards, !tasks.is_empty())?;
    }
    let mut unfinished = Vec::new();
    for shard in Shard::all(request.shards).filter(|shard| !under_way.contains(&shard.number)) {
        let folder = dir.join(script::shard_folder(shard.number, shard.count));
        if !prepare(&folder, league.manifest().with_shard(Some(shard)))? {
            unfinished.push(shard.number);
        }
    }

    scripts.write(request, league.manifest())?;
    let mut awaited: Vec<_> = tasks.iter().chain(&merges).map(|Queued { job, .. }| *job).collect();
    let mut array = None;
    if !unfinished.is_empty() {
        let job = client::submit_array(&scripts, request, league.manifest(), &unfinished)?;
        awaited.push(job);
        array = Some((job, unfinished));
    }
    // The merge job needs the folder's lock, and may start at once.
    let name = league.manifest().settings.name.clone();
    drop(league);
    // A merge awaits only the jobs before it, and `--wait` needs a job of its own to wait for.
    let is_covered = merges.iter().any(|merge| tasks.iter().all(|task| task.job < merge.job));
    let waits = request.sbatch_args.iter().any(|word| client::is_wait(word));
    let merge = (array.is_some() || !is_covered || waits)
        .then(|| client::submit_merge(&scripts, request, &name, awaited))
        .transpose()
        .context("the merge job is not submitted; the same command tries again")?;
    Ok(Submitted::Jobs { under_way, array, merge, logs: scripts.folder })
}

/// The shards' folders that earlier submissions made in `dir`.
fn earlier_shards(dir: &Path) -> Result<Vec<(PathBuf, Manifest)>> {
    let mut shards = Vec::new();
    for entry in fs::read_dir(dir).into_iter().flatten() {
        let folder = entry?.path();
        let is_named = |manifest: &Manifest| {
            let name = manifest
                .settings
                .shard
                .map(|shard| script::shard_folder(shard.number, shard.count));
            name.is_some_and(|name| folder.ends_with(name))
        };
        if let Some(manifest) = Manifest::read(&folder)?.filter(is_named) {
            shards.push((folder, manifest));
        }
    }
    Ok(shards)
}

/// Refuses to go on from a shard of other settings, unless nothing has come of it, or will.
fn check_earlier(
    folder: &Path,
    earlier: &Manifest,
    now: &Manifest,
    shards: u32,
    is_queued: bool,
) -> Result<()> {
    let count = earlier.settings.shard.map_or(shards, |shard| shard.count);
    if has_matches(folder) || is_queued {
        let mut now = now.with_shard(earlier.settings.shard);
        resume::reconcile(Some(earlier), &mut now, &[], folder)?;
    } else if count != shards {
        fs::remove_dir_all(folder)
            .with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    Ok(())
}

/// Gives a shard's folder today's settings, and says whether it has all their matches.
fn prepare(dir: &Path, mut manifest: Manifest) -> Result<bool> {
    let folder = ResultsFolder::lock(dir, Duration::ZERO)?;
    manifest.state.withdrawn.clear();
    manifest.state.is_submitted = true;
    resume::reconcile(folder.manifest()?.as_ref(), &mut manifest, &[], dir)?;
    manifest.write(dir)?;
    Ok(audit(&manifest, &folder.logged()?)?.missing == 0)
}
