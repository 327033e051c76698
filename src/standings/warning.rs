//! What a table cannot tell, in words for its reader.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Anchor, Seat, Standing};
use crate::text::{listed, shortened};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Warning {
    /// A fixed word for programs.
    pub kind: &'static str,
    pub text: String,
}

impl Warning {
    pub(super) fn pools(pools: usize) -> Self {
        let text = format!(
            "The bots form {pools} pools with no match between them. Ratings in different pools \
             cannot be compared."
        );
        Self { kind: "pools", text }
    }

    pub(super) fn sweeps(bots: &[Standing]) -> Option<Self> {
        let mut swept = bots.iter().filter(|bot| bot.unbounded).map(|bot| &bot.name).peekable();
        swept.peek()?;
        let text = format!("Only the prior bounds the rating of {}.", names(swept));
        Some(Self { kind: "sweep", text })
    }

    pub(super) fn one_sided(seats: &[Seat], matches: usize) -> Option<Self> {
        // In fewer matches, that happens by chance.
        let seat = seats.iter().find(|seat| seat.score == 1.0 && matches >= 8)?;
        let text =
            format!("Every match was won by {}, so the results say little of the bots.", seat.name);
        Some(Self { kind: "one_sided", text })
    }

    pub(super) fn repeats(repeats: usize, matches: usize) -> Self {
        let verb = if repeats == 1 { "repeats" } else { "repeat" };
        let text = format!(
            "{repeats} of {matches} matches {verb} another move for move, which does not narrow the \
             error bars. Set `opening_plies` to vary the games."
        );
        Self { kind: "repeats", text }
    }

    pub(super) fn clocks(clocks: &BTreeSet<String>) -> Self {
        let clocks = Vec::from_iter(clocks.iter().map(String::as_str)).join("; ");
        Self {
            kind: "clocks",
            text: format!("Matches with different clocks are pooled: {clocks}."),
        }
    }

    pub(super) fn builds(bots: &BTreeSet<String>) -> Self {
        let text = format!("Different builds are pooled under one name: {}.", names(bots));
        Self { kind: "builds", text }
    }

    pub(super) fn lookalikes(bots: &[Standing]) -> Option<Self> {
        let mut spellings = BTreeMap::<String, Vec<String>>::new();
        for Standing { name, .. } in bots {
            spellings.entry(name.trim().to_lowercase()).or_default().push(format!("`{name}`"));
        }
        let alike = spellings.into_values().filter(|names| names.len() > 1).flatten();
        let alike = Some(names(alike)).filter(|alike| !alike.is_empty())?;
        let text = format!("Names that differ only in case or spaces are rated apart: {alike}.");
        Some(Self { kind: "lookalikes", text })
    }

    pub(super) fn no_anchor(anchor: Option<&Anchor>, bots: &[Standing]) -> Option<Self> {
        let Anchor { name, .. } = anchor.filter(|a| bots.iter().all(|bot| bot.name != a.name))?;
        let text = format!("The anchor {} is not here, so the mean is at 0.", names([name]));
        Some(Self { kind: "no_anchor", text })
    }

    pub(super) fn left_out(bots: BTreeSet<&str>) -> Self {
        let text = format!("Left out, as not in the first pool of every table: {}.", names(bots));
        Self { kind: "left_out", text }
    }
}

fn names(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    listed(names.into_iter().map(|name| shortened(name.as_ref(), 40)))
}
