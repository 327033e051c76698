//! Brings together all that is known of each entry: its results, its marks and its flags.

use std::{
    collections::{HashMap, HashSet},
    fmt,
    path::Path,
};

use anyhow::Result;

use super::{
    grade::{Mark, Marker},
    history::History,
    places::{Place, Places, Pools, overall, table_places},
};
use crate::{
    class::advice::missing_library,
    league::{LoggedMatches, Manifest, audit, without_extra_deals},
    record::ForfeitKind,
    roster::BotEntry,
    standings::{Standing, Standings},
    tournament::ChosenFile,
};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Status {
    Played,
    /// The entry had a fault in every match, or before any move of its own.
    Failed,
    NoMatches,
    SetAside,
    #[default]
    NoSubmission,
}

/// One submission with its results. The default stands for a student who has handed in nothing.
#[derive(Default)]
pub(super) struct Entry<'a> {
    pub name: &'a str,
    /// In a ladder, an entry is graded by its latest version, which has this name in the log.
    pub version: &'a str,
    pub status: Status,
    /// If the entry could not play, this says why.
    pub set_aside: Option<&'a str>,
    /// This is the entry's row in the overall table, or in the only table.
    pub overall: Option<&'a Standing>,
    /// This holds the entry's row in each game's table, with its rank there.
    pub rows: Vec<Option<(&'a Standing, Place)>>,
    /// This is its rank among all the bots that are still in the league.
    pub rank: Option<Place>,
    /// This is its place among the entries alone.
    pub place: Option<Place>,
    pub history: History,
    pub file: Option<&'a ChosenFile>,
    /// There is one for each of the teacher's rules.
    pub marks: Vec<Mark>,
    /// The entries that played the graded deals move for move alike share a number.
    pub alike: Option<usize>,
}

impl<'a> Entry<'a> {
    /// Returns the league's entries in order of name, and the entry of an absent student.
    pub fn all(
        manifest: &'a Manifest,
        standings: &'a Standings,
        dir: &Path,
    ) -> Result<(Vec<Self>, Self)> {
        let settings = &manifest.settings;
        let mut histories = History::read(dir, settings)?;
        let present = HashSet::from_iter(settings.names());
        let movers = histories.iter().filter(|(_, it)| it.has_moved).map(|(name, _)| *name);
        let without_extra_deals = without_extra_deals(settings, dir)?;
        let fair = without_extra_deals.as_ref().unwrap_or(standings);
        let places = &Places::new(settings, fair, &movers.collect(), Pools::MustBeOne);
        let ranks = Places::new(settings, standings, &present, Pools::RankedApart);
        let tables = Vec::from_iter(
            standings.tables.iter().map(|it| (&it.bots, table_places(&it.bots, &present))),
        );
        // A shard has too few of the matches for any grade.
        let grading = settings.plan.grading.as_ref().filter(|_| settings.shard.is_none());
        let is_finished =
            grading.is_some() && audit(manifest, &LoggedMatches::read(dir)?)?.missing == 0;
        let marker = grading.map(|grading| Marker { settings, grading, places, is_finished });
        let zero = |reason| marker.as_ref().map(|marker| marker.zero(reason)).unwrap_or_default();

        let class = manifest.state.class.iter().flat_map(|class| &class.entries);
        let files =
            HashMap::<_, _>::from_iter(class.filter_map(|it| Some((&*it.name, it.file.as_ref()?))));
        let played = |bot: &'a BotEntry| {
            let (version, history) = (&*bot.name, histories.remove(&*bot.name).unwrap_or_default());
            let find = |rows: &'a [Standing]| rows.iter().find(|row| row.name == version);
            let rows =
                tables.iter().map(|(rows, places)| find(rows).zip(places.get(version).copied()));
            let mut entry = Self {
                name: bot.family(),
                version,
                overall: find(overall(standings)),
                rows: rows.collect(),
                rank: ranks.of(version, None),
                place: places.of(version, None),
                marks: marker.as_ref().map(|it| it.marks(version, &history)).unwrap_or_default(),
                history,
                file: files.get(bot.family()).copied(),
                ..Self::default()
            };
            entry.status = entry.status_after_play();
            entry
        };
        let mut entries =
            Vec::from_iter(settings.bots.iter().filter(|bot| bot.submitted).map(played));
        // An entry that broke after an earlier run has matches that are no longer its own.
        entries.extend(manifest.state.set_aside.iter().map(|entry| Self {
            name: &entry.name,
            status: Status::SetAside,
            set_aside: Some(&entry.reason),
            marks: zero("it could not play"),
            ..Self::default()
        }));
        entries.sort_by_cached_key(|entry| (entry.name.to_lowercase(), entry.name));
        number_the_alike(&mut entries);
        Ok((entries, Self { marks: zero("nothing was handed in"), ..Self::default() }))
    }

    /// Adds up a count over the games.
    pub fn total(&self, part: fn(&Standing) -> u64) -> u64 {
        self.rows.iter().flatten().map(|(row, _)| part(row)).sum()
    }

    /// Returns its wins, draws and losses. An entry that never made a move has only losses here,
    /// although the log ranks it above a bot that failed even sooner.
    pub fn outcomes(&self, row: &Standing) -> [u64; 3] {
        if self.never_moved() { [0, 0, row.matches] } else { [row.wins, row.draws, row.losses] }
    }

    pub fn score(&self, row: &Standing) -> f64 {
        if self.never_moved() { 0.0 } else { row.score }
    }

    /// Says why it was set aside, or names the fault that cost it the most matches.
    pub fn problem(&self) -> String {
        let problem = self.set_aside.or(self.history.main_fault().map(|forfeit| &*forfeit.detail));
        let cause = problem.and_then(|text| text.lines().next()).unwrap_or_default();
        problem.and_then(missing_library).map_or(cause.into(), |lack| format!("{cause}; {lack}"))
    }

    pub fn never_moved(&self) -> bool {
        !self.history.has_moved
    }

    fn status_after_play(&self) -> Status {
        // A bot that resigns has done what it meant to do.
        let resignations =
            |row: &Standing| row.forfeit_kinds.get(&ForfeitKind::Resign).copied().unwrap_or(0);
        let (matches, forfeits) = (
            self.total(|row| row.matches),
            self.total(|row| row.forfeits) - self.total(resignations),
        );
        match matches {
            0 => Status::NoMatches,
            _ if forfeits == matches || (self.never_moved() && forfeits > 0) => Status::Failed,
            _ => Status::Played,
        }
    }
}

fn number_the_alike(entries: &mut [Entry]) {
    let hashes = Vec::from_iter(entries.iter().map(|entry| entry.history.graded_moves()));
    let mut sizes = HashMap::<_, usize>::new();
    hashes.iter().flatten().for_each(|hash| *sizes.entry(hash).or_default() += 1);
    let mut numbers = HashMap::new();
    for (entry, hash) in entries.iter_mut().zip(&hashes) {
        let next = numbers.len() + 1;
        entry.alike = hash
            .as_ref()
            .filter(|hash| sizes[hash] > 1)
            .map(|hash| *numbers.entry(hash).or_insert(next));
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Played => "played",
            Self::Failed => "failed",
            Self::NoMatches => "no matches",
            Self::SetAside => "set aside",
            Self::NoSubmission => "no submission",
        })
    }
}
