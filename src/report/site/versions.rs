//! Finds the versions of each bot in a table, for the plot of strength by version.

use std::collections::BTreeMap;

use crate::{league::Manifest, standings::Standing};

/// Returns the rows of each bot that has several versions, oldest first. A ladder's versions share
/// a name, and all the snapshots of `palestra add` count as versions of one bot.
pub(super) fn lineages<'a>(manifest: &Manifest, rows: &'a [Standing]) -> Vec<Vec<&'a Standing>> {
    let mut bots = Vec::from_iter(manifest.all_bots());
    bots.sort_by_key(|bot| (bot.joined, bot.version));
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for bot in bots {
        let family = bot.snapshot.is_none().then(|| bot.family());
        families.entry(family).or_default().extend(rows.iter().find(|row| row.name == bot.name));
    }
    families.into_values().filter(|versions| versions.len() > 1).collect()
}
