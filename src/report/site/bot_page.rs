//! Writes a page for each bot, with its results by game, seat and opponent, its time and its forfeits.

use anyhow::Result;
use askama::Template;

use super::{
    League, VERSION,
    details::{BotDetails, LogDetails, NEIGHBORS, TableDetails},
    duration,
    folder::{Folder, Key, bot_page},
    many, percent,
    plot::Axis,
    setup,
    shortlist::Replays,
    shown, whole,
};
use crate::{
    analysis::{Accuracies, Accuracy},
    report::section::expected,
    standings::{HeadToHead, Standing},
    text::listed,
};

#[derive(Template)]
#[template(path = "bot.html", config = "src/report/site/askama.toml")]
struct Page<'a> {
    league: &'a League<'a>,
    bot: &'a BotDetails<'a>,
    key: Key,
    games: Vec<Game<'a>>,
    axis: &'a Axis,
    replays: &'a Replays,
    accuracies: Vec<(&'a String, &'a Accuracy)>,
}

/// The bot's place and results in one table.
struct Game<'a> {
    number: usize,
    field: &'a TableDetails<'a>,
    place: usize,
    standing: &'a Standing,
}

pub(super) fn write_all(
    league: &League,
    log: &LogDetails,
    replays: &Replays,
    folder: &Folder,
) -> Result<()> {
    // All pages share one scale, so that they can be compared.
    let axis = &Axis::new(league.standings.tables.iter().flat_map(|table| &table.bots));
    let accuracies = Accuracies::read(league.dir, &league.analyses)?;
    for bot in &log.bots {
        let game = |&(number, place): &(usize, usize)| {
            let field = &log.tables[number];
            Game { number, field, place, standing: &field.table.bots[place] }
        };
        let (key, games) = (Key::of(bot.name), bot.places.iter().map(game).collect());
        let page =
            Page { league, bot, key, games, axis, replays, accuracies: accuracies.of(bot.name) };
        folder.write(&bot_page(bot.name), page.render()?)?;
    }
    Ok(())
}

impl Page<'_> {
    fn about(&self) -> String {
        let overall = self.league.standings.overall.iter().find_map(|overall| {
            let own = overall.bots.iter().find(|each| each.name == self.bot.name)?;
            let (rank, bots, score) = (own.rank, overall.bots.len(), expected(own.expected_score));
            let rating = format!("{} Elo ({})", whole(own.elo), own.interval);
            Some(format!("Rank {rank} of {bots} overall · expected score {score} · {rating}"))
        });
        let matches = self.games.iter().map(|game| game.standing.matches as usize).sum();
        let manifest = self.league.manifest.iter();
        let mut entries = manifest.flat_map(|m| m.settings.bots.iter().chain(&m.state.withdrawn));
        let entry = entries.find(|entry| entry.name == self.bot.name);
        let entry = entry.map(|entry| setup::describe(entry, self.league.options.debug));
        let parts = [overall, Some(many(matches, "match", "matches")), entry];
        Vec::from_iter(parts.into_iter().flatten()).join(" · ")
    }
}

impl Game<'_> {
    fn opponents(&self) -> Vec<(&Standing, HeadToHead)> {
        let table = self.field.table;
        let is_near = |place: usize| place.abs_diff(self.place) <= NEIGHBORS;
        let bots = table.bots.iter().enumerate();
        bots.filter(|&(place, _)| table.crosstable.is_some() || is_near(place))
            .map(|(place, bot)| (bot, self.field.meetings(self.place, place)))
            .filter(|(_, meetings)| meetings.score().is_some())
            .collect()
    }

    /// Returns those of the times that the log records.
    fn times(&self) -> Vec<(&'static str, String)> {
        let times = [
            ("Thinking, mean", self.standing.think_us),
            ("Thinking, most", self.field.longest_us[self.place]),
            ("Processor, mean", self.standing.cpu_us),
        ];
        times.into_iter().filter_map(|(term, us)| Some((term, duration(us?)))).collect()
    }

    fn forfeits(&self) -> String {
        let kinds = self.standing.forfeit_kinds.iter();
        listed(kinds.map(|(kind, count)| format!("{count} {}", shown(kind.to_string()))))
    }
}
