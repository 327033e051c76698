//! Takes a knockout's entrants, and their seeds, from the results of a league.

use std::{collections::HashSet, path::Path};

use anyhow::{Context, Result, bail, ensure};

use super::{LoggedMatches, Manifest, audit, placings};
use crate::{
    standings::Standings,
    text::{count, listed},
    tournament::Tournament,
};

/// Keeps the bots that qualify, best first, if the tournament has a `seeding`.
pub(crate) fn seed_entrants(tournament: &mut Tournament) -> Result<()> {
    let Some(seeding) = tournament.seeding.take() else { return Ok(()) };
    let (path, top) = (&seeding.results, seeding.top.unwrap_or(usize::MAX));
    let cannot_seed = || format!("cannot take the `seeding` from {}", path.display());
    let manifest = Manifest::read(path).with_context(cannot_seed)?;
    let ranking = ranking(path, manifest.as_ref()).with_context(cannot_seed)?;

    let known = HashSet::<_>::from_iter(tournament.names());
    let (mut entrants, mut absent) = (Vec::<&(usize, String)>::new(), Vec::new());
    for ranked @ (place, name) in &ranking {
        match (known.contains(name.as_str()), entrants.get(top - 1)) {
            (true, None) => entrants.push(ranked),
            (false, None) => absent.push(name.clone()),
            (true, Some((last_place, last))) if place == last_place => tracing::warn!(
                "{name} is level with {last} in the league, but only {last} is in the top {top}"
            ),
            (_, Some(_)) => {}
        }
    }
    ensure!(
        entrants.len() >= seeding.top.unwrap_or(2),
        "{}: it ranks {} of this file, and the knockout needs {}; bots are matched by name",
        cannot_seed(),
        count(entrants.len(), "bot", "bots"),
        seeding.top.unwrap_or(2)
    );
    if !absent.is_empty() {
        let absent = listed(absent.iter().cloned());
        tracing::warn!("the knockout has no bot that can play for {absent}, so the next move up");
    }
    let is_ranked = |name: &&str| ranking.iter().any(|(_, ranked)| ranked == name);
    let unranked = tournament.names().into_iter().filter(|name| !is_ranked(name));
    let unranked = listed(unranked.map(String::from));
    if !unranked.is_empty() {
        tracing::warn!("the knockout leaves out {unranked}, whom the league does not rank");
    }

    let seed = |name: &str| entrants.iter().position(|(_, entrant)| entrant == name);
    tournament.bots.retain(|bot| seed(&bot.name).is_some());
    tournament.bots.sort_by_key(|bot| seed(&bot.name));
    tournament.set_aside.retain(|entry| absent.contains(&entry.name));
    let stem = || path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    tournament.plan.seeded_from = Some(manifest.map_or_else(stem, |it| it.settings.name));
    tournament.private.push(seeding.results);
    Ok(())
}

/// Returns the league's bots with their places, best first. They are its placings if it has one
/// event, and otherwise its ranks by rating.
fn ranking(path: &Path, manifest: Option<&Manifest>) -> Result<Vec<(usize, String)>> {
    let standings = Standings::of_folder(path)?;
    if let Some(manifest) = manifest {
        let plan = &manifest.settings.plan;
        let placings = placings(path, manifest, &standings)?;
        let is_finished = match plan.format.has_events() {
            true => placings.len() == plan.games.len(),
            false => audit(manifest, &LoggedMatches::read(path)?)?.missing == 0,
        };
        ensure!(is_finished, "that league is unfinished; run it to its end first");
        ensure!(manifest.settings.shard.is_none(), "that is one shard; merge the shards first");
        if let [only] = &placings[..] {
            return Ok(only.bots.iter().map(|bot| (bot.place, bot.name.clone())).collect());
        }
    }
    let bots = match (&standings.overall, &standings.tables[..]) {
        (Some(overall), _) => &overall.bots,
        (None, []) => bail!("it has no matches"),
        (None, [table]) if table.bots.iter().all(|bot| bot.pool == 0) => &table.bots,
        _ => bail!("its bots cannot all be compared, since some groups never played each other"),
    };
    // A ladder rates each version of a bot, and the one that still plays stands for the bot.
    let name_in_file = |name: &str| match manifest {
        Some(ladder) if ladder.settings.plan.format.is_open_ended() => {
            let playing = ladder.settings.bots.iter().find(|bot| bot.name == name);
            playing.map(|bot| bot.family().to_owned())
        }
        _ => Some(name.to_owned()),
    };
    Ok(bots.iter().filter_map(|bot| Some((bot.rank, name_in_file(&bot.name)?))).collect())
}
