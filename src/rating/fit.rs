//! Fits the ratings of one table, and prepares what their intervals need.

use anyhow::Result;

use super::{
    Results,
    chains::{Chains, groups},
    matrix::{Cholesky, Matrix},
    model::Model,
    seat_sweeps,
};

/// The ratings of one table, with all that is needed to tell how sure they are.
pub(crate) struct Fit<'a> {
    /// These parameters fit all the matches best, and are the ratings that people see.
    pub(super) estimates: Vec<f64>,
    /// This model fits the matches that are not repeats, which are the only evidence for intervals.
    pub(super) model: Model<'a>,
    /// These are the indices of the matches that are not repeats.
    pub(super) distinct: Vec<u32>,
    /// For each bot, this lists the distinct matches that it played.
    pub(super) matches_of: Vec<Vec<u32>>,
    /// This is the inverse of the negative Hessian. The parameters would have this covariance if
    /// every meeting were an independent win or loss.
    pub(super) inverse: Matrix,
    /// This covariance allows for draws, and for the luck that the matches of a deal share.
    pub(super) covariance: Matrix,
    /// A chain leads from one bot to another if it took points from it, directly or through other
    /// bots. The same goes for seats.
    pub(super) took_points: Chains,
    /// One bot leads to another here if the results limit how far below the other it may be. That
    /// needs a chain in `took_points` which the seats cannot explain. The same goes for seats.
    pub(super) limits: Chains,
    /// This keeps the answer of [`Results::never_won`].
    pub(super) never_won: Vec<bool>,
}

impl<'a> Fit<'a> {
    pub fn new(results: &'a Results) -> Result<Self> {
        let last_seat = results.bot_count + results.seats - 1;
        let covariance_of = |curvature: Cholesky| {
            let mut inverse = curvature.inverse();
            inverse[last_seat][last_seat] = 0.0;
            inverse
        };
        let mut model = Model::new(results);
        let mut curvature = model.maximize(&Vec::from_iter(0..results.matches() as u32))?;
        let (estimates, distinct) = (model.parameters.clone(), results.distinct());
        if distinct.len() < results.matches() {
            curvature = model.maximize(&distinct)?;
        }
        model.spread_virtual_draws(covariance_of(curvature));
        let inverse = covariance_of(model.maximize(&distinct)?);
        let middle = model.gradient_covariance(&distinct);
        let covariance = middle.map_or_else(|| inverse.clone(), |m| inverse.sandwich(m));
        let mut matches_of = vec![Vec::new(); results.bot_count];
        for &index in &distinct {
            results.bots_in(index).iter().for_each(|&bot| matches_of[usize::from(bot)].push(index));
        }
        matches_of.iter_mut().for_each(Vec::dedup);
        let took_points = took_points(&model, &distinct);
        let mut limits = took_points.clone();
        seat_sweeps::drop_limits(&mut limits, &model, &distinct);
        Ok(Self {
            estimates,
            model,
            distinct,
            matches_of,
            inverse,
            covariance,
            took_points,
            limits,
            never_won: results.never_won(),
        })
    }

    /// Counts the matches that repeat another one move for move.
    pub fn repeats(&self) -> usize {
        self.model.results.matches() - self.distinct.len()
    }

    /// Splits the bots into pools. A chain of matches links any two bots of one pool.
    pub fn pools(&self) -> Vec<Vec<usize>> {
        let results = self.model.results;
        let mut met = Chains::new(results.bot_count);
        results.for_each_score(|[i, j], _| {
            met.link(i, j);
            met.link(j, i);
        });
        met.complete();
        groups(results.bot_count, &|i, j| met.leads(i, j))
    }
}

fn took_points(model: &Model, matches: &[u32]) -> Chains {
    let mut chains = Chains::new(model.parameters.len());
    for &index in matches {
        model.results.for_each_meeting(index, &mut |meeting| {
            let [i, j, a, b] = model.indices(meeting);
            for (first, second) in [(i, j), (a, b)] {
                if meeting.score > 0.0 {
                    chains.link(first, second);
                }
                if meeting.score < 1.0 {
                    chains.link(second, first);
                }
            }
        });
    }
    chains.complete();
    chains
}
