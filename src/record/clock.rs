//! The time that a bot is given.

use std::{fmt, time::Duration};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Clock {
    pub move_ms: u64,
    pub bank_ms: u64,
    pub increment_ms: u64,
    /// A bot may be late by this much, and is not told so.
    pub margin_ms: u64,
    pub start_ms: u64,
}

/// The parts of a clock that one bot has for itself, in place of the game's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Odds {
    pub move_ms: Option<u64>,
    pub bank_ms: Option<u64>,
    pub increment_ms: Option<u64>,
}

impl Odds {
    pub fn is_none(&self) -> bool {
        *self == Self::default()
    }
}

impl Clock {
    pub fn with(self, odds: Odds) -> Self {
        Self {
            move_ms: odds.move_ms.unwrap_or(self.move_ms),
            bank_ms: odds.bank_ms.unwrap_or(self.bank_ms),
            increment_ms: odds.increment_ms.unwrap_or(self.increment_ms),
            ..self
        }
    }

    pub fn has_time_to_move(self) -> bool {
        self.move_ms > 0 || self.bank_ms > 0 || self.increment_ms > 0
    }
}

impl Default for Clock {
    fn default() -> Self {
        Self { move_ms: 1000, bank_ms: 0, increment_ms: 0, margin_ms: 50, start_ms: 10_000 }
    }
}

impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let time = |ms| humantime::format_duration(Duration::from_millis(ms));
        write!(f, "{} a move", time(self.move_ms))?;
        if self.bank_ms > 0 || self.increment_ms > 0 {
            write!(f, ", a bank of {} + {}", time(self.bank_ms), time(self.increment_ms))?;
        }
        Ok(())
    }
}
