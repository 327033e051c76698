//! Writes the first page, which has the tables, the list of matches and the setup.

use std::path::PathBuf;

use anyhow::Result;
use askama::Template;

use super::{
    League, Site, VERSION, chance,
    details::{BotDetails, TableDetails},
    duration,
    event::EventView,
    folder::{Folder, bot_page, update_of},
    list::MAX_LISTED,
    many, percent,
    plot::Axis,
    prose, setup, shown, versions, whole,
};
use crate::{
    report::section::expected,
    standings::{HeadToHead, Overall, Standing, Table, Warning},
    text::{listed, printable},
};

pub(super) const PAGE: &str = "index.html";

/// A heat map shows at most this many bots.
const HEAT_MAP_BOTS: usize = 50;

/// The top of the page names at most this many of the entries that were set aside.
const MAX_NAMED_ASIDE: usize = 10;

#[derive(Template)]
#[template(path = "league.html", config = "src/report/site/askama.toml")]
struct Page<'a> {
    site: &'a Site<'a>,
    league: &'a League<'a>,
    events: Vec<EventView<'a>>,
    sections: Vec<Section<'a>>,
}

struct Section<'a> {
    id: String,
    title: String,
    about: String,
    summary: &'a str,
    warnings: &'a [Warning],
    bots: &'a [Standing],
    axis: Axis,
    /// The overall table has no game.
    game: Option<(&'a Table, &'a TableDetails)>,
}

pub(super) fn write(site: &Site, folder: &mut Folder) -> Result<PathBuf> {
    let overall = site.standings.overall.iter().map(Section::overall);
    let tables = site.standings.tables.iter().enumerate();
    let games = tables.filter_map(|(number, table)| {
        Some(Section::of_game(number, table, site.log.of_table(table)?))
    });
    let (events, sections) = (EventView::all(site), overall.chain(games).collect());
    folder.write_page(PAGE, &Page { site, league: site.league, events, sections }.render()?)?;
    Ok(folder.path(PAGE))
}

impl Page<'_> {
    /// Returns the number, the details and the name of each bot in a table's heat map.
    fn leaders(&self, section: &Section) -> Vec<(usize, &BotDetails, String)> {
        let log = self.site.log;
        let leaders =
            section.bots.iter().take(HEAT_MAP_BOTS).filter_map(|bot| log.number(&bot.name));
        leaders.map(|bot| (bot, &log.bots[bot], shown(&log.bots[bot].name))).collect()
    }

    /// Says which entries were set aside, if any were.
    fn set_aside(&self) -> Option<String> {
        let entries = &self.league.manifest.as_ref()?.state.set_aside;
        let subject = match entries.len() {
            0 => return None,
            1..=MAX_NAMED_ASIDE => listed(entries.iter().map(|entry| shown(&entry.name))),
            more => many(more, "entry", "entries"),
        };
        let verb = if entries.len() == 1 { "was" } else { "were" };
        Some(format!("{subject} {verb} set aside, and did not play."))
    }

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

    fn of_game(number: usize, table: &'a Table, details: &'a TableDetails) -> Self {
        Self {
            id: format!("table-{number}"),
            title: shown(&table.title),
            about: many(table.matches, "match", "matches"),
            summary: &table.summary,
            warnings: &table.warnings,
            bots: &table.bots,
            axis: Axis::new(&table.bots),
            game: Some((table, details)),
        }
    }

    fn has_zero_of_scale(&self) -> bool {
        self.bots.iter().any(|bot| bot.interval.is_zero_of_scale)
    }

    /// Tells whether the table needs the columns for pools, forfeits and times.
    fn optional_columns(&self) -> (bool, bool, bool) {
        let any = |test: fn(&Standing) -> bool| self.bots.iter().any(test);
        (any(|bot| bot.pool > 0), any(|bot| bot.forfeits > 0), any(|bot| bot.think_us.is_some()))
    }
}

/// Returns the shade of a crosstable cell, from 0 for far behind to 6 for far ahead.
fn heat(meetings: HeadToHead) -> u8 {
    (meetings.score().unwrap_or(0.5) * 6.0).round_ties_even() as u8
}

fn signed(elo: &f64) -> String {
    format!("{:+}", whole(*elo))
}
