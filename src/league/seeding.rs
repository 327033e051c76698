//! Takes a knockout's entrants, and their seeds, from the results of a league.

use std::{collections::HashSet, path::Path};

use anyhow::{Context, Result, bail, ensure};

use super::{LoggedMatches, Manifest, audit::audit_deals, placings, without_extra_deals};
use crate::{
    record::{LOG_FILE, MANIFEST_FILE},
    roster::{Bot, Origin, Roster},
    standings::{Placings, Standings},
    text::{count, listed},
    tournament::{Class, FormatKind, Tournament},
};

const UNFINISHED: &str = "that league is unfinished; run it to its end first";

/// Keeps the bots that qualify, best first, if the tournament has a `seeding`. The other bots that
/// the league ranks become its reserves.
pub(crate) fn seed_entrants(tournament: &mut Tournament) -> Result<()> {
    let Some(mut seeding) = tournament.seeding.take() else { return Ok(()) };
    let (path, top) = (results_folder_or_log(&seeding.results), seeding.top.unwrap_or(usize::MAX));
    let cannot_seed = || format!("cannot take the `seeding` from {}", seeding.results.display());
    let is_tournament_file = path.extension().is_some_and(|ending| ending == "toml");
    ensure!(!is_tournament_file, "{}; name that league's results folder", cannot_seed());
    let manifest = Manifest::read(path).with_context(cannot_seed)?;
    let mut ranking = ranking(path, manifest.as_ref()).with_context(cannot_seed)?;
    let class_of_league = manifest.as_ref().and_then(|league| league.state.class.as_ref());
    if let Some((earlier, class)) = class_of_league.zip(tournament.class.as_ref()) {
        ranking.iter_mut().for_each(|(_, name)| *name = present_name(name, earlier, class));
    }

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
        "{}: it ranks {} of this file, and the knockout needs {}; lower `top`, or check the names, by which bots are matched",
        cannot_seed(),
        count(entrants.len(), "bot", "bots"),
        seeding.top.unwrap_or(2)
    );
    // The final of a class is meant to go without the teacher's bots.
    let is_teachers = |name: &str| {
        manifest.as_ref().and_then(|it| it.bot(name)).is_some_and(|bot| !bot.submitted)
    };
    absent.retain(|name| tournament.class.is_none() || !is_teachers(name));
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

    let seed = |name: &str| ranking.iter().position(|(_, ranked)| ranked == name);
    tournament.bots.retain(|bot| seed(&bot.name).is_some());
    tournament.bots.sort_by_key(|bot| seed(&bot.name));
    tournament.set_aside.retain(|entry| absent.contains(&entry.name));
    tournament.class.iter_mut().for_each(|class| class.absent.clear());
    let stem = || path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    tournament.plan.seeded_from = Some(manifest.map_or_else(stem, |it| it.settings.name));
    tournament.private.push(path.to_owned());
    seeding.reserves = tournament.bots.split_off(entrants.len());
    tournament.seeding = Some(seeding);
    warn_of_own_bots(tournament);
    Ok(())
}

/// Returns the name in `class` of the entry that had `name` in the `earlier` class, since an alias
/// may have changed. In another assignment's download, entries may have other keys.
fn present_name(name: &str, earlier: &Class, class: &Class) -> String {
    let Some(entry) = earlier.named(name).filter(|_| earlier.system == class.system) else {
        return name.to_owned();
    };
    match (class.with_key(&entry.key), class.named(name)) {
        (Some(same), _) => same.name.clone(),
        // The entry is gone, and another of that league has taken its alias.
        (None, Some(other)) if earlier.with_key(&other.key).is_some() => {
            format!("the earlier {name}")
        }
        _ => name.to_owned(),
    }
}

/// A file that is copied from a class's league still has the teacher's yardsticks.
fn warn_of_own_bots(tournament: &Tournament) {
    let own = tournament.bots.iter().filter(|bot| bot.origin != Origin::Submitted);
    let own = listed(own.map(|bot| bot.name.clone()));
    if tournament.class.is_some() && !own.is_empty() {
        tracing::warn!("beside the class's entries, the knockout has {own} from the [[bots]]");
    }
}

