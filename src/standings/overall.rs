//! One table for a league of several games: the mean of each bot's ratings.

use std::collections::{BTreeSet, HashMap};

use super::{
    Anchor, Overall, Standing, Warning, ranking::Ranking, table_builder::TableBuilder,
    totals::BotTotals,
};
use crate::rating::Strengths;

/// The sum of the tables so far, over the bots that all of them can compare.
#[derive(Default)]
pub(super) struct Combined {
    /// Each name, and whether one of its ratings is unbounded.
    bots: Vec<(String, bool)>,
    sum: Option<Strengths>,
}

impl Combined {
    pub fn add(&mut self, pool: Ranking) {
        let Some(sum) = &self.sum else {
            self.bots = pool.bots.into_iter().map(|bot| (bot.name, bot.unbounded)).collect();
            self.sum = Some(pool.strengths);
            return;
        };
        let places: HashMap<&String, usize> =
            pool.bots.iter().map(|bot| &bot.name).zip(0..).collect();
        let shared = |(here, (name, _)): (usize, &(String, bool))| Some((here, *places.get(name)?));
        let (here, there): (Vec<usize>, Vec<usize>) =
            self.bots.iter().enumerate().filter_map(shared).unzip();
        let mut sum = sum.select(&here);
        sum.add(&pool.strengths.select(&there));
        self.sum = Some(sum);
        self.bots.retain(|(name, _)| places.contains_key(name));
        for ((_, unbounded), place) in self.bots.iter_mut().zip(there) {
            *unbounded |= pool.bots[place].unbounded;
        }
    }

    /// `builders` are those of the tables that were added.
    pub fn overall(self, builders: &[&TableBuilder], anchor: Option<&Anchor>) -> Option<Overall> {
        let mut mean = self.sum.filter(|_| builders.len() > 1 && self.bots.len() > 1)?;
        mean.divide(builders.len() as f64);
        let mut left_out: BTreeSet<&str> =
            builders.iter().flat_map(|builder| builder.names()).collect();
        let standing = |(name, unbounded): &(String, bool)| {
            left_out.remove(name.as_str());
            let all_totals = builders.iter().filter_map(|builder| builder.totals(name));
            let total = all_totals.fold(BotTotals::default(), BotTotals::joined);
            Standing { unbounded: *unbounded, ..total.standing(name) }
        };
        let ranking = Ranking::new(self.bots.iter().map(standing).collect(), mean, anchor);
        let left_out = (!left_out.is_empty()).then(|| Warning::left_out(left_out));
        Some(Overall {
            method: format!(
                "the mean of each bot's Elo in {} tables, weighted equally",
                builders.len()
            ),
            summary: ranking.summary(),
            warnings: left_out
                .into_iter()
                .chain(Warning::no_anchor(anchor, &ranking.bots))
                .collect(),
            bots: ranking.bots,
        })
    }
}
