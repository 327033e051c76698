//! Words for people: other people's text made harmless, counts, and near misses.

/// `text` on one line, with control codes and direction overrides spelled out, so that it cannot
/// steer a terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if c.is_control() || reorders {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Like [`printable`], but line breaks stay and tabs become spaces.
pub(crate) fn printable_lines(text: &str) -> String {
    let lines = text.lines().map(|line| printable(&line.replace('\t', "    ")));
    lines.collect::<Vec<_>>().join("\n")
}

/// The first `limit` characters of `text`, with a mark where more were cut.
pub(crate) fn shortened(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}

/// "1 match" or "2 matches".
pub(crate) fn count(n: impl TryInto<u8> + ToString, one: &str, many: &str) -> String {
    let number = n.to_string();
    let noun = if matches!(n.try_into(), Ok(1)) { one } else { many };
    format!("{number} {noun}")
}

/// "; did you mean `x`?" where one of `known` is close to `typed`, else nothing.
pub(crate) fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let typed = shortened(typed, 64).to_lowercase();
    let scored = known.into_iter().map(|word| (strsim::jaro(&typed, &word.to_lowercase()), word));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, word)) if likeness > 0.75 => format!("; did you mean `{word}`?"),
        _ => String::new(),
    }
}

/// "a", "a and b" or "a, b and c"; a long list ends in "and 7 more".
pub(crate) fn listed(items: impl IntoIterator<Item = String>) -> String {
    const MOST: usize = 6;
    let mut items = Vec::from_iter(items);
    if items.len() > MOST {
        let more = items.split_off(MOST - 1).len();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
