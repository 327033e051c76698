//! A schedule says who meets whom, and with which cards. It follows from the settings and the results.
//!
//! A resume works the schedule out again and looks its matches up by id, so neither the seeds nor
//! the choices made here may change between releases.

use std::{fmt, num::ParseIntError, ops::ControlFlow, path::PathBuf, str::FromStr};

use anyhow::Result;

use super::{Event, GameEntry, Settings, book::BookTurn};
use crate::{protocol::Params, record::Record, roster::BotEntry, seed::Seed};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct MatchId(u64);

impl MatchId {
    pub(super) fn of(seed: Seed) -> Self {
        Self(seed.bits() as u64)
    }
}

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
    /// This is the game's index in the plan.
    pub entry: usize,
    pub round: u64,
    pub leg: u64,
    pub seed: Seed,
    /// Each match has its id and the bot of each seat.
    pub matches: Vec<(MatchId, Vec<usize>)>,
    pub book_turn: BookTurn,
    /// A tuner gives each bot its parameters here. Otherwise the bots have their own.
    pub params: Vec<Params>,
}

impl Deal {
    /// A graded deal has this in place of a round, and its matches are logged without one.
    pub const GRADED_ROUND: u64 = 0;

    pub fn is_graded(&self) -> bool {
        self.round == Self::GRADED_ROUND
    }
}

pub(crate) type Deals<'a> = &'a mut (dyn Iterator<Item = Deal> + Send);

/// This is called with the ranks of a deal's matches, in whatever order the deals end. It may end
/// the batch.
pub(crate) type OnDealEnd<'a> = &'a mut (dyn FnMut(&Deal, &[Vec<u32>]) -> ControlFlow<()> + Send);

/// Something that finds the results of deals, by playing them or by looking them up in a log.
pub(crate) trait DealPlayer {
    /// Returns once the batch is done, or with `Break` once the schedule cannot go on.
    fn play(&mut self, deals: Deals, on_deal_end: OnDealEnd) -> Result<ControlFlow<()>>;

    /// Says whether, after `round`, no rating's error is over `goal`.
    fn is_precise(&mut self, round: u64, goal: f64) -> Result<bool>;

    /// Returns the path of the log, which then holds every match so far. It is `None` if this
    /// player plays no new matches.
    fn log(&mut self) -> Result<Option<PathBuf>>;
}

pub(crate) struct Schedule<'a> {
    pub(super) settings: &'a Settings,
    /// Each game has a seed, which does not depend on the game's place in the file.
    pub(super) seeds: Vec<Seed>,
}

