//! Helpers for messages. Those that the games also need are defined in `palestra-games`.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

pub(crate) use palestra_games::unstable::{count, printable, shortened, suggestion};

/// Works like [`printable`], but line breaks stay and tabs become spaces.
pub(crate) fn printable_lines(text: &str) -> String {
    let lines = text.lines().map(|line| printable(&line.replace('\t', "    ")));
    lines.collect::<Vec<_>>().join("\n")
}

/// Joins items as "a", "a and b" or "a, b and c". A long list ends in "and 7 more".
pub(crate) fn listed(items: impl IntoIterator<Item = String>) -> String {
    join_list(Vec::from_iter(items))
}

/// This part is not generic, so that it is compiled only once.
fn join_list(mut items: Vec<String>) -> String {
    const MOST: usize = 6;
    if items.len() > MOST {
        let more = items.split_off(MOST - 1).len();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// Returns a bot's name whole, with a sign for each space at its ends, so that no two read the same.
/// Only another program's log can have a name that is too long for that. Such a name ends in a hash.
pub(crate) fn full_name(name: &str) -> String {
    const LONGEST: usize = 255;
    if name.chars().nth(LONGEST).is_none() {
        let (start, inner) = (name.trim_start_matches(' '), name.trim_matches(' '));
        let (before, after) = (name.len() - start.len(), start.len() - inner.len());
        return format!("{}{inner}{}", "␣".repeat(before), "␣".repeat(after));
    }
    let hash = String::from_iter(Sha256::digest(name)[..8].iter().map(|it| format!("{it:02x}")));
    shortened(name, 40) + &hash
}

/// Cuts names to `limit` characters, so that different names still read differently. A name keeps
/// its start and its end, or else the part in which it differs. If neither will do, it stays whole.
pub(crate) fn abbreviated(names: &[String], limit: usize) -> Vec<String> {
    let distinct = BTreeSet::from_iter(names);
    let mut cut = Vec::from_iter(names.iter().map(|name| without_middle(name, limit, usize::MAX)));
    let at_difference = |name: &String| {
        let before = distinct.range::<&String, _>(..name).next_back();
        let after = distinct.range::<&String, _>(name..).nth(1);
        let shared =
            |other: &&String| name.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
        without_middle(name, limit, before.into_iter().chain(after).map(shared).max().unwrap_or(0))
    };
    for retry in [&at_difference as &dyn Fn(&String) -> String, &String::clone] {
        let readings = Vec::from_iter(BTreeSet::from_iter(cut.iter().cloned().zip(names)));
        let alike = readings.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1);
        let alike = BTreeSet::from_iter(alike.flatten().map(|&(_, name)| name));
        for (cut, name) in cut.iter_mut().zip(names).filter(|(_, name)| alike.contains(name)) {
            *cut = retry(name);
        }
    }
    cut
}

/// Cuts `name` to `limit` characters. It keeps the start, and the part around the index `kept`.
fn without_middle(name: &str, limit: usize, kept: usize) -> String {
    let letters = Vec::from_iter(name.chars());
    if letters.len() <= limit {
        return name.to_owned();
    }
    let (head, tail) = ((limit - 1) / 2, limit / 2);
    let from = kept.saturating_sub(tail / 2).clamp(head, letters.len() - tail);
    let rest = String::from_iter(&letters[from..]);
    let rest = if from + tail < letters.len() { shortened(&rest, tail - 1) } else { rest };
    format!("{}…{rest}", String::from_iter(&letters[..head]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;

    #[test]
    fn an_abbreviation_keeps_the_part_that_differs() {
        let cut = |names: [&str; 2]| abbreviated(&names.map(String::from), 12);
        assert_eq!(cut(["alphabeta-depth-3", "mcts"]), ["alpha…epth-3", "mcts"]);
        assert_eq!(
            cut(["search-bot-ana-final-version", "search-bot-ben-final-version"]),
            ["searc…ot-an…", "searc…ot-be…"]
        );
    }

    #[test]
    fn different_names_never_read_the_same() {
        let mut rng = Rng::new(1.into());
        for _ in 0..2000 {
            let name = |_| {
                let length = 6 + rng.below(12);
                String::from_iter((0..length).map(|_| if rng.below(9) == 0 { 'é' } else { 'a' }))
            };
            let names = Vec::from_iter((0..8).map(name));
            let cut = abbreviated(&names, 8);
            assert_eq!(BTreeSet::from_iter(&cut).len(), BTreeSet::from_iter(&names).len());
        }
        assert_eq!([" my bot  ", " "].map(full_name), ["␣my bot␣␣", "␣"]);
        let long = "x".repeat(300);
        assert_ne!(full_name(&format!("{long}1")), full_name(&format!("{long}2")));
    }
}
