//! A knockout is a seeded bracket of ties between two bots. A bot's seed is its place in the file.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};

use super::{
    Format, FormatKey,
    event::{Event, FinishedMatch, Meeting, Round, Side},
};
use crate::{
    standings::Placing,
    tournament::{
        Plan, Shard,
        book::BookTurn,
        schedule::{Deal, DealPlayer, DealSlot, Schedule, half_points},
    },
};

/// A level tie goes on one deal at a time. After this many more, the better seed goes through.
const TIE_BREAKS: u64 = 10;

/// A tie is all the deals that two bots play to decide which goes on.
#[derive(Default)]
struct Tie {
    /// The upper side of the bracket comes first. A side has no bot while an earlier tie is
    /// undecided, and a bye has only one side.
    bots: Vec<Option<usize>>,
    half_points: [u64; 2],
    deals: u64,
    matches: Vec<FinishedMatch>,
}

impl Tie {
    /// Returns the two bots, with the better seed first, once both are known.
    fn table(&self) -> Option<Vec<usize>> {
        let &[Some(upper), Some(lower)] = &self.bots[..] else { return None };
        Some(vec![upper.min(lower), upper.max(lower)])
    }

    /// Returns the bot that goes on, once that is decided. A tie has at least `legs` deals.
    fn winner(&self, legs: u64) -> Option<usize> {
        let [upper, lower] = self.half_points;
        match self.bots[..] {
            [bye] => bye,
            _ if self.deals < legs => None,
            _ if upper != lower => self.bots[usize::from(lower > upper)],
            _ => self.table().filter(|_| self.deals == legs + TIE_BREAKS).map(|table| table[0]),
        }
    }

    fn into_meeting(self, legs: u64) -> Meeting {
        let winner = self.winner(legs);
        let side = |(&bot, half_points): (&Option<usize>, u64)| Side {
            bot,
            points: half_points as f64 / 2.0,
            total: None,
            has_won: winner.is_some() && bot == winner,
        };
        let sides = self.bots.iter().zip(self.half_points).map(side).collect();
        Meeting { sides, matches: self.matches, is_over: winner.is_some() }
    }
}

pub(super) struct Knockout;

impl Format for Knockout {
    fn play(&self, schedule: &Schedule, player: &mut dyn DealPlayer) -> Result<Vec<Event>> {
        let mut player = Some(player);
        (0..schedule.seeds.len()).map(|entry| play_game(schedule, entry, &mut player)).collect()
    }

    fn match_count(&self, plan: &Plan, bots: &[&str], entry: usize, _: Option<Shard>) -> u128 {
        2 * (bots.len() as u128).saturating_sub(1) * u128::from(plan.games[entry].rounds)
    }

    fn has_tie_breaks(&self) -> bool {
        true
    }

    fn has_events(&self) -> bool {
        true
    }

    fn own_keys(&self) -> &[FormatKey] {
        &[FormatKey::Seeding]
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

/// Plays the game number `entry`. Once `player` stops, it becomes `None`, and the rest of the bracket
/// is only drawn.
fn play_game(
    schedule: &Schedule,
    entry: usize,
    player: &mut Option<&mut dyn DealPlayer>,
) -> Result<Event> {
    let (bots, legs) = (schedule.settings.bots.len(), schedule.settings.plan.games[entry].rounds);
    let mut field = Vec::from_iter(bracket(bots.next_power_of_two()).into_iter().map(Some));
    let (mut rounds, mut numbers) = (Vec::new(), 0..);
    for round in 1..=u64::from(field.len().ilog2()) {
        // A seed past the last bot is a bye.
        let is_present = |bot: &Option<usize>| bot.is_none_or(|seed| seed < bots);
        let pairs = field.chunks(2).map(|pair| pair.iter().copied().filter(is_present).collect());
        let mut ties: Vec<_> = pairs.map(|bots| Tie { bots, ..Tie::default() }).collect();
        let extra = (legs..legs + TIE_BREAKS).map(|leg| leg..leg + 1);
        for batch in std::iter::once(0..legs).chain(extra) {
            let undecided = ties.iter().filter(|tie| tie.winner(legs).is_none());
            let tables = Vec::from_iter(undecided.filter_map(Tie::table));
            let Some(playing) = player.as_mut().filter(|_| !tables.is_empty()) else { break };
            let seatings =
                batch.flat_map(|leg| tables.iter().map(move |table| (leg, table.clone())));
            let mut deals = seatings.zip(&mut numbers).map(|((leg, table), number)| {
                schedule.numbered_deal(
                    DealSlot { entry, round, leg },
                    table,
                    BookTurn { number, cycle: 1 },
                )
            });
            if playing.play(&mut deals, &mut |deal, it| add_deal(&mut ties, deal, it))?.is_break() {
                *player = None;
            }
        }
        field = ties.iter().map(|tie| tie.winner(legs)).collect();
        let meetings = ties.into_iter().map(|tie| tie.into_meeting(legs)).collect();
        rounds.push(Round { number: round, meetings });
    }
    let has_champion = matches!(field[..], [Some(_)]);
    let placings = if has_champion { placings(schedule, &rounds) } else { Vec::new() };
    Ok(Event { rounds, placings })
}

/// Adds a deal's results to the tie between its two bots.
fn add_deal(ties: &mut [Tie], deal: &Deal, results: &[Vec<u32>]) -> ControlFlow<()> {
    let earned = half_points(deal, results);
    for tie in ties.iter_mut().filter(|tie| tie.bots.contains(&Some(earned[0].0))) {
        for &(bot, half_points) in &earned {
            tie.half_points[usize::from(tie.bots[1] == Some(bot))] += half_points;
        }
        tie.deals += 1;
        tie.matches.extend(FinishedMatch::all_of(deal, results));
    }
    ControlFlow::Continue(())
}

/// Places the bots of a finished knockout. The losers of one round share a place.
fn placings(schedule: &Schedule, rounds: &[Round]) -> Vec<Placing> {
    let name = |side: &Side| side.bot.map_or("", |bot| schedule.name(bot));
    let mut placings = Vec::new();
    for round in rounds {
        for meeting in &round.meetings {
            let [upper, lower] = &meeting.sides[..] else { continue };
            for (own, other) in [(upper, lower), (lower, upper)] {
                let (place, verb) = match (own.has_won, round.meetings.len()) {
                    (true, 1) => (1, "won"),
                    (true, _) => continue,
                    (false, ties) => (ties + 1, "lost"),
                };
                let by_seed = if own.points == other.points { " (by seed)" } else { "" };
                let score = format!("{}–{}{by_seed}", own.points, other.points);
                let result =
                    format!("{verb} the {} {score} against {}", round.stage(), name(other));
                placings.push(Placing { place, name: name(own).to_owned(), result });
            }
        }
    }
    placings.sort_by_key(|placing| placing.place);
    placings
}

/// Orders the seeds so that the best meets the worst, and the best two meet only in the final.
fn bracket(size: usize) -> Vec<usize> {
    match size {
        1 => vec![0],
        _ => bracket(size / 2).into_iter().flat_map(|seed| [seed, size - 1 - seed]).collect(),
    }
}
