//! Tells the reader of a table what it cannot show, or what may be wrong with its matches.
//!
//! Each function returns `None` if there is nothing to warn of.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Anchor, SeatStanding, Standing, match_result::loose_spelling};
use crate::text::{full_name, listed};

/// The `one_sided` warning needs this many matches. With fewer, one seat can win them all by luck.
const ONE_SIDED_MATCHES: usize = 8;

#[derive(Serialize)]
pub(crate) struct Warning {
    /// Programs can rely on this word, while the text may change.
    pub kind: &'static str,
    pub text: String,
}

impl Warning {
    pub(super) fn pools(pools: usize, anchors: &[Anchor], bots: &[Standing]) -> Option<Self> {
        let mut text = format!(
            "The bots form {pools} pools that never played each other. Ratings in different pools \
             cannot be compared."
        );
        let anchored = bots.iter().filter(|bot| anchors.iter().any(|it| it.name == bot.name));
        let anchored = BTreeSet::from_iter(anchored.map(|bot| bot.pool));
        if (1..pools).contains(&anchored.len()) {
            let subject = if anchors.len() == 1 { "The anchor holds" } else { "The anchors hold" };
            let list = listed(anchored.iter().map(|pool| format!("pool {pool}")));
            text += &format!(" {subject} only for {list}. Each other pool has a mean of 0.");
        }
        (pools > 1).then_some(Self { kind: "pools", text })
    }

    pub(super) fn sweeps(bots: &[Standing]) -> Option<Self> {
        let mut causes = BTreeMap::<_, Vec<&str>>::new();
        for bot in bots.iter().filter(|bot| bot.unbounded) {
            let limit = match (bot.interval.elo_low, bot.interval.elo_high) {
                (Some(_), _) => "only a lower",
                (_, Some(_)) => "only an upper",
                (None, None) => "no",
            };
            causes.entry((why_unbounded(bot), limit)).or_default().push(&bot.name);
        }
        let sentence = |((cause, limit), bots): ((&str, &str), Vec<&str>)| {
            let ratings = if bots.len() == 1 { "its rating" } else { "their ratings" };
            let cause = cause.replace("BOTS", &names(&bots));
            format!("{cause}, so the results give {limit} limit for {ratings}.")
        };
        let text = Vec::from_iter(causes.into_iter().map(sentence)).join(" ");
        (!text.is_empty()).then_some(Self { kind: "sweep", text })
    }

    pub(super) fn sweeps_in_some_table(bots: &[Standing]) -> Option<Self> {
        let swept = Vec::from_iter(bots.iter().filter(|bot| bot.unbounded).map(|bot| &*bot.name));
        let text = format!(
            "In one of the games, the results are too one-sided to give both limits for {}.",
            names(&swept)
        );
        (!swept.is_empty()).then_some(Self { kind: "sweep", text })
    }

    pub(super) fn one_sided(seats: &[SeatStanding], matches: usize) -> Option<Self> {
        let seat = seats.iter().find(|seat| seat.score == 1.0 && matches >= ONE_SIDED_MATCHES)?;
        let text = format!(
            "Every match was won by {}, so the results say little about the bots.",
            seat.name
        );
        Some(Self { kind: "one_sided", text })
    }

    pub(super) fn repeats(repeats: usize, matches: usize, bots: &[Standing]) -> Option<Self> {
        let verb = if repeats == 1 { "repeats" } else { "repeat" };
        let mut text = format!(
            "{repeats} of {matches} matches {verb} another match move for move. Repeats count in \
             the ratings, but not in the intervals. Set `opening_plies` to vary the games."
        );
        let moved = Vec::from_iter(bots.iter().filter(|b| b.is_limit_moved).map(|b| &*b.name));
        if !moved.is_empty() {
            text += &format!(
                " For {}, the repeats pulled the rating past a limit, so that limit was moved \
                 out to the rating.",
                names(&moved)
            );
        }
        (repeats > 0).then_some(Self { kind: "repeats", text })
    }

    pub(super) fn clocks(clocks: &BTreeSet<String>) -> Option<Self> {
        let list = Vec::from_iter(clocks.iter().map(String::as_str)).join("; ");
        let text = format!("This table mixes matches with different clocks: {list}.");
        (clocks.len() > 1).then_some(Self { kind: "clocks", text })
    }

