//! Reads a tournament file, and names the line of whatever is wrong with it.

mod bots;
mod class;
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

pub(crate) use bots::MAX_BOTS;
pub(crate) use class::ContestTerms;
pub(crate) use source::Source;
pub(crate) use values::{Size, Time, Words};

use super::{
    Book, Class, Entries, FindEntries, FormatKind, GameEntry, Plan, Seeding, Tournament,
    check_opening,
    formats::FormatKey::{self, Challengers, SameDeals, Tables, UntilError},
};
use crate::{
    input,
    roster::{FolderWatch, LoadedGame, SnapshotStore},
    seed::Seed,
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
        let class_files = [&self.keys.submissions, &self.keys.roster].map(|key| self.path(key));
        let mut inputs = FolderWatch::default();
        if value(&self.keys.format).is_some_and(|format| format.is_open_ended()) {
            let watched =
                [path.to_owned()].into_iter().chain(class_files.iter().flatten().cloned());
            inputs = FolderWatch::new(watched.collect(), private.clone());
        }
        let listed = bots.len();
        let entries = self.entries(out, &bots, &private, find_entries)?;
        let has_class = entries.is_some();
        let Entries { bots: submitted, set_aside, class, has_aliases, unpacked } =
            entries.unwrap_or_default();
        bots.extend(submitted);
        private.extend(class_files.into_iter().flatten());
        private.extend(unpacked.as_ref().map(|folder| folder.path().to_owned()));
        self.check_count(bots.len())?;

        let names = bots.iter().map(|bot| &bot.name).chain(set_aside.iter().map(|bot| &bot.name));
        let names = Vec::from_iter(names.map(String::as_str));
        let (plan, loaded) = self.plan(&names, &class)?;
        let grading = self.grading(&plan.games, &names[..listed])?;
        let plan = Plan { grading, aliases: has_aliases, ..plan };
        let (games, books) = loaded.into_iter().unzip();
        Ok(Tournament {
            name: self.name(),
            seed: self.keys.seed,
            plan,
            games,
            books,
            inputs,
            bots,
            set_aside,
            class: has_class.then_some(class),
            unpacked,
            seeding: value(&self.keys.seeding).map(|results| Seeding {
                results: self.folder.join(results),
                top: value(&self.keys.top),
                reserves: Vec::new(),
            }),
            time_limit: self.keys.time_limit.map(|time| time.0),
            private,
        })
    }

    /// Returns the tournament's name, which is that of its file.
    pub fn name(&self) -> String {
        self.source.path.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    pub fn seed(&self) -> Option<Seed> {
        self.keys.seed
    }

    fn check_game_count(&self) -> Result<()> {
        let (games, path) = (&self.keys.games, self.source.path.display());
        let example = "[[games]] with, say, game = \"bloc\"";
        ensure!(!games.is_empty(), "{path} has no game; add {example}");
        ensure!(games.len() <= MAX_GAMES, "{path} is over the limit of {MAX_GAMES} games");
        Ok(())
    }

    /// `bots` names the submissions that are set aside too. They come last.
    fn plan(&self, bots: &[&str], class: &Class) -> Result<(Plan, Vec<GameWithBook>)> {
        self.check_game_count()?;
        let file = &self.keys;
        let format = value(&file.format).unwrap_or_default();
        let no_format = "an SPRT is a command, `palestra sprt`, not a format";
        self.require(&file.format, format != FormatKind::Sprt, no_format)?;
        let no_format = "tuning is a command, `palestra tune`, not a format";
        self.require(&file.format, format != FormatKind::Tune, no_format)?;
        let games = file.games.iter().map(|table| self.game_with_book(table, bots.len()));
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
        let not_graded = "with `seeding`, only some entries play, so remove the [[grades]]";
        self.require(&file.seeding, file.grades.is_empty(), not_graded)?;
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
            challengers: if takes(Challengers) {
                self.challengers(bots, class)?
            } else {
                Vec::new()
            },
            until_error,
            restart: file.restart,
            sandbox: self.is_sandboxed(),
            games,
            ..Plan::default()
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

    fn challengers(&self, bots: &[&str], class: &Class) -> Result<Vec<String>> {
        let key = &self.keys.challengers;
        let first = || bots.iter().take(1).map(|&name| name.into()).collect();
        let public_name = |name: String| class.entry_name(&name, bots).map(String::from);
        let names = value(key).unwrap_or_else(first).into_iter().map(public_name);
        let names = self.source.at(span(key, 0..0), names.collect::<Result<BTreeSet<_>>>())?;
        for name in &names {
            let rule = format!("no bot is named `{name}`{}", suggestion(name, bots.to_vec()));
            self.require(key, bots.contains(&name.as_str()), rule)?;
        }
        self.require(key, !names.is_empty(), "name at least one challenger")?;
        Ok(Vec::from_iter(names))
    }

    fn game_with_book(
        &self,
        table: &Spanned<GameTable>,
        bots: usize,
    ) -> Result<(GameEntry, GameWithBook)> {
        let (entry, game) = self.game(table, bots)?;
        let read_book = |path: &Spanned<PathBuf>| {
            let book =
                Book::read(&self.folder.join(path.get_ref()), &game.setup, entry.opening_plies);
            self.source.at(path.span(), book)
        };
        let book = table.get_ref().openings.as_ref().map(read_book).transpose()?;
        Ok((GameEntry { openings: book.as_ref().map(Book::fingerprint), ..entry }, (game, book)))
    }

    fn game(&self, spanned: &Spanned<GameTable>, bots: usize) -> Result<(GameEntry, LoadedGame)> {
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
        // Grades should not depend on who was dealt which cards.
        let takes_same_deals =
            value(&file.format).unwrap_or_default().own_keys().contains(&SameDeals);
        let same_deals = value(&table.same_deals).or(value(&file.same_deals));
        let same_deals = same_deals.unwrap_or(takes_same_deals && !file.grades.is_empty());
        let entry = GameEntry::new(&setup, None, opening_plies, rounds, clock);
        Ok((GameEntry { same_deals, ..entry }, LoadedGame { setup, files }))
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
