//! The Elo fit and the sequential test: numbers in, numbers out. docs/statistics.md has the methods.

mod cholesky;
mod fit;
mod pools;
mod results;
#[cfg(test)]
mod simulation;
pub(crate) mod sprt;
mod strengths;
#[cfg(test)]
mod tests;

pub(crate) use fit::fit;
pub(crate) use pools::{Pool, pools};
pub(crate) use results::{MAX_BOTS, MAX_SEATS, Results};
pub(crate) use strengths::Strengths;

/// Elo points in one unit of log-odds.
const ELO: f64 = 400.0 / std::f64::consts::LN_10;

/// Standard errors in half of a 95% interval.
const Z_95: f64 = 1.96;
