//! Who meets whom, and with which cards. All of it follows from the manifest and the results.
//!
//! A resume works the schedule out again and looks its matches up by id, so neither the seeds nor
//! the choices made here may change between releases.

mod knockout;
mod round_robin;
mod sample;
mod sprt;
mod swiss;
mod swiss_tables;

use std::{fmt, num::ParseIntError, ops::ControlFlow, str::FromStr};

use anyhow::Result;

use crate::{
    record::{GameEntry, Manifest, Pairing, Placing, Plan, Record, Shard},
    seed::Seed,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MatchId(u64);

impl fmt::Display for MatchId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for MatchId {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        u64::from_str_radix(text, 16).map(Self)
    }
}

/// One set of cards, and the matches that are played with it.
pub(super) struct Deal {
    /// Which of the manifest's games.
    pub entry: usize,
    pub round: u64,
    pub leg: u64,
    pub seed: Seed,
    /// Each with the bot of each seat.
    pub matches: Vec<(MatchId, Vec<usize>)>,
}

pub(super) type Deals<'a> = &'a mut (dyn Iterator<Item = Deal> + Send);

/// Takes the ranks of a deal's matches, in whatever order the deals end. It may end the batch.
pub(super) type Judge<'a> = &'a mut (dyn FnMut(&Deal, &[Vec<u32>]) -> ControlFlow<()> + Send);

/// Where deals get their results.
pub(super) trait Venue {
    /// Returns once the batch is done, or with `Break` once the schedule cannot go on.
    fn play<'q>(&mut self, deals: Deals<'q>, judge: Judge<'q>) -> Result<ControlFlow<()>>;

    /// Whether, after `round`, no rating's error is over `goal`.
    fn is_precise(&mut self, round: u64, goal: f64) -> Result<bool>;
}

pub(crate) struct Schedule<'a> {
    manifest: &'a Manifest,
    /// By game entry. It does not depend on the entry's place in the file.
    seeds: Vec<Seed>,
}

/// Which of a table's deals, where a round has several.
#[derive(Clone, Copy)]
struct Occasion {
    entry: usize,
    round: u64,
    leg: u64,
}

impl<'a> Schedule<'a> {
    pub fn new(manifest: &'a Manifest) -> Self {
        let games = &manifest.plan.games;
        let seed = |(index, entry): (usize, &GameEntry)| {
            let twins = games[..index].iter().filter(|other| other.deals_like(entry)).count();
            let key = serde_json::json!([
                entry.game,
                entry.players,
                entry.options,
                entry.opening_plies,
                twins
            ]);
            manifest.seed.derive("entry", &[key.to_string().as_bytes()])
        };
        Self { manifest, seeds: games.iter().enumerate().map(seed).collect() }
    }

    /// Plays until the end or until the venue breaks off. Where the format has placings, returns
    /// those of the games that are finished.
    pub(super) fn play(&self, venue: &mut dyn Venue) -> Result<Vec<Vec<Placing>>> {
        let event = match self.manifest.plan.pairing {
            Pairing::RoundRobin | Pairing::Gauntlet => {
                return self.round_robin(venue).map(|_| Vec::new());
            }
            Pairing::Sprt => return venue.play(&mut self.trials(), &mut go_on).map(|_| Vec::new()),
            Pairing::Swiss => Self::swiss,
            Pairing::Knockout => Self::knockout,
        };
        (0..self.seeds.len()).map_while(|entry| event(self, entry, venue).transpose()).collect()
    }

    /// Whether this league gives the record's id and deal to its game, round and bots.
    pub fn has_dealt(&self, record: &Record) -> bool {
        let Manifest { plan, bots, .. } = self.manifest;
        let seated = || record.bots.iter().map(String::as_str);
        let mut table: Vec<_> = seated().collect();
        table.sort_unstable();
        if plan.pairing == Pairing::Sprt && table.len() > 2 {
            table = bots.iter().take(2).map(|bot| bot.name.as_str()).collect();
        }
        plan.games.iter().enumerate().any(|(entry, game)| {
            let occasion = Occasion { entry, round: record.round.unwrap_or(0), leg: record.leg };
            (game.game.name(), &game.options, game.opening_plies)
                == (&record.game, &record.options, record.opening_plies)
                && self.named_seed("match", occasion, seated()).label() == record.id
                && self.named_seed("deal", occasion, table.iter().copied()) == record.seed
        })
    }

