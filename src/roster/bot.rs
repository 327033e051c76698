//! A bot as a tournament file or a command line describes it.

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use crate::{process, record::Limits, text::shortened};

pub(crate) const BUILTIN: &str = "builtin:";

/// Longer than any folder's name, which is what a submission is called.
const MAX_NAME_CHARACTERS: usize = 255;

#[derive(Clone, Debug)]
pub(crate) struct Bot {
    pub name: String,
    /// Never empty.
    pub command: Vec<String>,
    /// Run once, before the first match.
    pub build: Option<Vec<String>>,
    /// Where both run. It is absolute.
    pub dir: PathBuf,
    /// These variables are set for its command and its build.
    pub env: BTreeMap<String, String>,
    pub origin: Origin,
    /// More that it may read in the sandbox.
    pub read: Vec<PathBuf>,
    /// What to fingerprint, in place of the files that its commands name.
    pub files: Option<Vec<PathBuf>>,
    pub limits: Limits,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    /// Its `dir` is the tournament's, or the current one.
    Shared,
    /// Its `dir` is its own.
    OwnFolder,
    /// Its `dir` is a stranger's submission, and its commands are the stranger's too.
    Submitted,
}

impl Bot {
    pub fn new(
        name: String,
        command: Vec<String>,
        dir: PathBuf,
        origin: Origin,
        limits: Limits,
    ) -> Self {
        Self {
            name,
            command,
            build: None,
            dir,
            env: BTreeMap::new(),
            origin,
            read: Vec::new(),
            files: None,
            limits,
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
            let command = split_words(line).with_context(|| format!("bot `{argument}`"))?;
            let name = name.map_or_else(|| default_name(&command, &dir), str::to_owned);
            check_name(&name)?;
            let free = free_name(&name, |name| bots.iter().any(|bot| bot.name == name));
            bots.push(Self::new(free, command, dir.clone(), Origin::Shared, limits));
        }
        Ok(bots)
    }

    /// For `builtin:NAME …`, the arguments of `palestra bot`.
    pub fn builtin(&self) -> Option<Vec<String>> {
        let name = self.command[0].strip_prefix(BUILTIN)?;
        Some([name.to_owned()].into_iter().chain(self.command[1..].iter().cloned()).collect())
    }

    pub fn is_person(&self) -> bool {
        self.command[0].strip_prefix(BUILTIN) == Some("human")
    }

    /// The file or folder that holds its code, if its command names one.
    pub(crate) fn script(&self) -> Option<PathBuf> {
        script(&self.command, &self.dir)
    }
}

pub(crate) fn split_words(line: &str) -> Result<Vec<String>> {
    let words = shell_words::split(line).context("a quote in the command is not closed")?;
    ensure!(!words.is_empty(), "the command is empty");
    Ok(words)
}

pub(crate) fn check_name(name: &str) -> Result<()> {
    ensure!(!name.trim().is_empty(), "a bot's name cannot be empty");
    ensure!(
        name.chars().count() <= MAX_NAME_CHARACTERS,
        "the name `{}` is over the limit of {MAX_NAME_CHARACTERS} characters",
        shortened(name, 40)
    );
    Ok(())
}

/// `name`, with `#2` or a higher number where that is taken.
pub(crate) fn free_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = [name.to_owned()].into_iter().chain((2..).map(|n| format!("{name}#{n}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

/// In `python3 bot.py --depth=3`, the `=` is the bot's own.
fn split_name(argument: &str) -> (Option<&str>, &str) {
    let is_word = |&at: &usize| !argument[..at].contains([' ', '\'', '"']);
    match argument.find(&format!("={BUILTIN}")).or(argument.find('=').filter(is_word)) {
        Some(at) => (Some(&argument[..at]), &argument[at + 1..]),
        None => (None, argument),
    }
}

/// `ana` for `python3 ana.py` and for `python3 ana/bot.py`.
pub(crate) fn default_name(command: &[String], dir: &Path) -> String {
    if let Some(name) = command[0].strip_prefix(BUILTIN) {
        return name.to_owned();
    }
    let path = script(command, dir).unwrap_or_else(|| PathBuf::from(&command[0]));
    let stem = path.file_stem().unwrap_or(path.as_os_str()).to_string_lossy();
    let folder = path.parent().filter(|folder| *folder != dir).and_then(Path::file_name);
    match folder {
        Some(folder) if ["bot", "main"].contains(&&*stem.to_lowercase()) => {
            folder.to_string_lossy().into()
        }
        _ => stem.into(),
    }
}

fn script(command: &[String], dir: &Path) -> Option<PathBuf> {
    let (program, arguments) =
        command.split_first().filter(|(first, _)| !first.starts_with(BUILTIN))?;
    let argument = arguments
        .iter()
        .filter(|word| !word.is_empty())
        .map(|word| dir.join(word))
        .find(|path| path.exists());
    let path = dir.join(program);
    let runs_argument = argument.is_some() && path.parent().is_some_and(process::is_bin);
    let is_interpreter = !program.contains('/') || process::is_installed(&path) || runs_argument;
    if is_interpreter { argument } else { Some(path) }
}
