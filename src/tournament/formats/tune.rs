//! The deals of a tuning. Bots 0 and 1 are the two copies that are compared, and any others fill the
//! remaining seats.

use std::{ops::ControlFlow, sync::Mutex};

use anyhow::Result;

use super::{
    Event, Format,
    sprt::{InScheduleOrder, score},
};
use crate::{
    rating::spsa::Spsa,
    threads::lock,
    tournament::{
        Plan, Shard,
        schedule::{Deal, DealPlayer, DealSlot, Schedule, ignore_results},
    },
};

pub(super) struct TuneFormat;

impl Format for TuneFormat {
    fn play(&self, schedule: &Schedule, player: &mut dyn DealPlayer) -> Result<Vec<Event>> {
        player.play(&mut deals(schedule), &mut ignore_results).map(|_| Vec::new())
    }

    fn match_count(&self, plan: &Plan, _: &[&str], entry: usize, _: Option<Shard>) -> u128 {
        u128::from(plan.games[entry].rounds) * plan.games[entry].players as u128
    }

    fn how_to_start_afresh(&self) -> &str {
        "pass --fresh or another --out to start afresh"
    }
}

/// Plays all the deals, and shows `spsa` to `watch` after each.
///
/// A deal gets the parameters of the moment at which it starts. Its step depends only on its number
/// and its result, so a resume finds the same path in the log.
pub(crate) fn play_and_tune(
    schedule: &Schedule,
    player: &mut dyn DealPlayer,
    spsa: &Mutex<Spsa>,
    watch: &(dyn Fn(&Spsa) + Sync),
) -> Result<()> {
    let mut deals = deals(schedule).map(|deal| {
        let [plus, minus, between] = lock(spsa).trial(deal.round);
        let mut params = vec![plus, minus];
        params.resize(schedule.settings.bots.len(), between);
        Deal { params, ..deal }
    });
    let mut scores = InScheduleOrder::default();
    let mut on_deal_end = |deal: &Deal, results: &[Vec<u32>]| {
        let mut spsa = lock(spsa);
        for score in scores.add(deal, score(deal, results)) {
            spsa.add(2.0 * score - 1.0);
        }
        watch(&spsa);
        ControlFlow::Continue(())
    };
    player.play(&mut deals, &mut on_deal_end).map(drop)
}

fn deals(schedule: &Schedule) -> impl Iterator<Item = Deal> + Send {
    let (rounds, bots) = (schedule.settings.plan.games[0].rounds, schedule.settings.bots.len());
    (1..=rounds)
        .map(move |round| schedule.deal(DealSlot { entry: 0, round, leg: 0 }, (0..bots).collect()))
}
