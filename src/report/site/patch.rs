//! The difference between two JSON values, which `patched` in web/frames.js applies.
//!
//! A patch is an object with a patch for each member or item that changed, where a list that shrank
//! has its new `length`; or `[value]`, to replace; or `[]`, to remove; or a bare scalar.

use std::{collections::BTreeMap, fmt::Display};

use serde_json::value::RawValue;

/// Both are compact JSON. Parts that are equal as text are never parsed, which makes this quick.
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
    let members = |text| parse::<BTreeMap<&str, &RawValue>>(text, '{');
    let (old, new) = (members(old)?, members(new)?);
    let changed = new.iter().filter_map(|(key, value)| change(key, old.get(key), value));
    let removed = old.keys().filter(|&key| !new.contains_key(key));
    Some(changed.chain(removed.map(|key| format!("\"{key}\":[]"))).collect())
}

fn of_lists(old: &str, new: &str) -> Option<Vec<String>> {
    let items = |text| parse::<Vec<&RawValue>>(text, '[');
    let (old, new) = (items(old)?, items(new)?);
    let changed = new.iter().enumerate().filter_map(|(i, item)| change(i, old.get(i), item));
    let shrunk = (new.len() < old.len()).then(|| format!("\"length\":{}", new.len()));
    Some(changed.chain(shrunk).collect())
}

fn parse<'a, T: serde::Deserialize<'a>>(text: &'a str, opening: char) -> Option<T> {
    text.starts_with(opening).then(|| serde_json::from_str(text).ok())?
}

fn change(key: impl Display, old: Option<&&RawValue>, new: &RawValue) -> Option<String> {
    let old = old.map_or("", |old| old.get());
    (old != new.get()).then(|| format!("\"{key}\":{}", between(old, new.get())))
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
    fn replaces_a_value_of_another_kind() {
        assert_eq!(between("null", r#"["black"]"#), r#"[["black"]]"#);
        assert_eq!(between(r#"{"a":1}"#, "null"), "null");
        assert_eq!(between("[]", "{}"), "[{}]");
    }
}
