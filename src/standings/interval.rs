//! The 95% interval of a rating.

use std::fmt;

use serde::Serialize;

use super::rounded;
use crate::rating::Rating;

/// The limits of a 95% interval in Elo. A limit is `None` if the results give none on that side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Interval {
    pub elo_low: Option<f64>,
    pub elo_high: Option<f64>,
    /// This is true for a bot that the others are measured from, though it is not the anchor. Its
    /// limits are both 0, and say nothing of how sure its strength is.
    #[serde(skip)]
    pub is_zero_of_scale: bool,
}

impl From<Rating> for Interval {
    fn from(rating: Rating) -> Self {
        let (elo_low, elo_high) = (rating.low.map(rounded), rating.high.map(rounded));
        Self { elo_low, elo_high, is_zero_of_scale: false }
    }
}

/// Writes whole numbers, unless the format asks for decimals.
impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let decimals = f.precision().unwrap_or(0);
        let scale = 10_f64.powi(decimals as i32);
        // Adding 0 turns −0 into 0.
        let shown = |elo: f64| format!("{:.decimals$}", (elo * scale).round() / scale + 0.0);
        match (self.elo_low, self.elo_high) {
            _ if self.is_zero_of_scale => write!(f, "zero of the scale"),
            (Some(low), Some(high)) if low == high => write!(f, "fixed"),
            (Some(low), Some(high)) => write!(f, "{} to {}", shown(low), shown(high)),
            (Some(low), None) => write!(f, "at least {}", shown(low)),
            (None, Some(high)) => write!(f, "at most {}", shown(high)),
            (None, None) => write!(f, "no limits"),
        }
    }
}
