//! Chooses the tables of a ladder: those whose results will narrow the ratings most.
//!
//! The bot with the widest interval gets a seat. Each other seat goes to the opponent against whom
//! a result would tell most about that bot's rating. The covariance is then updated as if the deal
//! had been played, which needs no result, and the next table is chosen.

use anyhow::Result;

use super::{ELO, Fit, Results, Strengths, Z_95, logistic};
use crate::seed::Rng;

/// A bot that has not played yet has this variance around the mean, in log-odds.
const UNKNOWN_VARIANCE: f64 = 4.0;

/// A batch has at least this many tables, to keep the workers busy.
const FEWEST_TABLES: usize = 8;

/// A batch has at most this many tables for each bot that can play.
const MOST_TABLES_EACH: usize = 40;

/// The ratings are fitted again once a bot's deals have grown by one part in this many.
const GROWTH: usize = 4;

/// After this many deals, more are of no use to a bot that is still swept or only repeats matches.
const HOPELESS_DEALS: usize = 50;

/// The next tables of a ladder.
#[derive(Default)]
pub(crate) struct Batch {
    /// There are no tables once every interval is within the goal, or cannot be narrowed.
    pub tables: Vec<Vec<usize>>,
    /// The intervals of these bots are not within the goal, and more deals would not narrow them.
    pub hopeless: Vec<usize>,
}

/// What is known of one bot.
#[derive(Clone)]
struct Bot {
    strength: f64,
    deals: usize,
    /// This is half the width of its interval, in Elo, or infinite if there is no such interval.
    error: f64,
    /// This turns the model's variance into the square of the error that the tables would show.
    scale: f64,
    is_hopeless: bool,
}

struct Matchmaker {
    seats: usize,
    bots: Vec<Bot>,
    /// This is the covariance of the strengths, each measured from the mean that the tables use.
    covariance: Vec<Vec<f64>>,
}

/// Chooses tables of the `active` bots, which must be enough to fill one. Those that have no results
/// yet have the numbers after those that do. `goal` is the error to reach, in Elo.
pub(crate) fn next_batch(
    results: &Results,
    active: &[usize],
    goal: Option<f64>,
    rng: &mut Rng,
) -> Result<Batch> {
    let count = active.iter().map(|bot| bot + 1).fold(results.bot_count, usize::max);
    let mut maker = Matchmaker::new(results, active, count)?;
    let wide = active.iter().filter(|&&bot| goal.is_none_or(|goal| maker.bots[bot].error > goal));
    let (hopeless, mut targets): (Vec<usize>, Vec<usize>) =
        wide.partition(|&&bot| maker.bots[bot].is_hopeless);
    if targets.is_empty() && goal.is_none() {
        targets = active.into();
    }
    let (mut tables, mut seated, mut order) = (Vec::new(), vec![0; count], active.to_vec());
    rng.shuffle(&mut targets);
    while tables.len() < MOST_TABLES_EACH * active.len()
        && let Some(&target) =
            targets.iter().max_by(|&&a, &&b| maker.need(a).total_cmp(&maker.need(b)))
    {
        let has_grown = seated[target] > maker.bots[target].deals / GROWTH;
        let is_enough = goal.is_some_and(|goal| maker.need(target) < goal * goal);
        if tables.len() >= FEWEST_TABLES && (has_grown || is_enough) {
            break;
        }
        rng.shuffle(&mut order);
        let table = maker.seat(target, &order);
        table.iter().for_each(|&bot| seated[bot] += 1);
        tables.push(table);
    }
    Ok(Batch { tables, hopeless })
}

impl Matchmaker {
    fn new(results: &Results, active: &[usize], count: usize) -> Result<Self> {
        let scale = (Z_95 * ELO).powi(2);
        let unknown =
            Bot { strength: 0.0, deals: 0, error: f64::INFINITY, scale, is_hopeless: false };
        let row = |bot| {
            Vec::from_iter((0..count).map(|other| UNKNOWN_VARIANCE * f64::from(bot == other)))
        };
        let covariance = (0..count).map(row).collect();
        let mut maker = Self { seats: results.seats, bots: vec![unknown; count], covariance };
        if results.matches() > 0 {
            maker.take_in(&Fit::new(results)?, results, active);
        }
        Ok(maker)
    }