    fn name(&self, bot: usize) -> &str {
        &self.manifest.bots[bot].name
    }

    /// A table's deal in each rotation of its seats.
    fn deal(&self, occasion: Occasion, mut table: Vec<usize>) -> Deal {
        table.sort_by_key(|&bot| self.name(bot));
        let seed = self.seed("deal", occasion, &table);
        // Rotations keep who follows whom, so the rounds go through all of those orders in turn.
        let mut order = occasion.round - 1 + occasion.leg;
        for seat in 1..table.len() {
            let choices = (table.len() - seat) as u64;
            table[seat..=seat + (order % choices) as usize].rotate_right(1);
            order /= choices;
        }
        self.deal_to(occasion, seed, rotations(table))
    }

    fn deal_to(
        &self,
        occasion: Occasion,
        seed: Seed,
        seatings: impl Iterator<Item = Vec<usize>>,
    ) -> Deal {
        let with_id = |seating: Vec<usize>| {
            (MatchId(self.seed("match", occasion, &seating).bits() as u64), seating)
        };
        Deal {
            entry: occasion.entry,
            round: occasion.round,
            leg: occasion.leg,
            seed,
            matches: seatings.map(with_id).collect(),
        }
    }

    fn seed(&self, label: &str, occasion: Occasion, bots: &[usize]) -> Seed {
        self.named_seed(label, occasion, bots.iter().map(|&bot| self.name(bot)))
    }

    fn named_seed<'n>(
        &self,
        label: &str,
        occasion: Occasion,
        names: impl Iterator<Item = &'n str>,
    ) -> Seed {
        let Occasion { entry, round, leg } = occasion;
        let (round, leg) = (round.to_le_bytes(), leg.to_le_bytes());
        let names = names.map(|name| name.as_bytes());
        self.seeds[entry]
            .derive(label, &[&round[..], &leg].into_iter().chain(names).collect::<Vec<_>>())
    }
}

fn rotations(table: Vec<usize>) -> impl Iterator<Item = Vec<usize>> {
    (0..table.len()).map(move |turn| [&table[turn..], &table[..turn]].concat())
}

fn go_on(_: &Deal, _: &[Vec<u32>]) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

/// What each bot made of a deal, in half points: two for each opponent beaten, one for each tied.
fn half_points(deal: &Deal, results: &[Vec<u32>]) -> Vec<(usize, u64)> {
    let earned = |bot: usize| {
        let seats = deal.matches.iter().zip(results).flat_map(|((_, seating), ranks)| {
            let own = seating.iter().position(|&seated| seated == bot).map(|seat| ranks[seat]);
            seating
                .iter()
                .zip(ranks)
                .filter(move |&(&other, _)| other != bot)
                .map(move |(_, &rank)| Some(rank).cmp(&own))
        });
        seats.map(|outcome| (outcome as i64 + 1) as u64).sum()
    };
    deal.matches[0].1.iter().map(|&bot| (bot, earned(bot))).collect()
}

/// How many matches `bots` bots play of the plan's game `entry`, without a knockout's tie-breaks.
pub(crate) fn match_count(plan: &Plan, bots: usize, entry: usize, shard: Option<Shard>) -> u128 {
    let GameEntry { players, rounds, .. } = plan.games[entry];
    let (seats, rounds) = (players as u128, u128::from(rounds));
    match plan.pairing {
        Pairing::RoundRobin | Pairing::Gauntlet => {
            round_robin::deal_count(plan, bots, entry, shard) * seats
        }
        Pairing::Swiss => (bots / players) as u128 * rounds * seats,
        Pairing::Knockout => (bots as u128).saturating_sub(1) * rounds * seats,
        Pairing::Sprt => rounds * u128::from(matches_per_trial(players)),
    }
}

/// In an SPRT, a deal is played twice head to head; otherwise NEW and OLD each play it from every seat.
pub(crate) fn matches_per_trial(players: usize) -> u64 {
    if players == 2 { 2 } else { 2 * players as u64 }
}
