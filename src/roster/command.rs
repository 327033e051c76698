//! A bot's command or build command, and all that Palestra concludes from its words.
//!
//! Fingerprints depend on which files are found here, so those answers may not change.

use std::{
    collections::BTreeSet,
    env::consts::EXE_SUFFIX,
    fmt,
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::{Context, Error, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{file_system::RealPath, process, shell};

pub(super) const BUILTIN: &str = "builtin:";

/// An interpreter's first argument is the bot itself when it has one of these endings.
const SCRIPT_ENDINGS: [&str; 11] =
    ["py", "js", "mjs", "cjs", "ts", "java", "jar", "sh", "rb", "pl", "lua"];

/// After one of these flags comes code, or the name of a module, and not a script.
const CODE_FLAGS: &[&str] =
    if cfg!(windows) { &["-c", "-e", "-m", "-cp", "/c", "/C"] } else { &["-c", "-e", "-m", "-cp"] };

/// This separates the folders of a class path.
const LIST_SEPARATOR: char = if cfg!(windows) { ';' } else { ':' };

/// A program and its arguments. No shell runs it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub(crate) struct Command(Vec<String>);

impl Command {
    pub fn words(&self) -> &[String] {
        &self.0
    }

    pub fn program(&self) -> &str {
        &self.0[0]
    }

    pub fn arguments(&self) -> &[String] {
        &self.0[1..]
    }

    /// For `builtin:NAME …`, returns the arguments with which Palestra itself is that bot.
    pub fn builtin(&self) -> Option<Vec<String>> {
        let name = self.program().strip_prefix(BUILTIN)?;
        Some([&["bot".to_owned(), name.to_owned()], self.arguments()].concat())
    }

    pub fn is_person(&self) -> bool {
        self.program().strip_prefix(BUILTIN) == Some("human")
    }

    pub(super) fn is_perfect_player(&self) -> bool {
        self.program().strip_prefix(BUILTIN) == Some("perfect")
    }

    pub(super) fn is_java(&self) -> bool {
        Path::new(self.bare_program()).ends_with("java")
    }

    /// Returns the program without the `.exe` that it may have on Windows.
    fn bare_program(&self) -> &str {
        self.program().strip_suffix(EXE_SUFFIX).unwrap_or(self.program())
    }

    /// Finds the program, and refuses `python3 missing.py`, which would forfeit every match.
    pub(super) fn locate(&self, dir: &Path) -> Result<PathBuf> {
        let program = process::locate(self.program(), dir)?;
        let first = self.arguments().iter().find(|word| !["-u", "-jar"].contains(&word.as_str()));
        if let Some(word) =
            first.filter(|it| !it.starts_with('-') && process::is_installed(&program))
        {
            let path = dir.join(word);
            let is_script = SCRIPT_ENDINGS.iter().any(|end| path.extension() == Some(end.as_ref()));
            ensure!(!is_script || path.exists(), "cannot find {}", path.display());
        }
        Ok(program)
    }

    /// Returns the file or folder that holds the bot's code: an interpreter's first argument that
    /// exists, or else the program.
    pub fn script(&self, dir: &Path) -> Option<PathBuf> {
        if self.builtin().is_some() {
            return None;
        }
        let arguments = self.arguments().iter().filter(|word| !word.is_empty());
        let argument = arguments.map(|word| dir.join(word)).find(|path| path.exists());
        let program = dir.join(self.program());
        let program = process::with_program_ending(&program).unwrap_or(program);
        let is_runtime = argument.is_some() && program.parent().is_some_and(process::is_bin);
        if is_runtime || !self.has_own_program(dir) { argument } else { Some(program) }
    }

    /// Returns the files that the words name, apart from an installed interpreter.
    pub(super) fn named_files(&self, dir: &Path) -> BTreeSet<PathBuf> {
        let mut names =
            Vec::from_iter(self.has_own_program(dir).then(|| self.program().to_owned()));
        for word in self.arguments() {
            names.push(word.clone());
            // `--weights=net.bin` names a file too.
            names.extend(word.split_once('=').map(|(_, value)| value.to_owned()));
        }
        let class = self.0.last().filter(|_| self.bare_program().ends_with("java"));
        names.extend(class.map(|class| format!("{class}.class")));
        let paths = names.iter().filter(|name| !name.is_empty()).map(|name| dir.join(name));
        let paths = paths.flat_map(|path| [process::with_program_ending(&path), Some(path)]);
        paths.flatten().filter(|path| path.is_file()).collect()
    }

    /// Returns code that [`Self::named_files`] leaves out: a folder that an interpreter runs, or a
    /// program on `PATH` that is itself the bot.
    pub(super) fn folder_or_installed_bot(&self, dir: &Path) -> Option<PathBuf> {
        if let Some(script) = self.script(dir) {
            // The working folder and those above it may hold other bots and the results.
            let folder = script.real_path().ok().filter(|path| path.is_dir())?;
            return (!dir.starts_with(&folder)).then_some(folder);
        }
        process::locate(self.program(), dir).ok().filter(|_| !self.runs_code_or_module())
    }

    pub(super) fn runs_code_or_module(&self) -> bool {
        self.0.iter().any(|word| CODE_FLAGS.contains(&word.as_str()))
    }

    /// `python3 -m` and a class path of several parts look for their code in the working folder.
    pub(super) fn searches_working_folder(&self) -> bool {
        let searches = |pair: &[String]| {
            pair[0] == "-m" || (pair[0] == "-cp" && pair[1].contains(LIST_SEPARATOR))
        };
        !process::is_path(self.program()) && self.0.windows(2).take(2).any(searches)
    }

    /// Says whether the program is the bot's own file, and not one that is installed on the machine.
    fn has_own_program(&self, dir: &Path) -> bool {
        process::is_path(self.program()) && !process::is_installed(&dir.join(self.program()))
    }
}

impl TryFrom<Vec<String>> for Command {
    type Error = Error;

    fn try_from(words: Vec<String>) -> Result<Self> {
        ensure!(!words.is_empty(), "the command is empty");
        Ok(Self(words))
    }
}

impl FromStr for Command {
    type Err = Error;

    /// Splits a line into words, with the quoting rules of a shell.
    fn from_str(line: &str) -> Result<Self> {
        let words = shell::split(line).context("a quote in the command is not closed")?;
        let is_file = |it: &Path| it.is_file() || process::with_program_ending(it).is_some();
        if cfg!(windows) { shell::join_spaced_paths(&words, is_file) } else { words }.try_into()
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&shell::join(&self.0))
    }
}
