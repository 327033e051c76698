//! The logistic model of a table's matches, and Newton's method for fitting it.
//!
//! The parameters are the strength of each bot and then the advantage of each seat, in log-odds.
//! The last seat's advantage is fixed at 0.
//!
//! Virtual draws keep the parameters finite after a sweep. At first each parameter has one, against
//! a player at 0. Those pull a whole group of strong bots toward the middle, which would make
//! intervals miss. So for the intervals, [`Model::spread_virtual_draws`] moves them to the meetings.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};

use super::{
    Results, Z_95, logistic,
    matrix::{Cholesky, Matrix, dot},
    results::Meeting,
};

const MAX_STEPS: usize = 2000;

/// Newton's method stops after a step this short. The error that is left is about its square.
const SETTLED: f64 = 1e-6;

/// Once the virtual draws are spread, all the bots together keep this much of a draw against the
/// player at 0. It only fixes where the zero of the scale is.
const KEPT_DRAWS: f64 = 0.05;

/// Each virtual draw adds this much to the variance of the gradient. After a sweep, ½ would match
/// the model. The simulations need a little more, since few upsets say little of how deals vary.
const DRAW_VARIANCE: f64 = 2.0 / 3.0;

/// With fewer deals than this, their spread is too unsure to be taken as it is. With more, the
/// simulations show that the virtual draws make up for that.
const FEW_DEALS: f64 = 30.0;

pub(super) struct Model<'a> {
    pub results: &'a Results,
    pub parameters: Vec<f64>,
    /// Once the virtual draws are spread, this holds the parameters and the covariance that decide
    /// each meeting's share of them.
    earlier_fit: Option<(Vec<f64>, Matrix)>,
}

impl<'a> Model<'a> {
    pub fn new(results: &'a Results) -> Self {
        let parameters = vec![0.0; results.bot_count + results.seats];
        Self { results, parameters, earlier_fit: None }
    }

    /// Gives each meeting virtual draws equal to its leverage, as Firth's method does. Then a gap
    /// that no upset crosses gets about one draw, however many bots are on each side of it.
    pub fn spread_virtual_draws(&mut self, covariance: Matrix) {
        self.earlier_fit = Some((self.parameters.clone(), covariance));
    }

    /// Returns the indices of a meeting's parameters, in the order that [`log_odds`] takes them.
    pub fn indices(&self, meeting: Meeting) -> [usize; 4] {
        let [a, b] = meeting.seats.map(|seat| self.results.bot_count + seat);
        [meeting.bots[0], meeting.bots[1], a, b]
    }

    /// Returns the weight of a real meeting. The meetings of one seat in one match weigh 1 together.
    pub fn weight(&self) -> f64 {
        1.0 / (self.results.seats - 1) as f64
    }

    /// Returns the virtual draws that go with one meeting.
    pub fn draws_with(&self, indices: [usize; 4]) -> f64 {
        let Some((parameters, covariance)) = &self.earlier_fit else { return 0.0 };
        let p = logistic(log_odds(parameters, indices));
        let with_each = indices.map(|row| log_odds(&covariance[row], indices));
        self.weight() * p * (1.0 - p) * log_odds(&with_each, [0, 1, 2, 3])
    }

    /// Returns the virtual draws that one parameter has against the player at 0.
    pub fn draws_against_zero(&self, index: usize) -> f64 {
        // A seat keeps its draw, since bots that never change seats leave its advantage unknown.
        let bots = self.results.bot_count;
        if self.earlier_fit.is_some() && index < bots { KEPT_DRAWS / bots as f64 } else { 1.0 }
    }

    /// Fits the parameters to `matches`, and returns the negative Hessian at the best fit.
    pub fn maximize(&mut self, matches: &[u32]) -> Result<Cholesky> {
        let (mut cap, mut last_step) = (1.0, vec![0.0; self.parameters.len()]);
        for _ in 0..MAX_STEPS {
            let (mut step, curvature) = self.derivatives(matches)?;
            curvature.solve(&mut step);
            let longest = step.iter().fold(0.0, |longest: f64, change| longest.max(change.abs()));
            // Steps of a fixed length could jump back and forth over the maximum for ever.
            cap = if dot(&step, &last_step) < 0.0 { cap / 2.0 } else { f64::min(cap * 1.25, 1.0) };
            for (parameter, change) in self.parameters.iter_mut().zip(&step) {
                *parameter += change * f64::min(cap / longest, 1.0);
            }
            if longest < SETTLED {
                return Ok(curvature);
            }
            last_step = step;
        }
        bail!("the ratings did not settle in {MAX_STEPS} steps")
    }

