//! Describes a league's settings for a public page. The seed is left out, because it gives away
//! the deals of rounds that are still to be played.

use bytesize::ByteSize;

use super::{many, shown};
use crate::{
    league::Manifest,
    roster::BotEntry,
    standings::brief_options,
    text::{listed, printable},
    tournament::GameEntry,
};

/// Returns the league's settings as pairs of a term and its text.
pub(super) fn facts(manifest: &Manifest) -> Vec<(&'static str, String)> {
    let plan = &manifest.settings.plan;
    let names =
        |names: Vec<&String>| (!names.is_empty()).then(|| listed(names.into_iter().map(shown)));
    let is_fresh = plan.restart || plan.sandbox;
    let processes = if is_fresh { "a fresh one for each match" } else { "reused between matches" };
    let facts = [
        ("Format", Some(plan.format.to_string())),
        (
            "Seeded from",
            plan.seeded_from.as_ref().map(|name| format!("the league {}", shown(name))),
        ),
        ("Challengers", names(plan.challengers.iter().collect())),
        ("Tables", plan.tables.map(|tables| format!("{tables} sampled in each round"))),
        ("Stops", plan.until_error.map(|elo| format!("once every bar is within ±{elo} Elo"))),
        ("Shard", manifest.settings.shard.map(|shard| shard.to_string())),
        ("Processes", Some(processes.to_owned())),
        ("Sandbox", Some(if plan.sandbox { "on" } else { "off" }.to_owned())),
        (
            if plan.format.is_open_ended() { "Retired" } else { "Withdrawn" },
            names(manifest.state.withdrawn.iter().map(|bot| &bot.name).collect()),
        ),
        ("Played by", Some(format!("Palestra {}", shown(&manifest.version)))),
    ];
    facts.into_iter().filter_map(|(term, text)| Some((term, text?))).collect()
}

pub(super) fn options(entry: &GameEntry) -> String {
    let book = entry.openings.as_ref().map(|_| " · openings from a book");
    let deals = entry.same_deals.then_some(" · the same deals for every table");
    let text =
        shown(brief_options(&entry.options)) + book.unwrap_or_default() + deals.unwrap_or_default();
    text.trim_start_matches(" · ").into()
}

/// A command can hold private paths, so it is shown only with the debug output.
pub(super) fn describe(bot: &BotEntry, debug: bool) -> String {
    let parts = [
        Some(format!("build {}", shown(&bot.fingerprint))),
        bot.limits.memory.map(|bytes| format!("{} of memory", ByteSize(bytes))),
        (bot.limits.cores > 1).then(|| many(bot.limits.cores, "core", "cores")),
        (!bot.params.is_empty()).then(|| shown(Vec::from_iter(bot.params.settings()).join(" "))),
        debug.then(|| printable(&bot.command.to_string())),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" · ")
}