/// A deal's place in the schedule. The leg tells apart one table's deals in one round.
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
            let GameEntry { game, players, options, opening_plies, .. } = entry;
            let twins = settings.plan.earlier_twins(index);
            let key = serde_json::json!([game, players, options, opening_plies, twins]);
            settings.seed.derive("entry", &[key.to_string().as_bytes()])
        };
        Self { settings, seeds: games.iter().enumerate().map(seed).collect() }
    }

    /// Returns the seed of the plan's game number `entry`.
    pub fn game_seed(&self, entry: usize) -> Seed {
        self.seeds[entry]
    }

    /// Plays until the end, or until `player` stops. Where the format has events, returns them.
    pub(crate) fn play(&self, player: &mut dyn DealPlayer) -> Result<Vec<Event>> {
        let mut graded = self.settings.graded_tables().map(|it| self.graded_deal(it)).peekable();
        if graded.peek().is_some() && player.play(&mut graded, &mut ignore_results)?.is_break() {
            return Ok(Vec::new());
        }
        self.settings.plan.format.play(self, player)
    }

    /// Returns the number of the plan's game that gives the record its id and deal, if one does.
    /// `renamed` has the bots, playing or not, that have had another name.
    pub fn entry_of(&self, record: &Record, renamed: &[&BotEntry]) -> Option<usize> {
        let plan = &self.settings.plan;
        let seated = Vec::from_iter(record.bots.iter().map(|name| {
            renamed
                .iter()
                .find(|bot| bot.name == *name)
                .map_or(name.as_str(), |bot| bot.schedule_name())
        }));
        let mut table = seated.clone();
        table.sort_unstable();
        let table = plan.format.deal_names(self.settings, table);
        plan.games.iter().enumerate().position(|(entry, game)| {
            let slot = DealSlot { entry, round: record.round.unwrap_or(0), leg: record.leg };
            let (seed, id) = match record.round {
                None => self.graded_seeds(entry, record.leg, &seated),
                Some(_) => {
                    (self.seed_of_deal(slot, &table), self.seed_of_names("match", slot, &seated))
                }
            };
            // A book, which is not at hand here, adds plies and may choose the cards.
            let has_its_opening = match game.openings {
                Some(_) => {
                    record.opening_line.is_some() && seed.derive("name", &[]).label() == record.deal
                }
                None => (game.opening_plies, seed) == (record.opening_plies, record.seed),
            };
            (&game.game, &game.options, game.max_plies)
                == (&record.game, &record.options, record.max_plies)
                && id.label() == record.id
                && has_its_opening
        })
    }

    pub(super) fn name(&self, bot: usize) -> &str {
        &self.settings.bots[bot].name
    }

    /// Returns a table's deal, with a match for each rotation of its seats.
    pub(super) fn deal(&self, slot: DealSlot, mut table: Vec<usize>) -> Deal {
        table = self.sorted(table);
        let names = table.iter().map(|&bot| self.settings.bots[bot].schedule_name());
        let seed = self.seed_of_deal(slot, &Vec::from_iter(names));
        // Rotations keep who follows whom, so the rounds go through all of those orders in turn.
        let mut order = slot.round - 1 + slot.leg;
        for seat in 1..table.len() {
            let choices = (table.len() - seat) as u64;
            table[seat..=seat + (order % choices) as usize].rotate_right(1);
            order /= choices;
        }
        self.deal_to(slot, seed, rotations(&table))
    }

    /// Works like [`Self::deal`], for a format that has several deals in a round.
    pub(super) fn numbered_deal(
        &self,
        slot: DealSlot,
        table: Vec<usize>,
        book_turn: BookTurn,
    ) -> Deal {
        let deal = self.deal(slot, table);
        if self.settings.plan.games[slot.entry].same_deals {
            deal
        } else {
            Deal { book_turn, ..deal }
        }
    }

    /// Puts a table in the order that its deal's seed is made from.
    pub(super) fn sorted(&self, mut table: Vec<usize>) -> Vec<usize> {
        table.sort_by_key(|&bot| self.settings.bots[bot].schedule_name());
        table
    }

    /// Returns a deal that has one match for each of the `seatings`.
    pub(super) fn deal_to(&self, slot: DealSlot, seed: Seed, seatings: Vec<Vec<usize>>) -> Deal {
        let with_id =
            |seating: Vec<usize>| (MatchId::of(self.seed("match", slot, &seating)), seating);
        let DealSlot { entry, round, leg } = slot;
        let matches = seatings.into_iter().map(with_id).collect();
        let book_turn = BookTurn { number: round.saturating_sub(1).into(), cycle: 1 };
        Deal { entry, round, leg, seed, matches, book_turn, params: Vec::new() }
    }

    pub(super) fn seed(&self, label: &str, slot: DealSlot, bots: &[usize]) -> Seed {
        let names = bots.iter().map(|&bot| self.settings.bots[bot].schedule_name());
        self.seed_of_names(label, slot, &Vec::from_iter(names))
    }

    fn seed_of_deal(&self, slot: DealSlot, table: &[&str]) -> Seed {
        if self.settings.plan.games[slot.entry].same_deals {
            return self.seed_of_names("deal", DealSlot { leg: 0, ..slot }, &[]);
        }
        self.seed_of_names("deal", slot, table)
    }

    pub(super) fn seed_of_names(&self, label: &str, slot: DealSlot, names: &[&str]) -> Seed {
        let (round, leg) = (slot.round.to_le_bytes(), slot.leg.to_le_bytes());
        let parts = [&round[..], &leg].into_iter().chain(names.iter().map(|name| name.as_bytes()));
        self.seeds[slot.entry].derive(label, &Vec::from_iter(parts))
    }
}

pub(super) fn rotations(table: &[usize]) -> Vec<Vec<usize>> {
    (0..table.len()).map(|turn| [&table[turn..], &table[..turn]].concat()).collect()
}

pub(super) fn ignore_results(_: &Deal, _: &[Vec<u32>]) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

/// Scores a deal for each bot: two half points for each opponent beaten, and one for each tied.
pub(super) fn half_points(deal: &Deal, results: &[Vec<u32>]) -> Vec<(usize, u64)> {
    let earned = |bot: usize| {
        let seats = deal.matches.iter().zip(results).flat_map(|((_, seating), ranks)| {
            let own = seating.iter().position(|&seated| seated == bot).map(|seat| ranks[seat]);
            let others = seating.iter().zip(ranks).filter(move |&(&other, _)| other != bot);
            others.map(move |(_, &rank)| Some(rank).cmp(&own))
        });
        seats.map(|outcome| (outcome as i64 + 1) as u64).sum()
    };
    deal.matches[0].1.iter().map(|&bot| (bot, earned(bot))).collect()
}
