//! How a league was set up: enough to work out its schedule, and to see what a resume changes.

use std::{fmt, path::Path, str::FromStr};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Clock, FORMAT, Limits, replace_file};
use crate::{
    games::{GameKind, Setup},
    input,
    seed::Seed,
};

const MANIFEST_FILE: &str = "league.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub format: u32,
    /// Of Palestra.
    pub version: String,
    pub name: String,
    pub seed: Seed,
    pub plan: Plan,
    pub bots: Vec<BotEntry>,
    /// Bots that were in an earlier run and are no longer.
    pub withdrawn: Vec<BotEntry>,
    /// Submissions that could not play.
    pub set_aside: Vec<SetAside>,
    pub shard: Option<Shard>,
    /// Bots whose old matches have been put away, until their new ones are all played.
    pub redoing: Vec<String>,
    /// Where the last run cut the schedule short on purpose: the number of deals before that.
    pub cut_after_deals: Option<u64>,
    /// The order that a finished Swiss or knockout gave, for each game.
    pub placings: Vec<Vec<Placing>>,
}

/// What a tournament asks for, whoever plays in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub pairing: Pairing,
    /// A round of a round robin samples this many tables.
    pub tables: Option<u64>,
    /// The bots that a gauntlet is about.
    pub challengers: Vec<String>,
    pub until_error: Option<f64>,
    pub restart: bool,
    pub sandbox: bool,
    pub games: Vec<GameEntry>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Pairing {
    #[default]
    RoundRobin,
    Gauntlet,
    Swiss,
    Knockout,
    /// Of the `sprt` command: the first two bots are NEW and OLD.
    #[cfg_attr(test, schemars(skip))]
    Sprt,
}

impl Pairing {
    /// Whether what is played next depends on the results so far.
    pub fn follows_results(self) -> bool {
        !matches!(self, Self::RoundRobin | Self::Gauntlet)
    }
}

impl fmt::Display for Pairing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct GameEntry {
    pub game: GameKind,
    pub players: usize,
    pub options: Map<String, Value>,
    pub opening_plies: usize,
    pub rounds: u64,
    pub clock: Clock,
}

impl GameEntry {
    pub fn setup(&self) -> Result<Setup> {
        Ok(Setup::new(self.game, self.players, &self.options)?)
    }

    /// Whether the two have the same deals, round for round.
    pub fn deals_like(&self, other: &Self) -> bool {
        (self.game, self.players, &self.options, self.opening_plies)
            == (other.game, other.players, &other.options, other.opening_plies)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct BotEntry {
    pub name: String,
    pub command: Vec<String>,
    pub fingerprint: String,
    pub limits: Limits,
    /// It is an entry of a class contest.
    #[serde(default)]
    pub submitted: bool,
}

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Placing {
    pub place: usize,
    pub name: String,
    /// What earned the place, in words.
    pub result: String,
}

/// One of `count` shares of a league's deals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shard {
    /// From 1.
    pub number: u32,
    pub count: u32,
}

impl Shard {
    pub const MAX_COUNT: u32 = 10_000;

    pub fn all(count: u32) -> impl Iterator<Item = Self> {
        (1..=count).map(move |number| Self { number, count })
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts =
            text.split_once('/').and_then(|(k, n)| Some((k.parse().ok()?, n.parse().ok()?)));
        match parts {
            Some((_, count)) if count > Self::MAX_COUNT => Err("over the limit of 10000 shards"),
            Some((number, count)) if (1..=count).contains(&number) => Ok(Self { number, count }),
            _ => Err("a shard is K/N, with K from 1 to N"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl Manifest {
    /// `None` where `dir` has none.
    pub fn read(dir: &Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let path = dir.join(MANIFEST_FILE);
        if !path.exists() {
            return Ok(None);
        }
        let damaged = || format!("{} is damaged", path.display());
        let text = input::open(&path).and_then(std::io::read_to_string);
        let text = text.with_context(|| format!("cannot read {}", path.display()))?;
        let Versioned { format } = serde_json::from_str(&text).with_context(damaged)?;
        ensure!(
            format <= FORMAT,
            "{} has the newer format {format}; upgrade Palestra",
            path.display()
        );
        serde_json::from_str(&text).with_context(damaged)
    }

    /// A bot that plays, or did.
    pub fn bot(&self, name: &str) -> Option<&BotEntry> {
        self.bots.iter().chain(&self.withdrawn).find(|bot| bot.name == name)
    }

    /// The settings of one of this league's shards.
    pub fn share(&self, shard: Shard) -> Self {
        Self { shard: Some(shard), ..self.clone() }
    }

    pub fn write(&self, dir: &Path) -> Result<()> {
        replace_file(&dir.join(MANIFEST_FILE), serde_json::to_string_pretty(self)? + "\n")
    }
}
