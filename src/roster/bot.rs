//! A bot as a tournament file or a command line describes it.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, anyhow, ensure};

use super::{
    Environment,
    command::{BUILTIN, Command},
    neighbours,
    shell_syntax::{check_shell_syntax, sets_variable, shell_syntax_hint},
};
use crate::{
    file_system::RealPath,
    process::Program,
    protocol::Params,
    record::{Limits, Odds},
    strategy::musketeers_table::{CACHE_VARIABLE, cache_folder},
    text::shortened,
};

/// A submission is named after its folder, and no folder's name is longer than this.
const MAX_NAME_CHARACTERS: usize = 255;

#[derive(Clone, Debug)]
pub(crate) struct Bot {
    pub name: String,
    pub command: Command,
    /// This command is run once, before the first match.
    pub build: Option<Command>,
    /// If the `build` that Palestra chose for a submission fails, these are tried in turn.
    pub fallback_builds: Vec<Command>,
    /// Both commands run in this folder, unless there is a `subfolder`. The path is absolute.
    pub dir: PathBuf,
    /// A submission's commands may run here, below `dir`, and read the files above.
    pub subfolder: Option<PathBuf>,
    /// A submission may use the libraries of its class.
    pub environment: Option<Arc<Environment>>,
    /// These variables are set for both commands.
    pub env: BTreeMap<String, String>,
    pub origin: Origin,
    /// In the sandbox, the bot may read these paths as well as its own folder.
    pub read: Vec<PathBuf>,
    /// If the user has listed the bot's files, they are fingerprinted in place of those that its
    /// commands name.
    pub files: Option<Vec<PathBuf>>,
    pub limits: Limits,
    pub odds: Odds,
    pub params: Params,
    /// A renamed bot played its first matches under this name.
    pub original_name: Option<String>,
    /// The bot runs from the snapshot with this id.
    pub snapshot: Option<String>,
}

/// Whose folder a bot's `dir` is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    /// It is the tournament's folder or the current one, which other bots may use too.
    Shared,
    /// It is the bot's own folder.
    OwnFolder,
    /// It is a student's submission, so neither its files nor its commands can be trusted.
    Submitted,
}

impl Bot {
    /// Returns a bot that shares `dir` with others, and has no build and no settings of its own.
    pub fn new(name: String, command: Command, dir: PathBuf, limits: Limits) -> Self {
        let (build, files, origin) = (None, None, Origin::Shared);
        let (fallback_builds, subfolder, environment) = Default::default();
        let (env, read, odds, params, original_name, snapshot) = Default::default();
        Self {
            name,
            command,
            build,
            fallback_builds,
            dir,
            subfolder,
            environment,
            env,
            origin,
            read,
            files,
            limits,
            odds,
            params,
            original_name,
            snapshot,
        }
    }

