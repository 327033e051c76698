//! Reads a tournament file, and names the line of whatever is wrong with it.

mod bots;
pub(crate) mod edit;
mod shape;
mod source;
mod values;

use std::{
    collections::BTreeSet,
    fmt::Display,
    ops::Range,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use serde_json::Value;
use toml::Spanned;

pub(crate) use source::Source;
pub(crate) use values::{Size, Time, Words};

use super::{
    Book, FormatKind, GameEntry, Plan, Seeding, Tournament, check_opening,
    formats::FormatKey::{self, Challengers, SameDeals, Tables, UntilError},
};
use crate::{
    file_system::is_same_file,
    input,
    record::Limits,
    roster::{Bot, FolderWatch, LoadedGame, SetAside, SnapshotStore},
    text::{count, suggestion},
};
use shape::{GameTable, Keys};

const MAX_GAMES: usize = 100;

/// A tournament file that has been parsed, and is yet to be checked.
pub(crate) struct TournamentFile<'a> {
    source: Source<'a>,
    keys: Keys,
    /// The paths in the file are relative to this folder.
    folder: PathBuf,
}

/// The type of the function that finds the entries in a `submissions` folder. It is given that
/// folder, the entries' limits, the bots that the file lists, and the paths that are no entries.
pub(crate) type FindEntries =
    fn(&Path, Limits, &[Bot], &[PathBuf]) -> Result<(Vec<Bot>, Vec<SetAside>)>;

type GameWithBook = (LoadedGame, Option<Book>);

impl<'a> TournamentFile<'a> {
    pub fn new(source: Source<'a>) -> Result<Self> {
        let mut folder = std::path::absolute(source.path)?;
        folder.pop();
        Ok(Self { keys: source.parse()?, source, folder })
    }

    /// Checks the file and returns its tournament. `out` is the results folder, if the user chose one.
    pub fn tournament(&self, out: Option<&Path>, find_entries: FindEntries) -> Result<Tournament> {
        let path = self.source.path;
        let mut bots = self.bots()?;
        let mut private = vec![std::path::absolute(path)?, self.folder.join("results")];
        private.extend(out.map(Path::to_owned));
        private.push(SnapshotStore::in_folder(&self.folder).0);
        let books = self.keys.games.iter().filter_map(|game| value(&game.get_ref().openings));
        private.extend(books.map(|book| self.folder.join(book)));
        let mut inputs = FolderWatch::default();
        if value(&self.keys.format).is_some_and(|format| format.is_open_ended()) {
            let submissions = value(&self.keys.submissions).map(|folder| self.folder.join(folder));
            inputs = FolderWatch::new(
                [path.to_owned()].into_iter().chain(submissions).collect(),
                private.clone(),
            );
        }
        let mut set_aside = Vec::new();
        if let Some(given) = &self.keys.submissions {
            let folder = self.folder.join(given.get_ref());
            let is_out = out.is_some_and(|out| is_same_file(out, &folder));
            let mixed = "--out names this folder, so the results would be mixed with the entries";
            self.require(&self.keys.submissions, !is_out, mixed)?;
            let found = find_entries(&folder, self.limits(), &bots, &private);
            let (entries, broken) = self.source.at(given.span(), found)?;
            bots.extend(entries);
            set_aside = broken;
            private.push(folder);
        }
        self.check_count(bots.len())?;

        let names = bots.iter().map(|bot| &bot.name).chain(set_aside.iter().map(|bot| &bot.name));
        let names = Vec::from_iter(names.map(String::as_str));
        let (plan, loaded) = self.plan(&names)?;
        let (games, books) = loaded.into_iter().unzip();
        Ok(Tournament {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
            seed: self.keys.seed,
            plan,
            games,
            books,
            inputs,
            bots,
            set_aside,
            seeding: value(&self.keys.seeding).map(|results| Seeding {
                results: self.folder.join(results),
                top: value(&self.keys.top),
            }),
            time_limit: self.keys.time_limit.map(|time| time.0),
            private,
        })
    }

