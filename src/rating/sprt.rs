//! The generalized sequential probability ratio test on deals, in normalized Elo.

use std::f64::consts::SQRT_2;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::{ELO, Z_95};

/// Past about 230, no distribution near the uniform one meets a hypothesis.
const MAX_ELO: f64 = 200.0;

/// The scores of a pair of two-seat matches.
const PAIR_SCORES: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

/// The count that stands in for a pair score that has not come up.
const UNSEEN: f64 = 0.001;

/// Scores this close differ by rounding alone.
const SAME: f64 = 1e-9;

const MAX_STEPS: usize = 200;

/// "The new bot is `elo0` stronger" against "it is `elo1` stronger", with the chances of wrongly
/// accepting (`alpha`) and wrongly rejecting (`beta`) the second.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Hypotheses {
    pub elo0: f64,
    pub elo1: f64,
    pub alpha: f64,
    pub beta: f64,
}

impl Hypotheses {
    pub fn new(elo0: f64, elo1: f64, alpha: f64, beta: f64) -> Result<Self> {
        for (name, elo) in [("elo0", elo0), ("elo1", elo1)] {
            ensure!(elo.abs() <= MAX_ELO, "{name} is {elo}; it must be within ±{MAX_ELO}");
        }
        ensure!(elo0 < elo1, "elo0 ({elo0}) must be less than elo1 ({elo1})");
        for (name, chance) in [("alpha", alpha), ("beta", beta)] {
            ensure!(
                chance > 0.0 && chance < 0.5,
                "{name} is {chance}; it must be between 0 and 0.5"
            );
        }
        Ok(Self { elo0, elo1, alpha, beta })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    /// The evidence is for `elo1`.
    Accept,
    Reject,
}

/// The new bot's lead. Each error is half of a 95% interval that takes no account of the stopping.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Estimate {
    pub elo: f64,
    pub elo_error: f64,
    pub nelo: f64,
    pub nelo_error: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Sprt {
    hypotheses: Hypotheses,
    players: usize,
    /// Each score with how often it came, in rising order. The five pair scores are always there.
    scores: Vec<(f64, u64)>,
}

impl Sprt {
    /// A test of two seats.
    pub fn new(hypotheses: Hypotheses) -> Self {
        Self { hypotheses, players: 2, scores: PAIR_SCORES.map(|score| (score, 0)).into() }
    }

    /// Needed with three or more seats, where a score stands for another Elo in [`Self::estimate`].
    pub fn with_players(self, players: usize) -> Self {
        Self { players, ..self }
    }

    /// Adds one deal's score, from 0 to 1. Deals must come in schedule order, or quick games bias
    /// the stop.
    pub fn add(&mut self, score: f64) {
        let at = self.scores.partition_point(|&(known, _)| known < score - SAME);
        match self.scores.get_mut(at) {
            Some((known, count)) if *known < score + SAME => *count += 1,
            _ => self.scores.insert(at, (score, 1)),
        }
    }

    pub fn deals(&self) -> u64 {
        self.scores.iter().map(|&(_, count)| count).sum()
    }

    /// The deals nearest to each of 0, ¼, ½, ¾ and 1; halfway goes to the one farther from ½.
    pub fn counts(&self) -> [u64; 5] {
        let mut counts = [0; 5];
        for &(score, count) in &self.scores {
            counts[(((score - 0.5) * 4.0).round() + 2.0) as usize] += count;
        }
        counts
    }

    /// The log-likelihood ratio of `elo1` to `elo0`.
    pub fn llr(&self) -> f64 {
        if self.deals() == 0 {
            return 0.0;
        }
        let weight = |&(score, count): &(f64, u64)| (score, UNSEEN.max(count as f64));
        let sample: Vec<(f64, f64)> = self.scores.iter().map(weight).collect();
        let Hypotheses { elo0, elo1, .. } = self.hypotheses;
        log_likelihood(&sample, elo1) - log_likelihood(&sample, elo0)
    }

    /// The LLRs at which the test rejects and accepts.
    pub fn bounds(&self) -> (f64, f64) {
        let Hypotheses { alpha, beta, .. } = self.hypotheses;
        ((beta / (1.0 - alpha)).ln(), ((1.0 - beta) / alpha).ln())
    }

    pub fn verdict(&self) -> Option<Verdict> {
        let (llr, (lower, upper)) = (self.llr(), self.bounds());
        (llr >= upper).then_some(Verdict::Accept).or((llr <= lower).then_some(Verdict::Reject))
    }

