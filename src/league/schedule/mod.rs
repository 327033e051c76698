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
    record::{GameEntry, Manifest, Pairing, Placing, Plan, Shard},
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

pub(super) struct Schedule<'a> {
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

    /// Plays it all, and returns each game's placings where the format has its own. `None` if the
    /// venue broke off.
    pub fn play(&self, venue: &mut dyn Venue) -> Result<Option<Vec<Vec<Placing>>>> {
        let entries = 0..self.seeds.len();
        let unplaced = |flow: ControlFlow<()>| flow.is_continue().then(Vec::new);
        match self.manifest.plan.pairing {
            Pairing::RoundRobin | Pairing::Gauntlet => self.round_robin(venue).map(unplaced),
            Pairing::Sprt => venue.play(&mut self.trials(), &mut go_on).map(unplaced),
            Pairing::Swiss => entries.map(|entry| self.swiss(entry, venue)).collect(),
            Pairing::Knockout => entries.map(|entry| self.knockout(entry, venue)).collect(),
        }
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
            seed,
            matches: seatings.map(with_id).collect(),
        }
    }

    fn seed(&self, label: &str, Occasion { entry, round, leg }: Occasion, bots: &[usize]) -> Seed {
        let (round, leg) = (round.to_le_bytes(), leg.to_le_bytes());
        let names = bots.iter().map(|&bot| self.name(bot).as_bytes());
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
        Pairing::Sprt => rounds * if players == 2 { 2 } else { 2 * seats },
    }
}
