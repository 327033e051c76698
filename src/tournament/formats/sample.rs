//! Samples tables when there are too many bots to seat in every way. All bots play equally often,
//! and all pairs meet about equally often.

use crate::seed::Rng;

/// An endless stream of tables. After any number of them, no bot has played two more than another.
pub(super) struct Sampler {
    seats: usize,
    plays: Vec<u64>,
    meetings: Vec<Vec<u32>>,
    rng: Rng,
}

impl Sampler {
    pub fn new(bots: usize, seats: usize, rng: Rng) -> Self {
        Self { seats, plays: vec![0; bots], meetings: vec![vec![0; bots]; bots], rng }
    }

    /// Fills the seats one by one with the bot that has played least and met the others least.
    fn draw(&mut self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.plays.len()).collect();
        self.rng.shuffle(&mut order);
        let mut table = Vec::new();
        for _ in 0..self.seats {
            let free = order.iter().copied().filter(|bot| !table.contains(bot));
            table.extend(free.min_by_key(|&bot| (self.plays[bot], self.familiarity(bot, &table))));
        }
        table
    }

    /// Measures how often `bot` has met the others. The counts are squared, so that one pair's
    /// third meeting weighs more than two pairs' second.
    fn familiarity(&self, bot: usize, table: &[usize]) -> u64 {
        table.iter().map(|&other| u64::from(self.meetings[bot][other]).pow(2)).sum()
    }
}

impl Iterator for Sampler {
    type Item = Vec<usize>;

    fn next(&mut self) -> Option<Vec<usize>> {
        let table = self.draw();
        for &bot in &table {
            self.plays[bot] += 1;
            table.iter().for_each(|&other| self.meetings[bot][other] += u32::from(other != bot));
        }
        Some(table)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Seed;

    fn spread(counts: impl Iterator<Item = u64> + Clone) -> u64 {
        counts.clone().max().unwrap() - counts.min().unwrap()
    }

    #[test]
    fn plays_and_meetings_stay_level() {
        for (bots, seats, tables) in
            [(40, 4, 130), (40, 4, 1300), (23, 5, 200), (11, 2, 40), (9, 3, 50)]
        {
            let mut sampler = Sampler::new(bots, seats, Rng::new(Seed::from(1)));
            for _ in 0..tables {
                sampler.next();
                assert!(spread(sampler.plays.iter().copied()) <= 1);
            }
            let pairs = (0..bots)
                .flat_map(|bot| sampler.meetings[bot][..bot].iter().map(|&met| met.into()));
            let spread = spread(pairs);
            assert!(spread <= 3, "{bots} bots, {seats} seats, {tables} tables: {spread}");
        }
    }
}
