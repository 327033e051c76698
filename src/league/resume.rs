//! Decides which changes a league may go on with, so that old and new results never mix unnoticed.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::manifest::Manifest;
use crate::{
    roster::BotEntry,
    shell,
    text::{listed, suggestion},
    tournament::{GameEntry, Settings},
};

/// The bots whose matches are to be moved aside and played again.
#[derive(Clone, Copy, Default)]
pub(crate) struct Redo<'a> {
    pub names: &'a [String],
    /// This adds each bot that has changed, and each entry that is gone or set aside.
    pub changed: bool,
}

impl Redo<'_> {
    /// In a ladder, a changed bot plays on as a new version, so only `names` count there.
    pub(super) fn bots(self, earlier: Option<&Manifest>, now: &Settings) -> Vec<String> {
        let is_outdated = |old: &&BotEntry| match now.bots.iter().find(|new| new.name == old.name) {
            Some(new) => change(old, new).is_some(),
            None => old.submitted,
        };
        let earlier = earlier.filter(|_| self.changed && !now.plan.format.is_open_ended());
        let outdated = earlier.into_iter().flat_map(Manifest::all_bots).filter(is_outdated);
        self.names.iter().cloned().chain(outdated.map(|bot| bot.name.clone())).collect()
    }
}

/// Checks that the league in `dir` may go on with the settings of `now`, and carries the state of
/// `earlier` over to `now`. Returns the bots whose matches must be moved aside.
pub(crate) fn reconcile(
    earlier: Option<&Manifest>,
    now: &mut Manifest,
    redo: &[String],
    dir: &Path,
) -> Result<Vec<String>> {
    for name in redo {
        let is_known = now.bot(name).or(earlier.and_then(|earlier| earlier.bot(name))).is_some();
        let near = suggestion(name, now.settings.names());
        ensure!(is_known, "--redo: no bot is named `{name}`{near}");
    }
    let Some(earlier) = earlier else { return Ok(Vec::new()) };
    let format = now.settings.plan.format;
    let afresh = format.how_to_start_afresh();
    if let Some(change) = difference(earlier, now) {
        bail!("{} was played with {change}; change that back to go on, or {afresh}", dir.display());
    }
    let may_redo = redo.is_empty() || !format.follows_results() || format.is_open_ended();
    ensure!(may_redo, "--redo would change who meets whom in a {format}; {afresh}");

    let (mut stale, mut changes, mut flags) = (Vec::new(), Vec::new(), Vec::new());
    for old in earlier.all_bots() {
        let name = &old.name;
        let new = now.settings.bots.iter().find(|bot| bot.name == *name);
        let change = new.and_then(|new| change(old, new));
        // The same command again, after an interruption, must not throw the new matches away.
        let is_under_way =
            change.is_none() && new.is_some() && earlier.state.redoing.contains(name);
        if is_under_way {
            tracing::info!("going on with the unfinished --redo of {name}");
            now.state.redoing.push(name.clone());
        } else if redo.contains(name) {
            now.state.redoing.push(name.clone());
            stale.push(name.clone());
        } else if let Some(change) = change {
            changes.push(format!("bot `{name}` has changed ({change})"));
            flags.push(format!("--redo {}", shell::quote(name)));
        } else if new.is_none() && format.is_open_ended() {
            if earlier.settings.names().contains(&name.as_str()) {
                tracing::info!("{name} is retired, and its matches still count");
            }
            now.state.withdrawn.push(old.clone());
        } else if new.is_none() && old.submitted {
            tracing::warn!(
                "{name} no longer plays, but its matches still count; `--redo-changed` takes them out"
            );
            now.state.withdrawn.push(old.clone());
        } else if new.is_none() {
            tracing::warn!(
                "{name} no longer plays, but its matches still count; `--redo` takes them out, and `palestra rename` keeps them for a bot with a new name"
            );
            now.state.withdrawn.push(old.clone());
        }
    }
    for bot in now.settings.bots.iter_mut().filter(|bot| !stale.contains(&bot.name)) {
        bot.extra_deals = earlier.bot(&bot.name).map_or(0, |old| old.extra_deals);
    }
    let has_class = now.settings.bots.iter().any(|bot| bot.submitted);
    let or_all = if has_class || flags.len() > 1 { " (or just `--redo-changed`)" } else { "" };
    let flags = format!("`{}`{or_all}", flags.join(" "));
    let redo = format!("add {flags} to play those matches again, or ");
    let redo = if format.follows_results() { "" } else { &redo };
    let (dir, changes) = (dir.display(), listed(changes));
    ensure!(changes.is_empty(), "since {dir} was played, {changes}; {redo}{afresh}");
    Ok(stale)
}