/// Prepares `bots`. For each that is set aside, the next of the `reserves` joins as the last seed.
pub(super) fn prepare_with_reserves(
    mut bots: Vec<Bot>,
    reserves: Vec<Bot>,
    prepare: &dyn Fn(&[Bot]) -> Result<Roster>,
) -> Result<Roster> {
    let (mut reserves, mut set_aside) = (reserves.into_iter(), Vec::new());
    loop {
        let mut roster = prepare(&bots)?;
        let joining = Vec::from_iter(reserves.by_ref().take(roster.set_aside.len()));
        set_aside.append(&mut roster.set_aside);
        if joining.is_empty() {
            return Ok(Roster { set_aside, ..roster });
        }
        let names = listed(joining.iter().map(|bot| bot.name.clone()));
        tracing::warn!(
            "not every bot that qualified can play, so the knockout takes {names}, the best of the rest that can"
        );
        bots.retain(|bot| set_aside.iter().all(|entry| entry.name != bot.name));
        bots.extend(joining);
    }
}

/// The log of a results folder stands for that folder, whose settings say if it is finished.
fn results_folder_or_log(path: &Path) -> &Path {
    let is_in_results = |dir: &&Path| path.ends_with(LOG_FILE) && dir.join(MANIFEST_FILE).exists();
    let folder = path.parent().filter(is_in_results);
    folder.map_or(path, |dir| if dir.as_os_str().is_empty() { Path::new(".") } else { dir })
}

/// Returns the league's bots with their places, best first. They follow its placings if it has
/// events, and its ratings otherwise. The ratings also order the bots that share a place.
fn ranking(path: &Path, manifest: Option<&Manifest>) -> Result<Vec<(usize, String)>> {
    let standings = Standings::of_folder(path)?;
    let Some(manifest) = manifest else { return ranks_by_rating(&standings, None) };
    ensure!(manifest.settings.shard.is_none(), "that is one shard; merge the shards first");
    let plan = &manifest.settings.plan;
    if !plan.format.has_events() {
        check_finished(path, manifest, &standings)?;
        let fair = without_extra_deals(&manifest.settings, path)?;
        return ranks_by_rating(&fair.unwrap_or(standings), Some(manifest));
    }
    let placings = placings(path, manifest, &standings)?;
    ensure!(placings.len() == plan.games.len(), UNFINISHED);
    let by_rating = ranks_by_rating(&standings, Some(manifest)).unwrap_or_default();
    let rank = |name: &str| by_rating.iter().position(|(_, rated)| rated == name);
    let mut places = Placings::summed(&placings);
    places.sort_by_cached_key(|&(name, place)| (place, rank(name)));
    Ok(places.into_iter().map(|(name, place)| (place, name.to_owned())).collect())
}

/// Refuses a league that lacks matches. One that `time_limit` has cut short lacks them too.
fn check_finished(dir: &Path, manifest: &Manifest, standings: &Standings) -> Result<()> {
    let format = manifest.settings.plan.format;
    let may_be_cut =
        format.is_open_ended() || format == FormatKind::Sprt || manifest.is_precise(standings);
    let deals = manifest.outcome.cut_after_deals.filter(|_| may_be_cut).unwrap_or(u64::MAX);
    let missing = audit_deals(manifest, &LoggedMatches::read(dir)?, deals)?.missing;
    ensure!(missing == 0, "{UNFINISHED}, or run it with only the `rounds` that it has played");
    Ok(())
}

fn ranks_by_rating(
    standings: &Standings,
    manifest: Option<&Manifest>,
) -> Result<Vec<(usize, String)>> {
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
    // A new alias must not change the order of bots that are level.
    let first_name = |name: &str| Some(manifest?.bot(name)?.schedule_name());
    let mut bots = Vec::from_iter(bots);
    bots.sort_by_key(|bot| (bot.rank, first_name(&bot.name)));
    Ok(bots.iter().filter_map(|bot| Some((bot.rank, name_in_file(&bot.name)?))).collect())
}
