//! What a results folder stores about each bot.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use super::{Command, code::Sources};
use crate::record::Limits;

/// A bot as league.json stores it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct BotEntry {
    pub name: String,
    pub command: Command,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    pub fingerprint: String,
    /// A built-in bot has none. A folder may lack them for any bot, and gains them on resume.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sources: Option<Sources>,
    pub limits: Limits,
    /// This is true for an entry of a class contest.
    #[serde(default)]
    pub submitted: bool,
}

/// A submission that cannot play.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SetAside {
    pub name: String,
    /// The cause is on the first line; later ones quote the entry's own output.
    pub reason: String,
}

impl fmt::Display for SetAside {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} is set aside: {}", self.name, self.reason.lines().next().unwrap_or_default())
    }
}
