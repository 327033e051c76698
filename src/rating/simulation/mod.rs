//! Seeded leagues and tests with known strengths, to check the error bars and error rates.
//!
//! Each check has a quick form, and an ignored one that prints the figures of docs/statistics.md.

mod coverage;
mod error_rates;

use crate::seed::Rng;

/// Strictly between 0 and 1.
fn uniform(rng: &mut Rng) -> f64 {
    const STEPS: usize = 1 << 30;
    (rng.below(STEPS) as f64 + 0.5) / STEPS as f64
}

/// Gumbel noise, whose differences are logistic: of two seats, each finishes above the other just
/// as often as the rating model says.
fn luck(rng: &mut Rng) -> f64 {
    -(-uniform(rng).ln()).ln()
}

/// The luck that the matches of a deal share.
struct Deal {
    /// The cards of each seat.
    of_seat: Vec<f64>,
    /// How well the deal suits each bot.
    of_bot: Vec<f64>,
}

impl Deal {
    fn new(seats: usize, bots: usize, rng: &mut Rng) -> Self {
        let mut draw = |count| (0..count).map(|_| luck(rng)).collect();
        Self { of_seat: draw(seats), of_bot: draw(bots) }
    }

    /// The ranks of a match. `strength` takes a bot and a seat. Each seat's luck is, equally
    /// often, its cards', its bot's or new.
    fn play(
        &self,
        bots: &[usize],
        strength: impl Fn(usize, usize) -> f64,
        rng: &mut Rng,
    ) -> Vec<u32> {
        let perform = |(seat, &bot): (usize, &usize)| {
            strength(bot, seat)
                + match rng.below(3) {
                    0 => self.of_seat[seat],
                    1 => self.of_bot[bot],
                    _ => luck(rng),
                }
        };
        let shown: Vec<f64> = bots.iter().enumerate().map(perform).collect();
        shown
            .iter()
            .map(|own| 1 + shown.iter().filter(|&other| other > own).count() as u32)
            .collect()
    }
}

/// The first seat has 100 Elo over the last, in log-odds.
fn advantage(seat: usize, seats: usize) -> f64 {
    100.0 / super::ELO * (seats - 1 - seat) as f64 / (seats - 1) as f64
}
