//! Joins the results folders of a tournament's shards into one league.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};

use super::merged_log::{MergedLog, ReplacedLines};
use crate::{
    league::{LoggedMatches, Manifest, ResultsFolder, audit, resume::excess},
    record::replace_file_with,
    text::count,
    tournament::Shard,
};

/// Why some of a shard's matches are not in the merged folder.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum IncompleteShard {
    /// The shard is not among the folders.
    Missing,
    Unfinished,
    /// The shard reached the tournament's `time_limit`.
    OutOfTime,
}

/// The shards whose matches are not all in the merged folder, by the reason.
pub(crate) type IncompleteShards = BTreeMap<IncompleteShard, Vec<Shard>>;

/// What a merge has made.
pub(crate) struct Merged {
    /// The merged folder stays locked, so that its tables can be written too.
    pub folder: ResultsFolder,
    /// This is `None` if the league is complete.
    pub gaps: Option<IncompleteShards>,
}

/// A folder to take matches from. It is only read, so its shard may still be playing.
struct Source<'a> {
    dir: &'a Path,
    manifest: Manifest,
}

/// Adds the matches in `dirs` to those in `out`. If another run has `out`, this waits for up to
/// `lock_timeout`.
pub(crate) fn merge(dirs: &[PathBuf], out: &Path, lock_timeout: Duration) -> Result<Merged> {
    // The run that has the folder may be changing the shards, so they are read after the wait.
    // A new folder is made only once they have proved to fit.
    let lock = || ResultsFolder::lock(out, lock_timeout);
    let existing_folder = out.exists().then(lock).transpose()?;
    let mut sources = dirs.iter().map(|dir| Source::read(dir)).collect::<Result<Vec<_>>>()?;
    // The first copy of a match is kept, and which is first must not depend on the arguments.
    sources.sort_by_key(|it| (it.manifest.settings.shard.map(|shard| shard.number), it.dir));
    let shards = common_manifest(&sources)?;
    let replaced = ReplacedLines::read(&Vec::from_iter(sources.iter().map(|source| source.dir)))?;
    let folder = existing_folder.map_or_else(lock, Ok)?;
    let mut manifest = merged_manifest(&folder, shards, &replaced)?;

    let mut merged_log = MergedLog::new(out, &replaced);
    let earlier_matches = replace_file_with(&folder.log(), |log| {
        merged_log.add_earlier_matches(log)?;
        let earlier_matches = merged_log.match_count();
        sources.iter().try_for_each(|source| merged_log.add_folder(source.dir, log))?;
        folder.check_still_locked()?;
        // The settings go first, so that no crash leaves matches without their settings.
        manifest.write(out)?;
        Ok(earlier_matches)
    })?;
    let (matches, logged) = (merged_log.match_count(), &mut merged_log.logged);
    let added = matches - earlier_matches;
    tracing::info!("merged {} ({added} new)", count(matches, "match", "matches"));
    logged.index();

    let whole = audit(&manifest, logged)?;
    let gaps = (whole.missing > 0).then(|| gaps(&sources, &manifest, logged)).transpose()?;
    match &gaps {
        None => manifest.state.redoing.clear(),
        Some(gaps) if gaps.keys().eq([&IncompleteShard::OutOfTime]) => {
            manifest.outcome.cut_after_deals = Some(whole.unbroken_deals);
        }
        Some(_) => {}
    }
    manifest.outcome.is_incomplete = gaps.is_some();
    manifest.write(out)?;
    Ok(Merged { folder, gaps })
}

impl<'a> Source<'a> {
    fn read(dir: &'a Path) -> Result<Self> {
        ensure!(dir.is_dir(), "{} is not a folder", dir.display());
        let manifest = Manifest::read(dir)?.with_context(|| {
            format!("{} is not a results folder: it has no league.json", dir.display())
        })?;
        let format = manifest.settings.plan.format;
        ensure!(
            !format.follows_results(),
            "{} is a {format}, whose schedule depends on its own results, so it cannot be merged",
            dir.display()
        );
        Ok(Self { dir, manifest })
    }
}

/// Returns the sources' manifest, or an error that names how two of them differ.
fn common_manifest(sources: &[Source]) -> Result<Manifest> {
    let (first, rest) = sources.split_first().context("there is nothing to merge")?;
    let mut common = first.manifest.clone();
    for other in rest {
        let (first, next) = ((first.dir, &common), (other.dir, &other.manifest));
        for ((a, part), (b, whole)) in [(next, first), (first, next)] {
            if let Some(what) = excess(part, whole) {
                let (a, b) = (a.display(), b.display());
                bail!(
                    "{a} and {b} are not of one tournament: {a} was played with {what}; if a bot \
                     has changed, run every shard with --redo"
                );
            }
        }
        keep_known_builds(&mut common, &other.manifest);
    }
    Ok(common)
}

