//! Writes a page for each bot, with its results by game, seat and opponent, its time and its forfeits.

use anyhow::Result;
use askama::Template;

use super::{
    League, Site, VERSION,
    details::{BotDetails, TableDetails},
    duration,
    event::EventView,
    folder::{Folder, bot_page, update_of},
    many, percent,
    plot::Axis,
    prose, setup, shown, whole,
};
use crate::{
    analysis::Accuracy,
    report::section::expected,
    standings::{HeadToHead, Placing, Standing, Table},
    text::{listed, printable},
};

/// If a table is too large for a crosstable, a bot's page shows only the opponents within this many
/// places.
const NEIGHBORS: usize = 10;

#[derive(Template)]
#[template(path = "bot.html", config = "src/report/site/askama.toml")]
struct Page<'a> {
    site: &'a Site<'a>,
    league: &'a League<'a>,
    bot: &'a BotDetails,
    placings: Vec<(&'a EventView<'a>, &'a Placing)>,
    games: Vec<Game<'a>>,
    axis: &'a Axis,
    accuracies: Vec<(&'a String, &'a Accuracy)>,
}

/// The bot's place and results in one table.
struct Game<'a> {
    number: usize,
    table: &'a Table,
    details: &'a TableDetails,
    /// This is the bot's index in the log's details.
    bot: usize,
    place: usize,
    standing: &'a Standing,
}

/// Writes the pages of `bots`, which are indexes in the log's details.
pub(super) fn write(
    site: &Site,
    bots: impl Iterator<Item = usize>,
    folder: &mut Folder,
) -> Result<()> {
    let (league, tables, events) = (site.league, &site.standings.tables, EventView::all(site));
    // All pages share one scale, so that they can be compared.
    let axis = &Axis::new(tables.iter().flat_map(|table| &table.bots));
    for index in bots {
        let bot = &site.log.bots[index];
        let games = tables.iter().enumerate().filter_map(|(number, table)| {
            let place = table.bots.iter().position(|standing| standing.name == bot.name)?;
            let (details, standing) = (site.log.of_table(table)?, &table.bots[place]);
            Some(Game { number, table, details, bot: index, place, standing })
        });
        let placings = events.iter().filter_map(|view| {
            Some((view, view.event.placings.iter().find(|placing| placing.name == bot.name)?))
        });
        let (games, placings) = (games.collect(), placings.collect());
        let accuracies = league.accuracies.of(&bot.name);
        let page = Page { site, league, bot, placings, games, axis, accuracies };
        folder.write_page(&bot_page(&bot.name), &page.render()?)?;
    }
    Ok(())
}

impl Page<'_> {
    fn about(&self) -> String {
        let overall = self.site.standings.overall.iter().find_map(|overall| {
            let own = overall.bots.iter().find(|each| each.name == self.bot.name)?;
            let (rank, bots, score) = (own.rank, overall.bots.len(), expected(own.expected_score));
            let rating = format!("{} Elo ({})", whole(own.elo), own.interval);
            Some(format!(
                "Rank {rank} of {bots} by overall rating · expected score {score} · {rating}"
            ))
        });
        let matches = self.games.iter().map(|game| game.standing.matches as usize).sum();
        let entry = self.league.manifest.as_ref().and_then(|manifest| manifest.bot(&self.bot.name));
        let entry = entry.map(|entry| setup::describe(entry, self.league.options.debug));
        let parts = [overall, Some(many(matches, "match", "matches")), entry];
        Vec::from_iter(parts.into_iter().flatten()).join(" · ")
    }

    fn opponents(&self, game: &Game) -> Vec<(&BotDetails, HeadToHead)> {
        let (table, log) = (game.table, self.site.log);
        let is_near = |place: usize| place.abs_diff(game.place) <= NEIGHBORS;
        let bots = table.bots.iter().enumerate();
        bots.filter(|&(place, _)| table.crosstable.is_some() || is_near(place))
            .filter_map(|(_, bot)| log.number(&bot.name))
            .map(|bot| (&log.bots[bot], game.details.meetings(game.bot, bot)))
            .filter(|(_, meetings)| meetings.score().is_some())
            .collect()
    }

    fn has_unbounded_rating(&self) -> bool {
        self.games.iter().any(|game| game.standing.unbounded)
    }
}

impl Game<'_> {
    fn info_means(&self) -> Vec<(&str, String, u64)> {
        self.details.info.get(&self.bot).map(|means| means.rows()).unwrap_or_default()
    }

    /// Returns those of the times that the log records.
    fn times(&self) -> Vec<(&'static str, String)> {
        let times = [
            ("Thinking, mean", self.standing.think_us),
            ("Thinking, most", self.details.longest_us.get(&self.bot).copied()),
            ("Processor, mean", self.standing.cpu_us),
        ];
        times.into_iter().filter_map(|(term, us)| Some((term, duration(us?)))).collect()
    }

    fn forfeits(&self) -> String {
        let kinds = self.standing.forfeit_kinds.iter();
        listed(kinds.map(|(kind, count)| format!("{count} {}", shown(kind.to_string()))))
    }
}
