//! How often the 95% intervals hold the truth.

use super::{Deal, advantage, uniform};
use crate::{
    rating::{ELO, Results, fit},
    seed::Rng,
};

const BOTS: usize = 6;

/// Percentages of true values inside their intervals.
#[derive(Debug, Default)]
struct Coverage {
    ratings: f64,
    first_seat: f64,
    ranks: f64,
}

/// Leagues of `deals` deals, which go round the sets of bots; strengths lie within ±`spread` Elo.
fn coverage(seats: usize, deals: usize, spread: f64, leagues: usize) -> Coverage {
    let mut rng = Rng::new((seats as u128 * 1000 + deals as u128).into());
    let sets = (0_u32..1 << BOTS).filter(|set| set.count_ones() as usize == seats);
    let members = |set: u32| (0..BOTS).filter(|bot| set >> bot & 1 == 1).collect();
    let tables: Vec<Vec<usize>> = sets.map(members).collect();
    let mut covered = Coverage::default();
    for _ in 0..leagues {
        let elo = [(); BOTS].map(|()| spread * (2.0 * uniform(&mut rng) - 1.0));
        let strength = |bot: usize, seat| elo[bot] / ELO + advantage(seat, seats);
        let mut results = Results::new(seats);
        for (id, mut bots) in (1..).zip(tables.iter().cycle().take(deals).cloned()) {
            let deal = Deal::new(seats, BOTS, &mut rng);
            rng.shuffle(&mut bots);
            for _ in 0..seats {
                bots.rotate_left(1);
                let ranks = deal.play(&bots, strength, &mut rng);
                let ranks = Vec::from_iter(ranks.iter().map(|&rank| rank as u8));
                let bots = Vec::from_iter(bots.iter().map(|&bot| bot as u16));
                results.push(&bots, &ranks, Some(id), None);
            }
        }
        let mut fit = fit(&results).unwrap();
        fit.bots.center(None);
        let percent = |holds: bool| 100.0 * f64::from(holds) / leagues as f64;
        let mean = elo.iter().sum::<f64>() / BOTS as f64;
        for (bot, &own) in elo.iter().enumerate() {
            let miss = fit.bots.elo(bot) - (own - mean);
            covered.ratings += percent(miss.abs() <= fit.bots.error(bot)) / BOTS as f64;
            let [best, worst] = fit.bots.rank_range(bot);
            let rank = elo.iter().filter(|&&other| other >= own).count();
            covered.ranks += percent((best..=worst).contains(&rank)) / BOTS as f64;
        }
        covered.first_seat += percent((fit.seats.elo(0) - 100.0).abs() <= fit.seats.error(0));
    }
    covered
}

#[test]
fn intervals_cover_the_truth() {
    for seats in 2..=5 {
        let covered = coverage(seats, 60, 200.0, 400);
        assert!((93.0..=97.0).contains(&covered.ratings), "{seats} seats: {covered:?}");
        assert!(covered.first_seat > 91.0 && covered.ranks > 95.0, "{seats} seats: {covered:?}");
    }
}

#[test]
#[ignore = "takes a minute"]
fn figures() {
    for (deals, spread) in [(30, 200.0), (60, 600.0), (150, 200.0)] {
        for seats in 2..=5 {
            let covered = coverage(seats, deals, spread, 2000);
            println!("{deals} deals, ±{spread} Elo, {seats} seats: {covered:.1?}");
            assert!((93.0..=97.0).contains(&covered.ratings));
        }
    }
}
