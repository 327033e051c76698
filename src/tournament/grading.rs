//! The rules that give a class its grades, and the graded matches that they need.
//!
//! In a graded match, an entry meets a yardstick, which is a bot of the teacher's. Every entry gets
//! the same deals, and so the same seeds. These matches come first, and belong to no round.

use serde::{Deserialize, Serialize};

use super::{
    Deal, GameEntry, MatchId, Schedule, Settings, Shard, Tournament, book::BookTurn,
    schedule::DealSlot,
};
use crate::{roster::Origin, seed::Seed};

pub(crate) const MAX_GRADED_DEALS: u64 = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grading {
    /// The course system's gradebook has a column of this name.
    pub assignment: String,
    /// Each entry plays this many deals against each yardstick.
    pub deals: u64,
    pub rules: Vec<GradeRule>,
}

/// An entry that reaches the goal gets the points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct GradeRule {
    pub points: f64,
    /// If there is a name, only the games of that name count.
    pub game: Option<String>,
    pub goal: Goal,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Goal {
    MaxForfeits(u64),
    /// The entry must take at least this share of the points from the yardstick.
    Score {
        against: String,
        score: f64,
    },
    /// The entry must be among this many best entries.
    Top(usize),
}

/// One entry's deal against one yardstick. The bots are numbered as in the settings.
#[derive(Clone, Copy)]
pub(crate) struct GradedTable {
    /// This is the game's index in the plan.
    pub game: usize,
    /// The first deal is number 0.
    pub number: u64,
    pub entry: usize,
    pub yardstick: usize,
}

impl GradeRule {
    pub fn counts(&self, game: &str) -> bool {
        self.game.as_ref().is_none_or(|own| own == game)
    }
}

impl Grading {
    /// Names the yardsticks of a game, each once.
    pub fn yardsticks(&self, game: &GameEntry) -> Vec<&str> {
        let rules = self.rules.iter().filter(|rule| rule.counts(&game.game));
        let mut names = Vec::from_iter(rules.filter_map(|rule| match &rule.goal {
            Goal::Score { against, .. } => Some(against.as_str()),
            _ => None,
        }));
        names.sort_unstable();
        names.dedup();
        names
    }

    pub fn full_points(&self) -> f64 {
        self.rules.iter().map(|rule| rule.points).sum()
    }
}

impl Settings {
    /// Lists the graded tables that this shard plays. All have their first deal before any has its
    /// second.
    pub fn graded_tables(&self) -> impl Iterator<Item = GradedTable> + Send {
        let grading = self.plan.grading.as_ref();
        let mut pairs = Vec::new();
        for (game, details) in self.plan.games.iter().enumerate() {
            let names = grading.map(|grading| grading.yardsticks(details)).unwrap_or_default();
            let bots = || self.bots.iter().enumerate();
            for (yardstick, _) in bots().filter(|(_, bot)| names.contains(&bot.family())) {
                let entries = bots().filter(|(_, bot)| bot.submitted).map(|(entry, _)| entry);
                pairs.extend(entries.map(|entry| GradedTable {
                    game,
                    number: 0,
                    entry,
                    yardstick,
                }));
            }
        }
        let deals =
            move |entry: usize| grading.map_or(0, |it| it.deals) + self.bots[entry].extra_deals;
        let most = pairs.iter().map(|table| deals(table.entry)).max().unwrap_or(0);
        let tables = (0..most).flat_map(move |number| {
            let due = pairs.iter().filter(|table| number < deals(table.entry));
            Vec::from_iter(due.map(|&table| GradedTable { number, ..table }))
        });
        let (shard, shards) = self.shard.map_or((1, 1), |it| (it.number, it.count));
        tables.skip(shard as usize - 1).step_by(shards as usize)
    }
}

impl Tournament {
    /// Counts a game's graded matches, if every entry builds. For a shard, this is an even share.
    pub fn graded_match_count(&self, game: &GameEntry, shard: Option<Shard>) -> u128 {
        let Some(grading) = &self.plan.grading else { return 0 };
        let entries = self.bots.iter().filter(|bot| bot.origin == Origin::Submitted).count();
        let deals = (entries * grading.yardsticks(game).len()) as u128 * u128::from(grading.deals);
        deals.div_ceil(shard.map_or(1, |shard| shard.count.into())) * game.players as u128
    }
}

impl Schedule<'_> {
    /// Returns the deal of a graded table. Its match number N has the entry in seat N.
    pub fn graded_deal(&self, GradedTable { game, number, entry, yardstick }: GradedTable) -> Deal {
        let seats = self.settings.plan.games[game].players;
        let seating = |own| {
            Vec::from_iter((0..seats).map(|seat| if seat == own { entry } else { yardstick }))
        };
        let with_id = |seating: Vec<usize>| {
            let names = seating.iter().map(|&bot| self.settings.bots[bot].schedule_name());
            (MatchId::of(self.graded_seeds(game, number, &Vec::from_iter(names)).1), seating)
        };
        Deal {
            entry: game,
            round: Deal::GRADED_ROUND,
            leg: number,
            seed: self.graded_seeds(game, number, &[]).0,
            matches: (0..seats).map(seating).map(with_id).collect(),
            book_turn: BookTurn { number: number.into(), cycle: 1 },
            params: Vec::new(),
        }
    }

    /// Returns the seed of a graded deal, and the one that names its match between the `seated` bots.
    pub(super) fn graded_seeds(&self, game: usize, number: u64, seated: &[&str]) -> (Seed, Seed) {
        let slot = DealSlot { entry: game, round: Deal::GRADED_ROUND, leg: number };
        (
            self.seed_of_names("graded deal", slot, &[]),
            self.seed_of_names("graded match", slot, seated),
        )
    }
}
