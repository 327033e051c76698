//! Compares bots, or seats, and tells how sure each comparison is.

use std::f64::consts::SQRT_2;

use super::{
    ELO, Fit, Z_95,
    chains::groups,
    logistic,
    profile::{Baseline, Profile},
};

/// Expected scores are averaged over at most this many seat advantages. That is exact for up to
/// six seats.
const MAX_SEATINGS: usize = 30;

/// A list of bots that can be compared. A bot's strength is its mean over one or more tables.
#[derive(Clone)]
pub(crate) struct Strengths<'a> {
    tables: Vec<Table<'a>>,
}

#[derive(Clone)]
struct Table<'a> {
    fit: &'a Fit<'a>,
    /// For each place in the list, this is the index of its parameter in the fit.
    indices: Vec<usize>,
}

/// A rating in Elo, with its 95% interval.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rating {
    pub elo: f64,
    /// A limit is `None` if the results give none on that side, as after a sweep.
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// This is half the width of the interval, or the distance to its only limit. With no limit at
    /// all, it is 1.96 standard errors.
    pub error: f64,
    /// This is true if a limit is missing only because the rating can move with a seat's advantage.
    pub moves_with_seat: bool,
    /// This is true if the rating lay past a limit, which was then moved out to it.
    pub is_limit_moved: bool,
}

impl<'a> Strengths<'a> {
    pub fn of_bots(fit: &'a Fit<'a>, bots: Vec<usize>) -> Self {
        Self { tables: vec![Table { fit, indices: bots }] }
    }

    pub fn of_seats(fit: &'a Fit<'a>) -> Self {
        Self::of_bots(fit, (fit.model.results.bot_count..fit.estimates.len()).collect())
    }

