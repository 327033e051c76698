//! The file league.json: a results folder's settings, state and outcome.

use std::{collections::HashSet, path::Path};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{
    input,
    record::{FORMAT, MANIFEST_FILE, replace_file},
    roster::{BotEntry, SetAside},
    standings::{Placing, Standings},
    tournament::{Class, Settings, Shard},
};

/// The content of league.json. In the file, the fields of its three parts stand side by side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    format: u32,
    /// This version of Palestra wrote the file.
    pub version: String,
    #[serde(flatten)]
    pub settings: Settings,
    #[serde(flatten)]
    pub state: State,
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// What one run must pass on to the next, besides the log.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct State {
    /// These bots have matches in the log, and no longer play.
    pub withdrawn: Vec<BotEntry>,
    /// These submissions could not play.
    pub set_aside: Vec<SetAside>,
    /// This says whose the entries of a class are. Nothing public may show it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<Class>,
    /// These bots' old matches were taken out by `--redo`, and the new ones are not all played yet.
    pub redoing: Vec<String>,
    /// A cluster job was submitted with these settings, so they hold even before the first match.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_submitted: bool,
}

/// How the last run ended. Each run works it out afresh.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outcome {
    /// The run stopped on purpose after this many deals, so later ones are not missing.
    pub cut_after_deals: Option<u64>,
    /// A Swiss or a knockout has a list of placings for each finished game.
    pub placings: Vec<Vec<Placing>>,
    /// The last merge lacked some of the league's matches.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_incomplete: bool,
}

impl Manifest {
    pub(super) fn new(settings: Settings, state: State) -> Self {
        let version = env!("CARGO_PKG_VERSION").into();
        Self { format: FORMAT, version, settings, state, outcome: Outcome::default() }
    }

    /// Returns `None` if `dir` has no league.json.
    pub fn read(dir: &Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let path = dir.join(MANIFEST_FILE);
        if !path.exists() {
            return Ok(None);
        }
        let text = input::open(&path).and_then(std::io::read_to_string);
        let (path, damaged) = (path.display(), || format!("{} is damaged", path.display()));
        let text = text.with_context(|| format!("cannot read {path}"))?;
        let Versioned { format } = serde_json::from_str(&text).with_context(damaged)?;
        ensure!(format <= FORMAT, "{path} has the newer format {format}; upgrade Palestra");
        serde_json::from_str(&text).with_context(damaged)
    }

    /// Returns the bots that play, and those that played in an earlier run.
    pub fn all_bots(&self) -> impl Iterator<Item = &BotEntry> {
        self.settings.bots.iter().chain(&self.state.withdrawn)
    }

    pub fn bot(&self, name: &str) -> Option<&BotEntry> {
        self.all_bots().find(|bot| bot.name == name)
    }

    /// Says whether the league has stopped because its ratings are within `until_error`.
    pub fn is_precise(&self, standings: &Standings) -> bool {
        let goal_and_error = self.settings.plan.until_error.zip(standings.widest_error());
        self.outcome.cut_after_deals.is_some()
            && goal_and_error.is_some_and(|(goal, error)| error <= goal)
    }

    /// Marks the bots that have left a ladder, which the log cannot tell.
    pub fn mark_retired(&self, standings: &mut Standings) {
        let withdrawn = self.state.withdrawn.iter().map(|bot| &bot.name);
        let is_ladder = self.settings.plan.format.is_open_ended();
        let retired = HashSet::<_>::from_iter(withdrawn.filter(|_| is_ladder));
        let overall = standings.overall.iter_mut().flat_map(|overall| &mut overall.bots);
        for bot in standings.tables.iter_mut().flat_map(|table| &mut table.bots).chain(overall) {
            bot.retired |= retired.contains(&bot.name);
        }
    }

    /// Returns this manifest as it would be for `shard`, or for the whole league.
    pub fn with_shard(&self, shard: Option<Shard>) -> Self {
        Self { settings: Settings { shard, ..self.settings.clone() }, ..self.clone() }
    }

    pub fn write(&self, dir: &Path) -> Result<()> {
        replace_file(&dir.join(MANIFEST_FILE), serde_json::to_string_pretty(self)? + "\n")
    }
}