    /// Returns the gradient and the negative Hessian of the log-likelihood.
    fn derivatives(&self, matches: &[u32]) -> Result<(Vec<f64>, Cholesky)> {
        let size = self.parameters.len();
        let (mut gradient, mut hessian) = (vec![0.0; size], Matrix::zeros(size));
        for &index in matches {
            self.results.for_each_meeting(index, &mut |meeting| {
                let indices = self.indices(meeting);
                let p = logistic(log_odds(&self.parameters, indices));
                let (draws, terms) = (self.draws_with(indices), with_signs(indices));
                let slope = self.weight() * (meeting.score - p) + draws * (0.5 - p);
                terms.iter().for_each(|&(at, sign)| gradient[at] += sign * slope);
                add_outer_product(&mut hessian, &terms, (self.weight() + draws) * p * (1.0 - p));
            });
        }
        // Cutting the last seat off from the other parameters keeps it at 0.
        gradient[size - 1] = 0.0;
        hessian[size - 1].fill(0.0);
        for (index, &parameter) in self.parameters.iter().enumerate() {
            let draws = self.draws_against_zero(index);
            gradient[index] += draws * (0.5 - logistic(parameter));
            hessian[index][index] += draws * logistic(parameter) * logistic(-parameter);
        }
        Ok((gradient, Cholesky::new(hessian).context("the results are too lopsided to rate")?))
    }

    /// Estimates how much the gradient would vary if the matches were played again.
    ///
    /// That is G/(G − 1) Σ u uᵀ, for G deals whose gradients are u, plus a share for the virtual
    /// draws, and more if G is small. A single deal shows nothing of how deals vary, and gives `None`.
    pub fn gradient_covariance(&self, matches: &[u32]) -> Option<Matrix> {
        let size = self.parameters.len();
        let (mut sum, mut deals) = (Matrix::zeros(size), 0.0);
        self.results.for_each_deal(matches, |deal| {
            // A deal's gradient is mostly zeros, so only the entries that it touches are kept.
            let mut gradient = BTreeMap::new();
            for &(_, index) in deal {
                self.results.for_each_meeting(index, &mut |meeting| {
                    let indices = self.indices(meeting);
                    let surprise = meeting.score - logistic(log_odds(&self.parameters, indices));
                    for (at, sign) in with_signs(indices) {
                        *gradient.entry(at).or_insert(0.0) += sign * self.weight() * surprise;
                    }
                });
            }
            add_outer_product(&mut sum, &Vec::from_iter(gradient), 1.0);
            deals += 1.0;
        });
        if deals < 2.0 {
            return None;
        }
        let (widening, model_share) = allow_for_few_deals(deals, matches.len() as f64);
        for row in 0..size {
            sum[row].iter_mut().for_each(|cell| *cell *= widening * deals / (deals - 1.0));
            sum[row][row] += self.draws_against_zero(row) / 4.0;
        }
        // After a sweep no deal was a surprise, so these draws are all that shows the doubt.
        for &index in matches {
            self.results.for_each_meeting(index, &mut |meeting| {
                let indices = self.indices(meeting);
                let p = logistic(log_odds(&self.parameters, indices));
                let variance = DRAW_VARIANCE * self.draws_with(indices)
                    + model_share * self.weight() * p * (1.0 - p);
                add_outer_product(&mut sum, &with_signs(indices), variance);
            });
        }
        Some(sum)
    }
}

/// Returns a factor for the variance that the deals show, and a share of the model's own variance
/// to add to it. The share guards against a few deals that happen to end just alike.
fn allow_for_few_deals(deals: f64, matches: f64) -> (f64, f64) {
    if deals >= FEW_DEALS {
        return (1.0, 0.0);
    }
    // This is Fisher's series for the 97.5% point of Student's t, in 1 / degrees of freedom.
    let x = 1.0 / (deals - 1.0);
    let t = Z_95 + x * (2.372 + x * (2.823 + x * (2.556 + x * 1.590)));
    // Shared luck can at most multiply the variance by the number of matches in a deal.
    ((t / Z_95).powi(2).min(matches / deals), x * x)
}

/// Returns the log-odds that bot `i` in seat `a` finishes above bot `j` in seat `b`.
pub(super) fn log_odds(parameters: &[f64], [i, j, a, b]: [usize; 4]) -> f64 {
    parameters[i] - parameters[j] + parameters[a] - parameters[b]
}

/// Pairs each of a meeting's parameters with the sign that it has in the log-odds.
fn with_signs([i, j, a, b]: [usize; 4]) -> [(usize, f64); 4] {
    [(i, 1.0), (j, -1.0), (a, 1.0), (b, -1.0)]
}

/// Adds `weight` × u uᵀ to `sum`, where `entries` holds the index and value of each part of u.
fn add_outer_product(sum: &mut Matrix, entries: &[(usize, f64)], weight: f64) {
    for &(row, u) in entries {
        let row = &mut sum[row];
        entries.iter().for_each(|&(column, v)| row[column] += weight * u * v);
    }
}
