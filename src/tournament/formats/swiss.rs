//! In a Swiss, each round seats bots with similar scores together.

use std::{cmp::Reverse, ops::ControlFlow};

use anyhow::Result;

use super::{Format, FormatKey, Placing, swiss_tables::History};
use crate::{
    seed::Rng,
    text::count,
    tournament::{
        Plan, Shard,
        book::BookTurn,
        schedule::{DealPlayer, DealSlot, Schedule, half_points},
    },
};

pub(super) struct Swiss;

impl Format for Swiss {
    fn play(&self, schedule: &Schedule, player: &mut dyn DealPlayer) -> Result<Vec<Vec<Placing>>> {
        let entries = 0..schedule.seeds.len();
        entries.map_while(|entry| play_game(schedule, entry, player).transpose()).collect()
    }

    fn match_count(&self, plan: &Plan, bots: &[&str], entry: usize, _: Option<Shard>) -> u128 {
        let game = &plan.games[entry];
        (bots.len() / game.players * game.players) as u128 * u128::from(game.rounds)
    }

    fn own_keys(&self) -> &[FormatKey] {
        &[FormatKey::SameDeals]
    }

    /// With fewer rounds than were played, the placings would leave out matches that the log holds.
    fn may_change_rounds(&self, old: u64, new: u64, last_round: u64) -> bool {
        new >= old.min(last_round)
    }
}

/// Plays the game number `entry`, and returns its placings unless `player` stops first.
fn play_game(
    schedule: &Schedule,
    entry: usize,
    player: &mut dyn DealPlayer,
) -> Result<Option<Vec<Placing>>> {
    let (game, bots) = (&schedule.settings.plan.games[entry], schedule.settings.bots.len());
    // A deal is worth one point to a bot that beats everyone in every rotation.
    let point = 2 * (game.players * (game.players - 1)) as u64;
    let mut rng = Rng::new(schedule.seeds[entry].derive("swiss", &[]));
    let mut lots: Vec<_> = (0..bots).collect();
    rng.shuffle(&mut lots);

    let mut scores = vec![0; bots];
    let mut history = History::new(bots, game.players);
    for round in 1..=game.rounds {
        let mut order = lots.clone();
        order.sort_by_key(|&bot| Reverse(scores[bot]));
        let (tables, byes) = history.seat(order, &mut rng);
        byes.into_iter().for_each(|bot| scores[bot] += point / 2);
        let first = u128::from(round - 1) * tables.len() as u128;
        let mut deals = tables.into_iter().zip(first..).map(|(table, number)| {
            schedule.numbered_deal(
                DealSlot { entry, round, leg: 0 },
                table,
                BookTurn { number, cycle: 1 },
            )
        });
        let played = player.play(&mut deals, &mut |deal, results| {
            half_points(deal, results).into_iter().for_each(|(bot, earned)| scores[bot] += earned);
            ControlFlow::Continue(())
        })?;
        if played.is_break() {
            return Ok(None);
        }
    }

    let opposition = |bot: usize| {
        (0..bots).map(|other| u64::from(history.meetings(bot, other)) * scores[other]).sum::<u64>()
    };
    let merits: Vec<_> = (0..bots).map(|bot| (scores[bot], opposition(bot))).collect();
    let placing = |bot: usize| {
        let points = |units| (units as f64 / point as f64 * 100.0).round() / 100.0;
        let (score, opposition) = merits[bot];
        let byes = match history.byes(bot) {
            0 => String::new(),
            byes => format!(", {}", count(byes, "bye", "byes")),
        };
        let (points, opponents, rounds) = (points(score), points(opposition), game.rounds);
        let result = format!("{points} of {rounds} points (opponents {opponents}){byes}");
        let place = 1 + merits.iter().filter(|&&other| other > merits[bot]).count();
        Placing { place, name: schedule.name(bot).to_owned(), result }
    };
    let mut placings: Vec<_> = (0..bots).map(placing).collect();
    placings.sort_by_key(|placing| placing.place);
    Ok(Some(placings))
}
