//! Measures how much worse the matches fit when a gap between ratings is moved from its best value.
//!
//! A plain "estimate ± 1.96 standard errors" takes the log-likelihood for a parabola. Near a sweep
//! it is far from one: it is flat on one side and steep on the other. So this module computes the
//! real likelihood. While the gap moves, all other ratings follow it along a straight line, in the
//! direction that the covariance makes most likely. That is close to the profile likelihood, and
//! needs no new fit.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::{Fit, Z_95, find_limit, logistic, matrix::Matrix, model::log_odds};

/// The parabola is accurate enough for meetings whose parameters move by less than this many
/// log-odds. Passing over those meetings keeps large tables fast.
const SMALL_MOVE: f64 = 0.1;

/// The mean of some of a fit's parameters, which gaps are measured from.
pub(super) struct Baseline<'a> {
    fit: &'a Fit<'a>,
    members: Vec<usize>,
    /// These are the means of the members' rows in the fit's two matrices.
    inverse: Vec<f64>,
    covariance: Vec<f64>,
}

/// How far one parameter lies above a [`Baseline`].
pub(super) struct Gap<'a> {
    fit: &'a Fit<'a>,
    value: f64,
    variance: f64,
    /// The variance is this many times what the model alone would give.
    dispersion: f64,
    /// Each parameter changes by this much when the gap changes by its variance.
    direction: Vec<f64>,
}

/// The likelihood of the sum of several gaps, which come from independent fits.
pub(super) struct Profile {
    /// This value of the sum fits best.
    pub best: f64,
    variance: f64,
    terms: Vec<Term>,
}

/// The meetings of the same two bots in the same two seats, or a parameter's draws against 0.
struct Term {
    weight: f64,
    log_odds: f64,
    /// The log-odds change by this much when the sum of the gaps changes by 1.
    rate: f64,
}

impl<'a> Baseline<'a> {
    pub fn new(fit: &'a Fit<'a>, members: Vec<usize>) -> Self {
        let mean_row = |matrix: &Matrix| {
            let (mut mean, share) = (vec![0.0; fit.estimates.len()], 1.0 / members.len() as f64);
            for &member in &members {
                mean.iter_mut().zip(&matrix[member]).for_each(|(sum, cell)| *sum += share * cell);
            }
            mean
        };
        let (inverse, covariance) = (mean_row(&fit.inverse), mean_row(&fit.covariance));
        Self { fit, members, inverse, covariance }
    }

    pub fn gap_to(&self, index: usize) -> Gap<'a> {
        let fit = self.fit;
        let gap_in = |values: &[f64]| {
            let sum: f64 = self.members.iter().map(|&member| values[member]).sum();
            values[index] - sum / self.members.len() as f64
        };
        let with_gap = |matrix: &Matrix, mean: &[f64]| {
            Vec::from_iter(matrix[index].iter().zip(mean).map(|(own, mean)| own - mean))
        };
        let mut direction = with_gap(&fit.inverse, &self.inverse);
        let variance = gap_in(&with_gap(&fit.covariance, &self.covariance));
        let dispersion = variance / gap_in(&direction);
        direction.iter_mut().for_each(|change| *change *= dispersion);
        Gap { fit, value: gap_in(&fit.model.parameters), variance, dispersion, direction }
    }
}

impl Profile {
    /// Prepares to move the sum of `gaps` by about `standard_errors`.
    pub fn new(gaps: &[Gap], standard_errors: f64) -> Self {
        let variance: f64 = gaps.iter().map(|gap| gap.variance).sum();
        let best = gaps.iter().map(|gap| gap.value).sum();
        let mut profile = Self { best, variance, terms: Vec::new() };
        gaps.iter().for_each(|gap| profile.add_terms(gap, standard_errors / variance.sqrt()));
        profile
    }

    /// Adds the terms whose parameters move far when they go `steps` times in the gap's direction.
    fn add_terms(&mut self, gap: &Gap, steps: f64) {
        let Gap { fit: Fit { model, distinct, matches_of, .. }, direction, .. } = gap;
        let moves_far = |&index: &usize| (steps * direction[index]).abs() > SMALL_MOVE;
        let far = Vec::from_iter((0..direction.len()).filter(moves_far));
        let mut weights = HashMap::<[usize; 4], f64, _>::with_hasher(FixedState::default());
        let mut count = |matches: &[u32], is_counted: &dyn Fn([usize; 2]) -> bool| {
            for &index in matches {
                model.results.for_each_meeting(index, &mut |meeting| {
                    if is_counted(meeting.bots) {
                        let indices = model.indices(meeting);
                        let weight = model.weight() + model.draws_with(indices);
                        *weights.entry(indices).or_default() += weight;
                    }
                });
            }
        };
        if far.last().is_some_and(|&index| index >= model.results.bot_count) {
            // A seat moves far, and every match has that seat.
            count(distinct, &|_| true);
        } else {
            // A meeting of two bots that both move far is counted for the first of them.
            for &bot in &far {
                count(&matches_of[bot], &|[i, j]| i == bot || j == bot && !moves_far(&i));
            }
        }
        // The last seat stands in for the player at 0.
        let zero = direction.len() - 1;
        weights.extend(
            far.iter().map(|&index| ([index, zero, zero, zero], model.draws_against_zero(index))),
        );
        self.terms.extend(weights.into_iter().map(|(indices, weight)| Term {
            weight: weight / gap.dispersion,
            log_odds: log_odds(&model.parameters, indices),
            rate: log_odds(direction, indices) / self.variance,
        }));
    }

    /// Returns twice the log-likelihood that is lost when the sum moves by `shift`.
    pub fn deviance(&self, shift: f64) -> f64 {
        let beyond_parabola = |term: &Term| {
            // Seen from the side of the less likely winner, the small chance keeps its precision.
            let p = logistic(-term.log_odds.abs());
            let change = -term.log_odds.signum() * term.rate * shift;
            let loss = (p * change.exp_m1()).ln_1p() - p * change;
            term.weight * (2.0 * loss - p * (1.0 - p) * change * change)
        };
        let correction: f64 = self.terms.iter().map(beyond_parabola).sum();
        f64::max(shift * shift / self.variance + correction, 0.0)
    }

    /// Returns the lower limit of the 95% interval for a `side` of −1, and the upper one for 1.
    pub fn limit(&self, side: f64) -> f64 {
        let mut outside = side * self.plain_error();
        while self.deviance(outside) < Z_95 * Z_95 {
            outside *= 2.0;
        }
        self.best + find_limit(0.0, outside, &|shift| self.deviance(shift))
    }

    /// Returns half the width that the 95% interval would have if the likelihood were a parabola.
    pub fn plain_error(&self) -> f64 {
        Z_95 * self.variance.sqrt()
    }
}
