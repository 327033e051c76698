//! Writes the difference between two JSON texts, which `patched` in web/frames.js applies.
//!
//! | patch | meaning |
//! |---|---|
//! | an object | It patches each member or item that it names. A shorter list has a new `length`. |
//! | `[value]` | The object or list `value` replaces the old value. |
//! | `[]` | The member is removed. |
//! | anything else | It replaces the old value. |
//!
//! The `json-patch` crate does not fit here. It compares trees of `Value`s, so every state would
//! have to be parsed whole, while this code skips each unchanged part with one comparison of bytes.
//! Its formats are also longer: RFC 6902 spells out an operation and a full path for each change,
//! and RFC 7396 repeats a whole list when one item changes, and cannot set a member to null.

use crate::games::write_json;

/// A text of compact JSON, together with the sizes of all the values in it.
#[derive(Default)]
pub(super) struct Document {
    text: Vec<u8>,
    /// The size of each value, in the order in which the values begin.
    sizes: Vec<Size>,
}

#[derive(Clone, Copy, Default)]
struct Size {
    /// The length of the value, including its `"key":` if it has one.
    bytes: u32,
    /// The number of values inside this one, plus one for itself.
    values: u32,
    /// This is an object whose members a patch cannot name, so it is replaced as a whole.
    has_unclear_keys: bool,
}

/// One value of the old document, with its `"key":` if it has one, or else a run of such values.
#[derive(Clone, Copy, Default)]
struct Part<'a> {
    text: &'a [u8],
    sizes: &'a [Size],
}

impl<'a> Iterator for Part<'a> {
    type Item = Self;

    /// Splits the first value off a run of values.
    fn next(&mut self) -> Option<Self> {
        let Size { bytes, values, .. } = *self.sizes.first()?;
        let (text, rest) = self.text.split_at(bytes as usize);
        let sizes = self.sizes.split_off(..values as usize)?;
        self.text = rest.get(1..).unwrap_or_default();
        Some(Self { text, sizes })
    }
}

impl Document {
    /// Replaces the text with what `write` appends, which must be compact JSON. Then it appends to
    /// `patch` the patch that turns `old` into this document.
    pub fn set(&mut self, write: &dyn Fn(&mut Vec<u8>), old: &Self, patch: &mut Vec<u8>) {
        self.text.clear();
        self.sizes.clear();
        write(&mut self.text);
        let old = Part { text: &old.text, sizes: &old.sizes }.next();
        Differ { patch, sizes: &mut self.sizes }.value(old, &self.text, 0);
    }
}

/// Reads the new text once, and writes both the patch and the new text's sizes.
struct Differ<'a> {
    patch: &'a mut Vec<u8>,
    sizes: &'a mut Vec<Size>,
}