    /// Keeps only these places of the list, in this order.
    pub fn select(&self, places: &[usize]) -> Self {
        let select = |table: &Table<'a>| Table {
            fit: table.fit,
            indices: places.iter().map(|&place| table.indices[place]).collect(),
        };
        Self { tables: self.tables.iter().map(select).collect() }
    }

    /// Takes the mean over lists that hold the same bots in the same order.
    pub fn mean(lists: impl Iterator<Item = Self>) -> Self {
        Self { tables: lists.flat_map(|list| list.tables).collect() }
    }

    /// Returns a bot's Elo from an arbitrary zero, so that only differences mean something.
    pub fn elo(&self, place: usize) -> f64 {
        let sum: f64 = self.tables.iter().map(|t| t.fit.estimates[t.indices[place]]).sum();
        ELO * sum / self.tables.len() as f64
    }

    /// Returns the bots whose mean makes a steady zero: the largest group with no sweep across it.
    ///
    /// Among groups of one size it takes the middle one. If there are only two bots, it takes both.
    /// Crashers take points from one another, so a group of them counts as a single bot.
    pub fn main_group(&self) -> Vec<usize> {
        if self.len() == 2 {
            return vec![0, 1];
        }
        let mut groups = groups(self.len(), &|i, j| self.is_limited(i, j));
        let size = |group: &Vec<usize>| {
            let never_won = |t: &Table| group.iter().all(|&bot| t.fit.never_won[t.indices[bot]]);
            if self.tables.iter().any(never_won) { 1 } else { group.len() }
        };
        let largest = groups.iter().map(size).max();
        groups.retain(|group| Some(size(group)) == largest);
        groups.sort_by(|a, b| self.mean_elo(a).total_cmp(&self.mean_elo(b)));
        groups.swap_remove(groups.len() / 2)
    }

    /// Rates every bot on a scale where the mean of the bots in `baseline` is `baseline_elo`.
    pub fn ratings(&self, baseline: &[usize], baseline_elo: f64) -> Vec<Rating> {
        let baselines = self.baselines(baseline);
        let zero = self.mean_elo(baseline) - baseline_elo;
        let scale = ELO / self.tables.len() as f64;
        let rating = |place: usize| {
            let elo = self.elo(place) - zero;
            if baseline == [place] {
                return Rating { elo, low: Some(elo), high: Some(elo), ..Rating::default() };
            }
            let profile = self.profile(place, &baselines, Z_95);
            let limit = |side| baseline_elo + scale * profile.limit(side);
            let sides = |leads: fn(&Self, usize, usize) -> bool| {
                let down = baseline.iter().all(|&other| leads(self, place, other));
                [down, baseline.iter().all(|&other| leads(self, other, place))]
            };
            let [has_low, has_high] = sides(Self::is_limited);
            let moves_with_seat = [has_low, has_high] != sides(Self::took_points);
            // Repeats count in the rating but not in the limits, so they can pull it past one.
            let low = has_low.then(|| limit(-1.0).min(elo));
            let high = has_high.then(|| limit(1.0).max(elo));
            let error = match (low, high) {
                (Some(low), Some(high)) => (high - low) / 2.0,
                (Some(limit), None) | (None, Some(limit)) => (limit - elo).abs(),
                (None, None) => scale * profile.plain_error(),
            };
            let is_limit_moved = [low, high].contains(&Some(elo));
            Rating { elo, low, high, error, moves_with_seat, is_limit_moved }
        };
        (0..self.len()).map(rating).collect()
    }

    /// Returns the chance that `i` is stronger than `j`, whose rating must not be higher.
    pub fn chance(&self, i: usize, j: usize) -> f64 {
        let z = self.lead(i, j).map_or(0.0, |(_, plain_z)| self.z_score(i, j, plain_z));
        libm::erfc(-z / SQRT_2) / 2.0
    }

    /// Tells whether the 95% interval of the lead of `i` over `j` lies above 0.
    pub fn clearly_above(&self, i: usize, j: usize) -> bool {
        let Some((gap, plain_z)) = self.lead(i, j) else { return false };
        // Two bounds on deviance / plain_z² settle most pairs of a large table at once. When
        // log-odds move by x, the curvature p(1 − p) changes by a factor between e⁻ˣ and eˣ.
        // Integrating twice up to g = `gap` puts the ratio between 2(e⁻ᵍ − 1 + g)/g², which is at
        // least 2/(2 + g), and 2(eᵍ − 1 − g)/g², which is at most 3/(3 − g). This assumes that no
        // meeting's log-odds move further than the gap itself.
        let needed = (Z_95 / plain_z).powi(2);
        let (least, most) = (2.0 / (2.0 + gap), 3.0 / f64::max(3.0 - gap, 0.0));
        least > needed || most > needed && self.z_score(i, j, plain_z) > Z_95
    }

    /// Returns the best and the worst likely rank of each bot, from 1. Each bot that is clearly
    /// stronger rules out a rank at the top, and each clearly weaker one a rank at the bottom.
    pub fn rank_ranges(&self) -> Vec<[usize; 2]> {
        let mut ranges = vec![[1, self.len()]; self.len()];
        for i in 0..self.len() {
            for j in (0..self.len()).filter(|&j| self.clearly_above(i, j)) {
                ranges[i][1] -= 1;
                ranges[j][0] += 1;
            }
        }
        ranges
    }

    /// Returns the share of the points that each bot should take from the other bots of the list,
    /// if it met each of them equally often in every seat. There must be two bots or more.
    pub fn expected_scores(&self) -> Vec<f64> {
        let mut scores = vec![0.0; self.len()];
        let meetings = (self.tables.len() * (self.len() - 1)) as f64;
        for Table { fit, indices } in &self.tables {
            let seatings = seatings(&fit.estimates[fit.model.results.bot_count..]);
            for i in 0..self.len() {
                for j in 0..i {
                    let gap = fit.estimates[indices[i]] - fit.estimates[indices[j]];
                    let in_seats = |&(seat, share): &(f64, f64)| share * logistic(gap + seat);
                    let score: f64 = seatings.iter().map(in_seats).sum();
                    scores[i] += score / meetings;
                    scores[j] += (1.0 - score) / meetings;
                }
            }
        }
        scores
    }

    fn len(&self) -> usize {
        self.tables[0].indices.len()
    }

    fn mean_elo(&self, places: &[usize]) -> f64 {
        places.iter().map(|&place| self.elo(place)).sum::<f64>() / places.len() as f64
    }

    /// Tells whether, in every table, `i` took points from `j` directly or through other bots.
    fn took_points(&self, i: usize, j: usize) -> bool {
        self.tables.iter().all(|t| t.fit.took_points.leads(t.indices[i], t.indices[j]))
    }

    /// Tells whether, in every table, the results limit how far below `j` the bot `i` may be.
    fn is_limited(&self, i: usize, j: usize) -> bool {
        self.tables.iter().all(|t| t.fit.limits.leads(t.indices[i], t.indices[j]))
    }

    fn baselines(&self, places: &[usize]) -> Vec<Baseline<'a>> {
        let tables = self.select(places).tables;
        tables.into_iter().map(|table| Baseline::new(table.fit, table.indices)).collect()
    }

    fn profile(&self, place: usize, baselines: &[Baseline], standard_errors: f64) -> Profile {
        let tables = self.tables.iter().zip(baselines);
        let gaps = tables.map(|(table, baseline)| baseline.gap_to(table.indices[place]));
        Profile::new(&Vec::from_iter(gaps), standard_errors)
    }

    /// Returns the lead of `i` over `j` in log-odds, summed over the tables, and its plain
    /// z-score, which is the lead divided by its standard error. Returns `None` unless the results
    /// show a lead, both with and without repeats.
    fn lead(&self, i: usize, j: usize) -> Option<(f64, f64)> {
        let (mut gap, mut variance) = (0.0, 0.0);
        for Table { fit, indices } in &self.tables {
            let (i, j, v) = (indices[i], indices[j], &fit.covariance);
            gap += fit.model.parameters[i] - fit.model.parameters[j];
            variance += v[i][i] + v[j][j] - 2.0 * v[i][j];
        }
        let is_ahead = gap > 0.0 && self.elo(i) > self.elo(j) && self.is_limited(i, j);
        is_ahead.then(|| (gap, gap / f64::sqrt(variance)))
    }

    /// Returns the z-score of the lead of `i` over `j`, from the real shape of the likelihood.
    fn z_score(&self, i: usize, j: usize, plain_z: f64) -> f64 {
        let profile = self.profile(i, &self.baselines(&[j]), plain_z);
        profile.deviance(-profile.best).sqrt()
    }
}

/// Returns the advantage of each seat over each other seat, with the share of meetings that have
/// it. If there are too many, neighbors are merged into their mean.
fn seatings(seats: &[f64]) -> Vec<(f64, f64)> {
    let mut advantages = Vec::new();
    for (index, a) in seats.iter().enumerate() {
        advantages.extend(seats[..index].iter().flat_map(|b| [a - b, b - a]));
    }
    advantages.sort_by(f64::total_cmp);
    let merged = |run: &[f64]| {
        let count = run.len() as f64;
        (run.iter().sum::<f64>() / count, count / advantages.len() as f64)
    };
    // The runs must lie evenly around 0, or two equal bots would not score ½ each.
    let (behind, ahead) = advantages.split_at(advantages.len() / 2);
    let length = advantages.len().div_ceil(MAX_SEATINGS);
    behind.rchunks(length).chain(ahead.chunks(length)).map(merged).collect()
}
