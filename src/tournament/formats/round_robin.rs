//! In a round robin, every group of bots that fills a table meets in each round. With `tables`, a
//! round is a sample of those groups.

use super::{
    FormatKey,
    repeated_tables::{RepeatedTables, Tables, choose, combinations},
    sample::Sampler,
};
use crate::{
    seed::Rng,
    tournament::{Plan, Schedule},
};

pub(super) struct RoundRobin;

impl RepeatedTables for RoundRobin {
    const OWN_KEYS: &[FormatKey] =
        &[FormatKey::Tables, FormatKey::UntilError, FormatKey::SameDeals];

    fn tables_in_a_round(plan: &Plan, bots: &[&str], seats: usize) -> u128 {
        choose(bots.len(), seats).min(plan.tables.map_or(u128::MAX, u128::from))
    }

    fn tables<'a>(schedule: &'a Schedule, entry: usize) -> Tables<'a> {
        let (plan, bots) = (&schedule.settings.plan, schedule.settings.bots.len());
        let seats = plan.games[entry].players;
        if let Some(size) = plan.tables.filter(|&size| u128::from(size) < choose(bots, seats)) {
            let rng = Rng::new(schedule.seeds[entry].derive("tables", &[]));
            // A sample may seat the same table twice in a round, so each table is a leg of its own.
            return Box::new((0..size).cycle().zip(Sampler::new(bots, seats, rng)));
        }
        let rounds = 0..plan.games[entry].rounds;
        let tables = rounds.flat_map(move |_| combinations((0..bots).collect(), seats));
        Box::new(tables.map(|table| (0, table)))
    }
}