impl Differ<'_> {
    /// Writes the patch for the value that begins at `start` in `new`, and returns where it ends.
    /// Before `start`, both `old` and `new` have the value's key.
    fn value(&mut self, old: Option<Part>, new: &[u8], start: usize) -> usize {
        let is_nested = matches!(new[start], b'{' | b'[');
        let can_be_patched = |old: &Part| {
            is_nested && old.text[start] == new[start] && !old.sizes[0].has_unclear_keys
        };
        let Some(old) = old.filter(can_be_patched) else {
            let end = self.measure(new, start);
            self.replace_with(&new[start..end]);
            return end;
        };
        let (patch_start, index) = (self.patch.len(), self.sizes.len());
        self.sizes.push(Size::default());
        let inside = Part { text: &old.text[start + 1..], sizes: &old.sizes[1..] };
        let end = self.object_or_list(inside, new, start);
        self.note_size(index, &new[..end], start);
        let is_longer_than_value = self.patch.len() - patch_start >= end - start + 2;
        if is_longer_than_value || self.sizes[index].has_unclear_keys {
            self.patch.truncate(patch_start);
            self.replace_with(&new[start..end]);
        }
        end
    }

    /// Works like [`Self::value`], but writes only the sizes.
    fn measure(&mut self, new: &[u8], start: usize) -> usize {
        let index = self.sizes.len();
        self.sizes.push(Size::default());
        let mut end = start + 1;
        if matches!(new[start], b'{' | b'[') {
            while !matches!(new[end], b'}' | b']') {
                let rest = &new[end..];
                let key_length = if new[start] == b'{' { scalar_length(rest) + 1 } else { 0 };
                end += self.measure(rest, key_length);
                end += usize::from(new[end] == b',');
            }
            end += 1;
        } else {
            end = start + scalar_length(&new[start..]);
        }
        self.note_size(index, &new[..end], start);
        end
    }

    /// Fills in the size at `index`, once those of the values inside follow it. `text` has the
    /// value's key, and then the value from `start` on.
    #[inline]
    fn note_size(&mut self, index: usize, text: &[u8], start: usize) {
        let members = Part { text: &text[start + 1..], sizes: &self.sizes[index + 1..] };
        self.sizes[index] = Size {
            bytes: text.len() as u32,
            values: (self.sizes.len() - index) as u32,
            has_unclear_keys: text[start] == b'{' && are_keys_unclear(members),
        };
    }

    fn replace_with(&mut self, value: &[u8]) {
        match value[0] {
            b'{' | b'[' => self.write(&[b"[", value, b"]"]),
            _ => self.write(&[value]),
        }
    }

    fn object_or_list(&mut self, mut old: Part, new: &[u8], start: usize) -> usize {
        let is_object = new[start] == b'{';
        let (mut at, mut index) = (start + 1, 0_usize);
        self.patch.push(b'{');
        while !matches!(new[at], b'}' | b']') {
            let rest = &new[at..];
            let is_unchanged = |old: &Part| {
                rest.starts_with(old.text) && matches!(rest[old.text.len()], b',' | b'}' | b']')
            };
            if let Some(same) = { old }.next().filter(is_unchanged) {
                old.next();
                self.sizes.extend_from_slice(same.sizes);
                at += same.text.len();
            } else if !is_object {
                self.patch.push(b'"');
                write_json(&index, self.patch);
                self.write(&[b"\":"]);
                at += self.value(old.next(), rest, 0);
                self.patch.push(b',');
            } else {
                let key = &rest[..=scalar_length(rest)];
                let place = { old }.position(|member| member.text.starts_with(key));
                if let Some(removed @ 1..) = place {
                    self.remove(old.by_ref().take(removed));
                    continue;
                }
                self.write(&[key]);
                at += self.value(place.and_then(|_| old.next()), rest, key.len());
                self.patch.push(b',');
            }
            at += usize::from(new[at] == b',');
            index += 1;
        }
        if is_object {
            self.remove(old);
        } else if old.next().is_some() {
            self.write(&[b"\"length\":"]);
            write_json(&index, self.patch);
        }
        self.patch.pop_if(|last| *last == b',');
        self.patch.push(b'}');
        at + 1
    }

    fn remove<'a>(&mut self, members: impl Iterator<Item = Part<'a>>) {
        members.for_each(|old| self.write(&[&old.text[..scalar_length(old.text)], b":[],"]));
    }

    #[inline]
    fn write(&mut self, pieces: &[&[u8]]) {
        pieces.iter().for_each(|piece| self.patch.extend_from_slice(piece));
    }
}

/// Keys are compared as bytes. That fails for a key that comes twice, and for one with an escape
/// that JSON does not demand, since another text may spell it differently.
fn are_keys_unclear(members: Part) -> bool {
    let mut keys = Vec::from_iter(members.map(|member| &member.text[..scalar_length(member.text)]));
    keys.sort_unstable();
    let has_optional_escape =
        |key: &&[u8]| key.array_windows().any(|it| matches!(it, br"\u" | br"\/"));
    keys.iter().any(has_optional_escape) || keys.array_windows().any(|[a, b]| a == b)
}

