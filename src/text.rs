//! Helpers for messages. Those that the games also need are defined in `palestra-games`.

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
