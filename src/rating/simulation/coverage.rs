//! Measures how often the 95% intervals hold the true rating.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::{Deal, advantage, uniform};
use crate::{
    rating::{ELO, Fit, Rating, Results, Strengths, logistic},
    seed::Rng,
};

const BOTS: usize = 6;

/// A kind of league to simulate. Its deals go round all the sets of bots.
#[derive(Clone, Copy, Debug)]
struct League {
    name: &'static str,
    deals: usize,
    /// The bots' strengths are drawn evenly from within this many Elo of 0.
    spread: f64,
    /// This many Elo are added to each bot's strength.
    offsets: [f64; BOTS],
    /// The first seat has this many Elo over the last.
    first_seat: f64,
    /// The first bots, up to this number, always play the same way in the same position.
    deterministic: usize,
    /// A set of deterministic bots has only this many different deals.
    openings: usize,
}

const CLOSE: League = League {
    name: "close",
    deals: 60,
    spread: 200.0,
    offsets: [0.0; BOTS],
    first_seat: 100.0,
    deterministic: 0,
    openings: 0,
};
const CRASHER: League =
    League { name: "crasher", offsets: [600.0, 0.0, 0.0, 0.0, 0.0, -5000.0], ..CLOSE };
const REPEATS: League =
    League { name: "repeats", deals: 300, deterministic: BOTS, openings: 5, ..CLOSE };

/// The percentages of true values that lay inside their intervals.
#[derive(Debug, Default)]
struct Coverage {
    ratings: f64,
    first_seat: f64,
    ranks: f64,
    /// This percentage of the ratings had a limit on one side only, or none.
    open: f64,
    /// This percentage of the matches were repeats.
    repeats: f64,
}

impl League {
    fn play(&self, seats: usize, elo: &[f64; BOTS], rng: &mut Rng) -> Results {
        let sets = (0_u32..1 << BOTS).filter(|set| set.count_ones() as usize == seats);
        let strength = |bot: usize, seat| elo[bot] / ELO + advantage(seat, seats, self.first_seat);
        let (mut results, league_seed) = (Results::new(seats), rng.below(1 << 30));
        for (id, set) in (1..).zip(sets.cycle().take(self.deals)) {
            let mut bots = Vec::from_iter((0..BOTS).filter(|bot| set >> bot & 1 == 1));
            let is_fixed = bots.iter().all(|&bot| bot < self.deterministic);
            let opening = if is_fixed { rng.below(self.openings) as u64 } else { id };
            let seed = FixedState::default().hash_one((league_seed, set, opening));
            let rng = &mut Rng::new(u128::from(seed).into());
            let deal = Deal::new(seats, BOTS, rng);
            rng.shuffle(&mut bots);
            for rotation in 0..seats as u64 {
                bots.rotate_left(1);
                let ranks = deal.play(&bots, strength, rng);
                let ranks = Vec::from_iter(ranks.iter().map(|&rank| rank as u8));
                let bots = Vec::from_iter(bots.iter().map(|&bot| bot as u16));
                results.push(&bots, &ranks, Some(id), Some(seed ^ rotation));
            }
        }
        results
    }

