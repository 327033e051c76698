//! A bot's parameters, which reach it in `start` and through `{NAME}` in its command.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// These are values by name, which the tournament or the tuner has chosen for this bot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub(crate) struct Params(pub BTreeMap<String, Value>);

impl Params {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Replaces each `{NAME}` of a parameter in `words` by its value. Other braces stay.
    pub fn fill_in(&self, words: &[String]) -> Vec<String> {
        let fill = |word: &String| {
            let mut parts = word.split('{');
            let mut filled = parts.next().unwrap_or_default().to_owned();
            for part in parts {
                match part.split_once('}').and_then(|(name, rest)| Some((self.0.get(name)?, rest)))
                {
                    Some((value, rest)) => filled += &(plain(value) + rest),
                    None => filled += &format!("{{{part}"),
                }
            }
            filled
        };
        words.iter().map(fill).collect()
    }

    /// Returns each parameter in the form `NAME=VALUE`.
    pub fn settings(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(name, value)| format!("{name}={}", plain(value)))
    }
}

/// Returns a string's own text, and any other value as JSON.
fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn only_a_parameters_name_in_braces_is_replaced(around in "[{}xy ]{0,6}", text in "[{}ab]{0,4}") {
            let params = Params([("a".into(), text.clone().into()), ("b".into(), 7.into())].into());
            let words = [format!("{around}{{a}}{around}{{b}}"), around.clone()];
            prop_assert_eq!(params.fill_in(&words), [format!("{around}{text}{around}7"), around]);
        }
    }
}
