//! The axis on which a table's ratings and their intervals are drawn.

use crate::standings::Standing;

pub(super) struct Axis {
    low: f64,
    high: f64,
    /// Each a position and its rating.
    pub ticks: Vec<(String, i64)>,
}

impl Axis {
    /// Wide enough for every interval, with up to six ticks at round numbers.
    pub fn new<'a>(bots: impl IntoIterator<Item = &'a Standing>) -> Self {
        let (low, high) = bots.into_iter().fold((-10.0_f64, 10.0_f64), |(low, high), bot| {
            (low.min(bot.elo - bot.error), high.max(bot.elo + bot.error))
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

    /// The low end of the interval, the rating and the high end.
    pub fn marks(&self, bot: &Standing) -> [String; 3] {
        [bot.elo - bot.error, bot.elo, bot.elo + bot.error].map(|elo| self.position(elo))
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
        let bot = |elo, error| Standing { elo, error, ..Standing::default() };
        let bots = [bot(200.0, 50.0), bot(-200.0, 50.0)];
        let axis = Axis::new(&bots);
        assert_eq!(axis.marks(&bots[0]), ["80.0%", "90.0%", "100.0%"]);
        assert_eq!(Vec::from_iter(axis.ticks.iter().map(|tick| tick.1)), [-200, -100, 0, 100, 200]);
    }
}
