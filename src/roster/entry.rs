//! What a results folder stores about each bot.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use super::{Command, code::Sources};
use crate::{
    protocol::Params,
    record::{Limits, Odds, is_zero},
};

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
    #[serde(default, skip_serializing_if = "Odds::is_none")]
    pub odds: Odds,
    #[serde(default, skip_serializing_if = "Params::is_empty")]
    pub params: Params,
    /// A renamed bot played its first matches under this name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub original_name: Option<String>,
    /// The bot runs from the snapshot with this id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<String>,
    /// The bots with snapshots count from 0 here, in the order in which they joined the league.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub joined: Option<usize>,
    /// In a ladder, a changed bot gets the next of these numbers, from 2. Its names end in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    /// An entry whose grade was a close call plays this many more graded deals than the others.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub extra_deals: u64,
}

impl BotEntry {
    /// Returns the name from which the bot's deals and match ids are made. No renaming changes it.
    pub fn schedule_name(&self) -> &str {
        self.original_name.as_deref().unwrap_or(&self.name)
    }

    /// Returns the name that the tournament gives to all the versions of this bot.
    pub fn family(&self) -> &str {
        self.without_version(&self.name)
    }

    /// Returns the name that all the versions of this bot had at first.
    pub fn original_family(&self) -> &str {
        self.without_version(self.schedule_name())
    }

    /// Gives the bot a new name, which ends in its version as the old one does.
    pub fn rename(&mut self, family: &str) {
        let original_name = self.schedule_name().to_owned();
        self.name = format!("{family}{}", &self.name[self.family().len()..]);
        self.original_name = Some(original_name).filter(|first| *first != self.name);
    }

    /// Returns this bot, which has no version yet, as the version with this number.
    pub fn as_version(&self, version: Option<u32>) -> Self {
        let suffix = version.map(|number| format!("@{number}")).unwrap_or_default();
        let original_name = self.original_name.as_ref().map(|first| format!("{first}{suffix}"));
        Self { name: format!("{}{suffix}", self.name), original_name, version, ..self.clone() }
    }

    fn without_version<'a>(&self, name: &'a str) -> &'a str {
        self.version.and(name.rsplit_once('@')).map_or(name, |(family, _)| family)
    }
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
