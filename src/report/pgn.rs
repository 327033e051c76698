//! Writes two-seat matches as PGN games with no moves. Ordo and BayesElo read only the results.

use std::{
    cmp::Ordering,
    io::{self, Write},
};

use crate::{
    seed::Seed,
    standings::{Heading, MatchResult},
    text::printable,
};

/// The PGN standard allows no longer string.
const MAX_STRING_BYTES: usize = 255;

/// BayesElo reads no more of a name than this, so it takes names that differ later for one bot.
const MAX_NAME_BYTES: usize = 63;

/// Writes one match, with seat 0 as White.
pub(super) fn write(entry: &MatchResult, heading: &Heading, out: &mut dyn Write) -> io::Result<()> {
    let result = match entry.ranks[0].cmp(&entry.ranks[1]) {
        Ordering::Less => "1-0",
        Ordering::Equal => "1/2-1/2",
        Ordering::Greater => "0-1",
    };
    let round = entry.round().map_or("?".to_owned(), |round| round.to_string());
    // The standard requires these seven tags, in this order.
    let tags: [(&str, &str); 7] = [
        ("Event", &tag_value(&heading.title, MAX_STRING_BYTES)),
        ("Site", "?"),
        ("Date", "????.??.??"),
        ("Round", &round),
        ("White", &player_name(&entry.bots[0])),
        ("Black", &player_name(&entry.bots[1])),
        ("Result", result),
    ];
    for (tag, value) in tags {
        writeln!(out, "[{tag} \"{}\"]", value.replace('\\', "\\\\").replace('"', "\\\""))?;
    }
    writeln!(out, "\n{result}\n")
}

/// Returns the name that a bot has in the PGN.
pub(super) fn player_name(bot: &str) -> String {
    tag_value(bot, MAX_NAME_BYTES)
}

/// Returns `text` itself if the other programs can read it. Otherwise it returns a readable start
/// of the text with `~` and a hash of the whole, so that different texts stay different.
fn tag_value(text: &str, max_bytes: usize) -> String {
    // Ordo knows no escapes. It ends a value at the first `"]` in the line, and it looks for
    // `[White "` anywhere in the line, which a final space could complete.
    let confuses_ordo = text.starts_with(']') || text.contains("\"]") || text.ends_with(' ');
    let mut readable = printable(text);
    let escaped_length = text.len() + text.matches(['"', '\\']).count();
    if readable == text && escaped_length <= max_bytes && !confuses_ordo {
        return readable;
    }
    let hash = Seed::from(0).derive("pgn", &[text.as_bytes()]).label();
    readable.retain(|c| !matches!(c, ']' | '"' | '\\'));
    readable.truncate(readable.floor_char_boundary(max_bytes - hash.len() - 1));
    format!("{readable}~{hash}")
}
