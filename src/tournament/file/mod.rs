//! Reads a tournament file, and names the line of whatever is wrong with it.

mod shape;
mod source;
mod values;

use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

use anyhow::{Context, Error, Result, ensure};
use serde_json::{Map, Value};
use toml::Spanned;

pub(crate) use source::Source;
pub(crate) use values::{Size, Time, Words};

use super::{
    FormatKind, GameEntry, Plan, Tournament, check_opening,
    formats::FormatKey::{Challengers, Tables, UntilError},
};
use crate::{
    games::Setup,
    input,
    record::Limits,
    roster::{Bot, Origin, SetAside, check_name, default_name},
    text::{count, suggestion},
};
use shape::{BotTable, GameTable, Keys};

const MAX_BOTS: usize = 1000;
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
        let mut set_aside = Vec::new();
        if let Some(given) = &self.keys.submissions {
            let at_line = |error| self.source.error(given.span(), error);
            let folder = self.folder.join(given.get_ref());
            self.require(
                &self.keys.submissions,
                |_| !out.is_some_and(|out| same_file::is_same_file(out, &folder).unwrap_or(false)),
                "--out names this folder, so the results would be mixed with the entries",
            )?;
            let (entries, broken) =
                find_entries(&folder, self.limits(), &bots, &private).map_err(at_line)?;
            bots.extend(entries);
            set_aside = broken;
            private.push(folder);
        }
        self.check_count(bots.len())?;

        let names = bots.iter().map(|bot| &bot.name).chain(set_aside.iter().map(|bot| &bot.name));
        let names = Vec::from_iter(names.map(String::as_str));
        Ok(Tournament {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
            seed: self.keys.seed,
            plan: self.plan(&names)?,
            bots,
            set_aside,
            time_limit: self.keys.time_limit.map(|time| time.0),
            private,
        })
    }

    /// `bots` names the submissions that are set aside too. They come last.
    fn plan(&self, bots: &[&str]) -> Result<Plan> {
        let file = &self.keys;
        let path = self.source.path.display();
        ensure!(
            !file.games.is_empty(),
            "{path} has no game; add [[games]] with, say, game = \"bloc\""
        );
        ensure!(file.games.len() <= MAX_GAMES, "{path} is over the limit of {MAX_GAMES} games");

        let format =
            file.format.as_ref().map_or_else(FormatKind::default, |format| *format.get_ref());
        self.require(
            &file.format,
            |_| format != FormatKind::Sprt,
            "an SPRT is a command, `palestra sprt`, not a format",
        )?;
        let games = file.games.iter().map(|table| self.game(table, bots.len()));
        let games: Vec<_> = games.collect::<Result<_>>()?;
        let takes = |key| format.own_keys().contains(&key);
        let needs = |name, key| {
            let formats = FormatKind::ALL.into_iter().filter(|it| it.own_keys().contains(&key));
            let formats = Vec::from_iter(formats.map(|format| format!("\"{format}\"")));
            format!("`{name}` needs format = {}", formats.join(" or "))
        };
        self.require(&file.tables, |_| takes(Tables), needs("tables", Tables))?;
        self.require(&file.challengers, |_| takes(Challengers), needs("challengers", Challengers))?;
        self.require(&file.until_error, |_| takes(UntilError), needs("until_error", UntilError))?;
        self.require(
            &file.until_error,
            |&elo| elo > 0.0 && elo.is_finite(),
            "`until_error` is a number of Elo above 0",
        )?;
        let has_rounds = games.iter().any(|entry| entry.rounds > 1);
        self.require(
            &file.until_error,
            |_| has_rounds,
            "`until_error` plays up to `rounds`; set that high, such as rounds = 10000",
        )?;

        let challengers = takes(Challengers).then(|| self.challengers(bots));
        let plan = Plan {
            format,
            tables: file.tables.as_ref().map(|tables| tables.get_ref().get().into()),
            challengers: challengers.transpose()?.unwrap_or_default(),
            until_error: file.until_error.as_ref().map(|elo| *elo.get_ref()),
            restart: file.restart,
            sandbox: file.sandbox.unwrap_or(file.submissions.is_some()),
            games,
        };
        let line = file.format.as_ref().map(Spanned::span).unwrap_or_default();
        format.check(&plan, bots).map_err(|error| self.source.error(line, error))?;
        Ok(plan)
    }

    /// Refuses a key that is set to a value for which `holds` is false.
    fn require<T>(
        &self,
        key: &Option<Spanned<T>>,
        holds: impl Fn(&T) -> bool,
        rule: impl Display,
    ) -> Result<()> {
        match key {
            Some(key) if !holds(key.get_ref()) => Err(self.source.error(key.span(), rule)),
            _ => Ok(()),
        }
    }

    fn challengers(&self, bots: &[&str]) -> Result<Vec<String>> {
        let key = &self.keys.challengers;
        let Some(named) = key else {
            return Ok(bots.iter().take(1).map(|&name| name.into()).collect());
        };
        let mut names = named.get_ref().clone();
        names.sort();
        names.dedup();
        for name in &names {
            let rule = format!("no bot is named `{name}`{}", suggestion(name, bots.to_vec()));
            self.require(key, |_| bots.contains(&name.as_str()), rule)?;
        }
        self.require(key, |_| !names.is_empty(), "name at least one challenger")?;
        Ok(names)
    }

    fn game(&self, spanned: &Spanned<GameTable>, bots: usize) -> Result<GameEntry> {
        let (file, table) = (&self.keys, spanned.get_ref());
        let at_table = |error: Error| self.source.error(spanned.span(), error);
        let players = table.players.as_ref().map_or(2, |players| *players.get_ref());
        let seats = table.players.as_ref().map_or(spanned.span(), Spanned::span);
        Setup::new(table.game, players, &Map::new())
            .map_err(|error| self.source.error(seats.clone(), error))?;
        if bots < players {
            let has = count(bots, "bot", "bots");
            let cause = format!(
                "{} needs {players} bots to fill its seats, and there {} {has}; add [[bots]]",
                table.game,
                if bots == 1 { "is" } else { "are" }
            );
            return Err(self.source.error(seats, cause));
        }

        let at_options = |error: Error| {
            self.source.error(table.options.as_ref().map_or(spanned.span(), Spanned::span), error)
        };
        let given = table.options.iter().flat_map(Spanned::get_ref);
        let options = given.map(|(key, value)| Ok((key.clone(), self.option(value)?)));
        let options = options.collect::<Result<_>>().map_err(at_options)?;
        let setup =
            Setup::new(table.game, players, &options).map_err(|error| at_options(error.into()))?;
        if let Some(plies) = &table.opening_plies {
            check_opening(&setup, *plies.get_ref())
                .map_err(|error| self.source.error(plies.span(), error))?;
        }

        let (move_time, bank) = (table.move_time.or(file.move_time), table.bank.or(file.bank));
        let times =
            [move_time, bank, table.increment.or(file.increment), file.margin, file.start_time];
        let clock = Time::clock(times).map_err(at_table)?;
        Ok(GameEntry {
            game: table.game,
            players,
            options: setup.options().clone(),
            opening_plies: table.opening_plies.as_ref().map_or(0, |plies| *plies.get_ref()),
            rounds: table.rounds.or(file.rounds).map_or(1, |rounds| rounds.get().into()),
            clock,
        })
    }

    /// Returns an option's value, which is read from a file if it is `{ file = "…" }`.
    fn option(&self, value: &Value) -> Result<Value> {
        match value
            .as_object()
            .filter(|table| table.len() == 1)
            .and_then(|table| table.get("file")?.as_str())
        {
            Some(file) => input::read_json(&self.folder.join(file)),
            None => Ok(value.clone()),
        }
    }

    fn limits(&self) -> Limits {
        let (file, usual) = (&self.keys, Limits::default());
        Limits {
            memory: file.memory.map(|size| size.0),
            processes: file.processes.map_or(usual.processes, Into::into),
            scratch: file.scratch.map_or(usual.scratch, |size| size.0),
            cores: file.cores.map_or(usual.cores, |cores| cores.get().into()),
        }
    }

    fn check_count(&self, bots: usize) -> Result<()> {
        ensure!(
            bots <= MAX_BOTS,
            "{} has {bots} bots, over the limit of {MAX_BOTS}",
            self.source.path.display()
        );
        Ok(())
    }

    fn bots(&self) -> Result<Vec<Bot>> {
        self.check_count(self.keys.bots.len())?;
        let mut bots: Vec<Bot> = Vec::new();
        for table in &self.keys.bots {
            let bot = self
                .bot(table.get_ref())
                .map_err(|error| self.source.error(table.span(), error))?;
            let name = table.get_ref().name.as_ref().map_or(table.span(), Spanned::span);
            check_name(&bot.name).map_err(|error| self.source.error(name.clone(), error))?;
            if bots.iter().any(|other| other.name == bot.name) {
                return Err(self.source.error(
                    name,
                    format!("two bots are named `{}`; give each a `name` of its own", bot.name),
                ));
            }
            bots.push(bot);
        }
        Ok(bots)
    }

    fn bot(&self, table: &BotTable) -> Result<Bot> {
        let existing = |path: PathBuf| {
            path.canonicalize().with_context(|| format!("cannot find {}", path.display()))
        };
        let (dir, origin) = match &table.dir {
            Some(dir) => (existing(self.folder.join(dir))?, Origin::OwnFolder),
            None => (existing(self.folder.clone())?, Origin::Shared),
        };
        ensure!(dir.is_dir(), "`dir` names {}, which is not a folder", dir.display());
        let command = table.command.0.clone();
        let name = table
            .name
            .clone()
            .map_or_else(|| default_name(&command, &self.folder), Spanned::into_inner);
        let mut limits = self.limits();
        limits.memory = table.memory.map(|size| size.0).or(limits.memory);
        limits.cores = table.cores.map_or(limits.cores, |cores| cores.get().into());
        let all = |paths: &[PathBuf]| {
            paths.iter().map(|path| existing(dir.join(path))).collect::<Result<_>>()
        };
        let env = table.env.iter().map(|(name, value)| Ok((name.clone(), value.checked(name)?)));
        Ok(Bot {
            env: env.collect::<Result<_>>()?,
            build: table.build.as_ref().map(|build| build.0.clone()),
            read: all(&table.read)?,
            files: table.files.as_deref().map(all).transpose()?,
            ..Bot::new(name, command, dir.clone(), origin, limits)
        })
    }
}
