//! Joins the results folders of a tournament's shards into one league.

use std::{
    collections::HashSet,
    hash::BuildHasher,
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use foldhash::quality::FixedState;
use serde::Deserialize;

use crate::{
    league::{LoggedMatches, Manifest, ResultsFolder, audit, replaced_files, resume::excess},
    record::{LOG_FILE, LogReader, copy_debug, for_each_line, replace_file_with},
    tournament::Shard,
};

pub(crate) struct Merged {
    pub matches: u64,
    /// Those that the merged folder did not have before.
    pub added: u64,
    /// The shards whose matches are not all there.
    pub gaps: Vec<(Shard, Gap)>,
    pub is_complete: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Gap {
    /// It is not among the folders.
    Missing,
    Unfinished,
    /// It reached the tournament's `time_limit`.
    OutOfTime,
}

/// A folder to take matches from. It is only read, so its shard may still be playing.
struct Source<'a> {
    dir: &'a Path,
    manifest: Manifest,
}

/// Adds the matches in `dirs` to those in `out`.
pub(crate) fn merge(dirs: &[PathBuf], out: &Path) -> Result<Merged> {
    let mut sources = dirs.iter().map(|dir| Source::read(dir)).collect::<Result<Vec<_>>>()?;
    // Of a repeated match the first is kept, which must not depend on the arguments' order.
    sources.sort_by_key(|source| {
        (source.manifest.settings.shard.map(|shard| shard.number), source.dir)
    });
    let mut manifest = common_manifest(&sources)?;
    let folder = ResultsFolder::lock(out, Duration::ZERO)?;
    if let Some(earlier) = folder.manifest()? {
        ensure!(
            earlier.settings.shard.is_none(),
            "{} is a shard; merge into another folder",
            out.display()
        );
        manifest = wider(earlier, manifest).with_context(|| {
            format!("{} holds another tournament; pass another --out", out.display())
        })?;
    }
    manifest.settings.shard = None;
    manifest.outcome.cut_after_deals = None;

    let mut union = Union::default();
    let put_away: Vec<_> = sources
        .iter()
        .flat_map(|source| replaced_files(source.dir).take_while(|file| file.exists()))
        .collect();
    for_each_line(&put_away, |line| {
        union.replaced.insert(line.identity());
        Ok(())
    })?;
    let earlier_matches = replace_file_with(&folder.log(), |log| {
        union.take(out, out, log)?;
        let earlier_matches = union.matches;
        sources.iter().try_for_each(|source| union.take(source.dir, out, log))?;
        // Before the log is in place, so that no crash leaves matches without their settings.
        manifest.write(out)?;
        Ok(earlier_matches)
    })?;
    let Union { mut finished, matches, .. } = union;
    finished.index();

    let whole = audit(&manifest, &finished)?;
    let is_complete = whole.missing == 0;
    let gaps = if is_complete { Vec::new() } else { gaps(&sources, &manifest, &finished)? };
    if is_complete {
        manifest.state.redoing.clear();
    } else if !gaps.is_empty() && gaps.iter().all(|(_, gap)| *gap == Gap::OutOfTime) {
        manifest.outcome.cut_after_deals = Some(whole.unbroken_deals);
    }
    manifest.write(out)?;
    Ok(Merged { matches, added: matches - earlier_matches, gaps, is_complete })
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

fn common_manifest(sources: &[Source]) -> Result<Manifest> {
    let (first, rest) = sources.split_first().context("there is nothing to merge")?;
    let mut common = first.manifest.clone();
    for other in rest {
        for (a, b) in [(other, first), (first, other)] {
            if let Some(what) = excess(&a.manifest, &b.manifest) {
                let (a, b) = (a.dir.display(), b.dir.display());
                bail!("{a} and {b} are not of one tournament: {a} was played with {what}");
            }
        }
        keep_withdrawn(&mut common, &other.manifest);
    }
    Ok(common)
}

/// The merged folder may be from before the tournament grew, or may have been played on since.
fn wider(earlier: Manifest, shards: Manifest) -> Result<Manifest> {
    let (mut wide, narrow) = match (excess(&earlier, &shards), excess(&shards, &earlier)) {
        (None, _) => (shards, earlier),
        (_, None) => (earlier, shards),
        (Some(what), _) => bail!("it was played with {what}"),
    };
    keep_withdrawn(&mut wide, &narrow);
    Ok(wide)
}

/// Their matches come along, so their builds must stay on record.
fn keep_withdrawn(merged: &mut Manifest, other: &Manifest) {
    for bot in &other.state.withdrawn {
        if merged.bot(&bot.name).is_none() {
            merged.state.withdrawn.push(bot.clone());
        }
    }
}

/// What is remembered of the lines that have gone into the merged log.
#[derive(Default)]
struct Union {
    /// Hashes of the ids.
    seen: HashSet<u64>,
    /// The lines that a shard has redone, and keeps beside its log.
    replaced: HashSet<u64>,
    finished: LoggedMatches,
    matches: u64,
}

impl Union {
    /// Copies the new matches of `dir` to `log`, and their debug output to `out`.
    fn take(&mut self, dir: &Path, out: &Path, log: &mut dyn Write) -> Result<()> {
        #[derive(Deserialize)]
        struct Outline {
            id: String,
            ranks: Vec<u32>,
        }
        if !dir.join(LOG_FILE).exists() {
            return Ok(());
        }
        let mut reader = LogReader::open(dir)?;
        while let Some(line) = reader.next_line()? {
            let Outline { id, ranks } = line.parse()?;
            let is_stale =
                dir == out && !self.replaced.is_empty() && self.replaced.contains(&line.identity());
            if !is_stale && self.seen.insert(FixedState::default().hash_one(&id)) {
                writeln!(log, "{}", line.text)?;
                self.finished.add(&id, &ranks, None);
                self.matches += 1;
                if dir != out {
                    (0..ranks.len()).try_for_each(|seat| copy_debug(dir, out, &id, seat))?;
                }
            }
        }
        Ok(())
    }
}

fn gaps(
    sources: &[Source],
    merged: &Manifest,
    finished: &LoggedMatches,
) -> Result<Vec<(Shard, Gap)>> {
    let counts = sources.iter().filter_map(|source| Some(source.manifest.settings.shard?.count));
    let mut gaps = Vec::new();
    for shard in Shard::all(counts.max().unwrap_or(0)) {
        if audit(&merged.with_shard(Some(shard)), finished)?.missing == 0 {
            continue;
        }
        let gap = match sources.iter().find(|source| source.manifest.settings.shard == Some(shard))
        {
            None => Gap::Missing,
            Some(Source { manifest, .. })
                if manifest.outcome.cut_after_deals.is_some()
                    && audit(manifest, finished)?.missing == 0 =>
            {
                Gap::OutOfTime
            }
            Some(_) => Gap::Unfinished,
        };
        gaps.push((shard, gap));
    }
    Ok(gaps)
}
