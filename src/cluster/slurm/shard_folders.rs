//! Keeps the shards' results folders in step with the league that is being submitted.

use std::{collections::BTreeMap, fs, path::PathBuf, time::Duration};

use anyhow::{Context, Result, bail, ensure};

use super::{Request, match_copies::MatchCopies, script::shard_folder};
use crate::{
    league::{
        League, Manifest, ResultsFolder, audit, has_matches,
        resume::{excess, reconcile},
    },
    seed::Seed,
    tournament::{Plan, Shard},
};

const WAIT_OR_CANCEL: &str = "wait for the queued shards, or cancel them";

pub(super) struct ShardFolders<'a> {
    request: &'a Request<'a>,
    /// These shards are in the queue, so their folders are left alone.
    queued: &'a [u32],
    /// Earlier submissions made these folders, and their settings must be kept: they have
    /// matches, or queued tasks will add some.
    binding: BTreeMap<PathBuf, Manifest>,
    /// Earlier submissions made these folders for another number of shards, and played nothing.
    obsolete: Vec<PathBuf>,
    /// This is the seed of the earlier submissions, if there were any.
    pub seed: Option<Seed>,
}

impl<'a> ShardFolders<'a> {
    pub fn read(request: &'a Request, queued: &'a [u32]) -> Result<Self> {
        let (mut binding, mut obsolete, mut any_seed) = (BTreeMap::new(), Vec::new(), None);
        for entry in fs::read_dir(request.dir)? {
            let dir = entry?.path();
            let Some(manifest) = Manifest::read(&dir)? else { continue };
            let is_named_for =
                |shard: &Shard| dir.ends_with(shard_folder(shard.number, shard.count));
            let Some(shard) = manifest.settings.shard.filter(is_named_for) else { continue };
            any_seed = Some(manifest.settings.seed);
            if has_matches(&dir) || !queued.is_empty() {
                ensure!(
                    shard.count == request.shards,
                    "this league was submitted as {count} shards; pass --slurm {count}, or \
                     another --out",
                    count = shard.count
                );
                binding.insert(dir, manifest);
            } else if shard.count != request.shards {
                obsolete.push(dir);
            }
        }
        let seed = binding.values().next().map(|manifest| manifest.settings.seed).or(any_seed);
        Ok(Self { request, queued, binding, obsolete, seed })
    }

    /// Refuses a new plan while shards are queued, before the merged folder takes that plan on.
    pub fn check_before_opening(&self, plan: &Plan) -> Result<()> {
        ensure!(
            self.queued.is_empty() || self.binding.values().all(|it| it.settings.plan == *plan),
            "this league was submitted with other settings; {WAIT_OR_CANCEL}"
        );
        Ok(())
    }

    /// Gives each shard that is not queued the league's settings and its share of the league's
    /// matches, and returns the shards that have more to play. `redoing` names the bots whose old
    /// matches an earlier submission has taken out already.
    pub fn update(&self, league: &League, redoing: &[String]) -> Result<Vec<u32>> {
        // Every folder is checked before the first one is changed.
        let mut updates = Vec::new();
        for shard in Shard::all(self.request.shards) {
            let dir = self.request.dir.join(shard_folder(shard.number, shard.count));
            let mut manifest = league.manifest().with_shard(Some(shard));
            let earlier = self.binding.get(&dir);
            if let Some(earlier) = earlier.filter(|_| !self.queued.is_empty())
                && let Some(what) =
                    excess(earlier, &manifest).or_else(|| excess(&manifest, earlier))
            {
                bail!("the queued shards and the file differ in {what}; {WAIT_OR_CANCEL}");
            }
            if self.queued.contains(&shard.number) {
                continue;
            }
            manifest.state.withdrawn.clear();
            let mut earlier = earlier.filter(|_| has_matches(&dir)).cloned();
            let mut redo = self.request.redo.to_vec();
            redo.retain(|name| earlier.as_ref().is_some_and(|it| it.bot(name).is_some()));
            // A shard that has finished forgets the redo, so only the merged folder's note counts.
            if let Some(earlier) = &mut earlier {
                earlier.state.redoing =
                    redo.iter().filter(|it| redoing.contains(it)).cloned().collect();
            }
            let outdated_bots = reconcile(earlier.as_ref(), &mut manifest, &redo, &dir)?;
            manifest.state.redoing.clear();
            manifest.state.is_submitted = true;
            updates.push((shard.number, dir, manifest, outdated_bots));
        }

        for dir in &self.obsolete {
            fs::remove_dir_all(dir).with_context(|| format!("cannot remove {}", dir.display()))?;
        }
        let (mut unfinished, mut copies) = (Vec::new(), MatchCopies::new(league.logged()));
        for (number, dir, manifest, outdated_bots) in updates {
            let folder = ResultsFolder::lock(&dir, Duration::ZERO)?;
            // This refuses matches whose settings are lost.
            folder.manifest()?;
            folder.move_matches_aside(&outdated_bots)?;
            manifest.write(&dir)?;
            let mut logged = folder.logged()?;
            copies.choose_for(dir, &manifest.settings, &mut logged)?;
            if audit(&manifest, &logged)?.missing > 0 {
                unfinished.push(number);
            }
        }
        copies.copy_from(self.request.dir)?;
        Ok(unfinished)
    }
}
