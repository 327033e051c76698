//! Gives each entry the name under which it plays.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, ensure};

use super::Aliases;
use crate::{
    class::download::HandIn,
    league::Manifest,
    roster::{Bot, check_name, free_name},
    tournament::CourseSystem,
};

pub(in crate::class) struct EntryName {
    pub name: String,
    /// An alias from the roster comes with the drawn one. The entry's deals are made from that, so
    /// the roster's can change at any time.
    pub original_name: Option<String>,
}

/// Each hand-in comes with the alias that the roster gives it, or with "".
pub(in crate::class) fn alias_names(
    hand_ins: &[(HandIn, String)],
    aliases: &mut Aliases,
    listed: &[Bot],
) -> Result<Vec<EntryName>> {
    let chosen = hand_ins.iter().map(|(_, alias)| alias).filter(|alias| !alias.is_empty());
    listed.iter().map(|bot| &bot.name).chain(chosen).for_each(|name| aliases.reserve(name));
    let mut taken = HashSet::<_>::from_iter(listed.iter().map(|bot| bot.name.clone()));
    let mut names = Vec::new();
    for (hand_in, chosen) in hand_ins {
        let drawn = aliases.of(&hand_in.key);
        let name = if chosen.is_empty() { &drawn } else { chosen }.clone();
        check_name(&name)?;
        ensure!(
            taken.insert(name.clone()),
            "two bots would be named `{name}`; change that alias on the roster"
        );
        names.push(EntryName { original_name: Some(drawn).filter(|drawn| *drawn != name), name });
    }
    Ok(names)
}

/// Returns the drawn aliases that have played in a league, each under its entry's key.
pub(in crate::class) fn played_aliases(league: &Manifest) -> BTreeMap<String, String> {
    let class = league.state.class.iter().filter(|_| league.settings.plan.aliases);
    let played = class.flat_map(|class| &class.entries).filter_map(|entry| {
        let bot = league.all_bots().find(|bot| bot.family() == entry.name)?;
        Some((entry.key.clone(), bot.original_family().to_owned()))
    });
    played.collect()
}

/// Without aliases, an entry has the name of its folder, or else that of its student.
pub(in crate::class) fn own_names(
    hand_ins: &[(HandIn, String)],
    system: Option<CourseSystem>,
    listed: &[Bot],
) -> Vec<EntryName> {
    let mut taken = HashSet::<_>::from_iter(listed.iter().map(|bot| bot.name.clone()));
    let name = |(hand_in, _): &(HandIn, String)| {
        let own = match (&hand_in.students[..], system) {
            ([student], Some(_)) => student.to_string(),
            _ => hand_in.key.clone(),
        };
        let name = free_name(&own, |name| taken.contains(name));
        taken.insert(name.clone());
        EntryName { name, original_name: None }
    };
    hand_ins.iter().map(name).collect()
}
