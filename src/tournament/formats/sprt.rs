//! The deals of an SPRT. Bot 0 is NEW, bot 1 is OLD, and any others fill the remaining seats.

use std::{collections::BTreeMap, ops::ControlFlow};

use anyhow::Result;

use crate::rating::sprt::{Sprt, share_beaten};
use crate::tournament::schedule::{Deal, DealPlayer, DealSlot, Schedule, rotations};

const NEW: usize = 0;
const OLD: usize = 1;

impl Schedule<'_> {
    /// Plays until `sprt` has a verdict or the deals run out.
    pub(crate) fn test(
        &self,
        player: &mut dyn DealPlayer,
        sprt: &mut Sprt,
        mut watch: impl FnMut(&Sprt) + Send,
    ) -> Result<()> {
        // Deals count in the order of the schedule, or the quick ones would bias the stop.
        let mut early = BTreeMap::new();
        let mut is_decided = false;
        let mut on_deal_end = |deal: &Deal, results: &[Vec<u32>]| {
            early.insert(deal.round, score(deal, results));
            while !is_decided && let Some(score) = early.remove(&(sprt.deals() + 1)) {
                sprt.add(score);
                watch(sprt);
                is_decided = sprt.verdict().is_some();
            }
            if is_decided { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        player.play(&mut self.trials(), &mut on_deal_end).map(drop)
    }

    pub(crate) fn trials(&self) -> impl Iterator<Item = Deal> + Send {
        (1..=self.settings.plan.games[0].rounds).map(|round| {
            let slot = DealSlot { entry: 0, round, leg: 0 };
            let mut opponents: Vec<_> = (OLD + 1..self.settings.bots.len()).collect();
            if opponents.is_empty() {
                return self.deal(slot, vec![NEW, OLD]);
            }
            let turn = round as usize % opponents.len();
            opponents.rotate_left(turn);
            let seatings = [NEW, OLD].map(|tested| rotations([&[tested], &opponents[..]].concat()));
            self.deal_to(slot, self.seed("deal", slot, &[NEW, OLD]), seatings.into_iter().flatten())
        })
    }
}

/// Half of one plus NEW's mean share of opponents beaten less OLD's. Head to head, that is simply
/// NEW's share of the points.
fn score(deal: &Deal, results: &[Vec<u32>]) -> f64 {
    let share = |bot: usize| {
        let played = deal.matches.iter().zip(results);
        let shares = played.filter_map(|((_, seating), ranks)| {
            Some(share_beaten(ranks, seating.iter().position(|&seated| seated == bot)?))
        });
        shares.sum::<f64>() / results[0].len() as f64
    };
    (1.0 + share(NEW) - share(OLD)) / 2.0
}
