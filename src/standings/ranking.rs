//! Puts bots in order of rating, and says in words how sure that order is.

use std::collections::HashMap;

use super::{Anchor, Standing, rounded};
use crate::{
    rating::{Strengths, elo_of_score},
    text::{full_name, listed},
};

/// The summary names at most this many pairs that are too close to call.
const MAX_PAIRS: usize = 3;

/// Bots whose ratings can be compared, best first.
pub(super) struct Ranking<'a> {
    pub bots: Vec<Standing>,
    /// This lists the same bots in the same order.
    pub strengths: Strengths<'a>,
}

impl<'a> Ranking<'a> {
    /// Gives `bots` their ratings and ranks. `strengths` lists the same bots in the same order.
    pub fn new(bots: Vec<Standing>, strengths: &Strengths<'a>, anchors: &[Anchor]) -> Self {
        let elo = |place: usize| rounded(strengths.elo(place));
        let mut order = Vec::from_iter(0..bots.len());
        order.sort_by(|&a, &b| elo(b).total_cmp(&elo(a)).then(bots[a].name.cmp(&bots[b].name)));
        let mut bots = Vec::from_iter(order.iter().map(|&place| bots[place].clone()));
        let strengths = strengths.select(&order);

        let place_of = |anchor: &Anchor| bots.iter().position(|bot| bot.name == anchor.name);
        // The matches decide the gaps, so several anchors can fix only their mean.
        let (anchored, elos): (Vec<_>, Vec<_>) =
            anchors.iter().filter_map(|anchor| Some((place_of(anchor)?, anchor.elo))).unzip();
        let is_anchored = !anchored.is_empty();
        let baseline_elo = elos.iter().sum::<f64>() / elos.len().max(1) as f64;
        let baseline = if is_anchored { anchored } else { strengths.main_group() };
        let ratings = strengths.ratings(&baseline, baseline_elo);
        let (rank_ranges, scores) = (strengths.rank_ranges(), strengths.expected_scores());
        for (place, (bot, rating)) in bots.iter_mut().zip(ratings).enumerate() {
            bot.expected_score = (order.len() > 1).then(|| rounded(scores[place]));
            bot.elo = rounded(rating.elo);
            bot.interval = rating.into();
            bot.interval.is_zero_of_scale = !is_anchored && baseline == [place];
            bot.error = rounded(rating.error);
            bot.unbounded = rating.low.is_none() || rating.high.is_none();
            bot.moves_with_seat = rating.moves_with_seat;
            bot.is_limit_moved = rating.is_limit_moved;
            bot.rank = 1 + order.partition_point(|&other| elo(other) > elo(order[place]));
            bot.rank_range = rank_ranges[place];
            bot.stronger_than_next =
                (place + 1 < order.len()).then(|| rounded(strengths.chance(place, place + 1)));
        }
        Self { bots, strengths }
    }

    /// Says who leads and by how much, and which neighbors are too close to call. `seats` is the
    /// number of seats in a match, or `None` for a ranking over several tables.
    pub fn summary(&self, seats: Option<usize>) -> String {
        let size = self.bots.len();
        let name = |place: usize| self.name(place);
        let is_close = |above, below| !self.strengths.clearly_above(above, below);
        if size == 1 {
            return format!("{} has played only itself.", name(0));
        }
        let rivals: Vec<usize> = (1..size).filter(|&place| is_close(0, place)).collect();
        let verdict = if rivals.is_empty() {
            format!("{} is clearly first.", name(0))
        } else {
            let verb = if self.bots[1].rank == 1 { "shares the lead, and" } else { "leads, but" };
            let rivals = listed(rivals.iter().map(|&place| name(place)));
            format!("{} {verb} it is too close to call against {rivals}.", name(0))
        };
        let first = format!("{verdict} {}", self.size_of_lead(seats));
        let close = (2..size).filter(|&place| is_close(place - 1, place));
        let pairs: Vec<usize> = close.filter(|place| !rivals.contains(place)).collect();
        let also = if rivals.is_empty() { "Too close to call" } else { "Also too close" };
        let pair = |&place: &usize| format!("{} and {}", name(place - 1), name(place));
        match pairs.len() {
            0 => first,
            1..=MAX_PAIRS => {
                format!("{first} {also}: {}.", Vec::from_iter(pairs.iter().map(pair)).join("; "))
            }
            many => format!("{first} {also}: {many} pairs of neighbors further down."),
        }
    }

    /// Gives the first bot's expected score against the second, and explains the gap in Elo where
    /// unequal seats make it much larger than that score suggests.
    fn size_of_lead(&self, seats: Option<usize>) -> String {
        let score = self.strengths.select(&[0, 1]).expected_scores()[0];
        let over = match seats {
            Some(2) => "both seats",
            Some(_) => "all seats",
            None => "all tables and seats",
        };
        let percent = if score > 0.99 { "over 99".into() } else { format!("{:.0}", 100.0 * score) };
        let second = self.name(1);
        let lead = format!("Over {over}, its expected score against {second} is {percent}%.");
        let (gap, plain_gap) = (self.bots[0].elo - self.bots[1].elo, elo_of_score(score).abs());
        let is_swept = self.bots[..2].iter().any(|bot| bot.unbounded && !bot.moves_with_seat);
        if seats.is_none() || is_swept || gap < 1.2 * plain_gap + 10.0 {
            return lead;
        }
        format!(
            "{lead} That score is worth about {plain_gap:.0} Elo, as `sprt` counts it. The gap in the \
             table is {gap:.0} Elo, because the table takes out the advantage of the seats."
        )
    }

    /// Returns each bot's place under its name.
    pub fn places(&self) -> HashMap<&str, usize> {
        self.bots.iter().map(|bot| &*bot.name).zip(0..).collect()
    }

    fn name(&self, place: usize) -> String {
        full_name(&self.bots[place].name)
    }
}
