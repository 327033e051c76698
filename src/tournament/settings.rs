//! The settings of a league. Its whole schedule follows from them and from the results so far.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Book, formats::FormatKind, shard::Shard};
use crate::{
    games::GameKind,
    rating::spsa::Tuning,
    record::{Clock, RulesIdentity},
    roster::BotEntry,
    rules::Setup,
    seed::Seed,
};

/// A plan together with the seed and the bots that play it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub name: String,
    pub seed: Seed,
    pub plan: Plan,
    pub bots: Vec<BotEntry>,
    pub shard: Option<Shard>,
}

impl Settings {
    pub fn names(&self) -> Vec<&str> {
        self.bots.iter().map(|bot| bot.name.as_str()).collect()
    }
}

/// What a tournament asks for, whoever plays in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plan {
    #[serde(rename = "pairing")]
    pub format: FormatKind,
    /// A round of a round robin samples this many tables.
    pub tables: Option<u64>,
    /// In a gauntlet, these bots meet all the others.
    pub challengers: Vec<String>,
    pub until_error: Option<f64>,
    pub restart: bool,
    pub sandbox: bool,
    pub games: Vec<GameEntry>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tuning: Option<Tuning>,
}

impl Plan {
    /// Counts the games before the number `entry` that would have the same deals as it has.
    pub fn earlier_twins(&self, entry: usize) -> usize {
        self.games[..entry].iter().filter(|other| other.deals_like(&self.games[entry])).count()
    }
}

/// One of a tournament's games, with its options and its clock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct GameEntry {
    pub game: String,
    pub players: usize,
    pub options: Map<String, Value>,
    pub opening_plies: usize,
    pub rounds: u64,
    pub clock: Clock,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_plies: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules: Option<RulesIdentity>,
    /// This is the fingerprint of the game's book.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub openings: Option<String>,
    /// If this is true, all the tables of a round get the same deal.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub same_deals: bool,
}

impl GameEntry {
    pub fn new(
        setup: &Setup,
        book: Option<&Book>,
        opening_plies: usize,
        rounds: u64,
        clock: Clock,
    ) -> Self {
        Self {
            game: setup.name().into(),
            players: setup.players(),
            options: setup.options().clone(),
            opening_plies,
            rounds,
            clock,
            max_plies: setup.max_plies(),
            rules: setup.rules.identity().cloned(),
            openings: book.map(Book::fingerprint),
            same_deals: false,
        }
    }

    /// Returns the name of the game as people are shown it.
    pub fn title(&self) -> &str {
        self.game.parse().map_or(self.game.as_str(), |kind: GameKind| kind.title())
    }

    /// Says whether the two have the same deals, round for round.
    pub fn deals_like(&self, other: &Self) -> bool {
        (&self.game, self.players, &self.options, self.opening_plies)
            == (&other.game, other.players, &other.options, other.opening_plies)
    }
}
