//! Writes the first page, which has the tables, the list of matches and the setup.

use std::path::PathBuf;

use anyhow::Result;
use askama::Template;

use super::{
    League, VERSION, chance,
    details::{HEAT_MAP_BOTS, LogDetails, TableDetails},
    duration,
    folder::{Folder, Key, bot_page},
    list::MAX_LISTED,
    many, percent,
    plot::Axis,
    setup, shown, versions, whole,
};
use crate::{
    report::section::expected,
    standings::Placing,
    standings::{HeadToHead, Overall, Standing, Warning},
    text::printable,
    tournament::GameEntry,
};

#[derive(Template)]
#[template(path = "league.html", config = "src/report/site/askama.toml")]
struct Page<'a> {
    league: &'a League<'a>,
    sections: Vec<Section<'a>>,
    /// Only a Swiss or a knockout has placings.
    placings: Vec<(&'a GameEntry, &'a Vec<Placing>)>,
    bots: usize,
    matches: usize,
    listed: usize,
    replays: usize,
}

struct Section<'a> {
    id: String,
    title: String,
    about: String,
    summary: &'a str,
    warnings: &'a [Warning],
    bots: &'a [Standing],
    axis: Axis,
    /// This holds a game's table and its number. It is `None` for the overall table.
    game: Option<(usize, &'a TableDetails<'a>)>,
}

pub(super) fn write(
    league: &League,
    log: &LogDetails,
    listed: usize,
    replays: usize,
    folder: &Folder,
) -> Result<PathBuf> {
    let overall = league.standings.overall.iter().map(Section::overall);
    let manifest = league.manifest.iter();
    let placings = manifest.flat_map(|m| m.settings.plan.games.iter().zip(&m.outcome.placings));
    let page = Page {
        league,
        sections: overall.chain(log.tables.iter().enumerate().map(Section::of_game)).collect(),
        placings: placings.filter(|(_, placings)| !placings.is_empty()).collect(),
        bots: log.bots.len(),
        matches: league.standings.tables.iter().map(|table| table.matches).sum(),
        listed,
        replays,
    };
    folder.write("index.html", page.render()?)
}

impl Page<'_> {
    fn lineages<'a>(&self, section: &Section<'a>) -> Vec<Vec<&'a Standing>> {
        let manifest = self.league.manifest.as_ref();
        manifest.map(|manifest| versions::lineages(manifest, section.bots)).unwrap_or_default()
    }
}

impl<'a> Section<'a> {
    fn overall(overall: &'a Overall) -> Self {
        Self {
            id: "overall".to_owned(),
            title: "Overall".to_owned(),
            about: overall.method.clone(),
            summary: &overall.summary,
            warnings: &overall.warnings,
            bots: &overall.bots,
            axis: Axis::new(&overall.bots),
            game: None,
        }
    }

    fn of_game((number, field): (usize, &'a TableDetails<'a>)) -> Self {
        let table = field.table;
        Self {
            id: format!("table-{number}"),
            title: shown(&table.title),
            about: many(table.matches, "match", "matches"),
            summary: &table.summary,
            warnings: &table.warnings,
            bots: &table.bots,
            axis: Axis::new(&table.bots),
            game: Some((number, field)),
        }
    }

    /// Tells whether the table needs the columns for pools, forfeits and times.
    fn optional_columns(&self) -> (bool, bool, bool) {
        let any = |test: fn(&Standing) -> bool| self.bots.iter().any(test);
        (any(|bot| bot.pool > 0), any(|bot| bot.forfeits > 0), any(|bot| bot.think_us.is_some()))
    }

    /// Returns the place, key and name of each bot in the heat map.
    fn leaders(&self) -> Vec<(usize, Key, String)> {
        let leaders = self.bots.iter().take(HEAT_MAP_BOTS).enumerate();
        leaders.map(|(place, bot)| (place, Key::of(&bot.name), shown(&bot.name))).collect()
    }
}

/// Returns the shade of a crosstable cell, from 0 for far behind to 6 for far ahead.
fn heat(meetings: HeadToHead) -> u8 {
    (meetings.score().unwrap_or(0.5) * 6.0).round_ties_even() as u8
}

fn signed(elo: &f64) -> String {
    format!("{:+}", whole(*elo))
}
