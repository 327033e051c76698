//! In a Swiss, each round seats bots with similar scores together.

use std::{cmp::Reverse, collections::VecDeque, ops::ControlFlow};

use anyhow::Result;

use super::{
    Format, FormatKey,
    event::{Event, FinishedMatch, Meeting, Round, Side},
    swiss_tables::History,
};
use crate::{
    seed::Rng,
    standings::Placing,
    text::count,
    tournament::{
        Plan, Shard,
        book::BookTurn,
        schedule::{DealPlayer, DealSlot, Schedule, half_points},
    },
};

/// An event keeps this many of its latest rounds.
const KEPT_ROUNDS: usize = 50;

pub(super) struct Swiss;

impl Format for Swiss {
    fn play(&self, schedule: &Schedule, player: &mut dyn DealPlayer) -> Result<Vec<Event>> {
        let mut events = Vec::from_iter(schedule.seeds.iter().map(|_| Event::default()));
        for (entry, event) in events.iter_mut().enumerate() {
            *event = play_game(schedule, entry, player)?;
            if event.placings.is_empty() {
                break;
            }
        }
        Ok(events)
    }

    fn match_count(&self, plan: &Plan, bots: &[&str], entry: usize, _: Option<Shard>) -> u128 {
        let game = &plan.games[entry];
        (bots.len() / game.players * game.players) as u128 * u128::from(game.rounds)
    }

    fn has_events(&self) -> bool {
        true
    }

    fn own_keys(&self) -> &[FormatKey] {
        &[FormatKey::SameDeals]
    }

    /// With fewer rounds than were played, the placings would leave out matches that the log holds.
    fn may_change_rounds(&self, old: u64, new: u64, last_round: u64) -> bool {
        new >= old.min(last_round)
    }
}

/// Plays the game number `entry`, until its end or until `player` stops.
fn play_game(schedule: &Schedule, entry: usize, player: &mut dyn DealPlayer) -> Result<Event> {
    let (game, bots) = (&schedule.settings.plan.games[entry], schedule.settings.bots.len());
    // A deal is worth one point to a bot that beats everyone in every rotation.
    let point = 2 * (game.players * (game.players - 1)) as u64;
    let points = |units: u64| (units as f64 / point as f64 * 100.0).round() / 100.0;
    let mut rng = Rng::new(schedule.seeds[entry].derive("swiss", &[]));
    let mut lots: Vec<_> = (0..bots).collect();
    rng.shuffle(&mut lots);

    let mut scores = vec![0; bots];
    let mut history = History::new(bots, game.players);
    let mut rounds = VecDeque::new();
    for round in 1..=game.rounds {
        let mut order = lots.clone();
        order.sort_by_key(|&bot| Reverse(scores[bot]));
        let (tables, byes) = history.seat(order, &mut rng);
        let before = scores.clone();
        byes.iter().for_each(|&bot| scores[bot] += point / 2);
        let first = u128::from(round - 1) * tables.len() as u128;
        let mut deals = tables.iter().cloned().zip(first..).map(|(table, number)| {
            schedule.numbered_deal(
                DealSlot { entry, round, leg: 0 },
                table,
                BookTurn { number, cycle: 1 },
            )
        });
        // Each bot of a finished deal has that deal's matches here.
        let mut matches = Vec::from_iter((0..bots).map(|_| Vec::new()));
        let played = player.play(&mut deals, &mut |deal, results| {
            for (bot, earned) in half_points(deal, results) {
                scores[bot] += earned;
                matches[bot].extend(FinishedMatch::all_of(deal, results));
            }
            ControlFlow::Continue(())
        })?;

        let earned = |bot: usize| scores[bot] - before[bot];
        let meeting = |table: &[usize]| {
            let matches = std::mem::take(&mut matches[table[0]]);
            let is_beaten_by = |bot, other| other == bot || earned(other) < earned(bot);
            let side = |&bot: &usize| Side {
                bot: Some(bot),
                points: points(earned(bot)),
                total: Some(points(scores[bot])),
                has_won: !matches.is_empty() && table.iter().all(|&it| is_beaten_by(bot, it)),
            };
            let is_over = table.len() == 1 || !matches.is_empty();
            Meeting { sides: table.iter().map(side).collect(), matches, is_over }
        };
        let meetings = tables.iter().map(Vec::as_slice).chain(byes.chunks(1)).map(meeting);
        rounds.push_back(Round { number: round, meetings: meetings.collect() });
        if rounds.len() > KEPT_ROUNDS {
            rounds.pop_front();
        }
        if played.is_break() {
            return Ok(Event { rounds: rounds.into(), placings: Vec::new() });
        }
    }

    let opposition = |bot: usize| {
        (0..bots).map(|other| u64::from(history.meetings(bot, other)) * scores[other]).sum::<u64>()
    };
    let merits: Vec<_> = (0..bots).map(|bot| (scores[bot], opposition(bot))).collect();
    let placing = |bot: usize| {
        let (score, opposition) = merits[bot];
        let byes = match history.byes(bot) {
            0 => String::new(),
            byes => format!(", {}", count(byes, "bye", "byes")),
        };
        let (points, opponents, rounds) = (points(score), points(opposition), game.rounds);
        let result =
            format!("{points} of {rounds} points{byes}; its opponents scored {opponents} in all");
        let place = 1 + merits.iter().filter(|&&other| other > merits[bot]).count();
        Placing { place, name: schedule.name(bot).to_owned(), result }
    };
    let mut placings: Vec<_> = (0..bots).map(placing).collect();
    placings.sort_by_key(|placing| placing.place);
    Ok(Event { rounds: rounds.into(), placings })
}
