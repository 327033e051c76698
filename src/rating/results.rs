//! The matches of one table, in 16 bytes each and 3 more for each seat.

use std::num::NonZeroU64;

/// The fit's memory grows with the square of this, and its time with the cube.
pub(crate) const MAX_BOTS: usize = 2000;
pub(crate) const MAX_SEATS: usize = 64;

pub(crate) struct Results {
    seats: usize,
    bot_count: usize,
    /// By match, then by seat.
    bots: Vec<u16>,
    ranks: Vec<u8>,
    deals: Vec<Option<NonZeroU64>>,
    plays: Vec<Option<NonZeroU64>>,
}

/// Two seats of one match, the earlier first.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub bots: [usize; 2],
    pub seats: [usize; 2],
    /// The first seat's: 1, ½ or 0.
    pub score: f64,
}

/// A match's index, after the hash that it is sorted by.
type Keyed = (Option<NonZeroU64>, usize);

/// The matches that are not repeats, in order of deal.
pub(super) struct Distinct(Vec<Keyed>);

impl Results {
    pub fn new(seats: usize) -> Self {
        Self { seats, bot_count: 0, bots: vec![], ranks: vec![], deals: vec![], plays: vec![] }
    }

    /// Adds a match; `bots` are numbered from 0. Matches with the same `deal` are not independent,
    /// and those with the same `play` are repeats of one another.
    pub fn push(&mut self, bots: &[u16], ranks: &[u8], deal: Option<u64>, play: Option<u64>) {
        assert!(bots.len() == self.seats && ranks.len() == self.seats);
        let nonzero = |hash| NonZeroU64::new(hash).unwrap_or(NonZeroU64::MAX);
        self.bot_count = bots.iter().fold(self.bot_count, |n, &bot| n.max(usize::from(bot) + 1));
        self.bots.extend(bots);
        self.ranks.extend(ranks);
        self.deals.push(deal.map(nonzero));
        self.plays.push(play.map(nonzero));
    }

    pub fn matches(&self) -> usize {
        self.deals.len()
    }

    /// Calls `visit` with the two bots and the first one's score, for every two seats of every match.
    pub fn for_each_meeting(&self, mut visit: impl FnMut([usize; 2], f64)) {
        for index in 0..self.matches() {
            self.for_each_row(index, |row| visit(row.bots, row.score));
        }
    }

    pub(super) fn seats(&self) -> usize {
        self.seats
    }

    pub(super) fn bot_count(&self) -> usize {
        self.bot_count
    }

    pub(super) fn for_each_row(&self, index: usize, mut visit: impl FnMut(Row)) {
        let bots = &self.bots[index * self.seats..][..self.seats];
        let ranks = &self.ranks[index * self.seats..][..self.seats];
        for a in 0..self.seats {
            for b in a + 1..self.seats {
                let score = f64::from(ranks[b].cmp(&ranks[a]) as i8 + 1) / 2.0;
                visit(Row { bots: [bots[a].into(), bots[b].into()], seats: [a, b], score });
            }
        }
    }

    pub(super) fn distinct(&self) -> Distinct {
        let mut keyed: Vec<Keyed> = self.plays.iter().copied().zip(0..).collect();
        keyed.sort_unstable_by_key(|&(play, _)| play);
        keyed.dedup_by(|repeat, kept| {
            let same = kept.0.is_some() && kept.0 == repeat.0;
            // The copy in the least deal stands for all, whatever order they came in.
            if same && self.deals[repeat.1] < self.deals[kept.1] {
                *kept = *repeat;
            }
            same
        });
        for (key, index) in &mut keyed {
            *key = self.deals[*index];
        }
        keyed.sort_unstable_by_key(|&(deal, _)| deal);
        Distinct(keyed)
    }
}

impl Distinct {
    pub fn matches(&self) -> impl ExactSizeIterator<Item = usize> {
        self.0.iter().map(|&(_, index)| index)
    }

    /// The matches of each deal. A match with no deal is by itself.
    pub fn clusters(&self) -> impl Iterator<Item = impl Iterator<Item = usize>> {
        let deals = self.0.chunk_by(|a, b| a.0.is_some() && a.0 == b.0);
        deals.map(|deal| deal.iter().map(|&(_, index)| index))
    }
}
