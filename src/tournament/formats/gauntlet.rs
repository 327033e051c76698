//! In a gauntlet, each challenger meets all the other bots, and they do not meet each other alone.

use anyhow::{Result, ensure};

use super::{
    FormatKey,
    repeated_tables::{RepeatedTables, Tables, choose, combinations},
};
use crate::tournament::{Plan, Schedule};

pub(super) struct Gauntlet;

impl RepeatedTables for Gauntlet {
    const OWN_KEYS: &[FormatKey] =
        &[FormatKey::Challengers, FormatKey::UntilError, FormatKey::SameDeals];

    fn tables_in_a_round(plan: &Plan, bots: &[&str], seats: usize) -> u128 {
        let (challengers, others) = split(plan, bots);
        challengers.len() as u128 * choose(others.len(), seats - 1)
    }

    fn tables<'a>(schedule: &'a Schedule, entry: usize) -> Tables<'a> {
        let game = &schedule.settings.plan.games[entry];
        let (challengers, others) = split(&schedule.settings.plan, &schedule.settings.names());
        let opponents =
            (0..game.rounds).flat_map(move |_| combinations(others.clone(), game.players - 1));
        Box::new(opponents.flat_map(move |opponents| {
            let with_opponents = move |challenger| (0, [&[challenger], &opponents[..]].concat());
            challengers.clone().into_iter().map(with_opponents)
        }))
    }

    fn check(plan: &Plan, bots: &[&str]) -> Result<()> {
        let (challengers, others) = split(plan, bots);
        ensure!(
            !challengers.is_empty(),
            "no challenger can play, so the gauntlet has no matches; mend {}",
            plan.challengers.join(" or ")
        );
        let can_fill = plan.games.iter().all(|game| others.len() >= game.players - 1);
        ensure!(can_fill, "too few other bots are left to fill a challenger's table");
        Ok(())
    }
}

/// Returns the challengers and the other bots. A challenger that was set aside is in neither list.
fn split(plan: &Plan, bots: &[&str]) -> (Vec<usize>, Vec<usize>) {
    (0..bots.len()).partition(|&bot| plan.challengers.iter().any(|name| name == bots[bot]))
}
