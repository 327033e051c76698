//! Adds up one bot's results, forfeits and times.

use super::{Finish, MatchResult, Standing, rounded};

#[derive(Clone, Default)]
pub(super) struct BotTotals {
    /// This row holds the bot's wins, draws, losses and forfeits, and nothing else yet.
    counts: Standing,
    score: Mean,
    pub seat_scores: Vec<Mean>,
    pub think_us: Mean,
    pub cpu_us: Mean,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Mean {
    /// The sum is kept in fixed point, so that the order of the terms cannot change it.
    sum: u128,
    count: u64,
}

impl BotTotals {
    pub fn new(seats: usize) -> Self {
        Self { seat_scores: vec![Mean::default(); seats], ..Self::default() }
    }

    pub fn add(&mut self, result: &MatchResult, seat: usize) {
        match result.finish(seat) {
            Finish::Win => self.counts.wins += 1,
            Finish::Draw => self.counts.draws += 1,
            Finish::Loss => self.counts.losses += 1,
        }
        let score = result.share_beaten(seat);
        self.score.add(score);
        self.seat_scores[seat].add(score);
        if let Some(forfeit) = result.forfeit(seat) {
            *self.counts.forfeit_kinds.entry(forfeit.kind.clone()).or_default() += 1;
        }
    }

    /// Adds the same bot's totals from another table. It leaves out the scores by seat, since seats
    /// differ between games.
    pub fn joined(mut self, other: &Self) -> Self {
        self.counts.wins += other.counts.wins;
        self.counts.draws += other.counts.draws;
        self.counts.losses += other.counts.losses;
        for (kind, count) in &other.counts.forfeit_kinds {
            *self.counts.forfeit_kinds.entry(kind.clone()).or_default() += count;
        }
        self.score = self.score.joined(other.score);
        self.think_us = self.think_us.joined(other.think_us);
        self.cpu_us = self.cpu_us.joined(other.cpu_us);
        self
    }

    /// Makes the bot's row, which has no rating yet.
    pub fn standing(&self, name: &str) -> Standing {
        Standing {
            name: name.to_owned(),
            matches: self.score.count,
            forfeits: self.counts.forfeit_kinds.values().sum(),
            score: self.score.value().map_or(0.0, rounded),
            seat_scores: self.seat_scores.iter().map(|mean| mean.value().map(rounded)).collect(),
            think_us: self.think_us.value().map(|us| us.round() as u64),
            cpu_us: self.cpu_us.value().map(|us| us.round() as u64),
            ..self.counts.clone()
        }
    }
}

impl Mean {
    const ONE: f64 = (1 << 24) as f64;

    pub fn add(&mut self, value: f64) {
        self.sum += u128::from((value * Self::ONE) as u64);
        self.count += 1;
    }

    pub fn joined(self, other: Self) -> Self {
        Self { sum: self.sum + other.sum, count: self.count + other.count }
    }

    pub fn value(self) -> Option<f64> {
        (self.count > 0).then(|| self.sum as f64 / Self::ONE / self.count as f64)
    }
}