    fn take_in(&mut self, fit: &Fit, results: &Results, active: &[usize]) {
        // Bots outside this pool have no interval, so they play until they are linked to it.
        let size = |pool: &Vec<usize>| {
            (active.iter().filter(|bot| pool.contains(bot)).count(), pool.len())
        };
        let pool = fit.pools().into_iter().max_by_key(size).unwrap_or_default();
        let strengths = Strengths::of_bots(fit, pool.clone());
        let group = strengths.main_group();
        let mean = |values: &[f64]| {
            group.iter().map(|&it| values[pool[it]]).sum::<f64>() / group.len() as f64
        };
        let known = 0..results.bot_count;
        let with_mean = Vec::from_iter(known.clone().map(|bot| mean(&fit.inverse[bot])));
        let (of_mean, zero) = (mean(&with_mean), mean(&fit.estimates));
        let mut matches = vec![0; known.len()];
        for index in 0..results.matches() as u32 {
            results.bots_in(index).iter().for_each(|&bot| matches[usize::from(bot)] += 1);
        }
        for bot in known.clone().filter(|&bot| matches[bot] > 0) {
            for other in known.clone().filter(|&other| matches[other] > 0) {
                self.covariance[bot][other] =
                    fit.inverse[bot][other] - with_mean[bot] - with_mean[other] + of_mean;
            }
            self.bots[bot].strength = fit.estimates[bot] - zero;
            self.bots[bot].deals = matches[bot] / self.seats;
        }
        for (place, rating) in strengths.ratings(&group, 0.0).into_iter().enumerate() {
            let (number, bot) = (pool[place], &mut self.bots[pool[place]]);
            // A bot that alone is the zero of the scale has no interval of its own.
            let is_swept = rating.low.is_none() || rating.high.is_none() || group == [place];
            let only_repeats = 10 * fit.matches_of[number].len() < matches[number];
            bot.is_hopeless = bot.deals >= HOPELESS_DEALS && (is_swept || only_repeats);
            if !is_swept {
                bot.error = rating.error;
                bot.scale =
                    rating.error.powi(2) / self.covariance[number][number].max(f64::MIN_POSITIVE);
            } else if group == [place] {
                self.covariance[number][number] = UNKNOWN_VARIANCE;
            }
        }
    }

    /// Returns the square of the error that a bot should have after the tables so far.
    fn need(&self, bot: usize) -> f64 {
        self.bots[bot].scale * self.covariance[bot][bot]
    }

    /// Fills a table around `target` from the `candidates`, and counts it as played.
    fn seat(&mut self, target: usize, candidates: &[usize]) -> Vec<usize> {
        let mut table = vec![target];
        for _ in 1..self.seats {
            let free = candidates.iter().filter(|bot| !table.contains(bot));
            let gains = free.map(|&bot| (self.gain(target, bot), bot));
            let Some((_, opponent)) = gains.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            table.iter().for_each(|&seated| self.count_meeting(seated, opponent));
            table.push(opponent);
        }
        table
    }

    /// Returns by how much a deal against `opponent` would lower the variance of `target`.
    fn gain(&self, target: usize, opponent: usize) -> f64 {
        let with_gap = self.covariance[target][target] - self.covariance[target][opponent];
        with_gap.powi(2) * self.shrinkage(target, opponent)
    }

    /// Returns the factor of the rank-one update for one deal in which two bots meet.
    fn shrinkage(&self, a: usize, b: usize) -> f64 {
        let (row, other) = (&self.covariance[a], &self.covariance[b]);
        let variance = (row[a] + other[b] - 2.0 * row[b]).max(0.0);
        // An unsure gap may be smaller than it looks. This is the usual probit approximation.
        let softening = (1.0 + std::f64::consts::PI * variance / 8.0).sqrt();
        let p = logistic((self.bots[a].strength - self.bots[b].strength) / softening);
        let information = self.seats as f64 / (self.seats - 1) as f64 * p * (1.0 - p) / softening;
        information / (1.0 + information * variance)
    }

    fn count_meeting(&mut self, a: usize, b: usize) {
        let factor = self.shrinkage(a, b);
        let with_gap = Vec::from_iter(self.covariance.iter().map(|row| row[a] - row[b]));
        for (row, own) in self.covariance.iter_mut().zip(&with_gap) {
            row.iter_mut().zip(&with_gap).for_each(|(cell, other)| *cell -= factor * own * other);
        }
    }
}