    fn coverage(&self, seats: usize, leagues: usize) -> Coverage {
        let mut rng = Rng::new((seats as u128 * 1000 + self.deals as u128).into());
        let holds = |rating: &Rating, truth: f64| {
            rating.low.is_none_or(|low| low <= truth)
                && rating.high.is_none_or(|high| truth <= high)
        };
        let percent = |holds: bool| 100.0 * f64::from(holds) / leagues as f64;
        let (mut covered, mut rated) = (Coverage::default(), 0.0);
        for _ in 0..leagues {
            let elo = self.offsets.map(|elo| elo + self.spread * (2.0 * uniform(&mut rng) - 1.0));
            let results = self.play(seats, &elo, &mut rng);
            let fit = Fit::new(&results).unwrap();
            let bots = Strengths::of_bots(&fit, (0..BOTS).collect());
            let group = bots.main_group();
            let mean = group.iter().map(|&bot| elo[bot]).sum::<f64>() / group.len() as f64;
            for (bot, rating) in bots.ratings(&group, mean).iter().enumerate() {
                // Two kinds of bot could never be missed, and would flatter the figure: one that
                // is the baseline alone, and one that has no chance in any match.
                if group != [bot] && elo[bot] > -4000.0 {
                    rated += 1.0;
                    covered.ratings += 100.0 * f64::from(holds(rating, elo[bot]));
                    covered.open += 100.0 * f64::from(rating.low.and(rating.high).is_none());
                }
            }
            for ([best, worst], own) in bots.rank_ranges().into_iter().zip(elo) {
                let rank = elo.iter().filter(|&&other| other >= own).count();
                covered.ranks += percent((best..=worst).contains(&rank)) / BOTS as f64;
            }
            let first_seat = Strengths::of_seats(&fit).select(&[0, seats - 1]).ratings(&[1], 0.0);
            covered.first_seat += percent(holds(&first_seat[0], self.first_seat));
            covered.repeats += percent(true) * fit.repeats() as f64 / results.matches() as f64;
        }
        Coverage { ratings: covered.ratings / rated, open: covered.open / rated, ..covered }
    }
}

#[test]
fn intervals_cover_the_truth() {
    for (league, seats) in [(CLOSE, 2), (CLOSE, 3), (CLOSE, 5), (CRASHER, 2), (REPEATS, 2)] {
        let covered = league.coverage(seats, 300);
        let place = format!("{}, {seats} seats: {covered:?}", league.name);
        assert!((93.0..=97.0).contains(&covered.ratings), "{place}");
        assert!(covered.first_seat > 91.0 && covered.ranks > 95.0, "{place}");
    }
}

#[test]
fn few_deals_seldom_set_equal_bots_apart() {
    let mut rng = Rng::new(4.into());
    // In each deal, the first bot has a lead of up to `luck` log-odds, or is that far behind.
    for (deals, luck) in
        [2, 3, 5, 10, 20].into_iter().flat_map(|deals| [(deals, 0.0), (deals, 1.0)])
    {
        let is_wrong = |_: &u32| {
            let mut results = Results::new(2);
            for deal in 1..=deals {
                let chance = logistic(luck * (2.0 * uniform(&mut rng) - 1.0));
                for bots in [[0, 1], [1, 0]].repeat(60 / deals as usize) {
                    let loser = u16::from(uniform(&mut rng) < chance);
                    results.push(&bots, &bots.map(|bot| u8::from(bot == loser)), Some(deal), None);
                }
            }
            let fit = Fit::new(&results).unwrap();
            Strengths::of_bots(&fit, vec![0, 1]).rank_ranges()[0] != [1, 2]
        };
        let wrong = (0..400).filter(is_wrong).count();
        assert!(wrong <= 32, "{deals} deals with a luck of {luck}: {wrong} of 400");
    }
}

#[test]
#[ignore = "takes several minutes"]
fn figures() {
    let tiers = [350.0, 350.0, 350.0, -350.0, -350.0, -350.0];
    for league in [
        League { name: "small", deals: 30, ..CLOSE },
        League { name: "large", deals: 150, ..CLOSE },
        League { name: "wide", spread: 600.0, ..CLOSE },
        League { name: "very wide", spread: 1200.0, ..CLOSE },
        CRASHER,
        League { name: "two tiers", offsets: tiers, ..CLOSE },
        League { name: "unequal seats", first_seat: 500.0, ..CLOSE },
        League { name: "very unequal seats", first_seat: 800.0, spread: 600.0, ..CLOSE },
        REPEATS,
        League { name: "some repeats", deterministic: 5, openings: 1, ..REPEATS },
        League { name: "repeats and crasher", offsets: CRASHER.offsets, ..REPEATS },
    ] {
        for seats in 2..=5 {
            let covered = league.coverage(seats, 2000);
            println!("{}, {seats} seats: {covered:.1?}", league.name);
            assert!((93.0..=97.0).contains(&covered.ratings));
        }
    }
}
