//! The difference between two JSON values, which `patched` in web/frames.js applies.
//!
//! A patch is an object with a patch for each member or item that changed, where a list that shrank
//! has its new `length`; or `[value]`, to replace; or `[]`, to remove; or a bare scalar.

use std::{collections::BTreeMap, fmt::Display, mem};

/// Both are compact JSON, with plain words for keys.
pub(super) fn between(old: &str, new: &str) -> String {
    if !new.starts_with(['{', '[']) {
        return new.to_owned();
    }
    let changes = of_objects(old, new).or_else(|| of_lists(old, new));
    match changes.map(|changes| changes.join(",")) {
        Some(changes) if changes.len() < new.len() => format!("{{{changes}}}"),
        _ => format!("[{new}]"),
    }
}

fn of_objects(old: &str, new: &str) -> Option<Vec<String>> {
    let (old, new) = (members(old)?, members(new)?);
    let changed = new.iter().filter_map(|(key, value)| change(key, old.get(key), value));
    let removed = old.keys().filter(|&key| !new.contains_key(key));
    Some(changed.chain(removed.map(|key| format!("\"{key}\":[]"))).collect())
}

fn of_lists(old: &str, new: &str) -> Option<Vec<String>> {
    let (old, new) = (parts(old, '[')?, parts(new, '[')?);
    let changed = new.iter().enumerate().filter_map(|(i, item)| change(i, old.get(i), item));
    let shrunk = (new.len() < old.len()).then(|| format!("\"length\":{}", new.len()));
    Some(changed.chain(shrunk).collect())
}

fn change(key: impl Display, old: Option<&&str>, new: &str) -> Option<String> {
    let old = old.copied().unwrap_or_default();
    (old != new).then(|| format!("\"{key}\":{}", between(old, new)))
}

fn members(object: &str) -> Option<BTreeMap<&str, &str>> {
    parts(object, '{')?.into_iter().map(|member| member[1..].split_once("\":")).collect()
}

/// What the commas of an object or a list divide. A parser would take five times as long.
fn parts(text: &str, opening: char) -> Option<Vec<&str>> {
    let inside = &text.strip_prefix(opening)?[..text.len() - 2];
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    let mut bytes = inside.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            b',' if depth == 0 => parts.push(&inside[mem::replace(&mut start, at + 1)..at]),
            b'"' => {
                while let Some((_, byte)) = bytes.find(|(_, byte)| matches!(byte, b'"' | b'\\'))
                    && byte == b'\\'
                {
                    bytes.next();
                }
            }
            _ => {}
        }
    }
    parts.extend(Some(&inside[start..]).filter(|last| !last.is_empty()));
    Some(parts)
}

#[cfg(test)]
mod tests {
    use super::between;

    #[test]
    fn names_only_what_changed() {
        let old = r#"{"board":["GGGGMGGGGMGGGGM","GGGGG","GGMGG"],"gone":1,"stock":4600000000}"#;
        let new = r#"{"board":["GGGGMGGGGMGGGGM","GGMGG"],"hand":[1],"stock":4600000000}"#;
        let patch = r#"{"board":{"1":"GGMGG","length":2},"hand":[[1]],"gone":[]}"#;
        assert_eq!(between(old, new), patch);
        assert_eq!(between("[1,2]", "[3]"), "[[3]]", "a patch of its items would be the longer");
        assert_eq!(between(old, old), "{}");
    }

    #[test]
    fn a_string_may_hold_anything() {
        let list = |last| format!(r#"["a,]\",{{","\\","a long one to keep",{last}]"#);
        assert_eq!(between(&list(1), &list(2)), r#"{"3":2}"#);
    }

    #[test]
    fn replaces_a_value_of_another_kind() {
        assert_eq!(between("null", r#"["black"]"#), r#"[["black"]]"#);
        assert_eq!(between(r#"{"a":1}"#, "null"), "null");
        assert_eq!(between("[]", "{}"), "[{}]");
    }
}