    /// `bots` names the submissions that are set aside too. They come last.
    fn plan(&self, bots: &[&str]) -> Result<(Plan, Vec<GameWithBook>)> {
        let (file, path) = (&self.keys, self.source.path.display());
        let example = "[[games]] with, say, game = \"bloc\"";
        ensure!(!file.games.is_empty(), "{path} has no game; add {example}");
        ensure!(file.games.len() <= MAX_GAMES, "{path} is over the limit of {MAX_GAMES} games");

        let format = value(&file.format).unwrap_or_default();
        let no_format = "an SPRT is a command, `palestra sprt`, not a format";
        self.require(&file.format, format != FormatKind::Sprt, no_format)?;
        let no_format = "tuning is a command, `palestra tune`, not a format";
        self.require(&file.format, format != FormatKind::Tune, no_format)?;
        let games = file.games.iter().map(|table| self.game(table, bots.len()));
        let (games, loaded): (Vec<_>, Vec<_>) = games.collect::<Result<_>>()?;
        self.check_tables_differ(&games)?;
        let takes = |key| format.own_keys().contains(&key);
        let needs = |name, key| {
            let formats = FormatKind::ALL.into_iter().filter(|it| it.own_keys().contains(&key));
            let formats = Vec::from_iter(formats.map(|format| format!("\"{format}\"")));
            format!("`{name}` needs format = {}", formats.join(" or "))
        };
        self.require(&file.tables, takes(Tables), needs("tables", Tables))?;
        self.require(&file.challengers, takes(Challengers), needs("challengers", Challengers))?;
        self.require(&file.until_error, takes(UntilError), needs("until_error", UntilError))?;
        let seeding = FormatKey::Seeding;
        self.require(&file.seeding, takes(seeding), needs("seeding", seeding))?;
        let no_league = "`top` needs `seeding`, which names the results folder of a league";
        self.require(&file.top, file.seeding.is_some(), no_league)?;
        self.require(&file.top, value(&file.top) >= Some(2), "`top` must be at least 2")?;
        let tables = || file.games.iter().map(Spanned::get_ref);
        for key in tables().map(|table| &table.same_deals).chain([&file.same_deals]) {
            self.require(
                key,
                takes(SameDeals) || value(key) == Some(false),
                needs("same_deals", SameDeals),
            )?;
        }
        let has_rounds = file.rounds.is_some() || tables().any(|table| table.rounds.is_some());
        let endless = "a ladder has no `rounds`; it stops at `until_error` or `time_limit`";
        self.require(&file.format, !(format.is_open_ended() && has_rounds), endless)?;
        let until_error = value(&file.until_error);
        let is_elo = until_error.is_some_and(|elo| elo > 0.0 && elo.is_finite());
        self.require(&file.until_error, is_elo, "`until_error` is a number of Elo above 0")?;
        let too_few = "`until_error` plays up to `rounds`; set that high, such as rounds = 10000";
        self.require(
            &file.until_error,
            format.is_open_ended() || games.iter().any(|entry| entry.rounds > 1),
            too_few,
        )?;

        let plan = Plan {
            format,
            tables: value(&file.tables).map(|tables| tables.get().into()),
            challengers: if takes(Challengers) { self.challengers(bots)? } else { Vec::new() },
            until_error,
            restart: file.restart,
            sandbox: file.sandbox.unwrap_or(file.submissions.is_some()),
            games,
            tuning: None,
            seeded_from: None,
        };
        self.source.at(span(&file.format, 0..0), format.check(&plan, bots))?;
        Ok((plan, loaded))
    }

    /// Refuses two rules programs whose matches would be rated in one table.
    fn check_tables_differ(&self, games: &[GameEntry]) -> Result<()> {
        for (index, entry) in games.iter().enumerate() {
            let fingerprint = |entry: &GameEntry| Some(entry.rules.as_ref()?.fingerprint.clone());
            let is_rival = |other: &GameEntry| {
                (&other.game, other.players, &other.options)
                    == (&entry.game, entry.players, &entry.options)
                    && fingerprint(other) != fingerprint(entry)
            };
            if games[..index].iter().any(is_rival) {
                let cause = format!(
                    "two rules programs are named `{}`; give each its own `name`",
                    entry.game
                );
                return self.source.at(self.keys.games[index].get_ref().game.span(), Err(cause));
            }
        }
        Ok(())
    }

