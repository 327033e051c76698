//! Simulates leagues and tests with known strengths, to check the intervals and the error rates.
//!
//! Each check has a quick form, and an ignored one that prints the figures of docs/statistics.md.

mod coverage;
mod error_rates;
mod ladder;
mod tuning;

use crate::seed::Rng;

/// Draws a number strictly between 0 and 1.
fn uniform(rng: &mut Rng) -> f64 {
    const STEPS: usize = 1 << 30;
    (rng.below(STEPS) as f64 + 0.5) / STEPS as f64
}

/// Draws Gumbel noise. Its differences are logistic, so one seat finishes above another just
/// as often as the rating model says.
fn luck(rng: &mut Rng) -> f64 {
    -(-uniform(rng).ln()).ln()
}

/// The luck that the matches of a deal share.
struct Deal {
    /// This tells how good the cards of each seat are.
    of_seat: Vec<f64>,
    /// This tells how well the deal suits each bot.
    of_bot: Vec<f64>,
}

impl Deal {
    fn new(seats: usize, bots: usize, rng: &mut Rng) -> Self {
        let mut draw = |count| (0..count).map(|_| luck(rng)).collect();
        Self { of_seat: draw(seats), of_bot: draw(bots) }
    }

    /// Plays a match and returns its ranks. `strength` takes a bot and a seat. Each seat's luck is, equally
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

/// Returns a seat's advantage in log-odds, when the first seat has `first_seat` Elo over the last.
fn advantage(seat: usize, seats: usize, first_seat: f64) -> f64 {
    first_seat / super::ELO * (seats - 1 - seat) as f64 / (seats - 1) as f64
}
