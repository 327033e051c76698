//! Hashes JSON values. Spacing, key order, escapes and the spelling of numbers do not change a hash.

use std::{
    fmt,
    hash::{BuildHasher, Hash},
};

use foldhash::quality::FixedState;
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, SeqAccess, Visitor},
};

/// A hash for comparing values within one run. It may differ between releases, so it is never stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ValueHash(pub u64);

impl ValueHash {
    pub fn of(value: impl Hash) -> Self {
        Self(FixedState::default().hash_one(value))
    }

    pub fn of_json(text: &str) -> Self {
        // The parser refuses values that are nested over 128 deep and numbers too large for an f64.
        // Those are hashed as plain text.
        serde_json::from_str(text).unwrap_or_else(|_| Self::of(text))
    }
}

impl<'de> Deserialize<'de> for ValueHash {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(HashVisitor)
    }
}

/// Each kind of value is hashed under a tag of its own.
struct HashVisitor;

impl<'de> Visitor<'de> for HashVisitor {
    type Value = ValueHash;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<ValueHash, E> {
        Ok(ValueHash::of(b'0'))
    }

    fn visit_bool<E>(self, value: bool) -> Result<ValueHash, E> {
        Ok(ValueHash::of((b'?', value)))
    }

    fn visit_u64<E>(self, value: u64) -> Result<ValueHash, E> {
        Ok(ValueHash::of((b'+', value)))
    }

    fn visit_i64<E>(self, value: i64) -> Result<ValueHash, E> {
        Ok(ValueHash::of((if value < 0 { b'-' } else { b'+' }, value.unsigned_abs())))
    }

    fn visit_f64<E: serde::de::Error>(self, value: f64) -> Result<ValueHash, E> {
        if value.fract() == 0.0 && value.abs() < i64::MAX as f64 {
            return self.visit_i64(value as i64);
        }
        Ok(ValueHash::of((b'.', value.to_bits())))
    }

    fn visit_str<E>(self, value: &str) -> Result<ValueHash, E> {
        Ok(ValueHash::of((b'"', value.len(), value)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<ValueHash, A::Error> {
        let mut hash = ValueHash::of(b'[');
        while let Some(item) = items.next_element::<ValueHash>()? {
            hash = ValueHash::of((hash, item));
        }
        Ok(hash)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<ValueHash, A::Error> {
        let mut sum = 0_u64;
        while let Some(entry) = entries.next_entry::<ValueHash, ValueHash>()? {
            sum = sum.wrapping_add(ValueHash::of(entry).0);
        }
        Ok(ValueHash::of((b'{', sum)))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn spelling_does_not_matter() {
        assert_eq!(
            ValueHash::of_json(r#"{"a":[1,-2,0.5],"é":{"x":null,"y":true}}"#),
            ValueHash::of_json(r#"{ "\u00e9": {"y": true, "x": null}, "a": [1.0, -2e0, 0.50] }"#)
        );
    }

    #[test]
    fn different_values_have_different_hashes() {
        let texts = r#"null 0 1 -1 1.5 true false "" "1" [] {} [[]] [0] [0,0] [1,2] [2,1] [[1],2]
            [[1,2]] ["ab","c"] ["a","bc"] {"a":"b"} {"b":"a"} {"a":1,"b":2} {"a":2,"b":1} 1e999"#;
        let texts: Vec<&str> = texts.split_whitespace().collect();
        let hashes: HashSet<ValueHash> =
            texts.iter().map(|text| ValueHash::of_json(text)).collect();
        assert_eq!(hashes.len(), texts.len());
    }
}
