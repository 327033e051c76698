//! Tests whether a new bot is stronger than an old one, and stops as soon as the deals show it.
//!
//! This is the generalized sequential probability ratio test (SPRT), in normalized Elo.

use std::f64::consts::SQRT_2;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::{ELO, Z_95, elo_of_score, find_limit};

/// The solver starts from the uniform distribution, and fails for hypotheses past about 230.
const MAX_ELO: f64 = 200.0;

/// A pair of two-seat matches gives one of these scores.
const PAIR_SCORES: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

/// A pair score that has not come up yet counts as this many deals.
const UNSEEN: f64 = 0.001;

/// Scores that are this close differ only by rounding.
const SAME: f64 = 1e-9;

const MAX_STEPS: usize = 200;

/// The test decides between "the new bot is `elo0` stronger" and "it is `elo1` stronger". It may
/// wrongly accept the second with the chance `alpha`, and wrongly reject it with the chance `beta`.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// The evidence is for `elo1`.
    Accept,
    /// The evidence is for `elo0`.
    Reject,
}

/// The new bot's expected score against the old one over all seats, with its 95% interval.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ExpectedScore {
    pub score: f64,
    pub low: f64,
    pub high: f64,
}

/// The new bot's lead, as fastchess computes it. Each error is half of a 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    /// This lists each score and how often it came, in rising order. It always has the pair scores.
    scores: Vec<(f64, u64)>,
}

impl Sprt {
    /// Starts a test for a game of two seats.
    pub fn new(hypotheses: Hypotheses) -> Self {
        Self { hypotheses, players: 2, scores: PAIR_SCORES.map(|score| (score, 0)).into() }
    }

    /// Sets the number of seats, which changes how a deal's score is turned into Elo.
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

    /// Counts the deals nearest to each of 0, ¼, ½, ¾ and 1. A tie goes to the one farther from ½.
    pub fn counts(&self) -> [u64; 5] {
        let mut counts = [0; 5];
        for &(score, count) in &self.scores {
            counts[(((score - 0.5) * 4.0).round() + 2.0) as usize] += count;
        }
        counts
    }

    /// Returns the log-likelihood ratio (LLR) of `elo1` to `elo0`.
    pub fn llr(&self) -> f64 {
        if self.deals() == 0 {
            return 0.0;
        }
        let (sample, Hypotheses { elo0, elo1, .. }) = (self.sample(), self.hypotheses);
        log_likelihood(&sample, elo1) - log_likelihood(&sample, elo0)
    }

    /// Returns the LLRs at which the test rejects and accepts.
    pub fn bounds(&self) -> (f64, f64) {
        let Hypotheses { alpha, beta, .. } = self.hypotheses;
        ((beta / (1.0 - alpha)).ln(), ((1.0 - beta) / alpha).ln())
    }

    pub fn verdict(&self) -> Option<Verdict> {
        let (llr, (lower, upper)) = (self.llr(), self.bounds());
        (llr >= upper).then_some(Verdict::Accept).or((llr <= lower).then_some(Verdict::Reject))
    }

    /// Returns `None` before the first deal. The interval is that of the profile likelihood, so it
    /// holds after a sweep too.
    pub fn expected_score(&self) -> Option<ExpectedScore> {
        let deals = Some(self.deals() as f64).filter(|&deals| deals > 0.0)?;
        let points: f64 = self.scores.iter().map(|&(score, count)| score * count as f64).sum();
        let (mean, sample) = (points / deals, self.sample());
        let deviance = |mean: f64| {
            let terms = Vec::from_iter(sample.iter().map(|&(score, count)| (count, score - mean)));
            let x = multiplier(&terms, 0.0);
            2.0 * terms.iter().map(|(count, phi)| count * (x * phi).ln_1p()).sum::<f64>()
        };
        let limit = |end: f64| if mean == end { end } else { find_limit(mean, end, &deviance) };
        let [score, low, high] = [mean, limit(0.0), limit(1.0)].map(|x| self.head_to_head(x));
        Some(ExpectedScore { score, low, high })
    }

    /// Returns `None` until two deals have scored differently, since the spread is unknown till then.
    pub fn estimate(&self) -> Option<Estimate> {
        let seen = self.scores.iter().filter(|&&(_, count)| count > 0);
        seen.clone().nth(1)?;
        let deals = self.deals() as f64;
        let (mean, deviation) = moments(seen.map(|&(score, count)| (score, count as f64 / deals)));
        // One virtual draw keeps a near sweep finite.
        let least = 0.5 / (2.0 * deals + 1.0);
        let elo = |score: f64| elo_of_score(self.head_to_head(score).clamp(least, 1.0 - least));
        let margin = Z_95 * deviation / deals.sqrt();
        Some(Estimate {
            elo: elo(mean),
            elo_error: (elo(mean + margin) - elo(mean - margin)) / 2.0,
            nelo: NELO * (mean - 0.5) / deviation,
            nelo_error: NELO * Z_95 / deals.sqrt(),
        })
    }

    /// Returns each score with its count, which is never quite 0.
    fn sample(&self) -> Vec<(f64, f64)> {
        self.scores.iter().map(|&(score, count)| (score, UNSEEN.max(count as f64))).collect()
    }

    /// Turns a mean score of deals into the new bot's score against the old one.
    fn head_to_head(&self, score: f64) -> f64 {
        // With more than two seats, a deal's score holds only half of the gap between the two bots.
        let stretch = if self.players > 2 { 2.0 } else { 1.0 };
        (0.5 + stretch * (score - 0.5)).clamp(0.0, 1.0)
    }
}

/// One standard deviation of a deal's score is this many points of normalized Elo.
const NELO: f64 = ELO * SQRT_2;

/// Returns the share of its opponents that `seat` finished above. A tie counts half.
pub(crate) fn share_beaten(ranks: &[u32], seat: usize) -> f64 {
    let count =
        |test: fn(&u32, &u32) -> bool| ranks.iter().filter(|r| test(r, &ranks[seat])).count();
    let (beaten, tied) = (count(u32::gt), count(u32::eq) - 1);
    (beaten as f64 + tied as f64 / 2.0) / (ranks.len() - 1) as f64
}

/// Returns the mean and the standard deviation of scores that come with the given chances.
fn moments(chances: impl Iterator<Item = (f64, f64)> + Clone) -> (f64, f64) {
    let mean: f64 = chances.clone().map(|(score, chance)| chance * score).sum();
    let variance: f64 = chances.map(|(score, chance)| chance * (score - mean).powi(2)).sum();
    (mean, variance.sqrt())
}

/// Returns the log-likelihood of the sample under the likeliest distribution with this normalized Elo.
fn log_likelihood(sample: &[(f64, f64)], nelo: f64) -> f64 {
    let t = nelo / NELO;
    let total: f64 = sample.iter().map(|&(_, count)| count).sum();
    let uniform = PAIR_SCORES.iter().map(|&score| (score, 0.2));
    let ((mut mean, mut deviation), mut x) = (moments(uniform), 0.0);
    // Each term holds a score's share of the sample and its φ. The hypothesis, made linear at the
    // last distribution, says that the mean of φ is 0.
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

/// Finds the x with Σ share × φ / (1 + x φ) = 0 that keeps every denominator positive. It uses
/// Newton's method from `guess`, and bisects whenever a step would leave the bracket.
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