    /// `None` until two deals have scored differently, since nothing yet tells of the spread.
    pub fn estimate(&self) -> Option<Estimate> {
        let seen = self.scores.iter().filter(|&&(_, count)| count > 0);
        seen.clone().nth(1)?;
        let deals = self.deals() as f64;
        let (mean, deviation) = moments(seen.map(|&(score, count)| (score, count as f64 / deals)));
        // Half of a paired difference moves half as far as the share of opponents beaten.
        let stretch = if self.players > 2 { 2.0 } else { 1.0 };
        // One virtual draw keeps a near sweep finite.
        let least = 0.5 / (2.0 * deals + 1.0);
        let elo = |score: f64| {
            let share = (0.5 + stretch * (score - 0.5)).clamp(least, 1.0 - least);
            ELO * (share / (1.0 - share)).ln()
        };
        let margin = Z_95 * deviation / deals.sqrt();
        Some(Estimate {
            elo: elo(mean),
            elo_error: (elo(mean + margin) - elo(mean - margin)) / 2.0,
            nelo: NELO * (mean - 0.5) / deviation,
            nelo_error: NELO * Z_95 / deals.sqrt(),
        })
    }
}

/// Normalized Elo in one standard deviation of a deal's score.
const NELO: f64 = ELO * SQRT_2;

/// The share of its opponents that `seat` finished above, a tie counting half.
pub(crate) fn share_beaten(ranks: &[u32], seat: usize) -> f64 {
    let count =
        |test: fn(&u32, &u32) -> bool| ranks.iter().filter(|r| test(r, &ranks[seat])).count();
    let (beaten, tied) = (count(u32::gt), count(u32::eq) - 1);
    (beaten as f64 + tied as f64 / 2.0) / (ranks.len() - 1) as f64
}

/// The mean and standard deviation of scores with their chances.
fn moments(chances: impl Iterator<Item = (f64, f64)> + Clone) -> (f64, f64) {
    let mean: f64 = chances.clone().map(|(score, chance)| chance * score).sum();
    let variance: f64 = chances.map(|(score, chance)| chance * (score - mean).powi(2)).sum();
    (mean, variance.sqrt())
}

/// Of the counted scores, under the likeliest distribution that has this normalized Elo.
fn log_likelihood(sample: &[(f64, f64)], nelo: f64) -> f64 {
    let t = nelo / NELO;
    let total: f64 = sample.iter().map(|&(_, count)| count).sum();
    let uniform = PAIR_SCORES.iter().map(|&score| (score, 0.2));
    let ((mut mean, mut deviation), mut x) = (moments(uniform), 0.0);
    // Each score's share of the sample, and φ: the hypothesis, made linear at the last distribution.
    let mut terms: Vec<(f64, f64)> =
        sample.iter().map(|&(_, count)| (count / total, 0.0)).collect();
    for _ in 0..MAX_STEPS {
        for ((_, phi), (score, _)) in terms.iter_mut().zip(sample) {
            *phi = score - 0.5 - t * deviation * (1.0 + ((score - mean) / deviation).powi(2)) / 2.0;
        }
        x = multiplier(&terms, x);
        let chance = |(&(score, _), &(share, phi))| (score, share / (1.0 + x * phi));
        let last = (mean, deviation);
        (mean, deviation) = moments(sample.iter().zip(&terms).map(chance));
        // The likelihood is flat at its top, so its error is about this squared.
        if (mean - last.0).abs() + (deviation - last.1).abs() < 1e-7 * deviation {
            break;
        }
    }
    -total * terms.iter().map(|(share, phi)| share * (x * phi).ln_1p()).sum::<f64>()
}

/// The x with Σ share × φ / (1 + x φ) = 0 that keeps every denominator positive: Newton's method
/// from `guess`, with a bisection wherever that would leave the bracket.
fn multiplier(terms: &[(f64, f64)], guess: f64) -> f64 {
    let extreme = |pick: fn(f64, f64) -> f64| terms.iter().map(|&(_, phi)| phi).fold(0.0, pick);
    let (mut low, mut high) = (-1.0 / extreme(f64::max), -1.0 / extreme(f64::min));
    let mut x = if low < guess && guess < high { guess } else { 0.0 };
    for _ in 0..MAX_STEPS {
        let (value, fall) = terms.iter().fold((0.0, 0.0), |(value, fall), (share, phi)| {
            let ratio = phi / (1.0 + x * phi);
            (value + share * ratio, fall + share * ratio * ratio)
        });
        *(if value > 0.0 { &mut low } else { &mut high }) = x;
        let next = x + value / fall;
        if value.abs() < 1e-12 || next == x {
            break;
        }
        x = if low < next && next < high { next } else { (low + high) / 2.0 };
    }
    x
}
