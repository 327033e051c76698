//! Writes the list of matches while the log is read. The list is made of scripts, because a page that
//! is opened from disk can load no other kind of data. Its full parts never change, so a live report
//! writes only the last.

use anyhow::Result;
use serde_json::{Map, Number, Value, json};

use super::{
    Site,
    details::{BotDetails, TableDetails},
    folder::{Folder, Key},
    shortlist::UPSET_ELO,
    shown,
};
use crate::standings::{MatchResult, built_in_game};

/// The list holds this many matches. Later matches are listed only if they have a replay.
pub(super) const MAX_LISTED: usize = 100_000;

const ROWS_IN_A_PART: usize = 1000;

#[derive(Default)]
pub(super) struct List {
    /// These are the keys of the full parts.
    parts: Vec<Key>,
    /// This is the JSON of the rows after them, each followed by a comma.
    rest: String,
    pub rows: usize,
}

/// One match of the log. `Row` in web/filters.js describes its JSON.
pub(super) struct Row<'a> {
    pub line: u64,
    pub table: usize,
    pub bots: Vec<usize>,
    pub entry: &'a MatchResult<'a>,
    /// This is set if the league has several events.
    pub event: Option<usize>,
    /// Whether two of the bots meet for the first time.
    pub is_new_pairing: bool,
    /// If a bot was started and forfeited, this counts its earlier forfeits.
    pub earlier_forfeits: Option<usize>,
}

impl Row<'_> {
    pub fn to_json(&self) -> String {
        let Self { line, table, bots, entry, event, .. } = self;
        let scores = entry.by_seat::<Number>(entry.scores);
        let forfeits = (0..bots.len()).filter_map(|seat| entry.forfeit(seat));
        let forfeits = Vec::from_iter(forfeits.map(|f| (f.seat, shown(f.kind.to_string()))));
        let (round, id) = (entry.round(), replay_id(entry));
        let row = (line, table, bots, &entry.ranks, scores, forfeits, round, id, event);
        serde_json::to_string(&row).expect("a row is plain data")
    }
}

/// Returns the id by which `palestra replay` finds the match, if it is safe to paste into a shell.
pub(super) fn replay_id<'a>(entry: &MatchResult<'a>) -> Option<&'a str> {
    let id = entry.id?.get().strip_prefix('"')?.strip_suffix('"')?;
    let is_plain = (1..=64).contains(&id.len()) && id.bytes().all(|b| b.is_ascii_alphanumeric());
    let is_ours = entry.rules.is_some() || built_in_game(&entry.game).is_some();
    (is_plain && is_ours && entry.deal.is_some()).then_some(id)
}

impl List {
    /// Adds a row unless the list is full, and returns whether it did.
    pub fn add(&mut self, row: &Row, folder: &mut Folder) -> Result<bool> {
        if self.rows == MAX_LISTED {
            return Ok(false);
        }
        self.rows += 1;
        self.rest += &row.to_json();
        self.rest += ",\n";
        if self.rows.is_multiple_of(ROWS_IN_A_PART) {
            let key = Key::of(&self.rest);
            let script = format!("addMatches(\"{key}\",[\n{}]);\n", self.rest);
            folder.write(&format!("matches/{key}.js"), &script)?;
            self.parts.push(key);
            self.rest.clear();
        }
        Ok(true)
    }

    /// Writes matches.js. `MatchList` in web/filters.js describes it.
    pub fn write(&self, site: &Site, folder: &mut Folder) -> Result<()> {
        let bot = |bot: &BotDetails| json!({ "name": shown(&bot.name), "key": bot.key });
        let plan = site.league.manifest.as_ref().map(|manifest| &manifest.settings.plan);
        let events = plan.filter(|_| site.events.len() > 1).map(|plan| plan.titles());
        let replays = site.replays.iter().map(|(line, it)| (line.to_string(), json!(it.key)));
        let facts = json!({
            "parts": self.parts,
            "bots": Vec::from_iter(site.log.bots.iter().map(bot)),
            "tables": Vec::from_iter(site.log.tables.iter().map(|table| table_facts(site, table))),
            "events": Vec::from_iter(events.iter().flatten().map(shown)),
            "replays": Map::from_iter(replays),
            "upset_elo": UPSET_ELO,
            "is_latest_first": site.progress.is_live,
        });
        let unlisted = site.replays.values().filter_map(|replay| replay.unlisted.as_deref());
        let unlisted = Vec::from_iter(unlisted).join(",\n");
        folder.write("matches.js", &format!("showMatches({facts},[\n{}{unlisted}]);\n", self.rest))
    }
}

fn table_facts(site: &Site, details: &TableDetails) -> Value {
    let tables = &site.standings.tables;
    let number = tables.iter().position(|table| table.key == details.table);
    let table = number.map(|number| &tables[number]);
    let bots = table.iter().flat_map(|table| &table.bots);
    let elos =
        bots.filter_map(|bot| Some((site.log.number(&bot.name)?.to_string(), bot.elo.into())));
    let title = shown(table.map_or(&details.title, |table| &table.title));
    json!({ "key": details.key, "number": number, "title": title, "elos": Map::from_iter(elos) })
}
