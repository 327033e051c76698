//! Carries a league's results over to its bots' new names: after a renaming, and in a ladder, where
//! a changed bot becomes a new version.

use std::{collections::HashMap, path::Path};

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{manifest::Manifest, resume::change};
use crate::{
    record::{LogReader, replace_file_with},
    roster::BotEntry,
};

/// Each old name leads to its new one.
pub(super) type Renamings = HashMap<String, String>;

/// Gives the bots of `earlier` the names that they have in `bots`.
pub(super) fn rename(earlier: &mut Manifest, bots: &[BotEntry]) -> Result<Renamings> {
    let taken = Vec::from_iter(earlier.all_bots().map(|bot| bot.name.clone()));
    let mut renamings = Renamings::new();
    for old in earlier.settings.bots.iter_mut().chain(&mut earlier.state.withdrawn) {
        let is_renamed = |new: &&BotEntry| {
            new.schedule_name() == old.original_family() && new.name != old.family()
        };
        let Some(new) = bots.iter().find(is_renamed) else { continue };
        let name = old.name.clone();
        old.rename(&new.name);
        ensure!(
            !taken.contains(&old.name),
            "cannot rename `{name}`: `{}` has matches of its own; if that bot is renamed too, run the league between the two renamings",
            old.name
        );
        renamings.insert(name, old.name.clone());
    }
    for name in earlier.settings.plan.challengers.iter_mut().chain(&mut earlier.state.redoing) {
        *name = renamings.get(name).unwrap_or(name).clone();
    }
    Ok(renamings)
}

/// Writes the new names into the log. The rest of each line stays as it is.
pub(super) fn rename_in_log(log: &Path, renamings: &Renamings) -> Result<()> {
    #[derive(Deserialize)]
    struct Seats<'a> {
        #[serde(borrow)]
        bots: Vec<&'a RawValue>,
    }
    if renamings.is_empty() {
        return Ok(());
    }
    let mut reader = LogReader::open(log)?;
    replace_file_with(log, |out| {
        while let Some(line) = reader.next_line()? {
            let mut text = line.text.to_owned();
            for name in line.parse::<Seats>()?.bots.iter().rev().map(|name| name.get()) {
                if let Some(new) = renamings.get(&serde_json::from_str::<String>(name)?) {
                    let start = name.as_ptr().addr() - line.text.as_ptr().addr();
                    text.replace_range(start..start + name.len(), &serde_json::to_string(new)?);
                }
            }
            writeln!(out, "{text}")?;
        }
        Ok(())
    })?;
    renamings
        .iter()
        .for_each(|(old, new)| tracing::info!("the matches of {old} are now those of {new}"));
    Ok(())
}

/// Numbers the bots that have snapshots, in the order in which they have joined.
pub(super) fn note_order_of_joining(earlier: Option<&Manifest>, bots: &mut [BotEntry]) {
    let known = earlier.into_iter().flat_map(Manifest::all_bots).filter_map(|bot| bot.joined);
    let mut unused = known.max().map_or(0, |last| last + 1)..;
    for bot in bots.iter_mut().filter(|bot| bot.snapshot.is_some()) {
        bot.joined = earlier.and_then(|it| it.bot(&bot.name)?.joined).or_else(|| unused.next());
    }
}

/// Returns each of a ladder's `bots` as the version that it is: one that has played before, or else
/// the next.
pub(super) fn as_versions(earlier: &Manifest, bots: &[BotEntry]) -> Vec<BotEntry> {
    let as_version = |bot: &BotEntry| {
        let relatives = earlier.all_bots().filter(|old| old.family() == bot.name);
        let mut known = relatives.map(|old| (old, bot.as_version(old.version)));
        if let Some((_, same)) = known.find(|(old, new)| change(old, new).is_none()) {
            return same;
        }
        let is_free = |new: &BotEntry| {
            earlier.bot(&new.name).is_none()
                && (new.version.is_none() || bots.iter().all(|it| it.name != new.name))
        };
        let numbers = [None].into_iter().chain((2..).map(Some));
        let new = numbers
            .map(|number| bot.as_version(number))
            .find(is_free)
            .expect("the numbers have no end");
        if new.version.is_some() {
            tracing::info!("{} has changed, and plays as {}", bot.name, new.name);
        }
        new
    };
    bots.iter().map(as_version).collect()
}
