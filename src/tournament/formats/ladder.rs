//! A ladder has no end of its own. It reads its own log, and plays where the ratings need it most.
//!
//! Each deal of a game is a round of its own. The log alone says how far the ladder has got.

use std::{collections::HashMap, path::Path};

use anyhow::Result;
use serde::Deserialize;

use super::{Event, Format, FormatKey};
use crate::{
    rating::{Results, matchmaking::next_batch},
    record::for_each_line,
    seed::Rng,
    standings::{TableResults, read_results},
    text::listed,
    tournament::{
        Plan, Shard,
        schedule::{Deal, DealPlayer, DealSlot, Schedule, ignore_results},
    },
};

pub(super) struct Ladder;

impl Format for Ladder {
    fn play(&self, schedule: &Schedule, player: &mut dyn DealPlayer) -> Result<Vec<Event>> {
        let Some(log) = player.log()? else { return Ok(Vec::new()) };
        let (mut rounds, mut deals) = resume(schedule, &log)?;
        while player.play(&mut deals.drain(..), &mut ignore_results)?.is_continue() {
            let tables = read_results(player.log()?.as_slice())?;
            let mut hopeless = Vec::new();
            for (entry, round) in rounds.iter_mut().enumerate() {
                deals.extend(next_deals(schedule, entry, &tables, round, &mut hopeless)?);
            }
            if deals.is_empty() {
                explain_the_end(hopeless);
                break;
            }
        }
        Ok(Vec::new())
    }

    fn match_count(&self, _: &Plan, _: &[&str], _: usize, _: Option<Shard>) -> u128 {
        0
    }

    fn is_open_ended(&self) -> bool {
        true
    }

    fn own_keys(&self) -> &[FormatKey] {
        &[FormatKey::UntilError]
    }
}

/// Returns the last round of each game, and the deals that an earlier run has left half played.
fn resume(schedule: &Schedule, log: &Path) -> Result<(Vec<u64>, Vec<Deal>)> {
    #[derive(Deserialize)]
    struct PartialRecord {
        id: String,
        game: String,
        round: Option<u64>,
        bots: Vec<String>,
    }
    let (settings, mut unfinished) = (schedule.settings, HashMap::<_, (usize, Deal)>::new());
    let numbers: HashMap<_, _> = settings.names().into_iter().zip(0..).collect();
    let mut rounds = vec![0; settings.plan.games.len()];
    for_each_line(&[log.to_owned()], |line| {
        let PartialRecord { id, game, round, bots } = line.parse()?;
        let (round, games) = (round.unwrap_or(0), settings.plan.games.iter());
        let seating = bots.iter().map(|name| numbers.get(name.as_str()).copied());
        let Some(seating) = seating.collect::<Option<Vec<usize>>>() else {
            // A retired bot's deals are over, but the book must go on from where they left it.
            let of_its_game = games.zip(&mut rounds).filter(|(entry, _)| entry.game == game);
            of_its_game.for_each(|(_, last)| *last = round.max(*last));
            return Ok(());
        };
        let mut slots = (0..rounds.len()).map(|entry| DealSlot { entry, round, leg: 0 });
        let Some(slot) = slots.find(|&slot| schedule.seed("match", slot, &seating).label() == id)
        else {
            return Ok(());
        };
        rounds[slot.entry] = rounds[slot.entry].max(round);
        let (key, seats) =
            (schedule.seed("deal", slot, &schedule.sorted(seating.clone())), seating.len());
        let (logged, _) =
            unfinished.entry(key).or_insert_with(|| (0, schedule.deal(slot, seating)));
        *logged += 1;
        if *logged == seats {
            unfinished.remove(&key);
        }
        Ok(())
    })?;
    Ok((rounds, unfinished.into_values().map(|(_, deal)| deal).collect()))
}

/// Returns the next deals of one game, which follow the deal of `round`.
fn next_deals(
    schedule: &Schedule,
    entry: usize,
    tables: &[TableResults],
    round: &mut u64,
    hopeless: &mut Vec<String>,
) -> Result<Vec<Deal>> {
    let (plan, bots) = (&schedule.settings.plan, schedule.settings.names());
    let game = &plan.games[entry];
    let table = tables.iter().find(|TableResults { heading, .. }| {
        game.is_rated_as(&heading.game, heading.seats.len(), &heading.options)
    });
    let none = Results::new(game.players);
    let (rated, results) =
        table.map_or((&[][..], &none), |table| (&table.names[..], &table.results));
    if !rated.is_empty() && bots.iter().all(|name| rated.iter().all(|it| it != name)) {
        tracing::warn!(
            "every bot in {} is new or has changed, so their ratings cannot be compared with those \
             of the retired ones; keep one bot as it is, such as a built-in one or a snapshot",
            game.game
        );
    }
    let mut unrated = rated.len()..;
    let number = |name: &&str| rated.iter().position(|it| it == name).or_else(|| unrated.next());
    let numbers = Vec::from_iter(bots.iter().filter_map(number));
    let mut rng = Rng::new(schedule.seeds[entry].derive("ladder", &[&round.to_le_bytes()]));
    let batch = next_batch(results, &numbers, plan.until_error, &mut rng)?;

    let bot = |number: &usize| numbers.iter().position(|it| it == number);
    let named =
        batch.hopeless.iter().filter_map(bot).map(|bot| format!("{} in {}", bots[bot], game.game));
    hopeless.extend(named);
    let deal = |table: &Vec<usize>| {
        *round += 1;
        schedule
            .deal(DealSlot { entry, round: *round, leg: 0 }, table.iter().filter_map(bot).collect())
    };
    Ok(batch.tables.iter().map(deal).collect())
}

fn explain_the_end(hopeless: Vec<String>) {
    if hopeless.is_empty() {
        tracing::info!("every error bar of a bot that still plays is within `until_error`");
    } else {
        tracing::warn!(
            "the error bars of {} are not within `until_error`, and more deals would not help: \
             their results are one-sided, or their matches repeat for lack of openings",
            listed(hopeless)
        );
    }
}