/// Refuses a change of `rounds` that the format does not allow once `last_round` has begun.
pub(super) fn check_rounds(
    earlier: &Manifest,
    now: &Manifest,
    last_round: u64,
    dir: &Path,
) -> Result<()> {
    let format = now.settings.plan.format;
    let afresh = format.how_to_start_afresh();
    for (index, &GameEntry { rounds, .. }) in earlier.settings.plan.games.iter().enumerate() {
        let new = counterpart(earlier, now, index).map_or(rounds, |game| game.rounds);
        ensure!(
            format.may_change_rounds(rounds, new, last_round),
            "{} was played with rounds = {rounds}, and rounds = {new} could change who won this \
             {format}; change that back to go on, or {afresh}",
            dir.display()
        );
    }
    Ok(())
}

/// Names a setting or a bot that `part` was played with and that `whole` lacks. If there is one,
/// not all the matches of `part` belong in `whole`.
pub(crate) fn excess(part: &Manifest, whole: &Manifest) -> Option<String> {
    let changed = |bot: &BotEntry| {
        let change = change(bot, whole.bot(&bot.name)?)?;
        Some(format!("another build of `{}`, which differs in {change}", bot.name))
    };
    let stranger = part.settings.bots.iter().find(|bot| whole.bot(&bot.name).is_none());
    let longer = |index: usize| {
        let GameEntry { game, rounds, .. } = &part.settings.plan.games[index];
        (*rounds > counterpart(part, whole, index)?.rounds)
            .then(|| format!("more rounds of {game} ({rounds})"))
    };
    difference(&part.with_shard(whole.settings.shard), whole)
        .or_else(|| stranger.map(|bot| format!("the bot `{}`", bot.name)))
        .or_else(|| part.all_bots().find_map(changed))
        .or_else(|| (0..part.settings.plan.games.len()).find_map(longer))
}

/// Names what has changed about a bot, if anything has.
pub(super) fn change(old: &BotEntry, new: &BotEntry) -> Option<String> {
    let is_same_fingerprint = old.fingerprint == new.fingerprint;
    let sources = old.sources.as_ref().zip(new.sources.as_ref());
    let files = sources.and_then(|(old, new)| old.changed_files(new, is_same_fingerprint));
    let changes = [
        (old.params != new.params, "its `params`".into()),
        (old.command != new.command, "its command".into()),
        (old.schedule_name() != new.schedule_name(), "its `original_name`".into()),
        (old.odds != new.odds, "its `move_time`, `bank` or `increment`".into()),
        (old.snapshot != new.snapshot, "its `snapshot`".into()),
        (old.env != new.env, "its `env`".into()),
        (files.is_some(), format!("its files: {}", files.unwrap_or_default())),
        (!is_same_fingerprint && new.submitted, "its files, or the class's `environment`".into()),
        (!is_same_fingerprint, "its files or its build command".into()),
        (old.limits != new.limits, "its limits on memory, processes, scratch or cores".into()),
    ];
    changes.into_iter().find_map(|(is_changed, what)| is_changed.then_some(what))
}