/// Turns the long integers of compact JSON, such as bitboards, into strings. JavaScript would round
/// them, and the viewer would show wrong digits.
pub(super) fn quote_long_integers(mut json: &[u8]) -> Vec<u8> {
    const MAX_EXACT_DIGITS: usize = 15;
    let mut quoted = Vec::with_capacity(json.len());
    while let Some(first) = json.first() {
        let length = if b"{}[]:,".contains(first) { 1 } else { scalar_length(json) };
        let (token, rest) = json.split_at(length);
        let digits = token.strip_prefix(b"-").unwrap_or(token);
        let is_long = digits.len() > MAX_EXACT_DIGITS && digits.iter().all(u8::is_ascii_digit);
        let quote: &[u8] = if is_long { b"\"" } else { b"" };
        quoted.extend([quote, token, quote].into_iter().flatten());
        json = rest;
    }
    quoted
}

/// Returns the length of the string, number or word with which `json` begins.
fn scalar_length(json: &[u8]) -> usize {
    if json[0] != b'"' {
        return json
            .iter()
            .position(|byte| matches!(byte, b',' | b'}' | b']'))
            .unwrap_or(json.len());
    }
    let mut at = 1;
    while json[at] != b'"' {
        at += 1 + usize::from(json[at] == b'\\');
    }
    at + 1
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::{Document, quote_long_integers};
    use crate::seed::Rng;

    /// Returns the patch that leads to each text from the one before.
    fn patches(texts: &[&str]) -> Vec<String> {
        let mut old = Document::default();
        let patch_to = |text: &&str| {
            let (mut new, mut patch) = (Document::default(), Vec::new());
            new.set(&|out| out.extend(text.bytes()), &old, &mut patch);
            old = new;
            String::from_utf8(patch).unwrap()
        };
        texts.iter().map(patch_to).collect()
    }

    fn between(old: &str, new: &str) -> String {
        patches(&[old, new]).remove(1)
    }

    #[test]
    fn names_only_what_changed() {
        let old = r#"{"board":["GGGGMGGGGMGGGGM","GGGGG","GGMGG"],"gone":1,"stock":4600000000}"#;
        let new = r#"{"board":["GGGGMGGGGMGGGGM","GGMGG"],"hand":[1],"stock":4600000000}"#;
        let patch = r#"{"board":{"1":"GGMGG","length":2},"hand":[[1]],"gone":[]}"#;
        assert_eq!(between(old, new), patch);
        assert_eq!(between("[1,2]", "[3]"), "[[3]]", "a patch of its items would be longer");
        assert_eq!(between(old, old), "{}");
    }

    #[test]
    fn a_string_may_hold_anything() {
        let list = |last| format!(r#"["a,]\",{{","\\","a long one to keep",{last}]"#);
        assert_eq!(between(&list(1), &list(12)), r#"{"3":12}"#);
    }

    #[test]
    fn replaces_a_value_of_another_kind() {
        assert_eq!(between("null", r#"["black"]"#), r#"[["black"]]"#);
        assert_eq!(between(r#"{"a":1}"#, "null"), "null");
        assert_eq!(between("[]", "{}"), "[{}]");
    }

    #[test]
    fn only_long_integers_become_strings() {
        let json = r#"{"a":[-9007199254740993,999999999999999,0.12345678901234567],"N":N}"#;
        let long = "18446744073709551615";
        let quoted = quote_long_integers(json.replace('N', long).as_bytes());
        let expected = r#"{"a":["-9007199254740993",999999999999999,0.12345678901234567],"N":"N"}"#;
        assert_eq!(quoted, expected.replace('N', long).as_bytes());
        let mut rng = Rng::new(1.into());
        for text in (0..1000).map(|_| odd_text(&mut rng, 3)) {
            assert_eq!(quote_long_integers(text.as_bytes()), text.as_bytes());
        }
    }

    /// Changes one part of `value`, at any depth.
    fn change(value: &mut Value, rng: &mut Rng) {
        let key = ["a", "ab", "b\"", "c"][rng.below(4)];
        match (value, rng.below(12)) {
            (Value::Object(members), 1) => drop(members.remove(key)),
            (Value::Object(members), 2..) => change(members.entry(key).or_insert(json!([])), rng),
            (Value::Array(items), 1) => drop(items.pop()),
            (Value::Array(items), 2..5) => {
                items.push(json!({ key: "a text that is worth keeping" }))
            }
            (Value::Array(items), 5..) if !items.is_empty() => {
                let index = rng.below(items.len());
                change(&mut items[index], rng);
            }
            (value, _) => *value = json!([null, 1, 12, "],\\", [], {}, {}])[rng.below(7)].clone(),
        }
    }

    /// Does what `patched` in web/frames.js does.
    fn apply(value: &mut Value, patch: &Value) {
        let Value::Object(changes) = patch else {
            return *value = patch.get(0).unwrap_or(patch).clone();
        };
        for (key, change) in changes {
            match &mut *value {
                Value::Object(members) if *change == json!([]) => drop(members.remove(key)),
                Value::Array(items) if key == "length" => {
                    items.truncate(change.as_u64().unwrap() as usize);
                }
                Value::Array(items) => {
                    let index: usize = key.parse().unwrap();
                    items.resize(items.len().max(index + 1), Value::Null);
                    apply(&mut items[index], change);
                }
                object => apply(&mut object[key], change),
            }
        }
    }

    /// Writes JSON as only a rules program would: keys come twice, in any order and any spelling.
    fn odd_text(rng: &mut Rng, depth: usize) -> String {
        const KEYS: [&str; 8] = ["a", "b", "c", "length", "", r"\u0061", "/", r"\/"];
        const SCALARS: [&str; 4] = ["1", "1.0e1", "null", r#""a long text that is worth keeping""#];
        let (kind, length) = (if depth == 0 { 0 } else { rng.below(8) }, rng.below(5));
        let mut item = |has_key: bool| {
            let key = has_key.then(|| format!(r#""{}":"#, KEYS[rng.below(8).min(rng.below(8))]));
            key.unwrap_or_default() + &odd_text(rng, depth - 1)
        };
        match kind {
            0 => SCALARS[rng.below(12).min(3)].into(),
            1 => format!("[{}]", Vec::from_iter((0..length).map(|_| item(false))).join(",")),
            _ => format!("{{{}}}", Vec::from_iter((0..length).map(|_| item(true))).join(",")),
        }
    }

    #[track_caller]
    fn assert_rebuilt(texts: &[String]) {
        let patches = patches(&Vec::from_iter(texts.iter().map(String::as_str)));
        assert!(patches.iter().filter(|patch| patch.starts_with("{\"")).count() > 1000);
        let mut rebuilt = Value::Null;
        for (text, patch) in texts.iter().zip(&patches) {
            apply(&mut rebuilt, &serde_json::from_str(patch).unwrap());
            assert_eq!(rebuilt, serde_json::from_str::<Value>(text).unwrap(), "{patch}");
        }
    }

    #[test]
    fn the_patches_rebuild_json_in_any_spelling() {
        let mut rng = Rng::new(1.into());
        assert_rebuilt(&Vec::from_iter(
            (0..30_000).map(|index| odd_text(&mut rng, 1 + index / 15_000)),
        ));
    }

    #[test]
    fn the_patches_rebuild_any_series_of_values() {
        let (mut rng, mut value) = (Rng::new(1.into()), json!({}));
        let next = |_| {
            (0..=rng.below(3)).for_each(|_| change(&mut value, &mut rng));
            value.to_string()
        };
        assert_rebuilt(&Vec::from_iter((0..3000).map(next)));
    }
}
