//! Averages the numbers that a bot puts into its `info`, such as its depth and its nodes.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use crate::standings::MatchResult;

/// One bot has means for at most this many fields.
const MAX_FIELDS: usize = 20;

/// Each field has the sum and the count of its values.
#[derive(Clone, Default)]
pub(super) struct InfoMeans(BTreeMap<String, (f64, u64)>);

impl InfoMeans {
    /// Adds a match to the means of its bots. `seated` has the key in `bots` for each seat.
    pub fn add_match(
        bots: &mut HashMap<usize, Self>,
        entry: &MatchResult,
        seated: &[usize],
    ) -> Option<()> {
        let movers: Vec<usize> = serde_json::from_str(entry.movers?.get()).ok()?;
        let info: BTreeMap<usize, Value> = serde_json::from_str(entry.info?.get()).ok()?;
        for (&ply, info) in &info {
            let means = bots.entry(*seated.get(*movers.get(ply)?)?).or_default();
            match info {
                Value::Object(fields) => fields.iter().for_each(|(name, it)| means.add(name, it)),
                other => means.add("info", other),
            }
        }
        Some(())
    }

    fn add(&mut self, name: &str, value: &Value) {
        if let Some(number) = value.as_f64()
            && (self.0.len() < MAX_FIELDS || self.0.contains_key(name))
        {
            let (sum, count) = self.0.entry(name.into()).or_default();
            (*sum, *count) = (*sum + number, *count + 1);
        }
    }

    /// Returns each field's name, its mean with about three digits, and its number of moves.
    pub fn rows(&self) -> Vec<(&str, String, u64)> {
        let show = |mean: f64| match mean.abs() {
            0.0 | 100.0..1e15 => format!("{mean:.0}"),
            0.1..100.0 => format!("{mean:.2}"),
            _ => format!("{mean:.2e}"),
        };
        self.0
            .iter()
            .map(|(name, &(sum, count))| (&**name, show(sum / count as f64), count))
            .collect()
    }
}
