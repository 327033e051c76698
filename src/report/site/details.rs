//! Collects from the log what the pages need and the standings do not hold. None of it depends on
//! the ratings, so a live report only adds the new matches.

use std::{
    cmp::Ordering,
    collections::{HashMap, HashSet},
};

use anyhow::Result;
use serde_json::json;

use super::{
    League,
    folder::Key,
    info_means::InfoMeans,
    list::{Row, replay_id},
};
use crate::{
    league::Manifest,
    record::{Forfeit, Line, Record, ValueHash},
    standings::{HeadToHead, Heading, MatchResult, Table},
    tournament::{MatchId, Schedule},
};

/// A bot's page gives the causes of at most this many forfeits.
const MAX_SHOWN_FORFEITS: usize = 20;

#[derive(Default)]
pub(super) struct LogDetails {
    /// The league's entrants come first, and then the log's other bots as they appear.
    pub bots: Vec<BotDetails>,
    numbers: HashMap<String, usize>,
    /// The tables are in the order in which they appear.
    pub tables: Vec<TableDetails>,
    table_numbers: HashMap<ValueHash, usize>,
    pub matches: usize,
    /// This many of the matches belong to the schedule as it is now.
    pub scheduled: usize,
    /// These are the graded matches of that schedule.
    graded: HashSet<MatchId>,
}

pub(super) struct BotDetails {
    pub name: String,
    pub key: Key,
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

/// What the log says about one rating table. Bots are given by their indexes in [`LogDetails::bots`].
pub(super) struct TableDetails {
    pub table: ValueHash,
    /// This names the table in addresses, and stays the same when other tables appear.
    pub key: Key,
    pub title: String,
    /// The schedule has this many rounds of the table's game.
    rounds: u64,
    /// Each pair that has met has the wins, draws and losses of the bot with the lower index.
    meetings: HashMap<[u32; 2], [u32; 3]>,
    /// Each bot's longest thinking time in one match.
    pub longest_us: HashMap<usize, u64>,
    pub info: HashMap<usize, InfoMeans>,
}

impl LogDetails {
    pub fn new(league: &League) -> Self {
        let mut log = Self::default();
        let Some(Manifest { settings, .. }) = &league.manifest else { return log };
        for bot in &settings.bots {
            log.add_bot(&bot.name);
        }
        let schedule = Schedule::new(settings);
        let graded = settings.graded_tables().flat_map(|table| schedule.graded_deal(table).matches);
        log.graded = graded.map(|(id, _)| id).collect();
        log
    }

    /// Counts a match, and returns its row for the list.
    pub fn add<'a>(
        &mut self,
        league: &League,
        line: &Line,
        entry: &'a MatchResult<'a>,
    ) -> Result<Row<'a>> {
        let table = self.add_table(league, entry)?;
        let bots = Vec::from_iter(entry.bots.iter().map(|name| self.add_bot(name)));
        let is_new_pairing = self.tables[table].add(league, entry, &bots);
        let mut earlier_forfeits = None;
        for (seat, &bot) in bots.iter().enumerate() {
            let Some(forfeit) = entry.forfeit(seat) else { continue };
            let bot = &mut self.bots[bot];
            if !forfeit.benched {
                earlier_forfeits = Some(bot.forfeits);
            }
            bot.forfeits += 1;
            if bot.first_forfeits.len() < MAX_SHOWN_FORFEITS {
                let detail = league.cause(&forfeit.detail);
                let (id, forfeit) =
                    (replay_id(entry).map(String::from), Forfeit { detail, ..forfeit.clone() });
                bot.first_forfeits.push(ShownForfeit { line: line.number, table, id, forfeit });
            }
        }
        self.matches += 1;
        self.scheduled += usize::from(self.is_scheduled(league, entry, table, &bots));
        let (event, line) = (event_of(league, line), line.number);
        Ok(Row { line, table, bots, entry, event, is_new_pairing, earlier_forfeits })
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    pub fn of_table(&self, table: &Table) -> Option<&TableDetails> {
        self.table_numbers.get(&table.key).map(|&number| &self.tables[number])
    }

