//! Reads the log once, to collect what the pages need and the standings do not hold.

use std::{
    cmp::{Ordering, Reverse},
    collections::{BTreeMap, HashMap},
};

use anyhow::Result;

use super::{
    League,
    folder::Folder,
    info_means::InfoMeans,
    list::{List, Row, replay_id},
    shortlist::{Priority, Shortlist},
};
use crate::{
    record::Forfeit,
    standings::{HeadToHead, MAX_CROSSTABLE_BOTS, MatchReader, MatchResult, Table},
};

/// A heat map shows at most this many bots.
pub(super) const HEAT_MAP_BOTS: usize = 50;

/// If a table is too large for a crosstable, a bot's page shows only the opponents within this many
/// places.
pub(super) const NEIGHBORS: usize = 10;

/// A win is an upset if the winner is rated at least this much lower.
const UPSET_ELO: f64 = 100.0;

/// A bot's page gives the causes of at most this many forfeits.
const MAX_SHOWN_FORFEITS: usize = 20;

pub(super) struct LogDetails<'a> {
    /// The bots of all tables, sorted by name.
    pub bots: Vec<BotDetails<'a>>,
    pub tables: Vec<TableDetails<'a>>,
}

#[derive(Default)]
pub(super) struct BotDetails<'a> {
    pub name: &'a str,
    /// The index of each table that the bot is in, with its place there.
    pub places: Vec<(usize, usize)>,
    pub forfeits: usize,
    /// The bot's first forfeits, with their causes.
    pub first_forfeits: Vec<ShownForfeit>,
}

pub(super) struct ShownForfeit {
    pub line: u64,
    pub table: usize,
    pub id: Option<String>,
    pub forfeit: Forfeit,
}

/// What the log says about one rating table. Its bots are identified by their places in the table.
pub(super) struct TableDetails<'a> {
    pub table: &'a Table,
    /// For each name, the bot's place in this table and its index in [`LogDetails::bots`].
    names: HashMap<&'a str, (usize, usize)>,
    /// This says whether each pair of bots has met, as a square matrix.
    met: Vec<bool>,
    /// The results of the pairs that a page shows. They are collected only if the table has no
    /// crosstable.
    meetings: HashMap<[usize; 2], HeadToHead>,
    /// Each bot's longest thinking time in one match.
    pub longest_us: Vec<Option<u64>>,
    pub info: Vec<InfoMeans>,
}

impl<'a> LogDetails<'a> {
    pub fn read(league: &League<'a>, out: &Folder) -> Result<(Self, List, Shortlist)> {
        let mut log = Self::new(&league.standings.tables);
        let mut list = List::start(out)?;
        let mut shortlist = Shortlist::new(league);
        let mut tables = HashMap::new();
        MatchReader::default().read(&[league.dir.to_owned()], |line, entry| {
            // A league that is still running can have gained a table or a bot since the standings.
            let table = *tables.entry(entry.table()).or_insert_with(|| log.table_of(entry));
            let Some(table) = table else { return Ok(()) };
            let field = &mut log.tables[table];
            let seated = entry.bots.iter().map(|name| field.names.get(name.as_str()).copied());
            let Some((places, bots)): Option<(Vec<_>, Vec<_>)> = seated.collect() else {
                return Ok(());
            };

            let is_new_pairing = field.add(entry, &places);
            let upset = field.upset(entry, &places);
            let id = replay_id(entry);
            let mut earlier_forfeits = None;
            for (seat, &bot) in bots.iter().enumerate() {
                let Some(forfeit) = entry.forfeit(seat) else { continue };
                let bot = &mut log.bots[bot];
                if !forfeit.benched {
                    earlier_forfeits = Some(bot.forfeits);
                }
                bot.forfeits += 1;
                if bot.first_forfeits.len() < MAX_SHOWN_FORFEITS {
                    let detail = league.options.cause(&forfeit.detail);
                    let (id, forfeit) =
                        (id.map(String::from), Forfeit { detail, ..forfeit.clone() });
                    bot.first_forfeits.push(ShownForfeit { line: line.number, table, id, forfeit });
                }
            }

            let row = Row { line: line.number, table, bots: &bots, entry, upset };
            let is_listed = list.add(&row)?;
            if entry.id.is_some() && entry.deal.is_some() {
                let priority = match (is_new_pairing, earlier_forfeits, upset) {
                    (true, ..) => Priority::Pairing(places.iter().sum()),
                    (_, Some(earlier), _) => Priority::Forfeit(earlier),
                    (.., Some(gap)) => Priority::Upset(Reverse(gap as u32)),
                    _ => Priority::Other,
                };
                shortlist.offer(priority, line, (!is_listed).then_some(&row));
            }
            Ok(())
        })?;
        Ok((log, list, shortlist))
    }

