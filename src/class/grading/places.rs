//! Ranks the bots that are still in the league. In a Swiss or a knockout, the placings decide.

use std::collections::{HashMap, HashSet};

use crate::{
    standings::{Placings, Standing, Standings},
    tournament::Settings,
};

/// One bot's place among some bots. Bots that are level share a place.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub place: usize,
    pub of: usize,
    /// These are the best and the worst place that are likely.
    pub likely: [usize; 2],
}

/// A bot's rank among all that have ever played. Only the order of these numbers matters.
struct Ranked<'a> {
    name: &'a str,
    /// Ranks can be compared only within a pool.
    pool: usize,
    rank: usize,
    likely: [usize; 2],
}

/// What becomes of groups of bots that never met, and so cannot be compared.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pools {
    RankedApart,
    /// If there are several, no bot has a place.
    MustBeOne,
}

pub(super) struct Places {
    /// The key is the name of a game, or `None` for all the games together.
    by_game: HashMap<Option<String>, HashMap<String, Place>>,
}

impl Places {
    /// Ranks only the bots in `among`.
    pub fn new(
        settings: &Settings,
        standings: &Standings,
        among: &HashSet<&str>,
        pools: Pools,
    ) -> Self {
        let games = settings.plan.games.iter().map(|entry| Some(entry.game.clone()));
        let places = |game: Option<String>| {
            let mut ranked = ranking(settings, standings, game.as_deref());
            ranked.retain(|bot| among.contains(bot.name));
            if pools == Pools::MustBeOne && ranked.iter().any(|bot| bot.pool != ranked[0].pool) {
                ranked.clear();
            }
            (game, renumbered(&ranked))
        };
        Self { by_game: games.chain([None]).map(places).collect() }
    }

    pub fn of(&self, name: &str, game: Option<&str>) -> Option<Place> {
        self.by_game.get(&game.map(String::from))?.get(name).copied()
    }
}

/// Returns the rows of a rating table with the ranks among those of its bots that are in `among`.
pub(super) fn table_places(rows: &[Standing], among: &HashSet<&str>) -> HashMap<String, Place> {
    renumbered(&Vec::from_iter(rows.iter().filter(|row| among.contains(&*row.name)).map(rated)))
}

/// Returns the rows of the overall table, or of the only one.
pub(super) fn overall(standings: &Standings) -> &[Standing] {
    match (&standings.overall, &standings.tables[..]) {
        (Some(overall), _) => &overall.bots,
        (None, [table]) => &table.bots,
        (None, _) => &[],
    }
}

fn ranking<'a>(
    settings: &Settings,
    standings: &'a Standings,
    game: Option<&str>,
) -> Vec<Ranked<'a>> {
    let counts = |name: &str| game.is_none_or(|game| game == name);
    let games = &settings.plan.games;
    if settings.plan.format.has_events() {
        let events = standings.placings.iter().zip(games).filter(|(_, entry)| counts(&entry.game));
        let is_finished = standings.placings.len() == games.len();
        let sums = Placings::summed(events.map(|(event, _)| event).filter(|_| is_finished));
        let ranked = |(name, rank)| Ranked { name, pool: 0, rank, likely: [rank; 2] };
        return sums.into_iter().map(ranked).collect();
    }
    let tables = Vec::from_iter(standings.tables.iter().filter(|table| counts(&table.game)));
    match tables[..] {
        [table] => table.bots.iter().map(rated).collect(),
        _ if tables.len() == standings.tables.len() => {
            overall(standings).iter().map(rated).collect()
        }
        _ => Vec::new(),
    }
}

fn rated(row: &Standing) -> Ranked<'_> {
    Ranked { name: &row.name, pool: row.pool, rank: row.rank, likely: row.rank_range }
}

fn renumbered(bots: &[Ranked]) -> HashMap<String, Place> {
    let place = |bot: &Ranked| {
        let pool = || bots.iter().filter(|other| other.pool == bot.pool);
        let others = || pool().filter(|other| other.name != bot.name);
        let place = 1 + others().filter(|other| other.rank < bot.rank).count();
        let best = 1 + others().filter(|other| other.rank < bot.likely[0]).count();
        let could_pass =
            |other: &&Ranked| other.rank <= bot.likely[1] && bot.likely != [bot.rank; 2];
        let worst = place.max(1 + others().filter(could_pass).count());
        (bot.name.to_owned(), Place { place, of: pool().count(), likely: [best, worst] })
    };
    bots.iter().map(place).collect()
}
