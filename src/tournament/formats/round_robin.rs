//! Round robins and gauntlets: the same tables round after round, made as they are needed.

use std::{iter, ops::ControlFlow};

use anyhow::Result;

use super::sample::Sampler;
use crate::tournament::schedule::{Deal, DealPlayer, DealSlot, Schedule, go_on};
use crate::{
    seed::Rng,
    tournament::{FormatKind, Plan, Shard},
};

/// `until_error` looks at the ratings after at least this many deals, to keep the workers busy,
/// and after an eighth more than at its last look, to keep the looking cheap.
const DEALS_BETWEEN_LOOKS: u128 = 16;

type Tables<'a> = Box<dyn Iterator<Item = Vec<usize>> + Send + 'a>;

impl Schedule<'_> {
    pub(crate) fn round_robin(&self, player: &mut dyn DealPlayer) -> Result<ControlFlow<()>> {
        let plan = &self.settings.plan;
        let mut deals = self.all_rounds().peekable();
        let Some(goal) = plan.until_error else { return player.play(&mut deals, &mut go_on) };

        let bots = self.settings.bots.len();
        let round_size: u128 =
            plan.games.iter().map(|entry| table_count(plan, bots, entry.players)).sum();
        let mut round = 0;
        while deals.peek().is_some() {
            round += (round / 8).max(DEALS_BETWEEN_LOOKS.div_ceil(round_size.max(1)) as u64);
            let mut batch = iter::from_fn(|| deals.next_if(|deal| deal.round <= round));
            if player.play(&mut batch, &mut go_on)?.is_break() || player.is_precise(round, goal)? {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn all_rounds(&self) -> impl Iterator<Item = Deal> + Send {
        let mut streams: Vec<_> =
            (0..self.seeds.len()).map(|entry| self.rounds_of(entry).peekable()).collect();
        // Every game's first round comes before any game's second.
        iter::from_fn(move || {
            let rounds =
                streams.iter_mut().filter_map(|stream| Some((stream.peek()?.round, stream)));
            rounds.min_by_key(|(round, _)| *round)?.1.next()
        })
    }

    fn rounds_of(&self, entry: usize) -> impl Iterator<Item = Deal> + Send {
        let settings = self.settings;
        let (game, bots) = (&settings.plan.games[entry], settings.bots.len());
        let size = table_count(&settings.plan, bots, game.players);
        let is_sampled = size < choose(bots, game.players) && settings.plan.tables.is_some();
        let tables: Tables = if is_sampled {
            Box::new(Sampler::new(
                bots,
                game.players,
                Rng::new(self.seeds[entry].derive("tables", &[])),
            ))
        } else {
            Box::new((0..game.rounds).flat_map(move |_| self.tables(game.players)))
        };
        let numbered = (0..size * u128::from(game.rounds)).zip(tables);
        let mine = numbered.filter(move |&(number, _)| {
            settings.shard.is_none_or(|shard| is_in(shard, entry, number, size))
        });
        mine.map(move |(number, table)| {
            // A sample may seat the same table twice in a round.
            let leg = if is_sampled { (number % size) as u64 } else { 0 };
            self.deal(DealSlot { entry, round: (number / size) as u64 + 1, leg }, table)
        })
    }

    /// Every table of one round.
    fn tables(&self, seats: usize) -> Tables<'_> {
        let (bots, plan) = (0..self.settings.bots.len(), &self.settings.plan);
        if plan.format == FormatKind::RoundRobin {
            return Box::new(combinations(bots.collect(), seats));
        }
        let (challengers, others): (Vec<_>, _) =
            bots.partition(|&bot| plan.challengers.contains(&self.settings.bots[bot].name));
        Box::new(combinations(others, seats - 1).flat_map(move |rest| {
            challengers
                .clone()
                .into_iter()
                .map(move |challenger| [&[challenger], &rest[..]].concat())
        }))
    }
}

fn combinations(items: Vec<usize>, size: usize) -> impl Iterator<Item = Vec<usize>> {
    let count = items.len();
    let advance = move |picks: &Vec<usize>| {
        let movable = (0..size).rfind(|&at| picks[at] < count - size + at)?;
        Some(picks[..movable].iter().copied().chain(picks[movable] + 1..).take(size).collect())
    };
    let first = (size <= count).then(|| (0..size).collect());
    iter::successors(first, advance).map(move |picks| picks.iter().map(|&at| items[at]).collect())
}

fn choose(count: usize, size: usize) -> u128 {
    (0..size)
        .fold(1, |ways, taken| ways * count.saturating_sub(taken) as u128 / (taken as u128 + 1))
}

/// In one round.
fn table_count(plan: &Plan, bots: usize, seats: usize) -> u128 {
    match plan.challengers.len() {
        0 => choose(bots, seats).min(plan.tables.map_or(u128::MAX, u128::from)),
        challengers => challengers as u128 * choose(bots.saturating_sub(challengers), seats - 1),
    }
}

/// Shards take a game's deals in turn, and each game begins with another shard.
fn is_in(shard: Shard, entry: usize, number: u128, round_size: u128) -> bool {
    let count = u128::from(shard.count);
    // Otherwise a shard would get the same tables, slow or fast, in every round.
    let shift = if round_size.is_multiple_of(count) { number / round_size } else { 0 };
    (number + shift + entry as u128) % count + 1 == u128::from(shard.number)
}

pub(crate) fn deal_count(plan: &Plan, bots: usize, entry: usize, shard: Option<Shard>) -> u128 {
    let size = table_count(plan, bots, plan.games[entry].players);
    let all = size * u128::from(plan.games[entry].rounds);
    let Some(shard) = shard else { return all };
    let (each, rest) = (all / u128::from(shard.count), all % u128::from(shard.count));
    each + (all - rest..all).filter(|&number| is_in(shard, entry, number, size)).count() as u128
}
