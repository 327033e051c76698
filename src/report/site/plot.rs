//! Places a table's ratings and their intervals on an axis.

use crate::standings::{Interval, Standing};

pub(super) struct Axis {
    low: f64,
    high: f64,
    /// Each tick has a position and a rating.
    pub ticks: Vec<(String, i64)>,
}

impl Axis {
    /// Makes an axis that is wide enough for every interval, with up to six ticks at round numbers.
    pub fn new<'a>(bots: impl IntoIterator<Item = &'a Standing>) -> Self {
        let (low, high) = bots.into_iter().fold((-10.0_f64, 10.0_f64), |(low, high), bot| {
            // A side with no limit gets some room for the line that runs to the edge.
            let own_low = bot.interval.elo_low.unwrap_or(bot.elo - bot.error / 2.0);
            let own_high = bot.interval.elo_high.unwrap_or(bot.elo + bot.error / 2.0);
            (low.min(own_low), high.max(own_high))
        });
        let least_step = (high - low) / 5.5;
        let power = 10_f64.powf(least_step.log10().floor());
        let steps = [1.0, 2.0, 5.0].map(|digit| digit * power);
        let step = steps.into_iter().find(|&step| step >= least_step).unwrap_or(10.0 * power);
        let mut axis = Self { low, high, ticks: Vec::new() };
        for tick in (low / step).ceil() as i64..=(high / step).floor() as i64 {
            let elo = tick as f64 * step;
            axis.ticks.push((axis.position(elo), elo.round() as i64));
        }
        axis
    }

    /// Returns the positions of the lower limit, the rating and the upper limit. A missing limit is
    /// at the edge of the axis.
    pub fn marks(&self, bot: &Standing) -> [String; 3] {
        let Interval { elo_low, elo_high, .. } = bot.interval;
        [elo_low.unwrap_or(self.low), bot.elo, elo_high.unwrap_or(self.high)]
            .map(|elo| self.position(elo))
    }

    fn position(&self, elo: f64) -> String {
        format!("{:.1}%", 100.0 * (elo - self.low) / (self.high - self.low))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_the_intervals_with_round_ticks() {
        let bot = |elo, elo_low, elo_high| {
            let interval = Interval { elo_low, elo_high, ..Interval::default() };
            Standing { elo, interval, error: 100.0, ..Standing::default() }
        };
        let bots = [bot(200.0, Some(175.0), Some(250.0)), bot(-200.0, None, Some(-100.0))];
        let axis = Axis::new(&bots);
        assert_eq!(axis.marks(&bots[0]), ["85.0%", "90.0%", "100.0%"]);
        assert_eq!(axis.marks(&bots[1]), ["0.0%", "10.0%", "30.0%"]);
        assert_eq!(Vec::from_iter(axis.ticks.iter().map(|tick| tick.1)), [-200, -100, 0, 100, 200]);
    }
}
