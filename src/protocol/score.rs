//! A seat's score at the end of a match.

use std::{cmp::Ordering, fmt};

use serde::{Deserialize, Serialize};
use serde_json::Number;

/// A score is any finite number, and a higher one is better.
// A whole number stays whole, so that it is logged and sent as the rules gave it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub(crate) struct Score(Number);

impl Score {
    /// Returns the score as a float, which may be rounded.
    pub fn to_f64(&self) -> f64 {
        self.0.as_f64().unwrap_or_default()
    }
}

impl From<u32> for Score {
    fn from(points: u32) -> Self {
        Self(points.into())
    }
}

impl PartialOrd for Score {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match self.0.as_i128().zip(other.0.as_i128()) {
            Some((own, other)) => Some(own.cmp(&other)),
            None => self.to_f64().partial_cmp(&other.to_f64()),
        }
    }
}

impl PartialEq for Score {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_compare_by_value_and_keep_their_spelling() {
        let score = |text| serde_json::from_str::<Score>(text).unwrap();
        assert_eq!((score("1"), score("0")), (score("1.0"), score("-0.0")));
        assert!(score("-2") < score("-1.5") && score("0.25") < score("1"));
        assert!(score("9007199254740992") < score("9007199254740993"));
        assert_eq!([score("3").to_string(), score("0.5").to_string()], ["3", "0.5"]);
    }
}
