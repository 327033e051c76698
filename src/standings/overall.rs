//! Combines several tables into one, by the mean of each bot's ratings.

use std::collections::BTreeSet;

use super::{
    Anchor, Overall, Warning, ranking::Ranking, table_builder::TableBuilder, totals::BotTotals,
};
use crate::rating::Strengths;

/// Rates the bots that are in all of `pools`, which holds the largest pool of each of `tables`.
/// Returns `None` if there is only one table, or if fewer than two bots are in all the pools.
pub(super) fn combine(
    tables: &[&TableBuilder],
    pools: &[Ranking],
    anchors: &[Anchor],
) -> Option<Overall> {
    let places = Vec::from_iter(pools.iter().map(Ranking::places));
    let names: BTreeSet<&str> = tables.iter().flat_map(|table| table.names()).collect();
    let (shared, left_out): (Vec<&str>, Vec<&str>) =
        names.iter().partition(|&name| places.iter().all(|pool| pool.contains_key(name)));
    if tables.len() < 2 || shared.len() < 2 {
        return None;
    }
    let strengths = Strengths::mean(pools.iter().zip(&places).map(|(pool, places)| {
        pool.strengths.select(&Vec::from_iter(shared.iter().map(|name| places[name])))
    }));
    let standing = |name: &&str| {
        let totals = tables.iter().filter_map(|table| table.totals(name));
        totals.fold(BotTotals::default(), BotTotals::joined).standing(name)
    };
    let ranking = Ranking::new(shared.iter().map(standing).collect(), &strengths, anchors);
    let warnings = [
        Warning::left_out(&left_out),
        Warning::sweeps_in_some_table(&ranking.bots),
        Warning::no_anchor(anchors, &ranking.bots),
        Warning::anchors_disagree(anchors, &ranking.bots),
    ];
    Some(Overall {
        method: format!("the mean of each bot's Elo in {} tables, weighted equally", tables.len()),
        summary: ranking.summary(None),
        warnings: warnings.into_iter().flatten().collect(),
        bots: ranking.bots,
    })
}
