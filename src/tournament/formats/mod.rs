//! The tournament formats.

mod knockout;
pub(super) mod round_robin;
mod sample;
mod sprt;
mod swiss;
mod swiss_tables;

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Pairing"))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FormatKind {
    #[default]
    RoundRobin,
    Gauntlet,
    Swiss,
    Knockout,
    /// Of the `sprt` command: the first two bots are NEW and OLD.
    #[cfg_attr(test, schemars(skip))]
    Sprt,
}

impl FormatKind {
    /// Whether what is played next depends on the results so far.
    pub fn follows_results(self) -> bool {
        !matches!(self, Self::RoundRobin | Self::Gauntlet)
    }
}

impl fmt::Display for FormatKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Placing {
    pub place: usize,
    pub name: String,
    /// What earned the place, in words.
    pub result: String,
}
