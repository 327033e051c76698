//! The Elo fit, the sequential test, the ladder's matchmaking and the tuner. They take numbers and return numbers, with no I/O.
//!
//! docs/statistics.md describes the methods.

mod chains;
mod fit;
pub(crate) mod matchmaking;
mod matrix;
mod model;
mod profile;
mod results;
mod seat_sweeps;
#[cfg(test)]
mod simulation;
pub(crate) mod sprt;
pub(crate) mod spsa;
mod strengths;
#[cfg(test)]
mod tests;

pub(crate) use fit::Fit;
pub(crate) use results::{MAX_BOTS, MAX_SEATS, Results};
pub(crate) use strengths::{Rating, Strengths};

/// One unit of log-odds is this many Elo points.
const ELO: f64 = 400.0 / std::f64::consts::LN_10;

/// A 95% interval of a normal distribution reaches this many standard errors to each side.
const Z_95: f64 = 1.96;

/// Returns the Elo lead that gives this expected score in a game whose seats are equal.
pub(crate) fn elo_of_score(score: f64) -> f64 {
    ELO * (score / (1.0 - score)).ln()
}

fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// Finds a limit of a 95% interval between a value that is `inside` it and one that is `outside`.
///
/// `deviance` gives twice the log-likelihood that is lost by moving from the best fit to a value.
fn find_limit(mut inside: f64, mut outside: f64, deviance: &dyn Fn(f64) -> f64) -> f64 {
    for _ in 0..26 {
        let middle = (inside + outside) / 2.0;
        *(if deviance(middle) < Z_95 * Z_95 { &mut inside } else { &mut outside }) = middle;
    }
    (inside + outside) / 2.0
}
