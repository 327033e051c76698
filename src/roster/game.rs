//! A game as users name it, and how its rules program is found, fingerprinted and started.

use std::{
    collections::BTreeSet,
    env, fmt,
    path::{Path, PathBuf},
    str::FromStr,
    sync::Arc,
};

use anyhow::{Context, Error, Result, anyhow, ensure};
use serde::Deserialize;

use super::{
    Bot, CodeWatch, Command,
    code::{self, Code},
    files,
    fingerprint::HashedFile,
};
use crate::{
    file_system::{RealPath, portable_name},
    games::GameKind,
    process::{self, Program, StartError},
    record::{Limits, RulesData, RulesIdentity},
    rules::{Rules, RulesProgram, Setup},
    seed::Seed,
};

const RULES: &str = "rules:";
const OPENSPIEL: &str = "openspiel:";

/// This rules program plays the games of OpenSpiel.
const OPENSPIEL_ADAPTER: &str = include_str!("../rules/openspiel.py");

/// The one way to name a game, on the command line and in a tournament file.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(crate) enum GameName {
    Engine(GameKind),
    /// This is `rules:COMMAND`.
    Rules(Command),
    /// This is `openspiel:NAME`, where the name may have parameters in brackets.
    OpenSpiel(String),
}

/// The files of a rules program. Palestra's own games and OpenSpiel's have none.
#[derive(Default)]
pub(crate) struct RulesFiles {
    pub watch: CodeWatch,
    /// This is the folder of the program's code. No path here has a link.
    pub(super) folder: Option<PathBuf>,
    pub code: BTreeSet<PathBuf>,
}

/// A game that is ready to be played.
#[derive(Clone)]
pub(crate) struct LoadedGame {
    pub setup: Setup,
    pub files: Arc<RulesFiles>,
}

impl GameName {
    /// Starts the game's rules program in the current folder, if it has one.
    pub fn load_here(&self) -> Result<(Rules, Arc<RulesFiles>)> {
        self.load(&env::current_dir().context("cannot find the current folder")?, &[])
    }

    /// Starts the game's rules program in `dir`, if it has one. `data` lists more of its files.
    pub fn load(&self, dir: &Path, data: &[PathBuf]) -> Result<(Rules, Arc<RulesFiles>)> {
        let is_own = matches!(self, Self::Rules(_));
        ensure!(is_own || data.is_empty(), "`files` is only for a game that begins with `{RULES}`");
        let found = match self {
            Self::Engine(kind) => return Ok(((*kind).into(), Arc::default())),
            Self::Rules(command) => find_own_program(command, dir, data),
            Self::OpenSpiel(game) => find_openspiel(game, dir),
        };
        let FoundProgram { program, fingerprint, files_hash, files } =
            found.with_context(|| format!("game `{self}`"))?;
        let (command, version, roles) = (self.to_string(), None, Vec::new());
        let name = |path: &PathBuf| portable_name(path, dir);
        let data = (!data.is_empty())
            .then(|| RulesData { files: data.iter().map(name).collect(), hash: hash_data(data) });
        let identity = RulesIdentity { command, version, fingerprint, files_hash, data, roles };
        process::prepare().map_err(StartError::Machine)?;
        Ok((RulesProgram::start(program, identity)?.into(), Arc::new(files)))
    }
}

/// Hashes the files and folders that are listed for a rules program. One that is gone adds nothing.
pub(crate) fn hash_data(paths: &[PathBuf]) -> String {
    let files_of = |path: &PathBuf| match path.is_dir() {
        true => files::list(path, &[]).unwrap_or_default(),
        false => Vec::from_iter(path.is_file().then(|| path.clone())),
    };
    let files = paths.iter().flat_map(files_of).filter_map(|file| HashedFile::read(&file).ok());
    code::hash(Vec::from_iter(files).iter())
}

/// A rules program that has not been started yet.
struct FoundProgram {
    program: Program,
    fingerprint: String,
    files_hash: String,
    files: RulesFiles,
}

/// Finds a user's rules program and its files, as those of a bot are found. The fingerprint also
/// covers the command and `data`, which `--rules` cannot repeat, so the files get a hash of their own.
fn find_own_program(command: &Command, dir: &Path, data: &[PathBuf]) -> Result<FoundProgram> {
    ensure!(command.builtin().is_none(), "that is a bot, and not a rules program");
    let mut rules = Bot::new(String::new(), command.clone(), dir.to_owned(), Limits::default());
    let program = rules.program(command)?;
    let found = Code::read(&rules, &BTreeSet::new(), &[])?;
    // The other source files beside the rules are most likely bots.
    let paths = found.files_in_use().map(|file| file.path.clone());
    rules.files = Some(paths.chain(data.iter().cloned()).collect());
    let all = Code::read(&rules, &BTreeSet::new(), &[])?;

    let hashed = Vec::from_iter(all.files_in_use().cloned());
    let code = hashed.iter().map(|file| &file.path).chain(data);
    let is_installed = rules.script().is_none() && !command.searches_working_folder();
    let files = RulesFiles {
        folder: rules.own_folder().filter(|_| !is_installed),
        code: code.filter_map(|path| path.real_path().ok()).collect(),
        watch: CodeWatch::new(hashed, vec![program.path.clone()], &found.links).with_folders(data),
    };
    let parts = [found.fingerprint.clone(), all.content_hash()];
    let fingerprint =
        Seed::from(0).derive("rules", &parts.each_ref().map(String::as_bytes)).label();
    Ok(FoundProgram { program, fingerprint, files_hash: found.content_hash(), files })
}

/// Finds the Python for the adapter. OpenSpiel's version and the game's options say which rules it
/// plays, so the fingerprint is always the same.
fn find_openspiel(game: &str, dir: &Path) -> Result<FoundProgram> {
    // Palestra may be installed in a virtual environment that is not activated.
    let python = if cfg!(windows) { "python.exe" } else { "python3" };
    let own = env::current_exe().ok().map(|palestra| palestra.with_file_name(python));
    let is_in_environment = |python: &PathBuf| {
        python.exists()
            && python.parent().is_some_and(|bin| bin.with_file_name("pyvenv.cfg").exists())
    };
    let path = own.filter(is_in_environment).map_or_else(|| process::locate("python3", dir), Ok)?;
    let arguments = ["-c", OPENSPIEL_ADAPTER, game].map(String::from).into();
    let (dir, env, limits) = (dir.to_owned(), Default::default(), Limits::default());
    Ok(FoundProgram {
        program: Program { path, arguments, dir, env, limits, sandbox: None },
        fingerprint: "openspiel".into(),
        files_hash: String::new(),
        files: RulesFiles::default(),
    })
}

impl FromStr for GameName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if let Some(command) = text.strip_prefix(RULES) {
            return command.parse().map(Self::Rules);
        }
        if let Some(game) = text.strip_prefix(OPENSPIEL) {
            return Ok(Self::OpenSpiel(game.trim().into()));
        }
        let others = format!("any other game is `{RULES}COMMAND` or `{OPENSPIEL}NAME`");
        text.parse().map(Self::Engine).map_err(|error| anyhow!("{error}\n{others}"))
    }
}

impl TryFrom<String> for GameName {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl fmt::Display for GameName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Engine(kind) => kind.fmt(f),
            Self::Rules(command) => write!(f, "{RULES}{command}"),
            Self::OpenSpiel(game) => write!(f, "{OPENSPIEL}{game}"),
        }
    }
}
