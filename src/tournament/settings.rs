//! The settings of a league. Its whole schedule follows from them and from the results so far.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Book, Grading, formats::FormatKind, shard::Shard};
use crate::{
    rating::spsa::Tuning,
    record::{Clock, RulesIdentity},
    roster::BotEntry,
    rules::Setup,
    seed::Seed,
    standings::Heading,
    text::count,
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

    /// Counts the matches of all the games, without tie-breaks.
    pub fn match_count(&self) -> u64 {
        let Self { plan, shard, .. } = self;
        let count = |entry| plan.format.match_count(plan, &self.names(), entry, *shard);
        let graded = self.graded_tables().map(|table| plan.games[table.game].players as u128);
        (0..plan.games.len()).map(count).chain(graded).sum::<u128>().try_into().unwrap_or(u64::MAX)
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
    /// A knockout took its entrants and their seeds from the league of this name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seeded_from: Option<String>,
    /// The entries of the class play under aliases, so nothing public may show text of theirs.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub aliases: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grading: Option<Grading>,
}

impl Plan {
    /// Gives each game a title that no other has. It is that of its rating table, and games that share
    /// a table add what differs between them.
    pub fn titles(&self) -> Vec<String> {
        let title = |entry: &GameEntry| {
            let GameEntry { game, players, options, opening_plies, clock, .. } = entry;
            let differs = |test: &dyn Fn(&GameEntry) -> bool| {
                self.games
                    .iter()
                    .any(|other| other.is_rated_as(game, *players, options) && test(other))
            };
            let parts = [
                Some(Heading::title_of(game, *players, options)),
                differs(&|other| other.opening_plies != *opening_plies)
                    .then(|| count(*opening_plies, "opening ply", "opening plies")),
                differs(&|other| other.clock != *clock).then(|| clock.to_string()),
            ];
            Vec::from_iter(parts.into_iter().flatten()).join(", ")
        };
        let titles = Vec::from_iter(self.games.iter().map(title));
        let numbered = |(index, title): (usize, &String)| {
            let is_shared = titles.iter().filter(|&other| other == title).count() > 1;
            if is_shared { format!("{title}, event {}", index + 1) } else { title.clone() }
        };
        titles.iter().enumerate().map(numbered).collect()
    }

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

    /// Says whether this game's matches are rated in the table with this game, size and options.
    pub fn is_rated_as(&self, game: &str, players: usize, options: &Map<String, Value>) -> bool {
        (self.game.trim(), self.players, &self.options) == (game, players, options)
    }

    /// Says whether the two have the same deals, round for round.
    pub fn deals_like(&self, other: &Self) -> bool {
        (&self.game, self.players, &self.options, self.opening_plies)
            == (&other.game, other.players, &other.options, other.opening_plies)
    }
}
