//! One logistic fit over all of a table's matches, with errors that allow for shared deals.
//!
//! The parameters are each bot's strength, then each seat's advantage, in log-odds.

use anyhow::{Context, Result, bail};
use ndarray::{Array1, Array2, Axis, s};

use super::{
    ELO, Results, Strengths,
    cholesky::Cholesky,
    results::{Distinct, Row},
};

const MAX_STEPS: usize = 2000;
/// Newton's error after a step is about the step squared, so this is far below what is shown.
const SETTLED: f64 = 1e-6;

pub(crate) struct Fit {
    pub bots: Strengths,
    /// Against the last seat.
    pub seats: Strengths,
    /// Matches left out of the errors because they repeat another.
    pub repeats: usize,
}

pub(crate) fn fit(results: &Results) -> Result<Fit> {
    let bots = results.bot_count();
    let mut model = Model { results, theta: vec![0.0; bots + results.seats()] };
    let mut curvature = model.climb()?;
    let distinct = results.distinct();
    let repeats = results.matches() - distinct.matches().len();
    if repeats > 0 {
        (_, curvature) = model.derivatives(distinct.matches())?;
    }
    let covariance = model.covariance(&curvature, &distinct);
    let strengths = Strengths::new(Array1::from(model.theta) * ELO, covariance * (ELO * ELO));
    let seats: Vec<usize> = (bots..bots + results.seats()).collect();
    let bots: Vec<usize> = (0..bots).collect();
    Ok(Fit { bots: strengths.select(&bots), seats: strengths.select(&seats), repeats })
}

struct Model<'a> {
    results: &'a Results,
    /// The last entry is the last seat's, and stays 0.
    theta: Vec<f64>,
}

impl Model<'_> {
    /// How many parameters are fitted.
    fn free(&self) -> usize {
        self.theta.len() - 1
    }

    /// The parameters of a row, which count for, against, for and against its first seat.
    fn parameters(&self, row: Row) -> [usize; 4] {
        let [a, b] = row.seats.map(|seat| self.results.bot_count() + seat);
        [row.bots[0], row.bots[1], a, b]
    }

    /// The first and negative second derivative of a row's log-likelihood in its log-odds.
    fn slope_and_bend(&self, row: Row) -> (f64, f64) {
        let [i, j, a, b] = self.parameters(row).map(|index| self.theta[index]);
        let p = logistic(i - j + a - b);
        let weight = 1.0 / (self.results.seats() - 1) as f64;
        (weight * (row.score - p), weight * p * (1.0 - p))
    }

    /// Moves to the top by Newton's method, and gives the negative Hessian there.
    fn climb(&mut self) -> Result<Cholesky> {
        let (mut cap, mut last_step) = (1.0, Array1::zeros(self.free()));
        for _ in 0..MAX_STEPS {
            let (mut step, curvature) = self.derivatives(0..self.results.matches())?;
            curvature.solve(step.view_mut().insert_axis(Axis(1)));
            let longest = step.fold(0.0, |longest: f64, change| longest.max(change.abs()));
            // Steps of a fixed length could jump back and forth over the top for ever.
            cap = if step.dot(&last_step) < 0.0 { cap / 2.0 } else { f64::min(cap * 1.25, 1.0) };
            step *= f64::min(cap / longest, 1.0);
            self.theta.iter_mut().zip(&step).for_each(|(theta, change)| *theta += change);
            if longest < SETTLED {
                return Ok(curvature);
            }
            last_step = step;
        }
        bail!("the ratings did not settle in {MAX_STEPS} steps")
    }

    /// The gradient and the negative Hessian over `matches` and the prior.
    fn derivatives(&self, matches: impl Iterator<Item = usize>) -> Result<(Array1<f64>, Cholesky)> {
        let size = self.theta.len();
        let (mut gradient, mut hessian) = (vec![0.0; size], Array2::<f64>::zeros((size, size)));
        for index in matches {
            self.results.for_each_row(index, |row| {
                let (slope, bend) = self.slope_and_bend(row);
                let [i, j, a, b] = self.parameters(row);
                // Only the lower triangle is filled. Seats come after bots, and `a` before `b`.
                let mut add = |row, column, value| hessian[[row, column]] += value;
                if i != j {
                    gradient[i] += slope;
                    gradient[j] -= slope;
                    for (row, column) in [(i, i), (j, j), (a, i), (b, j)] {
                        add(row, column, bend);
                    }
                    for (row, column) in [(i.max(j), i.min(j)), (a, j), (b, i)] {
                        add(row, column, -bend);
                    }
                }
                gradient[a] += slope;
                gradient[b] -= slope;
                add(a, a, bend);
                add(b, b, bend);
                add(b, a, -bend);
            });
        }
        // The prior: one draw against a player at 0.
        for (index, &theta) in self.theta.iter().enumerate() {
            gradient[index] += 0.5 - logistic(theta);
            hessian[[index, index]] += logistic(theta) * logistic(-theta);
        }
        gradient.pop();
        let curvature = Cholesky::new(hessian.slice(s![..-1, ..-1]).to_owned());
        Ok((gradient.into(), curvature.context("the results are too lopsided to rate")?))
    }

    /// H⁻¹ (G/(G−1) Σ u uᵀ + I/2) H⁻¹ over G clusters with gradients u, or H⁻¹ for one cluster.
    fn covariance(&self, curvature: &Cholesky, distinct: &Distinct) -> Array2<f64> {
        let clusters = distinct.clusters().count() as f64;
        let mut covariance = self.scatter(distinct);
        let mut free = covariance.slice_mut(s![..-1, ..-1]);
        if clusters > 1.0 {
            free *= clusters / (clusters - 1.0);
            free.diag_mut().mapv_inplace(|variance| variance + 0.5);
            curvature.solve(free.view_mut());
            let transposed = free.t().to_owned();
            free.assign(&transposed);
        } else {
            free.assign(&Array2::eye(self.free()));
        }
        curvature.solve(free);
        covariance
    }

    /// Σ u uᵀ, with zeros for the last seat.
    fn scatter(&self, distinct: &Distinct) -> Array2<f64> {
        let size = self.theta.len();
        let mut scatter = Array2::zeros((size, size));
        // A cluster's gradient is sparse, so only the entries that it touched are visited.
        let (mut gradient, mut touched) = (vec![None; size], Vec::new());
        let mut entries: Vec<(usize, f64)> = Vec::new();
        for cluster in distinct.clusters() {
            for index in cluster {
                self.results.for_each_row(index, |row| {
                    let (slope, _) = self.slope_and_bend(row);
                    for (at, sign) in self.parameters(row).into_iter().zip([1.0, -1.0, 1.0, -1.0]) {
                        *gradient[at].get_or_insert_with(|| {
                            touched.push(at);
                            0.0
                        }) += sign * slope;
                    }
                });
            }
            entries.clear();
            entries.extend(touched.drain(..).filter_map(|at| Some((at, gradient[at].take()?))));
            entries.retain(|&(at, _)| at < self.free());
            for &(row, u) in &entries {
                for &(column, v) in &entries {
                    scatter[[row, column]] += u * v;
                }
            }
        }
        scatter
    }
}

fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}
