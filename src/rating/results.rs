//! Holds the matches of one table, in 16 bytes for each match and 3 more for each seat.

use std::num::NonZeroU64;

/// The fit's memory grows with the square of the number of bots, and its time with the cube.
pub(crate) const MAX_BOTS: usize = 2000;
pub(crate) const MAX_SEATS: usize = 64;

#[derive(Default)]
pub(crate) struct Results {
    pub(super) seats: usize,
    pub(super) bot_count: usize,
    /// This and `ranks` have an item for each seat of the first match, then of the second, and so on.
    bots: Vec<u16>,
    ranks: Vec<u8>,
    deals: Vec<Option<NonZeroU64>>,
    repeat_keys: Vec<Option<NonZeroU64>>,
    /// This holds the match and the seat of each forfeit, in rising order.
    forfeits: Vec<(u32, u8)>,
}

/// How two seats of one match finished against each other. The earlier seat comes first.
#[derive(Clone, Copy)]
pub(super) struct Meeting {
    pub bots: [usize; 2],
    pub seats: [usize; 2],
    /// The first seat scored this: 1, ½ or 0.
    pub score: f64,
}

impl Results {
    pub fn new(seats: usize) -> Self {
        Self { seats, ..Self::default() }
    }

    /// Adds a match, whose `bots` are numbered from 0. Matches with the same `deal` share their
    /// luck, and those with the same `repeat_key` are repeats of one another.
    pub fn push(&mut self, bots: &[u16], ranks: &[u8], deal: Option<u64>, repeat_key: Option<u64>) {
        assert!(bots.len() == self.seats && ranks.len() == self.seats);
        let nonzero = |hash| NonZeroU64::new(hash).unwrap_or(NonZeroU64::MAX);
        self.bot_count = bots.iter().fold(self.bot_count, |n, &bot| n.max(usize::from(bot) + 1));
        self.bots.extend(bots);
        self.ranks.extend(ranks);
        self.deals.push(deal.map(nonzero));
        self.repeat_keys.push(repeat_key.map(nonzero));
    }

    /// Notes that a seat forfeited the match that was added last. Seats must come in rising order.
    pub fn add_forfeit(&mut self, seat: usize) {
        self.forfeits.push((self.matches() as u32 - 1, seat as u8));
    }

    /// Tells for each bot whether it lost to another bot, and beat none that did not forfeit. That
    /// is how a crasher looks. The list goes on with `false` for each seat.
    pub(super) fn never_won(&self) -> Vec<bool> {
        let mut won = vec![false; self.bot_count + self.seats];
        let mut lost = won.clone();
        for index in 0..self.matches() as u32 {
            self.for_each_meeting(index, &mut |Meeting { bots, seats, score }| {
                if bots[0] != bots[1] && score != 0.5 {
                    let loser = usize::from(score > 0.5);
                    let forfeit = (index, seats[loser] as u8);
                    won[bots[1 - loser]] |= self.forfeits.binary_search(&forfeit).is_err();
                    lost[bots[loser]] = true;
                }
            });
        }
        won.into_iter().zip(lost).map(|(won, lost)| lost && !won).collect()
    }

    pub fn matches(&self) -> usize {
        self.deals.len()
    }

    /// Calls `visit` with the two bots and the first one's score, for every two seats of every match.
    pub fn for_each_score(&self, mut visit: impl FnMut([usize; 2], f64)) {
        for index in 0..self.matches() as u32 {
            self.for_each_meeting(index, &mut |meeting| visit(meeting.bots, meeting.score));
        }
    }

    pub(super) fn bots_in(&self, index: u32) -> &[u16] {
        &self.bots[index as usize * self.seats..][..self.seats]
    }

    pub(super) fn for_each_meeting(&self, index: u32, visit: &mut dyn FnMut(Meeting)) {
        let bots = self.bots_in(index);
        let ranks = &self.ranks[index as usize * self.seats..][..self.seats];
        for a in 0..self.seats {
            for b in a + 1..self.seats {
                let score = f64::from(ranks[b].cmp(&ranks[a]) as i8 + 1) / 2.0;
                visit(Meeting { bots: [bots[a].into(), bots[b].into()], seats: [a, b], score });
            }
        }
    }

    /// Returns the indices of the matches that are not repeats, in rising order.
    pub(super) fn distinct(&self) -> Vec<u32> {
        let mut keyed = sorted_by(&self.repeat_keys, 0..self.matches() as u32);
        keyed.dedup_by(|repeat, kept| {
            let is_repeat = kept.0.is_some() && kept.0 == repeat.0;
            // The match in the lowest deal is kept, so the order of the log makes no difference.
            if is_repeat && self.deals[repeat.1 as usize] < self.deals[kept.1 as usize] {
                *kept = *repeat;
            }
            is_repeat
        });
        let mut distinct = Vec::from_iter(keyed.iter().map(|&(_, index)| index));
        distinct.sort_unstable();
        distinct
    }

    /// Calls `visit` once for each deal, with those of `matches` that belong to it. A match with no
    /// deal stands alone.
    pub(super) fn for_each_deal(&self, matches: &[u32], mut visit: impl FnMut(&[Keyed])) {
        let keyed = sorted_by(&self.deals, matches.iter().copied());
        keyed.chunk_by(|a, b| a.0.is_some() && a.0 == b.0).for_each(&mut visit);
    }
}

/// A hash to sort by, and the index of its match.
type Keyed = (Option<NonZeroU64>, u32);

fn sorted_by(hashes: &[Option<NonZeroU64>], matches: impl Iterator<Item = u32>) -> Vec<Keyed> {
    let mut keyed = Vec::from_iter(matches.map(|index| (hashes[index as usize], index)));
    keyed.sort_unstable();
    keyed
}