    pub(super) fn builds(bots: &BTreeSet<String>) -> Option<Self> {
        let bots = Vec::from_iter(bots.iter().map(String::as_str));
        let text = format!("Different builds played under one name: {}.", names(&bots));
        (!bots.is_empty()).then_some(Self { kind: "builds", text })
    }

    pub(super) fn rules(is_mixed: bool) -> Option<Self> {
        let text = "This table mixes matches with different versions of the game's rules.".into();
        is_mixed.then_some(Self { kind: "rules", text })
    }

    pub(super) fn lookalikes(bots: &[Standing]) -> Option<Self> {
        let mut spellings = BTreeMap::<String, Vec<&String>>::new();
        for Standing { name, .. } in bots {
            spellings.entry(loose_spelling(name).collect()).or_default().push(name);
        }
        let alike =
            Vec::from_iter(spellings.into_values().filter(|names| names.len() > 1).flatten());
        let text = format!(
            "These names differ only in case, spaces or encoding, and are rated as different bots: {}.",
            listed(alike.iter().copied().map(quoted))
        );
        (!alike.is_empty()).then_some(Self { kind: "lookalikes", text })
    }

    pub(super) fn spellings(spellings: &BTreeSet<String>) -> Option<Self> {
        let text = format!(
            "These names differ only in case, spaces or encoding, and are rated as one game: {}.",
            listed(spellings.iter().map(quoted))
        );
        (spellings.len() > 1).then_some(Self { kind: "spellings", text })
    }

    pub(super) fn no_anchor(anchors: &[Anchor], bots: &[Standing]) -> Option<Self> {
        let given = Vec::from_iter(anchors.iter().map(|anchor| anchor.name.as_str()));
        let text = match given.len() {
            1 => format!("The anchor {} is not in this table, so the mean is 0.", names(&given)),
            _ => "None of the anchors is in this table, so the mean is 0.".into(),
        };
        let is_missing = !given.is_empty() && bots.iter().all(|bot| !given.contains(&&*bot.name));
        is_missing.then_some(Self { kind: "no_anchor", text })
    }

    pub(super) fn anchors_disagree(anchors: &[Anchor], bots: &[Standing]) -> Option<Self> {
        let misplaced = |Anchor { name, elo }: &Anchor| {
            let bot = bots.iter().find(|bot| bot.name == *name && (bot.elo - elo).abs() >= 0.5)?;
            Some(format!("{} is at {:.0} and not {elo}", names(&[name]), bot.elo))
        };
        let list = listed(anchors.iter().filter_map(misplaced));
        let text =
            format!("The matches decide the gaps, so only the anchors' mean is fixed: {list}.");
        (!list.is_empty()).then_some(Self { kind: "anchors", text })
    }

    pub(super) fn changed_odds(bots: &BTreeSet<String>) -> Option<Self> {
        let bots = Vec::from_iter(bots.iter().map(String::as_str));
        let text =
            format!("These bots played with different odds under one name: {}.", names(&bots));
        (!bots.is_empty()).then_some(Self { kind: "odds", text })
    }

    pub(super) fn left_out(bots: &[&str]) -> Option<Self> {
        let text = format!(
            "These bots are left out, because they are not in the first pool of every table: {}.",
            names(bots)
        );
        (!bots.is_empty()).then_some(Self { kind: "left_out", text })
    }
}

/// Says why a bot's interval lacks a limit. The word BOTS stands for the names.
fn why_unbounded(bot: &Standing) -> &'static str {
    match (bot.interval.elo_low, bot.interval.elo_high) {
        _ if bot.moves_with_seat => {
            "The strength of BOTS cannot be told apart from the advantage of a seat"
        }
        (Some(_), _) if bot.score == 1.0 => "BOTS won every match",
        (Some(_), _) => "BOTS lost no points to the bots without a *",
        (_, Some(_)) if bot.score == 0.0 => "BOTS lost every match",
        (_, Some(_)) => "BOTS took no points from the bots without a *",
        (None, None) => "No chain of results compares BOTS with the bots without a *",
    }
}

fn names(names: &[&str]) -> String {
    listed(names.iter().map(|name| full_name(name)))
}

fn quoted(name: impl AsRef<str>) -> String {
    format!("`{}`", full_name(name.as_ref()))
}
