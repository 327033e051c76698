//! Who meets whom, and with which cards. All of it follows from the settings and the results.
//!
//! A resume works the schedule out again and looks its matches up by id, so neither the seeds nor
//! the choices made here may change between releases.

use std::{fmt, num::ParseIntError, ops::ControlFlow, str::FromStr};

use anyhow::Result;

use super::{FormatKind, GameEntry, Placing, Plan, Settings, Shard, formats::round_robin};
use crate::{record::Record, seed::Seed};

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
pub(crate) struct Deal {
    /// Which of the settings's games.
    pub entry: usize,
    pub round: u64,
    pub leg: u64,
    pub seed: Seed,
    /// Each with the bot of each seat.
    pub matches: Vec<(MatchId, Vec<usize>)>,
}

pub(crate) type Deals<'a> = &'a mut (dyn Iterator<Item = Deal> + Send);

/// Takes the ranks of a deal's matches, in whatever order the deals end. It may end the batch.
pub(crate) type OnDealEnd<'a> = &'a mut (dyn FnMut(&Deal, &[Vec<u32>]) -> ControlFlow<()> + Send);

/// Where deals get their results.
pub(crate) trait DealPlayer {
    /// Returns once the batch is done, or with `Break` once the schedule cannot go on.
    fn play<'q>(&mut self, deals: Deals<'q>, on_deal_end: OnDealEnd<'q>)
    -> Result<ControlFlow<()>>;

    /// Whether, after `round`, no rating's error is over `goal`.
    fn is_precise(&mut self, round: u64, goal: f64) -> Result<bool>;
}

pub(crate) struct Schedule<'a> {
    pub(super) settings: &'a Settings,
    /// By game entry. It does not depend on the entry's place in the file.
    pub(super) seeds: Vec<Seed>,
}

/// Which of a table's deals, where a round has several.
#[derive(Clone, Copy)]
pub(super) struct DealSlot {
    pub entry: usize,
    pub round: u64,
    pub leg: u64,
}

impl<'a> Schedule<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let games = &settings.plan.games;
        let seed = |(index, entry): (usize, &GameEntry)| {
            let twins = games[..index].iter().filter(|other| other.deals_like(entry)).count();
            let key = serde_json::json!([
                entry.game,
                entry.players,
                entry.options,
                entry.opening_plies,
                twins
            ]);
            settings.seed.derive("entry", &[key.to_string().as_bytes()])
        };
        Self { settings, seeds: games.iter().enumerate().map(seed).collect() }
    }

    /// Plays until the end or until the player breaks off. Where the format has placings, returns
    /// those of the games that are finished.
    pub(crate) fn play(&self, player: &mut dyn DealPlayer) -> Result<Vec<Vec<Placing>>> {
        let event = match self.settings.plan.format {
            FormatKind::RoundRobin | FormatKind::Gauntlet => {
                return self.round_robin(player).map(|_| Vec::new());
            }
            FormatKind::Sprt => {
                return player.play(&mut self.trials(), &mut go_on).map(|_| Vec::new());
            }
            FormatKind::Swiss => Self::swiss,
            FormatKind::Knockout => Self::knockout,
        };
        (0..self.seeds.len()).map_while(|entry| event(self, entry, player).transpose()).collect()
    }

    /// Whether this league gives the record's id and deal to its game, round and bots.
    pub fn has_dealt(&self, record: &Record) -> bool {
        let Settings { plan, bots, .. } = self.settings;
        let seated = || record.bots.iter().map(String::as_str);
        let mut table: Vec<_> = seated().collect();
        table.sort_unstable();
        if plan.format == FormatKind::Sprt && table.len() > 2 {
            table = bots.iter().take(2).map(|bot| bot.name.as_str()).collect();
        }
        plan.games.iter().enumerate().any(|(entry, game)| {
            let slot = DealSlot { entry, round: record.round.unwrap_or(0), leg: record.leg };
            (game.game.name(), &game.options, game.opening_plies)
                == (&record.game, &record.options, record.opening_plies)
                && self.named_seed("match", slot, seated()).label() == record.id
                && self.named_seed("deal", slot, table.iter().copied()) == record.seed
        })
    }

    pub(super) fn name(&self, bot: usize) -> &str {
        &self.settings.bots[bot].name
    }

    /// A table's deal in each rotation of its seats.
    pub(super) fn deal(&self, slot: DealSlot, mut table: Vec<usize>) -> Deal {
        table.sort_by_key(|&bot| self.name(bot));
        let seed = self.seed("deal", slot, &table);
        // Rotations keep who follows whom, so the rounds go through all of those orders in turn.
        let mut order = slot.round - 1 + slot.leg;
        for seat in 1..table.len() {
            let choices = (table.len() - seat) as u64;
            table[seat..=seat + (order % choices) as usize].rotate_right(1);
            order /= choices;
        }
        self.deal_to(slot, seed, rotations(table))
    }

    pub(super) fn deal_to(
        &self,
        slot: DealSlot,
        seed: Seed,
        seatings: impl Iterator<Item = Vec<usize>>,
    ) -> Deal {
        let with_id = |seating: Vec<usize>| {
            (MatchId(self.seed("match", slot, &seating).bits() as u64), seating)
        };
        Deal {
            entry: slot.entry,
            round: slot.round,
            leg: slot.leg,
            seed,
            matches: seatings.map(with_id).collect(),
        }
    }

    pub(super) fn seed(&self, label: &str, slot: DealSlot, bots: &[usize]) -> Seed {
        self.named_seed(label, slot, bots.iter().map(|&bot| self.name(bot)))
    }

    fn named_seed<'n>(
        &self,
        label: &str,
        slot: DealSlot,
        names: impl Iterator<Item = &'n str>,
    ) -> Seed {
        let DealSlot { entry, round, leg } = slot;
        let (round, leg) = (round.to_le_bytes(), leg.to_le_bytes());
        let names = names.map(|name| name.as_bytes());
        self.seeds[entry]
            .derive(label, &[&round[..], &leg].into_iter().chain(names).collect::<Vec<_>>())
    }
}

pub(super) fn rotations(table: Vec<usize>) -> impl Iterator<Item = Vec<usize>> {
    (0..table.len()).map(move |turn| [&table[turn..], &table[..turn]].concat())
}

pub(super) fn go_on(_: &Deal, _: &[Vec<u32>]) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

/// What each bot made of a deal, in half points: two for each opponent beaten, one for each tied.
pub(super) fn half_points(deal: &Deal, results: &[Vec<u32>]) -> Vec<(usize, u64)> {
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
    match plan.format {
        FormatKind::RoundRobin | FormatKind::Gauntlet => {
            round_robin::deal_count(plan, bots, entry, shard) * seats
        }
        FormatKind::Swiss => (bots / players) as u128 * rounds * seats,
        FormatKind::Knockout => (bots as u128).saturating_sub(1) * rounds * seats,
        FormatKind::Sprt => rounds * u128::from(matches_per_trial(players)),
    }
}

/// In an SPRT, a deal is played twice head to head; otherwise NEW and OLD each play it from every seat.
pub(crate) fn matches_per_trial(players: usize) -> u64 {
    if players == 2 { 2 } else { 2 * players as u64 }
}
