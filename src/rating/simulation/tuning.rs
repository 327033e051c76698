//! Measures how much of a simulated bot's lost strength the tuner gets back.

use super::Deal;
use crate::{
    protocol::Params,
    rating::{
        ELO,
        sprt::share_beaten,
        spsa::{Spsa, Tuning},
    },
    seed::Rng,
};

/// A bot loses Elo with the square of each parameter's distance from its best value.
struct Bot {
    name: &'static str,
    /// Each parameter comes with its best value, and the Elo that it costs at its start.
    parameters: [(&'static str, f64, f64); 4],
}

const BOTS: [Bot; 3] = [
    Bot {
        name: "equal",
        parameters: [
            ("a=0.2:0:1", 0.5, 25.0),
            ("b=90.0:0:100", 60.0, 25.0),
            ("c=0.0:-1:1", 0.6, 25.0),
            ("d=5.0:0:10", 2.0, 25.0),
        ],
    },
    Bot {
        name: "unequal, with integers",
        parameters: [
            ("a=0.4:0:1", 0.5, 60.0),
            ("b=90:0:100", 30.0, 5.0),
            ("c=0.0:-1:1", 0.9, 10.0),
            ("d=2:1:8", 5.0, 25.0),
        ],
    },
    Bot {
        name: "far from its best",
        parameters: [
            ("a=0.1:0:1", 0.7, 25.0),
            ("b=0.9:0:1", 0.3, 25.0),
            ("c=0.0:0:1", 0.6, 25.0),
            ("d=1.0:0:1", 0.4, 25.0),
        ],
    },
];

impl Bot {
    /// Tunes the bot once, and returns how many of its 100 lost Elo it has got back.
    fn recovered(&self, seats: usize, seed: u128) -> f64 {
        let parameters = self.parameters.map(|(text, ..)| text.parse().unwrap());
        let tuning = Tuning::new(parameters.to_vec(), 5000, None, None).unwrap();
        let loss = |params: &Params| {
            let each = parameters.iter().zip(self.parameters).map(|(it, (_, best, cost))| {
                cost * ((params.0[&it.name].as_f64().unwrap() - best) / (it.start - best)).powi(2)
            });
            each.sum::<f64>()
        };
        let (mut spsa, mut rng) = (Spsa::new(tuning, seed.into()), Rng::new(seed.into()));
        for number in 1..=5000 {
            let losses = spsa.trial(number).each_ref().map(loss);
            let (deal, mut bots) = (Deal::new(seats, seats, &mut rng), Vec::from_iter(0..seats));
            let mut lead = 0.0;
            for _ in 0..seats {
                bots.rotate_left(1);
                let ranks = deal.play(&bots, |bot, _| -losses[bot.min(2)] / ELO, &mut rng);
                let share =
                    |bot| share_beaten(&ranks, bots.iter().position(|&it| it == bot).unwrap());
                lead += (share(0) - share(1)) / seats as f64;
            }
            spsa.add(lead);
        }
        100.0 - loss(&spsa.best())
    }
}

#[test]
fn tuning_gets_back_most_of_the_lost_strength() {
    for (bot, seats) in BOTS.iter().zip([2, 3, 5]) {
        let recovered = bot.recovered(seats, 1);
        assert!(recovered > 90.0, "{}: {recovered}", bot.name);
    }
}

#[test]
#[ignore = "prints the figures of docs/statistics.md"]
fn tuning_figures() {
    for bot in &BOTS {
        for seats in [2, 5] {
            let mut runs = Vec::from_iter((0..50).map(|seed| bot.recovered(seats, seed)));
            runs.sort_by(f64::total_cmp);
            let good = runs.iter().filter(|&&elo| elo >= 90.0).count();
            println!(
                "| {} | {seats} | {:.1} | {:.1} | {good} of 50 |",
                bot.name, runs[25], runs[0]
            );
            assert!(good >= 45);
        }
    }
}