    fn add_bot(&mut self, name: &str) -> usize {
        self.number(name).unwrap_or_else(|| {
            self.numbers.insert(name.to_owned(), self.bots.len());
            let (key, name) = (Key::of(name), name.to_owned());
            self.bots.push(BotDetails { name, key, forfeits: 0, first_forfeits: Vec::new() });
            self.bots.len() - 1
        })
    }

    fn add_table(&mut self, league: &League, entry: &MatchResult) -> Result<usize> {
        let table = entry.table();
        if let Some(&number) = self.table_numbers.get(&table) {
            return Ok(number);
        }
        let Heading { game, options, title, seats } = Heading::of(entry)?;
        let key = Key::of(json!([game, seats.len(), options]).to_string());
        let games = league.manifest.iter().flat_map(|manifest| &manifest.settings.plan.games);
        let own_games = games.filter(|it| it.is_rated_as(&game, seats.len(), &options));
        let rounds = own_games.map(|it| it.rounds).max().unwrap_or(0);
        let (meetings, longest_us, info) = Default::default();
        self.table_numbers.insert(table, self.tables.len());
        self.tables.push(TableDetails { table, key, title, rounds, meetings, longest_us, info });
        Ok(self.tables.len() - 1)
    }

    /// A log keeps the matches of withdrawn bots, and of deals that the file no longer asks for.
    fn is_scheduled(
        &self,
        league: &League,
        entry: &MatchResult,
        table: usize,
        bots: &[usize],
    ) -> bool {
        let Some(round) = entry.round() else {
            let id = replay_id(entry).and_then(|id| id.parse().ok());
            return id.is_some_and(|id| self.graded.contains(&id));
        };
        let entrants = league.manifest.as_ref().map_or(0, |manifest| manifest.settings.bots.len());
        round <= self.tables[table].rounds && bots.iter().all(|&bot| bot < entrants)
    }
}

/// Returns the event that a match belongs to, if the league has several.
fn event_of(league: &League, line: &Line) -> Option<usize> {
    let manifest = league.manifest.as_ref()?;
    let plan = &manifest.settings.plan;
    let has_several = plan.format.has_events() && plan.games.len() > 1;
    let record: Record = has_several.then(|| line.parse())?.ok()?;
    Schedule::new(&manifest.settings).entry_of(&record, &Vec::from_iter(manifest.all_bots()))
}

impl TableDetails {
    /// Counts a match, and returns whether two of its bots meet for the first time.
    fn add(&mut self, league: &League, entry: &MatchResult, bots: &[usize]) -> bool {
        for (&bot, us) in bots.iter().zip(entry.by_seat::<u64>(entry.think_us)) {
            let longest = self.longest_us.entry(bot).or_default();
            *longest = us.max(*longest);
        }
        if !league.has_aliases() {
            InfoMeans::add_match(&mut self.info, entry, bots);
        }
        let pairs = self.meetings.len();
        for (&own, own_rank) in bots.iter().zip(&entry.ranks) {
            for (&other, rank) in bots.iter().zip(&entry.ranks).filter(|&(&other, _)| own < other) {
                let [wins, draws, losses] =
                    self.meetings.entry([own as u32, other as u32]).or_default();
                match own_rank.cmp(rank) {
                    Ordering::Less => *wins += 1,
                    Ordering::Equal => *draws += 1,
                    Ordering::Greater => *losses += 1,
                }
            }
        }
        self.meetings.len() > pairs
    }

    /// Returns how one bot did against another.
    pub fn meetings(&self, own: usize, other: usize) -> HeadToHead {
        let pair = [own.min(other) as u32, own.max(other) as u32];
        let mut counts = self.meetings.get(&pair).copied().unwrap_or_default();
        if own > other {
            counts.reverse();
        }
        let [wins, draws, losses] = counts.map(u64::from);
        HeadToHead { wins, draws, losses }
    }
}
