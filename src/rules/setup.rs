//! A game whose number of players and options have been checked.

use std::{str::FromStr, sync::Arc, time::Duration};

use anyhow::{Context, Error, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, value::RawValue};

use super::{Dealer, Facts, Position, Rules, RulesError, Source, engine, program};
use crate::{seed::Seed, shell};

const REPEAT_TIME: Duration = Duration::from_millis(200);

/// A match is a draw after this many plies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(inline, extend("minimum" = 1, "maximum" = Self::MOST.0)))]
#[serde(try_from = "usize")]
pub(crate) struct MaxPlies(usize);

impl MaxPlies {
    /// A rules program has this limit, unless it or the user sets another.
    pub const USUAL: Self = Self(10_000);

    /// This many of the longest moves still fit in a line of a log.
    pub const MOST: Self = Self(100_000);

    pub fn get(self) -> usize {
        self.0
    }
}

impl TryFrom<usize> for MaxPlies {
    type Error = Error;

    fn try_from(plies: usize) -> Result<Self> {
        let most = Self::MOST.0;
        ensure!((1..=most).contains(&plies), "`max_plies` is from 1 to {most}, not {plies}");
        Ok(Self(plies))
    }
}

impl FromStr for MaxPlies {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.parse::<usize>().ok().context("`max_plies` is a whole number from 1 up")?.try_into()
    }
}

/// Everything that is needed to start a match, except for the seed. It is cheap to clone.
#[derive(Clone)]
pub(crate) struct Setup {
    pub rules: Rules,
    players: usize,
    max_plies: Option<usize>,
    dealer: Arc<dyn Dealer>,
}

impl Rules {
    pub fn check_players(&self, players: usize) -> Result<()> {
        let Facts { name, players: allowed, .. } = &*self.facts;
        let range = || self.facts.players_text();
        ensure!(allowed.contains(&players), "{name} is for {} players, not {players}", range());
        Ok(())
    }

    /// Checks the number of players and the options, and fills in the options' defaults.
    pub fn setup(
        &self,
        players: usize,
        options: &Map<String, Value>,
        max_plies: Option<MaxPlies>,
    ) -> Result<Setup> {
        self.check_players(players)?;
        let dealer = match &self.source {
            Source::Engine(kind) => engine::dealer(*kind, players, options)?,
            Source::Program(rules) => program::dealer(rules, players, options)?,
        };
        let own_limit = self.program().map(|program| program.max_plies.unwrap_or(MaxPlies::USUAL));
        let max_plies = max_plies.or(own_limit).map(MaxPlies::get);
        Ok(Setup { rules: self.clone(), players, max_plies, dealer })
    }
}

impl Setup {
    pub fn facts(&self) -> &Facts {
        &self.rules.facts
    }

    pub fn name(&self) -> &str {
        &self.facts().name
    }

    pub fn players(&self) -> usize {
        self.players
    }

    /// Palestra's own games always end, so they have no limit unless the user sets one.
    pub fn max_plies(&self) -> Option<usize> {
        self.max_plies
    }

    /// Returns all the options as a log keeps them, with the keys of every object sorted.
    pub fn options(&self) -> &Map<String, Value> {
        self.dealer.options()
    }

    /// Returns the options as the `start` message gives them to bots.
    pub fn sent_options(&self) -> &RawValue {
        self.dealer.sent_options()
    }

    /// Says whether the seed could tell a seat something that its view does not, such as a hidden
    /// card or the next roll of a die.
    pub fn has_secret_seed(&self) -> bool {
        self.dealer.has_secret_seed()
    }

    /// Starts a match in which `seed` decides all chance.
    pub fn deal(&self, seed: Seed) -> Result<Position, RulesError> {
        Ok(Position::new(self.dealer.deal(seed)?, self.players, self.max_plies))
    }

    /// Returns the error for moves that were legal in a deal, and are not when it is dealt again.
    pub fn unrepeatable(&self) -> RulesError {
        let game = self.rules.identity().map_or(self.name(), |identity| &identity.command);
        RulesError::Bug(format!(
            "`{game}` gave different answers to the same requests; to find them, run:\n  \
             palestra check-game {}",
            shell::quote(game)
        ))
    }

    /// Works like [`Self::confirm_answers`], and also makes the latest requests again, for up to
    /// [`REPEAT_TIME`], to see whether they get the same answers.
    pub fn confirm_repeatable(&self) -> Result<(), RulesError> {
        self.rules.program().map_or(Ok(()), |program| program.check_repeatable(false, REPEAT_TIME))
    }

    /// Makes sure that each answer so far belonged to its request. Call it on the thread that
    /// asked, before a result is trusted.
    pub fn confirm_answers(&self) -> Result<(), RulesError> {
        self.rules.program().map_or(Ok(()), |program| program.confirm_answers())
    }
}
