//! The deals of an SPRT. Bot 0 is NEW, bot 1 is OLD, and any others fill the remaining seats.

use std::{collections::BTreeMap, ops::ControlFlow};

use anyhow::Result;

use super::{Event, Format};
use crate::{
    rating::sprt::{Sprt, share_beaten},
    tournament::{
        Plan, Settings, Shard,
        schedule::{Deal, DealPlayer, DealSlot, Schedule, ignore_results, rotations},
    },
};

const NEW: usize = 0;
const OLD: usize = 1;

pub(super) struct SprtFormat;

impl Format for SprtFormat {
    fn play(&self, schedule: &Schedule, player: &mut dyn DealPlayer) -> Result<Vec<Event>> {
        player.play(&mut deals(schedule), &mut ignore_results).map(|_| Vec::new())
    }

    fn match_count(&self, plan: &Plan, _: &[&str], entry: usize, _: Option<Shard>) -> u128 {
        let game = &plan.games[entry];
        u128::from(game.rounds * matches_per_deal(game.players))
    }

    fn how_to_start_afresh(&self) -> &str {
        "pass --fresh or another --out to start afresh"
    }

    fn deal_names<'a>(&self, settings: &'a Settings, table: Vec<&'a str>) -> Vec<&'a str> {
        if table.len() > 2 { settings.names().into_iter().take(2).collect() } else { table }
    }
}

/// With two seats a deal is played twice. With more, NEW and OLD each play it from every seat.
pub(crate) fn matches_per_deal(players: usize) -> u64 {
    if players == 2 { 2 } else { 2 * players as u64 }
}

/// Puts the scores of deals that are a round each into the order of their rounds. In the order in
/// which they end, the quick ones would count first and bias the outcome.
#[derive(Default)]
pub(super) struct InScheduleOrder {
    ended_early: BTreeMap<u64, f64>,
    last_round: u64,
}

impl InScheduleOrder {
    /// Takes the score of a deal that has ended, and returns those whose turn has now come.
    pub fn add(&mut self, deal: &Deal, score: f64) -> Vec<f64> {
        self.ended_early.insert(deal.round, score);
        let next =
            || self.ended_early.remove(&(self.last_round + 1)).inspect(|_| self.last_round += 1);
        std::iter::from_fn(next).collect()
    }
}

/// Plays until `sprt` has a verdict or the deals run out, and shows it to `watch` after each deal.
pub(crate) fn play_until_verdict(
    schedule: &Schedule,
    player: &mut dyn DealPlayer,
    sprt: &mut Sprt,
    watch: &(dyn Fn(&Sprt) + Sync),
) -> Result<()> {
    let (mut scores, mut is_decided) = (InScheduleOrder::default(), false);
    let mut on_deal_end = |deal: &Deal, results: &[Vec<u32>]| {
        for score in scores.add(deal, score(deal, results)) {
            if !is_decided {
                sprt.add(score);
                watch(sprt);
                is_decided = sprt.verdict().is_some();
            }
        }
        if is_decided { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    player.play(&mut deals(schedule), &mut on_deal_end).map(drop)
}

fn deals(schedule: &Schedule) -> impl Iterator<Item = Deal> + Send {
    (1..=schedule.settings.plan.games[0].rounds).map(|round| {
        let slot = DealSlot { entry: 0, round, leg: 0 };
        let mut opponents: Vec<_> = (OLD + 1..schedule.settings.bots.len()).collect();
        if opponents.is_empty() {
            return schedule.deal(slot, vec![NEW, OLD]);
        }
        let turn = round as usize % opponents.len();
        opponents.rotate_left(turn);
        let seatings = [NEW, OLD].map(|tested| rotations(&[&[tested], &opponents[..]].concat()));
        schedule.deal_to(slot, schedule.seed("deal", slot, &[NEW, OLD]), seatings.concat())
    })
}

/// Scores a deal for NEW, from 0 to 1. It is a half when NEW and OLD beat the same share of their
/// opponents. With two seats, it is simply NEW's share of the points.
pub(super) fn score(deal: &Deal, results: &[Vec<u32>]) -> f64 {
    let share = |bot: usize| {
        let played = deal.matches.iter().zip(results);
        let shares = played.filter_map(|((_, seating), ranks)| {
            Some(share_beaten(ranks, seating.iter().position(|&seated| seated == bot)?))
        });
        shares.sum::<f64>() / results[0].len() as f64
    };
    (1.0 + share(NEW) - share(OLD)) / 2.0
}