    /// Reads `BOT` and `NAME=BOT` arguments. A repeated name gets `#2`.
    pub fn from_arguments<'a>(
        arguments: impl IntoIterator<Item = &'a String>,
        limits: Limits,
    ) -> Result<Vec<Self>> {
        let dir = env::current_dir().context("cannot find the current folder")?;
        let mut bots: Vec<Self> = Vec::new();
        for argument in arguments {
            let (name, line) = split_name(argument);
            let command = line.parse::<Command>().with_context(|| format!("bot `{argument}`"))?;
            if name.is_some_and(|name| sets_variable(name, &command, &dir)) {
                check_shell_syntax(&argument.parse()?)
                    .with_context(|| format!("bot `{argument}`"))?;
            }
            let name = name.map_or_else(|| default_name(&command, &dir), str::to_owned);
            check_name(&name)?;
            let free = free_name(&name, |name| bots.iter().any(|bot| bot.name == name));
            bots.push(Self::new(free, command, dir.clone(), limits));
        }
        Ok(bots)
    }

    /// Gives the bot parameters that never change. They go into its command at once, since one may
    /// name a file that is part of the bot.
    pub fn set_params(&mut self, params: Params) -> Result<()> {
        self.command = params.fill_in(self.command.words()).try_into()?;
        self.params = params;
        Ok(())
    }

    /// Returns the folder that its commands run in.
    pub(super) fn working_dir(&self) -> PathBuf {
        self.subfolder.as_ref().map_or_else(|| self.dir.clone(), |below| self.dir.join(below))
    }

    /// Returns the file or folder that holds its code, if its command names one.
    pub fn script(&self) -> Option<PathBuf> {
        self.command.script(&self.working_dir())
    }

    /// Returns `dir` if that is the bot's own, or else the folder of the code that it runs.
    pub(super) fn own_folder(&self) -> Option<PathBuf> {
        if self.origin != Origin::Shared || self.command.searches_working_folder() {
            return self.dir.real_path().ok();
        }
        let source = || self.build.as_ref()?.named_files(&self.dir).pop_first();
        let script = self.script().or_else(source)?;
        // A program that is yet to be built may lie in a folder that is yet to be made.
        script.ancestors().find(|folder| folder.is_dir())?.real_path().ok()
    }

    /// Returns the files that its command and its build command name.
    pub(super) fn named_files(&self) -> impl Iterator<Item = PathBuf> {
        [&self.command].into_iter().chain(&self.build).flat_map(|it| it.named_files(&self.dir))
    }

    /// Returns the files that its commands name, and those that they import, without links.
    pub fn files_in_use(&self, private: &[PathBuf]) -> BTreeSet<PathBuf> {
        let named = self.named_files().filter_map(|path| path.real_path().ok());
        named.chain(neighbours::find(self, private).imported).collect()
    }

    /// Says that the bot's code is `files`, besides its script and what that imports.
    pub fn list_files(&mut self, files: &[PathBuf]) {
        let script = self.script().filter(|script| script.is_file());
        let imported = neighbours::find(self, &[]).imported;
        let listed = Vec::from_iter(script.into_iter().chain(imported).chain(files.to_vec()));
        let real = Vec::from_iter(listed.iter().filter_map(|path| path.real_path().ok()));
        for file in self.named_files().filter_map(|path| path.real_path().ok()) {
            if !real.iter().any(|listed| file.starts_with(listed)) {
                tracing::warn!(
                    "{} is not in --files, so a change in it goes unnoticed",
                    file.display()
                );
            }
        }
        self.files = Some(listed);
    }

    fn locate(&self, command: &Command) -> Result<PathBuf> {
        check_shell_syntax(command)?;
        command.locate(&self.working_dir()).map_err(|error| match shell_syntax_hint(command) {
            Some(hint) => anyhow!("{error:#} ({hint})"),
            None => error,
        })
    }

    /// Says how to start `command`, which is this bot's command or its build command.
    pub(super) fn program(&self, command: &Command) -> Result<Program> {
        let own_program = || env::current_exe().context("cannot find Palestra's own program");
        let adapted = self.environment.as_ref().map(|it| it.adapt(command)).transpose()?;
        let run = adapted.as_ref().unwrap_or(command);
        let (path, mut arguments, dir) = match command.builtin() {
            Some(arguments) => (own_program()?, arguments, "/".into()),
            None => (self.locate(run)?, run.arguments().to_vec(), self.working_dir()),
        };
        let is_text = dir.to_str().and(path.to_str()).is_some();
        ensure!(is_text, "the path {} is not UTF-8; rename it", dir.display());
        let (mut env, limits) = (self.env.clone(), self.limits);
        self.environment.iter().try_for_each(|environment| environment.add_to(&mut env))?;
        // The bot runs in another folder, and in the sandbox it has another home.
        if command.is_perfect_player()
            && let Ok(cache) = cache_folder()
        {
            env.insert(CACHE_VARIABLE.into(), cache.to_string_lossy().into());
        }
        // A JVM sizes its heap by the machine, and lets garbage fill it. The bot's own -Xmx still wins.
        let heap = limits.memory.filter(|_| *command == self.command && command.is_java());
        arguments.splice(..0, heap.map(|memory| format!("-Xmx{}k", memory / 2 / 1024)));
        Ok(Program { path, arguments, dir, env, limits, sandbox: None })
    }
}

pub(crate) fn check_name(name: &str) -> Result<()> {
    ensure!(!name.trim().is_empty(), "a bot's name cannot be empty");
    let (fits, name) = (name.chars().count() <= MAX_NAME_CHARACTERS, shortened(name, 40));
    ensure!(fits, "the name `{name}` is over the limit of {MAX_NAME_CHARACTERS} characters");
    Ok(())
}

/// Returns `name`, with `#2` or a higher number added if it is taken.
pub(crate) fn free_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = [name.to_owned()].into_iter().chain((2..).map(|n| format!("{name}#{n}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

/// Splits `NAME=BOT`. In `python3 bot.py --depth=3` there is no name, and the `=` is the bot's own.
pub(crate) fn split_name(argument: &str) -> (Option<&str>, &str) {
    let is_word = |&at: &usize| !argument[..at].contains([' ', '\'', '"']);
    match argument.find(&format!("={BUILTIN}")).or(argument.find('=').filter(is_word)) {
        Some(at) => (Some(&argument[..at]), &argument[at + 1..]),
        None => (None, argument),
    }
}

/// Names a bot after its code: both `python3 ana.py` and `python3 ana/bot.py` are called `ana`.
pub(crate) fn default_name(command: &Command, dir: &Path) -> String {
    if let Some(name) = command.program().strip_prefix(BUILTIN) {
        return name.to_owned();
    }
    let path = command.script(dir).unwrap_or_else(|| command.program().into());
    let stem = path.file_stem().unwrap_or(path.as_os_str()).to_string_lossy();
    let folder = path.parent().filter(|folder| *folder != dir).and_then(Path::file_name);
    let is_generic = ["bot", "main"].contains(&&*stem.to_lowercase());
    folder.filter(|_| is_generic).map_or(stem, |folder| folder.to_string_lossy()).into()
}
