//! Measures how quickly a ladder rates a newcomer, and whether its intervals can be trusted.

use super::{Deal, advantage};
use crate::{
    rating::{ELO, Fit, Rating, Results, Strengths, matchmaking::next_batch},
    seed::Rng,
};

/// A league of bots with known strengths, which are spread evenly.
struct League {
    elo: Vec<f64>,
    results: Results,
    rng: Rng,
    deals: u64,
}

impl League {
    fn new(bots: usize, spread: f64, seats: usize, seed: u128) -> Self {
        let elo = (0..bots).map(|bot| spread * bot as f64 / (bots - 1) as f64).collect();
        Self { elo, results: Results::new(seats), rng: Rng::new(seed.into()), deals: 0 }
    }

    fn play(&mut self, mut table: Vec<usize>) {
        let seats = table.len();
        let deal = Deal::new(seats, self.elo.len(), &mut self.rng);
        let strength = |bot: usize, seat| self.elo[bot] / ELO + advantage(seat, seats, 50.0);
        self.deals += 1;
        self.rng.shuffle(&mut table);
        for _ in 0..seats {
            table.rotate_left(1);
            let ranks = deal.play(&table, strength, &mut self.rng);
            let ranks = Vec::from_iter(ranks.iter().map(|&rank| rank as u8));
            let bots = Vec::from_iter(table.iter().map(|&bot| bot as u16));
            self.results.push(&bots, &ranks, Some(self.deals), None);
        }
    }

    /// Plays a ladder of the first `bots` bots until it stops by itself.
    fn play_ladder(&mut self, bots: usize, goal: f64) {
        let active = Vec::from_iter(0..bots);
        loop {
            let batch = next_batch(&self.results, &active, Some(goal), &mut self.rng).unwrap();
            if batch.tables.is_empty() {
                return;
            }
            batch.tables.into_iter().for_each(|table| self.play(table));
        }
    }

    /// Plays the last bot against all others, round after round, until its error is within `goal`.
    fn play_gauntlet(&mut self, goal: f64) {
        let newcomer = self.elo.len() - 1;
        loop {
            (0..newcomer).for_each(|opponent| self.play(vec![newcomer, opponent]));
            let Rating { low, high, error, .. } = self.ratings()[newcomer];
            if low.and(high).is_some() && error <= goal {
                return;
            }
        }
    }

    /// Rates the bots on the true scale.
    fn ratings(&self) -> Vec<Rating> {
        let (fit, all) = (Fit::new(&self.results).unwrap(), Vec::from_iter(0..self.elo.len()));
        let mean = self.elo.iter().sum::<f64>() / all.len() as f64;
        Strengths::of_bots(&fit, all.clone()).ratings(&all, mean)
    }

    fn covered(&self) -> usize {
        let holds = |&(rating, &truth): &(Rating, &f64)| {
            rating.low.is_none_or(|low| low <= truth)
                && rating.high.is_none_or(|high| truth <= high)
        };
        self.ratings().into_iter().zip(&self.elo).filter(holds).count()
    }
}

/// Returns the matches that a ladder and a gauntlet need to rate a new best bot within `goal`,
/// after a ladder has rated the others within `before`.
fn newcomer_matches(bots: usize, before: f64, goal: f64, seed: u128) -> [usize; 2] {
    [true, false].map(|is_ladder| {
        let mut league = League::new(bots + 1, 1200.0 * bots as f64 / (bots - 1) as f64, 2, seed);
        league.play_ladder(bots, before);
        let earlier = league.results.matches();
        if is_ladder {
            league.play_ladder(bots + 1, goal)
        } else {
            league.play_gauntlet(goal)
        }
        league.results.matches() - earlier
    })
}

#[test]
fn a_ladder_reaches_its_goal_for_any_number_of_seats() {
    for seats in 2..=5 {
        let mut league = League::new(7, 600.0, seats, 1);
        league.play_ladder(7, 70.0);
        assert!(league.ratings().iter().all(|rating| rating.error <= 70.0), "{seats} seats");
        assert!(league.covered() >= 5 && league.results.matches() < 2000, "{seats} seats");
    }
}

#[test]
fn a_ladder_rates_a_new_best_bot_sooner_than_a_gauntlet() {
    let [ladder, gauntlet] = newcomer_matches(10, 50.0, 80.0, 1);
    assert!(3 * ladder < 2 * gauntlet, "{ladder} against {gauntlet}");
}

#[test]
fn a_bot_that_loses_every_match_does_not_keep_a_ladder_going() {
    let mut league = League::new(4, 200.0, 2, 1);
    league.elo[0] = -9000.0;
    league.play_ladder(4, 60.0);
    let batch = next_batch(&league.results, &[0, 1, 2, 3], Some(60.0), &mut league.rng).unwrap();
    assert_eq!(batch.hopeless, [0]);
    assert!(league.results.matches() < 600);
}

#[test]
#[ignore = "prints the figures of docs/statistics.md"]
fn ladder_figures() {
    for before in [20.0, 25.0] {
        let runs = Vec::from_iter((0..10).map(|seed| newcomer_matches(30, before, 30.0, seed)));
        let [ladder, gauntlet] =
            [0, 1].map(|side| runs.iter().map(|run| run[side]).sum::<usize>() / runs.len());
        println!("| ±{before} | {ladder} | {gauntlet} | {:.2} |", ladder as f64 / gauntlet as f64);
        assert!(2 * ladder <= gauntlet);
    }
    for seats in 2..=5 {
        let covered = |seed| {
            let mut league = League::new(30, 1200.0, seats, seed);
            league.play_ladder(30, 50.0);
            league.covered()
        };
        let percent = (0..60).map(covered).sum::<usize>() as f64 / 18.0;
        println!("| {seats} | {percent:.1}% |");
        assert!((93.0..=97.0).contains(&percent));
    }
}
