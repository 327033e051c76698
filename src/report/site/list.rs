//! Writes the list of matches while the log is read. The list is a script, because a page that is
//! opened from disk can load no other kind of data.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::PathBuf,
};

use anyhow::{Context, Result};
use serde_json::{Number, json};

use super::{
    League,
    details::LogDetails,
    folder::{Folder, Key, cannot_write},
    shortlist::Replays,
    shown,
};
use crate::{games::GameKind, standings::MatchResult};

/// The list holds this many matches. Later matches are listed only if they have a replay.
pub(super) const MAX_LISTED: usize = 100_000;

pub(super) struct List {
    out: BufWriter<File>,
    path: PathBuf,
    rows: usize,
}

/// One match of the list. `Row` in web/list.js describes its JSON.
pub(super) struct Row<'a> {
    pub line: u64,
    pub table: usize,
    pub bots: &'a [usize],
    pub entry: &'a MatchResult<'a>,
    pub upset: Option<f64>,
}

impl Row<'_> {
    pub fn to_json(&self) -> String {
        let Self { line, table, bots, entry, upset } = self;
        let scores = entry.by_seat::<Number>(entry.scores);
        let forfeits = (0..bots.len()).filter_map(|seat| entry.forfeit(seat));
        let forfeits = Vec::from_iter(forfeits.map(|f| (f.seat, shown(f.kind.to_string()))));
        let (upset, round, id) = (u8::from(upset.is_some()), entry.round(), replay_id(entry));
        let row = (line, table, bots, &entry.ranks, scores, forfeits, upset, round, id);
        serde_json::to_string(&row).expect("a row is plain data")
    }
}

/// Returns the id by which `palestra replay` finds the match, if it is safe to paste into a shell.
pub(super) fn replay_id<'a>(entry: &MatchResult<'a>) -> Option<&'a str> {
    let id = entry.id?.get().strip_prefix('"')?.strip_suffix('"')?;
    let is_plain = (1..=64).contains(&id.len()) && id.bytes().all(|b| b.is_ascii_alphanumeric());
    let is_ours =
        entry.rules.is_some() || GameKind::ALL.iter().any(|kind| kind.name() == entry.game);
    (is_plain && is_ours && entry.deal.is_some()).then_some(id)
}

impl List {
    pub fn start(folder: &Folder) -> Result<Self> {
        let (file, path) = folder.create("matches.js")?;
        let mut list = Self { out: BufWriter::with_capacity(1 << 16, file), path, rows: 0 };
        list.write("showMatches({\"rows\":[\n")?;
        Ok(list)
    }

    /// Adds a row unless the list is full, and returns whether it did.
    pub fn add(&mut self, row: &Row) -> Result<bool> {
        let has_room = self.rows < MAX_LISTED;
        if has_room {
            self.add_anyway(&row.to_json())?;
        }
        Ok(has_room)
    }

    pub fn add_anyway(&mut self, row: &str) -> Result<()> {
        self.rows += 1;
        self.write(row)?;
        self.write(",\n")
    }

    /// Ends the file, and returns the number of rows.
    pub fn finish(mut self, log: &LogDetails, league: &League, replays: &Replays) -> Result<usize> {
        let bot = |name| json!({ "name": shown(name), "key": Key::of(name) });
        let bots = json!(Vec::from_iter(log.bots.iter().map(|each| bot(each.name))));
        let tables = json!(Vec::from_iter(league.standings.tables.iter().map(|t| shown(&t.title))));
        let replays = serde_json::to_string(replays)?;
        self.write(&format!("],\"bots\":{bots},\"tables\":{tables},\"replays\":{replays}}});\n"))?;
        self.out.flush().with_context(|| cannot_write(&self.path))?;
        Ok(self.rows)
    }

    fn write(&mut self, text: &str) -> Result<()> {
        self.out.write_all(text.as_bytes()).with_context(|| cannot_write(&self.path))
    }
}
