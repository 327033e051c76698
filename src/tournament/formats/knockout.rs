//! A knockout is a seeded bracket of ties between two bots. A bot's seed is its place in the file.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};

use super::{Format, Placing};
use crate::tournament::{
    Plan, Shard,
    book::BookTurn,
    schedule::{Deal, DealPlayer, DealSlot, Schedule, half_points},
};

/// A level tie goes on one deal at a time. After this many more, the better seed goes through.
const TIE_BREAKS: u64 = 10;

/// A tie is all the deals that two bots play to decide which goes on.
struct Tie {
    /// The better seed comes first.
    bots: [usize; 2],
    half_points: [u64; 2],
}

impl Tie {
    fn is_level(&self) -> bool {
        self.half_points[0] == self.half_points[1]
    }

    /// Returns the winner's index in `bots`.
    fn winner(&self) -> usize {
        usize::from(self.half_points[1] > self.half_points[0])
    }

    fn score(&self, side: usize) -> String {
        let [own, other] = [side, 1 - side].map(|side| self.half_points[side] as f64 / 2.0);
        format!("{own}–{other}{}", if self.is_level() { " (by seed)" } else { "" })
    }
}

pub(super) struct Knockout;

impl Format for Knockout {
    fn play(&self, schedule: &Schedule, player: &mut dyn DealPlayer) -> Result<Vec<Vec<Placing>>> {
        let entries = 0..schedule.seeds.len();
        entries.map_while(|entry| play_game(schedule, entry, player).transpose()).collect()
    }

    fn match_count(&self, plan: &Plan, bots: &[&str], entry: usize, _: Option<Shard>) -> u128 {
        2 * (bots.len() as u128).saturating_sub(1) * u128::from(plan.games[entry].rounds)
    }

    fn has_tie_breaks(&self) -> bool {
        true
    }

    fn check(&self, plan: &Plan, _: &[&str]) -> Result<()> {
        ensure!(plan.games.iter().all(|game| game.players == 2), "a knockout is for two players");
        Ok(())
    }

    /// Longer or shorter ties could have other winners.
    fn may_change_rounds(&self, old: u64, new: u64, _: u64) -> bool {
        old == new
    }
}

/// Plays the game number `entry`, and returns its placings unless `player` stops first.
fn play_game(
    schedule: &Schedule,
    entry: usize,
    player: &mut dyn DealPlayer,
) -> Result<Option<Vec<Placing>>> {
    let (bots, legs) = (schedule.settings.bots.len(), schedule.settings.plan.games[entry].rounds);
    let mut field = bracket(bots.next_power_of_two());
    let (mut placings, mut numbers) = (Vec::new(), 0..);
    for round in 1..=u64::from(field.len().ilog2()) {
        let pairs = field.chunks(2).map(|pair| [pair[0].min(pair[1]), pair[0].max(pair[1])]);
        let mut ties: Vec<_> = pairs.map(|bots| Tie { bots, half_points: [0, 0] }).collect();
        let extra = (legs..legs + TIE_BREAKS).map(|leg| leg..leg + 1);
        for legs in std::iter::once(0..legs).chain(extra) {
            let level = ties.iter().filter(|tie| tie.is_level() && tie.bots[1] < bots);
            let tables = Vec::from_iter(level.map(|tie| tie.bots));
            if tables.is_empty() {
                break;
            }
            let seatings =
                legs.flat_map(|leg| tables.iter().map(move |table| (leg, table.to_vec())));
            let mut deals = seatings.zip(&mut numbers).map(|((leg, table), number)| {
                schedule.numbered_deal(
                    DealSlot { entry, round, leg },
                    table,
                    BookTurn { number, cycle: 1 },
                )
            });
            if player.play(&mut deals, &mut |deal, it| add_points(&mut ties, deal, it))?.is_break()
            {
                return Ok(None);
            }
        }

        let stage = match ties.len() {
            1 => "the final".into(),
            2 => "the semifinal".into(),
            4 => "the quarterfinal".into(),
            _ => format!("the round of {}", field.len()),
        };
        // A seed past the last bot is a bye.
        for tie in ties.iter().filter(|tie| tie.bots[1] < bots) {
            let mut place = |side: usize, place, verb| {
                let [name, other] = [side, 1 - side].map(|side| schedule.name(tie.bots[side]));
                let result = format!("{verb} {stage} {} against {other}", tie.score(side));
                placings.push(Placing { place, name: name.to_owned(), result });
            };
            place(1 - tie.winner(), ties.len() + 1, "lost");
            if ties.len() == 1 {
                place(tie.winner(), 1, "won");
            }
        }
        field = ties.iter().map(|tie| tie.bots[tie.winner()]).collect();
    }
    placings.sort_by_key(|placing| placing.place);
    Ok(Some(placings))
}

/// Adds a deal's results to the tie between its two bots.
fn add_points(ties: &mut [Tie], deal: &Deal, results: &[Vec<u32>]) -> ControlFlow<()> {
    for (bot, earned) in half_points(deal, results) {
        let sides = ties.iter_mut().flat_map(|tie| tie.bots.iter().zip(&mut tie.half_points));
        sides.filter(|&(&seated, _)| seated == bot).for_each(|(_, points)| *points += earned);
    }
    ControlFlow::Continue(())
}

/// Orders the seeds so that the best meets the worst, and the best two meet only in the final.
fn bracket(size: usize) -> Vec<usize> {
    match size {
        1 => vec![0],
        _ => bracket(size / 2).into_iter().flat_map(|seed| [seed, size - 1 - seed]).collect(),
    }
}