/// Names a setting of `earlier` that makes it a different tournament from `now`.
fn difference(earlier: &Manifest, now: &Manifest) -> Option<String> {
    let (Settings { seed, shard, plan: old, .. }, new) = (&earlier.settings, &now.settings.plan);
    let has_other_bots = earlier.settings.names() != now.settings.names();
    let needs_same_bots =
        old.format.follows_results() && !old.format.is_open_ended() || old.tables.is_some();
    let other_bots = match old.seeded_from {
        None => "another list of bots, and in this format that decides the schedule".into(),
        Some(_) => format!(
            "the seeds {}, which its `seeding` and `top` no longer give",
            listed(earlier.settings.bots.iter().map(|bot| bot.name.clone()))
        ),
    };
    let lacks_challenger = old.challengers.iter().any(|name| !new.challengers.contains(name));
    let tables = old.tables.map_or("no `tables`".into(), |tables| format!("tables = {tables}"));
    let shard_flag = shard.map_or("no --shard".into(), |shard| format!("--shard {shard}"));
    let differences = [
        (*seed != now.settings.seed, format!("another seed ({seed})")),
        (old.format != new.format, format!("format = \"{}\"", old.format)),
        (*shard != now.settings.shard, shard_flag),
        (old.sandbox != new.sandbox, format!("sandbox = {}", old.sandbox)),
        (old.aliases != new.aliases, format!("aliases = {}", old.aliases)),
        (old.restart != new.restart, format!("restart = {}", old.restart)),
        (old.tables != new.tables, tables),
        (old.tuning != new.tuning, "other parameters, --deals, --step or --spread".into()),
        (lacks_challenger, format!("the challengers {}", old.challengers.join(", "))),
        (needs_same_bots && has_other_bots, other_bots),
    ];
    let plain = differences.into_iter().find_map(|(differs, what)| differs.then_some(what));
    plain.or_else(|| (0..old.games.len()).find_map(|index| game_difference(earlier, now, index)))
}

/// Finds the game of `now` that has the same deals as the game number `index` of `earlier`.
fn counterpart<'a>(earlier: &Manifest, now: &'a Manifest, index: usize) -> Option<&'a GameEntry> {
    let old = &earlier.settings.plan.games[index];
    let twins = earlier.settings.plan.earlier_twins(index);
    now.settings.plan.games.iter().filter(|new| new.deals_like(old)).nth(twins)
}

/// Says what has changed about a game's rules program, if anything has.
fn rules_change(old: &GameEntry, new: &GameEntry) -> Option<String> {
    let (old, new) =
        old.rules.as_ref().zip(new.rules.as_ref()).filter(|(old, new)| !old.is_same(new))?;
    Some(if old.version != new.version {
        format!("their `version` was {}", serde_json::json!(old.version))
    } else if old.command != new.command {
        format!("their command was `{}`", old.command)
    } else {
        "their files have changed".into()
    })
}

fn game_difference(earlier: &Manifest, now: &Manifest, index: usize) -> Option<String> {
    let old = &earlier.settings.plan.games[index];
    let GameEntry { game, players, options, opening_plies, clock, .. } = old;
    let new = counterpart(earlier, now, index);
    // Changed rules may have other default options, and then the game has no counterpart.
    let namesakes = now.settings.plan.games.iter().filter(|other| other.game == *game);
    let mut changes =
        namesakes.filter(|it| new.is_none_or(|new| new == *it)).map(|it| rules_change(old, it));
    if let Some(Some(change)) = changes.next().filter(|_| changes.all(|change| change.is_some())) {
        return Some(format!("other rules for {game} ({change})"));
    }
    let Some(new) = new else {
        let options = crate::text::shortened(&serde_json::json!(options).to_string(), 120);
        return Some(format!(
            "{game} for {players} players, with the options {options} and opening_plies = {opening_plies}"
        ));
    };
    if old.openings != new.openings {
        return Some(format!(
            "{} `openings` for {game}",
            if old.openings.is_some() { "other" } else { "no" }
        ));
    }
    if old.same_deals != new.same_deals {
        return Some(format!("same_deals = {} for {game}", old.same_deals));
    }
    if old.max_plies != new.max_plies {
        let limit = old.max_plies.map(|plies| format!("max_plies = {plies}"));
        return Some(format!("{} for {game}", limit.as_deref().unwrap_or("no `max_plies`")));
    }
    let (margin, start) = (clock.margin_ms, clock.start_ms);
    (new.clock != *clock).then(|| {
        format!("another clock for {game} ({clock}, margin {margin}ms, start_time {start}ms)")
    })
}
