//! Swiss: each round seats bots of like scores together.

use std::{cmp::Reverse, ops::ControlFlow};

use anyhow::Result;

use super::swiss_tables::History;
use crate::tournament::schedule::{DealPlayer, DealSlot, Schedule, half_points};
use crate::{seed::Rng, text::count, tournament::Placing};

impl Schedule<'_> {
    pub(crate) fn swiss(
        &self,
        entry: usize,
        player: &mut dyn DealPlayer,
    ) -> Result<Option<Vec<Placing>>> {
        let (game, bots) = (&self.settings.plan.games[entry], self.settings.bots.len());
        // A deal is worth one point to a bot that beats everyone in every rotation.
        let point = 2 * (game.players * (game.players - 1)) as u64;
        let mut rng = Rng::new(self.seeds[entry].derive("swiss", &[]));
        let mut lots: Vec<_> = (0..bots).collect();
        rng.shuffle(&mut lots);

        let mut scores = vec![0; bots];
        let mut history = History::new(bots, game.players);
        for round in 1..=game.rounds {
            let mut order = lots.clone();
            order.sort_by_key(|&bot| Reverse(scores[bot]));
            let (tables, byes) = history.seat(order, &mut rng);
            byes.into_iter().for_each(|bot| scores[bot] += point / 2);
            let mut deals =
                tables.into_iter().map(|table| self.deal(DealSlot { entry, round, leg: 0 }, table));
            let played = player.play(&mut deals, &mut |deal, results| {
                half_points(deal, results)
                    .into_iter()
                    .for_each(|(bot, earned)| scores[bot] += earned);
                ControlFlow::Continue(())
            })?;
            if played.is_break() {
                return Ok(None);
            }
        }

        let opposition = |bot: usize| {
            (0..bots)
                .map(|other| u64::from(history.meetings(bot, other)) * scores[other])
                .sum::<u64>()
        };
        let merits: Vec<_> = (0..bots).map(|bot| (scores[bot], opposition(bot))).collect();
        let placing = |bot: usize| {
            let points = |units| (units as f64 / point as f64 * 100.0).round() / 100.0;
            let (score, opposition) = merits[bot];
            let byes = match history.byes(bot) {
                0 => String::new(),
                byes => format!(", {}", count(byes, "bye", "byes")),
            };
            Placing {
                place: 1 + merits.iter().filter(|&&other| other > merits[bot]).count(),
                name: self.name(bot).to_owned(),
                result: format!(
                    "{} of {} points (opponents {}){byes}",
                    points(score),
                    game.rounds,
                    points(opposition)
                ),
            }
        };
        let mut placings: Vec<_> = (0..bots).map(placing).collect();
        placings.sort_by_key(|placing| placing.place);
        Ok(Some(placings))
    }
}
