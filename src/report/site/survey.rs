//! One pass over the log, for all that the pages need and the standings do not hold.

use std::{
    cmp::Ordering,
    collections::{BTreeMap, HashMap},
    path::Path,
};

use anyhow::Result;

use super::{
    League,
    folder::Folder,
    list::{List, Row, replay_id},
    shortlist::{Claim, Shortlist},
};
use crate::{
    record::{Forfeit, ValueHash},
    standings::{HeadToHead, MAX_CROSSTABLE_BOTS, MatchReader, MatchResult, Table},
};

/// The most bots in a heat map.
pub(super) const HEAT_MAP_BOTS: usize = 50;

/// In a table too large for a crosstable, a bot's page has the opponents this near in rank.
pub(super) const NEIGHBORS: usize = 10;

/// A smaller gap in ratings makes a win no surprise.
const UPSET_ELO: f64 = 100.0;

/// The most forfeits that a bot's page spells out.
const MAX_FAULTS: usize = 20;

pub(super) struct Survey<'a> {
    /// By name, over all tables.
    pub bots: Vec<Bot<'a>>,
    pub tables: Vec<Field<'a>>,
}

#[derive(Default)]
pub(super) struct Bot<'a> {
    pub name: &'a str,
    /// Each table that it is in, and its place there.
    pub places: Vec<(usize, usize)>,
    pub forfeits: usize,
    /// The first of them.
    pub faults: Vec<Fault>,
}

pub(super) struct Fault {
    pub line: u64,
    pub table: usize,
    pub id: Option<String>,
    pub forfeit: Forfeit,
}

/// A table's bots, which go by their places in it.
pub(super) struct Field<'a> {
    pub table: &'a Table,
    /// Each name's place, and its number in the survey.
    names: HashMap<&'a str, (usize, usize)>,
    /// A square of the pairs that have met.
    met: Vec<bool>,
    /// Of the pairs that a page shows, in a table with no crosstable.
    meetings: HashMap<[usize; 2], HeadToHead>,
    /// By place: the most thinking in one match.
    pub longest_us: Vec<Option<u64>>,
}

impl<'a> Survey<'a> {
    pub fn read(dir: &Path, league: &League<'a>, out: &Folder) -> Result<(Self, List, Shortlist)> {
        let mut survey = Self::new(&league.standings.tables);
        let mut list = List::start(out)?;
        let mut shortlist = Shortlist::new(league);
        let mut tables = HashMap::new();
        MatchReader::default().read(&[dir.to_owned()], |line, entry| {
            // A league that is still running can have gained a table or a bot since the standings.
            let table = *tables.entry(entry.table()).or_insert_with(|| survey.table_of(entry));
            let Some(table) = table else { return Ok(()) };
            let field = &mut survey.tables[table];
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
                let bot = &mut survey.bots[bot];
                if !forfeit.benched {
                    earlier_forfeits = Some(bot.forfeits);
                }
                bot.forfeits += 1;
                if bot.faults.len() < MAX_FAULTS {
                    let detail = league.options.cause(&forfeit.detail);
                    let (id, forfeit) =
                        (id.map(String::from), Forfeit { detail, ..forfeit.clone() });
                    bot.faults.push(Fault { line: line.number, table, id, forfeit });
                }
            }

            let row = Row { line: line.number, table, bots: &bots, entry, upset };
            let is_listed = list.add(&row)?;
            if entry.id.is_some() && entry.deal.is_some() {
                let claim = match (is_new_pairing, earlier_forfeits, upset) {
                    (true, ..) => Claim::Pairing { places: places.iter().sum() },
                    (_, Some(earlier), _) => Claim::Forfeit { earlier },
                    (.., Some(gap)) => Claim::upset(gap),
                    _ => Claim::Other,
                };
                shortlist.offer(claim, line, || (!is_listed).then(|| row.to_json()));
            }
            Ok(())
        })?;
        Ok((survey, list, shortlist))
    }

    fn new(tables: &'a [Table]) -> Self {
        let mut bots = BTreeMap::<&str, Bot>::new();
        for (number, table) in tables.iter().enumerate() {
            for (place, bot) in table.bots.iter().enumerate() {
                let new = || Bot { name: &bot.name, ..Bot::default() };
                bots.entry(&bot.name).or_insert_with(new).places.push((number, place));
            }
        }
        let mut tables = Vec::from_iter(tables.iter().map(Field::new));
        for (number, bot) in bots.values().enumerate() {
            for &(table, place) in &bot.places {
                tables[table].names.insert(bot.name, (place, number));
            }
        }
        Self { bots: bots.into_values().collect(), tables }
    }

    fn table_of(&self, entry: &MatchResult) -> Option<usize> {
        let options = ValueHash::of_json(entry.options());
        self.tables.iter().position(|Field { table, .. }| {
            (table.game.as_str(), table.players) == (&entry.game, entry.bots.len())
                && serde_json::to_string(&table.options)
                    .is_ok_and(|text| ValueHash::of_json(&text) == options)
        })
    }
}

impl<'a> Field<'a> {
    fn new(table: &'a Table) -> Self {
        let bots = table.bots.len();
        Self {
            table,
            names: HashMap::new(),
            met: vec![false; bots * bots],
            meetings: HashMap::new(),
            longest_us: vec![None; bots],
        }
    }

    /// Returns whether two of the match's bots meet for the first time.
    fn add(&mut self, entry: &MatchResult, places: &[usize]) -> bool {
        for (&place, us) in places.iter().zip(entry.by_seat::<u64>(entry.think_us)) {
            self.longest_us[place] = self.longest_us[place].max(Some(us));
        }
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

    /// By how much a sole winner is rated below the best bot that it beat.
    fn upset(&self, entry: &MatchResult, places: &[usize]) -> Option<f64> {
        let mut firsts = places.iter().zip(&entry.ranks).filter(|&(_, &rank)| rank == 1);
        let (Some((&winner, _)), None) = (firsts.next(), firsts.next()) else { return None };
        let (winner, best) = (&self.table.bots[winner], &self.table.bots[*places.iter().min()?]);
        let gap = best.elo - winner.elo;
        (gap >= UPSET_ELO && best.pool == winner.pool).then_some(gap)
    }

    /// How the bot at one place finished against the bot at another.
    pub fn meetings(&self, own: usize, other: usize) -> HeadToHead {
        match &self.table.crosstable {
            Some(rows) => rows[own][other],
            None => self.meetings.get(&[own, other]).copied().unwrap_or_default(),
        }
    }
}
