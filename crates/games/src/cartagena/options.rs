//! Cartagena's options.

use serde::Serialize;

use crate::prelude::*;

/// The variant, and the length of the race.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Options {
    pub(super) mode: Mode,
    /// The number of segments in the tunnel, which is 4, 6 or 8. Each segment has six spaces.
    #[cfg_attr(test, schemars(range(min = 4, max = 8)))]
    pub(super) segments: u8,
    /// The number of pirates that each player has.
    #[cfg_attr(test, schemars(range(min = 4, max = 8)))]
    pub(super) pirates: u8,
    /// The game ends after this many turns. The turns of all players are counted together.
    #[cfg_attr(test, schemars(range(min = 1, max = 100_000)))]
    pub(super) max_turns: u32,
}

/// Hands are hidden in `jamaica`. In `tortuga` they are open, and cards come from a face-up row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(super) enum Mode {
    Jamaica,
    Tortuga,
}

impl ReadOptions for Options {
    const NAMES: &[&str] = &["mode", "segments", "pirates", "max_turns"];

    fn read_values(given: &Given) -> Result<Self, SetupError> {
        let mode = given.get("mode", "`jamaica` or `tortuga`", |value| {
            match value.as_str()?.trim().to_lowercase().as_str() {
                "jamaica" => Some(Mode::Jamaica),
                "tortuga" => Some(Mode::Tortuga),
                _ => None,
            }
        })?;
        let segments = given.get("segments", "4, 6 or 8", |value| {
            [4, 6, 8].into_iter().find(|segments| value == segments)
        })?;
        Ok(Self {
            mode: mode.unwrap_or(Mode::Jamaica),
            segments: segments.unwrap_or(6),
            pirates: given.number("pirates", 4..=8)?.unwrap_or(6),
            max_turns: given.number("max_turns", 1..=100_000)?.unwrap_or(1000),
        })
    }
}

impl_default_and_deserialize!(Options);