    /// Refuses `key`, if the file sets it, unless the rule `holds`.
    fn require<T>(&self, key: &Option<Spanned<T>>, holds: bool, rule: impl Display) -> Result<()> {
        key.as_ref().filter(|_| !holds).map_or(Ok(()), |key| self.source.at(key.span(), Err(rule)))
    }

    fn challengers(&self, bots: &[&str]) -> Result<Vec<String>> {
        let key = &self.keys.challengers;
        let first = || bots.iter().take(1).map(|&name| name.into()).collect();
        let names = BTreeSet::from_iter(value(key).unwrap_or_else(first));
        for name in &names {
            let rule = format!("no bot is named `{name}`{}", suggestion(name, bots.to_vec()));
            self.require(key, bots.contains(&name.as_str()), rule)?;
        }
        self.require(key, !names.is_empty(), "name at least one challenger")?;
        Ok(Vec::from_iter(names))
    }

    fn game(&self, spanned: &Spanned<GameTable>, bots: usize) -> Result<(GameEntry, GameWithBook)> {
        let (Self { source, keys: file, .. }, table) = (self, spanned.get_ref());
        let data = Vec::from_iter(table.files.iter().map(|path| self.folder.join(path)));
        let loaded = table.game.get_ref().load(&self.folder, &data);
        let (rules, files) = source.at(table.game.span(), loaded)?;
        let game = &rules.facts.name;
        let players = value(&table.players).unwrap_or(*rules.facts.players.start());
        let seats = span(&table.players, spanned.span());
        source.at(seats.clone(), rules.check_players(players))?;
        if bots < players {
            let has = count(bots, "bot", "bots");
            let needs = format!("{game} needs {players} bots to fill its seats");
            return source.at(seats, Err(format!("{needs}, and the file has {has}; add [[bots]]")));
        }

        let given = table.options.iter().flat_map(Spanned::get_ref);
        let options = given.map(|(key, value)| Ok((key.clone(), self.option(value)?)));
        let max_plies = table.max_plies.or(file.max_plies);
        let setup =
            options.collect::<Result<_>>().and_then(|it| rules.setup(players, &it, max_plies));
        let setup = source.at(span(&table.options, spanned.span()), setup)?;
        let opening_plies = value(&table.opening_plies).unwrap_or(0);
        source
            .at(span(&table.opening_plies, spanned.span()), check_opening(&setup, opening_plies))?;

        let (move_time, bank) = (table.move_time.or(file.move_time), table.bank.or(file.bank));
        let increment = table.increment.or(file.increment);
        let clock = Time::clock([move_time, bank, increment, file.margin, file.start_time]);
        let clock = source.at(spanned.span(), clock)?;
        let rounds = table.rounds.or(file.rounds).map_or(1, |rounds| rounds.get().into());
        let read_book = |path: &Spanned<PathBuf>| {
            source.at(
                path.span(),
                Book::read(&self.folder.join(path.get_ref()), &setup, opening_plies),
            )
        };
        let book = table.openings.as_ref().map(read_book).transpose()?;
        let same_deals = value(&table.same_deals).or(value(&file.same_deals)).unwrap_or(false);
        let entry = GameEntry::new(&setup, book.as_ref(), opening_plies, rounds, clock);
        Ok((GameEntry { same_deals, ..entry }, (LoadedGame { setup, files }, book)))
    }

    /// Returns an option's value, which is read from a file if it is `{ file = "…" }`.
    fn option(&self, value: &Value) -> Result<Value> {
        let table = value.as_object().filter(|table| table.len() == 1);
        let file = table.and_then(|table| table.get("file")?.as_str());
        file.map_or(Ok(value.clone()), |file| input::read_json(&self.folder.join(file)))
    }
}

fn value<T: Clone>(key: &Option<Spanned<T>>) -> Option<T> {
    key.clone().map(Spanned::into_inner)
}

/// Returns where the file sets `key`, or `otherwise` if it does not.
fn span<T>(key: &Option<Spanned<T>>, otherwise: Range<usize>) -> Range<usize> {
    key.as_ref().map_or(otherwise, Spanned::span)
}
