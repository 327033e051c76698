//! Two-seat results as PGN games with no moves, which is all that Ordo and BayesElo read.

use std::{
    cmp::Ordering,
    io::{self, Write},
};

use crate::{
    standings::{Heading, MatchResult},
    text::printable,
};

/// The standard's limit on a string.
const MAX_BYTES: usize = 255;

/// Seat 0 is White.
pub(super) fn write(entry: &MatchResult, heading: &Heading, out: &mut dyn Write) -> io::Result<()> {
    let result = match entry.ranks[0].cmp(&entry.ranks[1]) {
        Ordering::Less => "1-0",
        Ordering::Equal => "1/2-1/2",
        Ordering::Greater => "0-1",
    };
    let round = entry.round().map_or("?".to_owned(), |round| round.to_string());
    // The standard requires these seven tags, in this order.
    let tags = [
        ("Event", heading.title.as_str()),
        ("Site", "?"),
        ("Date", "????.??.??"),
        ("Round", &round),
        ("White", &entry.bots[0]),
        ("Black", &entry.bots[1]),
        ("Result", result),
    ];
    for (tag, text) in tags {
        writeln!(out, "[{tag} \"{}\"]", escaped(text))?;
    }
    writeln!(out, "\n{result}\n")
}

fn escaped(text: &str) -> String {
    // Ordo knows no escapes. It looks for `[White "` anywhere in a line, which a final space could
    // complete, and ends a string at the first `"]`.
    let mut text = printable(text).replace("\"]", "\"\\u{5d}");
    text.truncate(text.floor_char_boundary(MAX_BYTES - "\\u{20}".len()));
    if let Some(rest) = text.strip_suffix(' ') {
        text = format!("{rest}\\u{{20}}");
    }
    text.replace('\\', "\\\\").replace('"', "\\\"")
}
