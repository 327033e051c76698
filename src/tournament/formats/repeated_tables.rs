//! Plays the formats in which every round has the same number of tables, whatever the results:
//! the round robin and the gauntlet. Tables are made as they are needed, since there may be billions.

use std::iter;

use anyhow::Result;

use super::{Event, Format, FormatKey};
use crate::tournament::{
    Plan, Shard,
    book::BookTurn,
    schedule::{Deal, DealPlayer, DealSlot, Deals, Schedule, ignore_results},
};

/// `until_error` looks at the ratings after at least this many deals, to keep the workers busy.
const DEALS_BETWEEN_LOOKS: u128 = 16;

/// Each item is a table's leg and its bots.
pub(super) type Tables<'a> = Box<dyn Iterator<Item = (u64, Vec<usize>)> + Send + 'a>;

/// A format that only has to say what its tables are.
pub(super) trait RepeatedTables {
    const OWN_KEYS: &[FormatKey];

    fn tables_in_a_round(plan: &Plan, bots: &[&str], seats: usize) -> u128;

    /// Returns the tables of the game number `entry`, round after round.
    fn tables<'a>(schedule: &'a Schedule, entry: usize) -> Tables<'a>;

    /// Refuses a plan that these bots cannot play in this format.
    fn check(_plan: &Plan, _bots: &[&str]) -> Result<()> {
        Ok(())
    }
}

impl<T: RepeatedTables> Format for T {
    fn play(&self, schedule: &Schedule, player: &mut dyn DealPlayer) -> Result<Vec<Event>> {
        let (plan, bots) = (&schedule.settings.plan, schedule.settings.names());
        let sizes = plan.games.iter().map(|game| T::tables_in_a_round(plan, &bots, game.players));
        let games =
            sizes.clone().enumerate().map(|(entry, size)| deals::<T>(schedule, entry, size));
        let mut games = Vec::from_iter(games.map(Iterator::peekable));
        // Every game's first round comes before any game's second.
        let earliest = || {
            let rounds = games.iter_mut().filter_map(|deals| Some((deals.peek()?.round, deals)));
            rounds.min_by_key(|(round, _)| *round)?.1.next()
        };
        let mut deals = iter::from_fn(earliest);
        match plan.until_error {
            Some(goal) => play_until_precise(&mut deals, sizes.sum(), goal, player)?,
            None => _ = player.play(&mut deals, &mut ignore_results)?,
        }
        Ok(Vec::new())
    }

    fn match_count(&self, plan: &Plan, bots: &[&str], entry: usize, shard: Option<Shard>) -> u128 {
        let game = &plan.games[entry];
        let size = T::tables_in_a_round(plan, bots, game.players);
        // With 16 seats the count can overflow, and no run comes near this limit.
        let all = size.saturating_mul(game.rounds.into()).min(1 << 100);
        let deals = shard.map_or(all, |shard| {
            let (each, rest) = (all / u128::from(shard.count), all % u128::from(shard.count));
            each + (all - rest..all).filter(|&number| is_in(shard, entry, number, size)).count()
                as u128
        });
        deals * game.players as u128
    }

    fn follows_results(&self) -> bool {
        false
    }

    fn own_keys(&self) -> &[FormatKey] {
        T::OWN_KEYS
    }

    fn check(&self, plan: &Plan, bots: &[&str]) -> Result<()> {
        T::check(plan, bots)
    }
}

/// Plays `deals`, which come `size` to a round, until no error bar is wider than `goal`.
fn play_until_precise(
    deals: Deals,
    size: u128,
    goal: f64,
    player: &mut dyn DealPlayer,
) -> Result<()> {
    let (mut deals, mut round) = (deals.peekable(), 0);
    while deals.peek().is_some() {
        // Each look comes an eighth later than the last, so that looking stays cheap.
        round += (round / 8).max(DEALS_BETWEEN_LOOKS.div_ceil(size.max(1)) as u64);
        let mut batch = iter::from_fn(|| deals.next_if(|deal| deal.round <= round));
        let played = player.play(&mut batch, &mut ignore_results)?;
        if played.is_break() || player.is_precise(round, goal)? {
            break;
        }
    }
    Ok(())
}

/// Turns the tables of one game, `size` to a round, into the deals that this shard plays.
fn deals<T: RepeatedTables>(
    schedule: &Schedule,
    entry: usize,
    size: u128,
) -> impl Iterator<Item = Deal> + Send {
    let (shard, rounds) = (schedule.settings.shard, schedule.settings.plan.games[entry].rounds);
    let numbered = (0..size.saturating_mul(rounds.into())).zip(T::tables(schedule, entry));
    numbered.filter_map(move |(number, (leg, table))| {
        let slot = DealSlot { entry, round: (number / size) as u64 + 1, leg };
        shard
            .is_none_or(|it| is_in(it, entry, number, size))
            .then(|| schedule.numbered_deal(slot, table, BookTurn { number, cycle: size }))
    })
}

/// Shards take a game's deals in turn, and each game begins with another shard.
fn is_in(shard: Shard, entry: usize, number: u128, round_size: u128) -> bool {
    let count = u128::from(shard.count);
    // Without the shift, a shard would get the same tables, slow or fast, in every round.
    let shift = if round_size.is_multiple_of(count) { number / round_size } else { 0 };
    (number + shift + entry as u128) % count + 1 == u128::from(shard.number)
}

/// Returns every way to pick `size` of the `items`, in order.
pub(super) fn combinations(items: Vec<usize>, size: usize) -> impl Iterator<Item = Vec<usize>> {
    let count = items.len();
    let advance = move |picks: &Vec<usize>| {
        let movable = (0..size).rfind(|&at| picks[at] < count - size + at)?;
        Some(picks[..movable].iter().copied().chain(picks[movable] + 1..).take(size).collect())
    };
    let first = (size <= count).then(|| (0..size).collect());
    iter::successors(first, advance).map(move |picks| picks.iter().map(|&at| items[at]).collect())
}

/// Counts the ways to pick `size` of `count` items.
pub(super) fn choose(count: usize, size: usize) -> u128 {
    (0..size)
        .fold(1, |ways, taken| ways * count.saturating_sub(taken) as u128 / (taken as u128 + 1))
}
