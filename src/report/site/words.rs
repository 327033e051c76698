//! Prepares names, numbers and sentences for the pages.

use askama::filters::{Html, Safe, escape};

use crate::text::{full_name, printable};

/// Returns a name as pages show it. The template or the script must still escape it.
pub(super) fn shown(name: impl AsRef<str>) -> String {
    printable(&full_name(name.as_ref()))
}

/// Returns a number with its noun, such as "12,345 matches".
pub(super) fn many(n: usize, one: &str, several: &str) -> String {
    format!("{} {}", grouped(n), if n == 1 { one } else { several })
}

/// Writes a number with commas, such as "12,345".
pub(super) fn grouped(n: usize) -> String {
    let mut digits = n.to_string();
    for comma in (1..digits.len().div_ceil(3)).map(|group| n.to_string().len() - 3 * group) {
        digits.insert(comma, ',');
    }
    digits
}

/// Turns a message into HTML, with what it has in backticks as code. Later lines quote a bot, and
/// stay as they are. `prose` in web/dom.js does the same.
pub(super) fn prose(message: impl AsRef<str>) -> Safe<String> {
    let escaped = |text: &str| escape(text, Html).map(|it| it.to_string()).unwrap_or_default();
    let (mut html, mut rest) = (String::new(), message.as_ref());
    while let Some((before, after)) = rest.split_once('`')
        && let Some((code, after)) = after.split_once('`')
        && !before.contains('\n')
        && !code.contains('\n')
    {
        html += &format!("{}<code>{}</code>", escaped(before), escaped(code));
        rest = after;
    }
    Safe(html + &escaped(rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_backticks_of_the_first_line_become_markup() {
        assert_eq!(prose("set `<b>`, or ` not").0, "set <code>&#60;b&#62;</code>, or ` not");
        assert_eq!(prose("<i>\nit said `x`").0, "&#60;i&#62;\nit said `x`");
    }
}