    fn new(tables: &'a [Table]) -> Self {
        let mut bots = BTreeMap::<&str, BotDetails>::new();
        for (number, table) in tables.iter().enumerate() {
            for (place, bot) in table.bots.iter().enumerate() {
                let new = || BotDetails { name: &bot.name, ..BotDetails::default() };
                bots.entry(&bot.name).or_insert_with(new).places.push((number, place));
            }
        }
        let mut tables = Vec::from_iter(tables.iter().map(TableDetails::new));
        for (number, bot) in bots.values().enumerate() {
            for &(table, place) in &bot.places {
                tables[table].names.insert(bot.name, (place, number));
            }
        }
        Self { bots: bots.into_values().collect(), tables }
    }

    fn table_of(&self, entry: &MatchResult) -> Option<usize> {
        self.tables.iter().position(|field| field.table.key == entry.table())
    }
}

impl<'a> TableDetails<'a> {
    fn new(table: &'a Table) -> Self {
        let bots = table.bots.len();
        Self {
            table,
            names: HashMap::new(),
            met: vec![false; bots * bots],
            meetings: HashMap::new(),
            longest_us: vec![None; bots],
            info: vec![InfoMeans::default(); bots],
        }
    }

    /// Counts a match, and returns whether two of its bots meet for the first time.
    fn add(&mut self, entry: &MatchResult, places: &[usize]) -> bool {
        for (&place, us) in places.iter().zip(entry.by_seat::<u64>(entry.think_us)) {
            self.longest_us[place] = self.longest_us[place].max(Some(us));
        }
        InfoMeans::add_match(&mut self.info, entry, places);
        let (bots, mut is_new) = (self.table.bots.len(), false);
        for (&own, own_rank) in places.iter().zip(&entry.ranks) {
            for (&other, rank) in
                places.iter().zip(&entry.ranks).filter(|&(&other, _)| other != own)
            {
                is_new |= !std::mem::replace(&mut self.met[own * bots + other], true);
                let is_shown = own.max(other) < HEAT_MAP_BOTS || own.abs_diff(other) <= NEIGHBORS;
                if bots > MAX_CROSSTABLE_BOTS && is_shown {
                    let meetings = self.meetings.entry([own, other]).or_default();
                    match own_rank.cmp(rank) {
                        Ordering::Less => meetings.wins += 1,
                        Ordering::Equal => meetings.draws += 1,
                        Ordering::Greater => meetings.losses += 1,
                    }
                }
            }
        }
        is_new
    }

    /// If the match is an upset, returns how far its only winner is rated below the best bot that
    /// it beat.
    fn upset(&self, entry: &MatchResult, places: &[usize]) -> Option<f64> {
        let mut firsts = places.iter().zip(&entry.ranks).filter(|&(_, &rank)| rank == 1);
        let (Some((&winner, _)), None) = (firsts.next(), firsts.next()) else { return None };
        let (winner, best) = (&self.table.bots[winner], &self.table.bots[*places.iter().min()?]);
        let gap = best.elo - winner.elo;
        (gap >= UPSET_ELO && best.pool == winner.pool).then_some(gap)
    }

    /// Returns how the bot at one place did against the bot at another.
    pub fn meetings(&self, own: usize, other: usize) -> HeadToHead {
        match &self.table.crosstable {
            Some(rows) => rows[own][other],
            None => self.meetings.get(&[own, other]).copied().unwrap_or_default(),
        }
    }
}
