//! Takes the spaces out of a state or a view. Bots and the viewer are promised compact JSON, and a
//! full parse would round long numbers and change the order of keys.

use anyhow::{Result, ensure};
use serde_json::value::RawValue;

/// Many JSON parsers refuse values that are nested much deeper than this.
const MAX_DEPTH: usize = 100;

pub(super) fn compact(json: &RawValue) -> Result<Box<RawValue>> {
    let mut bytes = json.get().as_bytes().to_vec();
    let (mut is_in_string, mut is_escaped, mut depth, mut deepest) = (false, false, 0, 0);
    bytes.retain(|&byte| {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_in_string = !is_in_string,
            _ if is_in_string => {}
            b'[' | b'{' => (depth, deepest) = (depth + 1, deepest.max(depth + 1)),
            b']' | b'}' => depth -= 1,
            _ => return !byte.is_ascii_whitespace(),
        }
        true
    });
    ensure!(deepest <= MAX_DEPTH, "gave a state or a view that is nested over {MAX_DEPTH} deep");
    if bytes.len() == json.get().len() {
        return Ok(json.to_owned());
    }
    Ok(RawValue::from_string(String::from_utf8(bytes)?)?)
}

#[cfg(test)]
mod tests {
    use proptest::{collection, prelude::*, test_runner::RngSeed};
    use serde_json::Value;

    use super::*;

    fn compacted(text: &str) -> Result<String> {
        Ok(compact(serde_json::from_str(text)?)?.get().into())
    }

    #[test]
    fn numbers_and_the_order_of_keys_stay() {
        let text = "{\"b\": 123456789012345678901234567890,\t\"a\": [1.50, \" \"]}";
        assert_eq!(
            compacted(text).unwrap(),
            r#"{"b":123456789012345678901234567890,"a":[1.50," "]}"#
        );
    }

    #[test]
    fn deep_nesting_is_refused() {
        let nested = |depth| compacted(&("[".repeat(depth) + &"]".repeat(depth)));
        assert!(nested(MAX_DEPTH).is_ok() && nested(MAX_DEPTH + 1).is_err());
    }

    fn values() -> impl Strategy<Value = Value> {
        let text = r#"[ \\"\[\]{}é\n]{0,5}"#;
        let leaves = prop_oneof![any::<i32>().prop_map(Value::from), text.prop_map(Value::from)];
        leaves.prop_recursive(4, 24, 4, move |inner| {
            prop_oneof![
                collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                collection::btree_map(text, inner, 0..4).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn indented_json_becomes_what_serde_writes(value in values()) {
            prop_assert_eq!(compacted(&format!("{value:#}")).unwrap(), value.to_string());
        }
    }
}
