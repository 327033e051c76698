//! Seats one Swiss round. It goes down the standings, and then swaps bots that have met before.

use std::cmp::Reverse;

use crate::seed::Rng;

/// One round tries at most this many swaps. Where repeats cannot be avoided, it tries them all.
const SWAPS: usize = 2000;

/// Who has met whom, and who has had a bye.
pub(super) struct History {
    seats: usize,
    meetings: Vec<Vec<u32>>,
    byes: Vec<u32>,
}

impl History {
    pub fn new(bots: usize, seats: usize) -> Self {
        Self { seats, meetings: vec![vec![0; bots]; bots], byes: vec![0; bots] }
    }

    pub fn meetings(&self, bot: usize, other: usize) -> u32 {
        self.meetings[bot][other]
    }

    pub fn byes(&self, bot: usize) -> u32 {
        self.byes[bot]
    }

    /// Returns the next round's tables and byes, for bots in the `order` of their standings.
    pub fn seat(&mut self, mut order: Vec<usize>, rng: &mut Rng) -> (Vec<Vec<usize>>, Vec<usize>) {
        // The lowest of those with the fewest byes go to the end, where there is no full table.
        let seated = self.seated();
        for end in (seated..order.len()).rev() {
            let at = (0..=end).min_by_key(|&at| (self.byes[order[at]], Reverse(at))).unwrap_or(end);
            order[at..=end].rotate_left(1);
        }
        let mut places = self.reduce_repeats(order, rng);
        let byes = places.split_off(seated);
        let tables: Vec<_> = places.chunks(self.seats).map(<[usize]>::to_vec).collect();
        byes.iter().for_each(|&bot| self.byes[bot] += 1);
        for table in &tables {
            for &bot in table {
                table
                    .iter()
                    .for_each(|&other| self.meetings[bot][other] += u32::from(other != bot));
            }
        }
        (tables, byes)
    }

    fn seated(&self) -> usize {
        self.byes.len() / self.seats * self.seats
    }

    /// Searches for a seating with fewer repeats. Each step takes the nearest swap that removes the
    /// most repeats, or a random swap when none removes any.
    fn reduce_repeats(&self, mut places: Vec<usize>, rng: &mut Rng) -> Vec<usize> {
        let mut best = (i64::MAX, Vec::new());
        for _ in 0..SWAPS {
            let repeats: Vec<_> =
                (0..self.seated()).map(|at| self.repeats(&places, places[at], at)).collect();
            let total = repeats.iter().sum();
            if total < best.0 {
                best = (total, places.clone());
            }
            let repeating: Vec<_> = (0..repeats.len()).filter(|&at| repeats[at] > 0).collect();
            if repeating.is_empty() {
                break;
            }
            let at = repeating[rng.below(repeating.len())];
            let swap = |with| Some((self.gain(&places, at, with)?, with));
            let swaps = Vec::from_iter((0..places.len()).filter_map(swap));
            let best = swaps.iter().max_by_key(|&&(gain, with)| (gain, Reverse(at.abs_diff(with))));
            let Some(&(gain, nearest)) = best else { continue };
            // One random swap in eight may add repeats, which leads out of a dead end.
            let floor = if rng.below(8) == 0 { i64::MIN } else { gain };
            let open: Vec<_> = swaps.iter().filter(|swap| swap.0 >= floor).collect();
            places.swap(at, if gain > 0 { nearest } else { open[rng.below(open.len())].1 });
        }
        best.1
    }

    /// Counts how often `bot` has met the others at the table of place `at`.
    fn repeats(&self, places: &[usize], bot: usize, at: usize) -> i64 {
        let first = at / self.seats * self.seats;
        let others = (first..first + self.seats).filter(|&other| other != at && at < self.seated());
        others.map(|other| i64::from(self.meetings[bot][places[other]])).sum()
    }

    /// Counts the repeats that a swap would remove. Returns `None` if the swap changes nothing or
    /// makes a bye unfair.
    fn gain(&self, places: &[usize], at: usize, with: usize) -> Option<i64> {
        let (bot, other) = (places[at], places[with]);
        let is_unfair = with >= self.seated() && self.byes[bot] > self.byes[other];
        let before = self.repeats(places, bot, at) + self.repeats(places, other, with);
        let after = self.repeats(places, other, at) + self.repeats(places, bot, with);
        (at / self.seats != with / self.seats && !is_unfair).then_some(before - after)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Seed;

    /// Says whether `free` can be seated in pairs that have not met, by trying every way.
    fn can_pair(history: &History, free: &[usize]) -> bool {
        let Some((&bot, rest)) = free.split_first() else { return true };
        rest.iter().filter(|&&other| history.meetings(bot, other) == 0).any(|&other| {
            can_pair(history, &rest.iter().copied().filter(|&bot| bot != other).collect::<Vec<_>>())
        })
    }

    fn can_avoid_repeats(history: &History) -> bool {
        let all: Vec<_> = (0..history.byes.len()).collect();
        let fewest = history.byes.iter().min();
        let without = |bye: usize| [&all[..bye], &all[bye + 1..]].concat();
        match all.len() % 2 {
            0 => can_pair(history, &all),
            _ => all
                .iter()
                .any(|&bye| Some(&history.byes[bye]) == fewest && can_pair(history, &without(bye))),
        }
    }

    fn seat_shuffled(history: &mut History, rng: &mut Rng) {
        let mut order: Vec<_> = (0..history.byes.len()).collect();
        rng.shuffle(&mut order);
        history.seat(order, rng);
        assert!(history.byes.iter().max().unwrap() - history.byes.iter().min().unwrap() <= 1);
    }

    fn has_repeat(history: &History) -> bool {
        history.meetings.iter().flatten().any(|&met| met > 1)
    }

    #[test]
    fn pairs_repeat_only_when_every_seating_would() {
        let mut rng = Rng::new(Seed::from(1));
        for bots in (2..=14).cycle().take(130) {
            let mut history = History::new(bots, 2);
            while can_avoid_repeats(&history) {
                seat_shuffled(&mut history, &mut rng);
                assert!(!has_repeat(&history), "{bots} bots");
            }
        }
    }

    #[test]
    fn larger_tables_avoid_repeats_too() {
        let mut rng = Rng::new(Seed::from(2));
        for (bots, seats, rounds) in [(9, 3, 2), (20, 3, 5), (30, 4, 5), (42, 5, 4)] {
            let mut history = History::new(bots, seats);
            (0..rounds).for_each(|_| seat_shuffled(&mut history, &mut rng));
            assert!(!has_repeat(&history), "{bots} bots at {seats} seats");
        }
    }

    #[test]
    fn neighbours_meet_and_the_last_sits_out() {
        let seated = History::new(5, 2).seat(vec![3, 1, 4, 0, 2], &mut Rng::new(Seed::from(3)));
        assert_eq!(seated, (vec![vec![3, 1], vec![4, 0]], vec![2]));
    }
}
