//! Measures how often the sequential test gives the wrong verdict.

use std::collections::BTreeMap;

use super::{Deal, advantage, uniform};
use crate::{
    rating::{
        ELO, logistic,
        sprt::{Hypotheses, Sprt, Verdict, share_beaten},
    },
    seed::Rng,
};

const OLD: usize = 0;
const NEW: usize = 1;

/// Returns one deal's score for a new bot that is `lead` stronger than all others, in log-odds.
fn play_deal(seats: usize, lead: f64, rng: &mut Rng) -> f64 {
    let deal = Deal::new(seats, seats + 1, rng);
    let strength = |bot, seat| advantage(seat, seats, 100.0) + if bot == NEW { lead } else { 0.0 };
    let mut share = |bot, seat| {
        let mut bots = if seats == 2 { vec![OLD] } else { Vec::from_iter(2..=seats) };
        bots.insert(seat, bot);
        share_beaten(&deal.play(&bots, strength, rng), seat)
    };
    let pair = |seat| match seats {
        2 => share(NEW, seat),
        _ => (1.0 + share(NEW, seat) - share(OLD, seat)) / 2.0,
    };
    (0..seats).map(pair).sum::<f64>() / seats as f64
}

/// A distribution of deal scores, as pairs of a score and its chance.
struct Scores(Vec<(f64, f64)>);

impl Scores {
    /// Simulates deals, and tilts their scores to have exactly this normalized Elo. Only a share
    /// `decisive` of the deals is played; the rest score ½, as between bots that mostly agree.
    fn new(seats: usize, decisive: f64, nelo: f64, rng: &mut Rng) -> Self {
        const DEALS: usize = 10_000;
        // With 2 to 5 seats, every score is a whole number of 240ths.
        const PARTS: f64 = 240.0;
        let mut chances = BTreeMap::from([(PARTS as u32 / 2, 1.0 - decisive)]);
        for _ in 0..DEALS {
            let parts = (play_deal(seats, nelo / ELO, rng) * PARTS).round() as u32;
            *chances.entry(parts).or_default() += decisive / DEALS as f64;
        }
        let tilted = |tilt: f64| {
            let scores = chances.iter().map(|(&parts, chance)| (f64::from(parts) / PARTS, chance));
            let weights = scores.map(|(score, chance)| (score, chance * (tilt * score).exp()));
            let total: f64 = weights.clone().map(|(_, weight)| weight).sum();
            Self(weights.map(|(score, weight)| (score, weight / total)).collect())
        };
        let (mut low, mut high) = (-30.0, 30.0);
        for _ in 0..50 {
            let middle = (low + high) / 2.0;
            *(if tilted(middle).nelo() < nelo { &mut low } else { &mut high }) = middle;
        }
        assert!((tilted(low).nelo() - nelo).abs() < 1e-6);
        tilted(low)
    }

    fn nelo(&self) -> f64 {
        let moment = |power| self.0.iter().map(|(s, p)| p * (s - 0.5).powi(power)).sum::<f64>();
        ELO * moment(1) * (2.0 / (moment(2) - moment(1).powi(2))).sqrt()
    }

    fn draw(&self, rng: &mut Rng) -> f64 {
        let mut left = uniform(rng);
        let hit = self.0.iter().find(|(_, chance)| {
            left -= chance;
            left < 0.0
        });
        hit.unwrap().0
    }
}

/// Returns the percentages of false accepts and of false rejects at α = β = 0.05, and the mean
/// number of deals that a test took.
fn error_rates(seats: usize, decisive: f64, elo1: f64, tests: u32) -> ([f64; 2], u64) {
    let mut rng = Rng::new((seats as u128).into());
    let hypotheses = Hypotheses::new(0.0, elo1, 0.05, 0.05).unwrap();
    let mut deals = 0;
    let rates = [(0.0, Verdict::Accept), (elo1, Verdict::Reject)].map(|(truth, wrong)| {
        let scores = Scores::new(seats, decisive, truth, &mut rng);
        let goes_wrong = |_: &u32| {
            let mut sprt = Sprt::new(hypotheses);
            loop {
                sprt.add(scores.draw(&mut rng));
                deals += 1;
                if let Some(verdict) = sprt.verdict() {
                    return verdict == wrong;
                }
            }
        };
        100.0 * (0..tests).filter(goes_wrong).count() as f64 / f64::from(tests)
    });
    (rates, deals / u64::from(2 * tests))
}

#[test]
fn wrong_verdicts_are_about_as_rare_as_asked() {
    for seats in [2, 3] {
        let (rates, _) = error_rates(seats, 1.0, 80.0, 600);
        assert!(rates.iter().all(|rate| (2.0..=7.0).contains(rate)), "{seats} seats: {rates:?}");
    }
}

#[test]
fn the_estimate_finds_the_lead_at_any_number_of_seats() {
    let mut rng = Rng::new(7.into());
    for seats in 2..=5 {
        let hypotheses = Hypotheses::new(0.0, 5.0, 0.05, 0.05).unwrap();
        let mut sprt = Sprt::new(hypotheses).with_players(seats);
        (0..10_000).for_each(|_| sprt.add(play_deal(seats, 60.0 / ELO, &mut rng)));
        let estimate = sprt.estimate().unwrap();
        assert!((estimate.elo - 60.0).abs() < 8.0, "{seats} seats: {estimate:?}");
    }
}

#[test]
fn the_interval_of_the_score_holds_near_a_sweep() {
    let mut rng = Rng::new(8.into());
    for lead in [0.0, 400.0, 600.0] {
        let in_seat = |advantage: f64| logistic((lead + advantage) / ELO);
        let truth = (in_seat(100.0) + in_seat(-100.0)) / 2.0;
        let holds = |_: &u32| {
            let mut sprt = Sprt::new(Hypotheses::new(0.0, 5.0, 0.05, 0.05).unwrap());
            (0..40).for_each(|_| sprt.add(play_deal(2, lead / ELO, &mut rng)));
            sprt.expected_score().is_some_and(|found| (found.low..=found.high).contains(&truth))
        };
        let covered = (0..1000).filter(holds).count();
        assert!((930..=985).contains(&covered), "a lead of {lead}: {covered} of 1,000");
    }
}

#[test]
#[ignore = "takes two minutes"]
fn figures() {
    let wide = [(1.0, 50.0, 2000), (1.0, 150.0, 2000), (0.2, 50.0, 2000)];
    let wide = wide.into_iter().flat_map(|case| (2..=5).map(move |seats| (seats, case)));
    for (seats, (decisive, elo1, tests)) in wide.chain([2, 3].map(|k| (k, (1.0, 5.0, 500)))) {
        let (rates, deals) = error_rates(seats, decisive, elo1, tests);
        println!("{seats} seats, {decisive} decisive, elo1 {elo1}: {rates:.1?} in {deals} deals");
        let sampling_error = f64::sqrt(5.0 * 95.0 / f64::from(tests));
        assert!(rates.iter().all(|&rate| rate < 5.0 + 3.0 * sampling_error));
    }
}
