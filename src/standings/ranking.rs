//! Bots whose ratings can be compared, in order, and what can be said of that order.

use super::{Anchor, Standing, rounded};
use crate::{
    rating::Strengths,
    text::{listed, shortened},
};

/// As many close pairs as the summary names.
const MAX_PAIRS: usize = 3;

pub(super) struct Ranking {
    /// Best first.
    pub bots: Vec<Standing>,
    /// In the same order.
    pub strengths: Strengths,
}

impl Ranking {
    /// Gives `bots` their ratings and ranks, from `strengths` in the same order.
    pub fn new(bots: Vec<Standing>, mut strengths: Strengths, anchor: Option<&Anchor>) -> Self {
        let place = |anchor: &Anchor| bots.iter().position(|bot| bot.name == anchor.name);
        strengths.center(anchor.and_then(|anchor| Some((place(anchor)?, anchor.elo))));
        let mut bots: Vec<(usize, Standing)> = bots.into_iter().enumerate().collect();
        for (index, bot) in &mut bots {
            bot.elo = rounded(strengths.elo(*index));
        }
        bots.sort_by(|(_, a), (_, b)| b.elo.total_cmp(&a.elo).then_with(|| a.name.cmp(&b.name)));
        let (order, mut bots): (Vec<usize>, Vec<Standing>) = bots.into_iter().unzip();
        let strengths = strengths.select(&order);
        for place in 0..bots.len() {
            let rank = 1 + bots.partition_point(|other| other.elo > bots[place].elo);
            let bot = &mut bots[place];
            bot.rank = rank;
            bot.error = rounded(strengths.error(place));
            bot.rank_range = strengths.rank_range(place);
            bot.stronger_than_next =
                (place + 1 < order.len()).then(|| rounded(strengths.chance(place, place + 1)));
        }
        Self { bots, strengths }
    }

    /// Who leads, and which neighbors are too close to call.
    pub fn summary(&self) -> String {
        let size = self.bots.len();
        let name = |place: usize| shortened(&self.bots[place].name, 40);
        let is_close = |above, below| !self.strengths.clearly_above(above, below);
        if size == 1 {
            return format!("{} has played only itself.", name(0));
        }
        let rivals: Vec<usize> = (1..size).filter(|&place| is_close(0, place)).collect();
        let first = if rivals.is_empty() {
            let lead = self.bots[0].elo - self.bots[1].elo;
            format!("{} is clearly first, {lead:.0} Elo ahead of {}.", name(0), name(1))
        } else {
            let verb = if self.bots[1].rank == 1 { "shares the lead, and" } else { "leads, but" };
            let rivals = listed(rivals.iter().map(|&place| name(place)));
            format!("{} {verb} it is too close to call against {rivals}.", name(0))
        };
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
}
