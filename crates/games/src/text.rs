//! Helpers for messages. They make users' text safe to print, and word counts and suggestions.

/// Returns `text` on one line, with control codes and direction overrides spelled out, so that it
/// cannot steer a terminal.
pub fn printable(text: &str) -> String {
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

/// Returns the first `limit` characters of `text`, with a mark where more were cut.
pub fn shortened(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}

/// Returns a number with its noun, such as "1 match" or "2 matches".
pub fn count(n: impl TryInto<u8> + ToString, one: &str, many: &str) -> String {
    let number = n.to_string();
    let noun = if matches!(n.try_into(), Ok(1)) { one } else { many };
    format!("{number} {noun}")
}

/// Returns "; did you mean `x`?" if one of `known` is close to `typed`, or else an empty string.
pub fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let typed = shortened(typed, 64).to_lowercase();
    let scored = known.into_iter().map(|word| (strsim::jaro(&typed, &word.to_lowercase()), word));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, word)) if likeness > 0.75 => format!("; did you mean `{word}`?"),
        _ => String::new(),
    }
}
