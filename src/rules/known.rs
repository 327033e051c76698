//! Finds the rules for a logged match. A rules program must have been named by the user, because a
//! command from a log is never run.

use std::{collections::BTreeSet, path::PathBuf, sync::Mutex};

use anyhow::{Error, Result};
use serde_json::{Map, Value};

use super::{MaxPlies, Rules, Setup};
use crate::{
    games::GameKind,
    record::{Record, RulesIdentity},
    text::printable,
    threads::lock,
};

/// This many setups are kept, because making one is slow.
const KEPT_SETUPS: usize = 32;

/// Hashes the data files that a log lists, for a program that was named without them.
type HashData = fn(&[PathBuf]) -> String;

/// Palestra's own games, together with the rules programs that the user has named.
#[derive(Default)]
pub(crate) struct KnownRules {
    programs: Vec<Rules>,
    hash_data: Option<HashData>,
    setups: Mutex<Vec<(SetupKey, Setup)>>,
    missing: Mutex<BTreeSet<String>>,
    /// The user has been told that these games were logged with other rules.
    changed: Mutex<BTreeSet<String>>,
    failure: Mutex<Option<Error>>,
}

/// The parts of a record that decide its setup.
#[derive(PartialEq)]
struct SetupKey {
    game: String,
    players: usize,
    options: Map<String, Value>,
    max_plies: Option<usize>,
    rules: Option<RulesIdentity>,
}

impl KnownRules {
    pub fn new(games: impl IntoIterator<Item = Rules>) -> Self {
        let programs = games.into_iter().filter(|rules| rules.program().is_some()).collect();
        Self { programs, ..Self::default() }
    }

    pub fn checking_data_with(self, hash_data: HashData) -> Self {
        Self { hash_data: Some(hash_data), ..self }
    }

    /// Says whether [`Self::setup_of`] has found that `game` was logged with other rules.
    pub fn have_changed(&self, game: &str) -> bool {
        lock(&self.changed).contains(game)
    }

    pub fn has_programs(&self) -> bool {
        !self.programs.is_empty()
    }

    /// Returns `None` if the match needs a rules program that the user has not named.
    pub fn setup_of(&self, record: &Record) -> Result<Option<Setup>> {
        let key = SetupKey {
            game: record.game.clone(),
            players: record.bots.len(),
            options: record.options.clone(),
            max_plies: record.max_plies,
            rules: record.rules.clone(),
        };
        let mut setups = lock(&self.setups);
        if let Some((_, setup)) = setups.iter().find(|(known, _)| *known == key) {
            return Ok(Some(setup.clone()));
        }
        let rules = match &key.rules {
            None => key.game.parse::<GameKind>()?.into(),
            Some(logged) => match self.program_for(&key.game, logged) {
                Some(rules) => rules.clone(),
                None => return Ok(None),
            },
        };
        let max_plies = key.max_plies.map(MaxPlies::try_from).transpose()?;
        let setup = rules.setup(key.players, &key.options, max_plies)?;
        setups.insert(0, (key, setup.clone()));
        setups.truncate(KEPT_SETUPS);
        Ok(Some(setup))
    }

    /// Keeps the first failure of a rules program, so that a report can be finished without it.
    pub fn note_failure(&self, error: Error) {
        lock(&self.failure).get_or_insert(error);
    }

    pub fn has_failed(&self) -> bool {
        lock(&self.failure).is_some()
    }

    /// Returns the failure that was noted, if any.
    pub fn check(&self) -> Result<()> {
        let context = "the tables are saved, but some replays have only their moves";
        lock(&self.failure).take().map_or(Ok(()), |error| Err(error.context(context)))
    }

    /// Returns the logged commands of the programs that [`Self::setup_of`] has lacked so far.
    pub fn missing(&self) -> Vec<String> {
        lock(&self.missing).iter().cloned().collect()
    }

    fn program_for(&self, game: &str, logged: &RulesIdentity) -> Option<&Rules> {
        let likeness = |rules: &&Rules| {
            rules.identity().map(|own| (own.has_same_code(logged), own.command == logged.command))
        };
        let named = self.programs.iter().filter(|rules| rules.facts.name == game);
        let Some(rules) = named.max_by_key(likeness) else {
            lock(&self.missing).insert(logged.command.clone());
            return None;
        };
        let own = rules.identity()?;
        let is_same = own.has_same_code(logged) && self.has_same_data(own, logged);
        if !is_same && lock(&self.changed).insert(game.to_owned()) {
            tracing::warn!(
                "{} was played with other rules than `{}` has now: their files or their `version` \
                 differ, so the positions may not be the ones that the bots saw",
                printable(game),
                printable(&own.command)
            );
        }
        Some(rules)
    }

    fn has_same_data(&self, own: &RulesIdentity, logged: &RulesIdentity) -> bool {
        let Some(then) = &logged.data else { return true };
        if let Some(now) = &own.data {
            return now.hash == then.hash;
        }
        let paths = Vec::from_iter(then.files.iter().map(PathBuf::from));
        if let Some(missing) = paths.iter().find(|path| !path.exists()) {
            tracing::warn!(
                "{} is not in this folder, so it is not known whether the rules' data has changed",
                printable(&missing.to_string_lossy())
            );
            return true;
        }
        self.hash_data.is_none_or(|hash| hash(&paths) == then.hash)
    }
}