/// Turns the shards' `manifest` into the one that the merged folder gets.
fn merged_manifest(
    folder: &ResultsFolder,
    mut manifest: Manifest,
    replaced: &ReplacedLines,
) -> Result<Manifest> {
    let out = folder.path();
    if let Some(mut earlier) = folder.manifest()? {
        adopt_redone_bots(&mut earlier, &manifest, &replaced.fully_replaced_bots(out)?);
        manifest = wider(earlier, manifest).with_context(|| {
            format!("{} holds another tournament; pass another --out", out.display())
        })?;
    }
    // These two hold for a folder that has no matches yet, too.
    if let Some(Manifest { settings, state, .. }) = Manifest::read(out)? {
        let out = out.display();
        ensure!(settings.shard.is_none(), "{out} is a shard; merge into another folder");
        manifest.state.redoing.retain(|name| !state.redoing.contains(name));
        manifest.state.redoing.extend(state.redoing);
    }
    manifest.settings.shard = None;
    manifest.state.is_submitted = false;
    manifest.outcome.cut_after_deals = None;
    Ok(manifest)
}

/// No match of the `redone` bots stays in the merged folder, so the shards say what they now are.
fn adopt_redone_bots(earlier: &mut Manifest, shards: &Manifest, redone: &BTreeSet<String>) {
    earlier.state.withdrawn.retain(|bot| !redone.contains(&bot.name));
    let bots = &mut earlier.settings.bots;
    bots.retain(|bot| !redone.contains(&bot.name) || shards.bot(&bot.name).is_some());
    for bot in bots {
        if let Some(new) = shards.bot(&bot.name).filter(|_| redone.contains(&bot.name)) {
            bot.clone_from(new);
        }
    }
}

/// Returns the manifest that covers the other. The merged folder may be from before the
/// tournament grew, or it may have grown since the shards were played.
fn wider(earlier: Manifest, shards: Manifest) -> Result<Manifest> {
    let (mut wide, narrow) = match (excess(&earlier, &shards), excess(&shards, &earlier)) {
        (None, _) => (shards, earlier),
        (_, None) => (earlier, shards),
        (Some(what), _) => bail!("it was played with {what}"),
    };
    keep_known_builds(&mut wide, &narrow);
    for bot in &mut wide.settings.bots {
        bot.extra_deals = narrow.bot(&bot.name).map_or(0, |it| it.extra_deals).max(bot.extra_deals);
    }
    if wide.settings.plan.grading != narrow.settings.plan.grading {
        tracing::warn!(
            "the shards and the merged folder have different [[grades]]; run the tournament file \
             with this folder as --out, to grade by its rules"
        );
    }
    Ok(wide)
}

/// Adds what only `other` knows about the builds that played: its withdrawn bots, whose matches are
/// merged too, and the source files that a folder from the first release does not list.
fn keep_known_builds(merged: &mut Manifest, other: &Manifest) {
    for bot in merged.settings.bots.iter_mut().filter(|bot| bot.sources.is_none()) {
        bot.sources = other.bot(&bot.name).and_then(|known| known.sources.clone());
    }
    for bot in &other.state.withdrawn {
        if merged.bot(&bot.name).is_none() {
            merged.state.withdrawn.push(bot.clone());
        }
    }
}

/// Finds the shards that have matches missing from the merged folder.
fn gaps(sources: &[Source], merged: &Manifest, logged: &LoggedMatches) -> Result<IncompleteShards> {
    let manifests = || sources.iter().map(|source| &source.manifest);
    let is_whole = |manifest: &Manifest| audit(manifest, logged).map(|audit| audit.missing == 0);
    let counts = manifests().filter_map(|manifest| Some(manifest.settings.shard?.count));
    let mut gaps = IncompleteShards::new();
    for shard in Shard::all(counts.max().unwrap_or(0)) {
        let gap = match manifests().find(|manifest| manifest.settings.shard == Some(shard)) {
            _ if is_whole(&merged.with_shard(Some(shard)))? => continue,
            None => IncompleteShard::Missing,
            Some(own) if own.outcome.cut_after_deals.is_some() && is_whole(own)? => {
                IncompleteShard::OutOfTime
            }
            Some(_) => IncompleteShard::Unfinished,
        };
        gaps.entry(gap).or_default().push(shard);
    }
    Ok(gaps)
}
