//! Finds the file that says how to run an entry, wherever its author put it. Between two real
//! candidates it does not guess.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail, ensure};

use super::{
    Project,
    recipe::{RECIPE_FILE, node},
    source::{Language, Source, ending},
};
use crate::{class::archive::ArchiveKind, text::printable};

const NAMING_FIX: &str = "name the bot's file bot.py, bot.js, Bot.java, bot.c, bot.cpp, bot.go, \
    bot.rs or bot.sh, or add a bot.toml";

/// A program whose name begins like this is there for another job than playing.
const TOOL_NAMES: [&str; 12] = [
    "train", "test", "conftest", "setup", "eval", "bench", "plot", "tune", "build", "install",
    "compile", "selfplay",
];

/// A folder of one of these names holds other programs than the one that is handed in.
const SPARE_FOLDERS: [&str; 16] = [
    "old",
    "backup",
    "archive",
    "example",
    "examples",
    "sample",
    "samples",
    "sample-bots",
    "test",
    "tests",
    "opponents",
    "baseline",
    "baselines",
    "starter",
    "tools",
    "benches",
];

/// What marks a file as the entry's main one. The strongest sign comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Recipe,
    Package,
    NamedBot,
    NamedMain,
}

/// What the choice of a main file depends on, besides the project.
#[derive(Default)]
pub(in crate::class) struct Choice {
    /// If this is true, being nearer the top does not settle it between two bots that may both be
    /// meant.
    pub is_strict: bool,
    /// These folders were unpacked from archives that were handed in side by side.
    pub unpacked: Vec<PathBuf>,
    /// These files are the teacher's, as they were given out.
    pub starter_files: HashSet<PathBuf>,
}

impl Project {
    /// Returns a source file, a jar, a `package.json` or a `bot.toml`. It returns `None` if nothing
    /// could be a bot.
    pub(in crate::class) fn main_file(&self, choice: &Choice) -> Result<Option<&Path>> {
        let mut sources = Vec::from_iter(self.sources.iter().filter(|it| !self.is_helper(it)));
        if self.has_own_bot(choice) {
            sources.retain(|source| !choice.starter_files.contains(&source.path));
        }
        let describes =
            |file: &&PathBuf| is_recipe(file) || node::start_command(self, file).is_some();
        let described = self.files.iter().filter(describes);
        let named = sources.iter().map(|source| &source.path).chain(described);
        let named = Vec::from_iter(named.filter_map(|file| Some((rank(file)?, file.as_path()))));
        let candidates = match named.iter().map(|(rank, _)| *rank).min() {
            Some((depth, Sign::NamedBot | Sign::NamedMain)) => self.named(&sources, depth, choice),
            Some(best) => named.iter().filter(|(rank, _)| *rank == best).map(|it| it.1).collect(),
            None => self.unnamed(sources),
        };
        let Some(&first) = candidates.first() else { return Ok(None) };
        let keep = "keep one, or add a bot.toml at the top that says which";
        ensure!(
            candidates.len() == 1,
            "more than one file could be its bot: {}; {}",
            listed(candidates.iter().copied()),
            if rank(first).is_some() { keep } else { NAMING_FIX }
        );
        let link = "is a link, and links are not followed; hand in the file";
        ensure!(!first.is_symlink(), "{} {link}", listed([first]));
        Ok(Some(first))
    }

    /// Returns the file nearest the top that is named like a bot, or else the only source file.
    /// The entries of a results folder in format 1 may have been found in this way.
    pub(in crate::class) fn nearest_main_file(&self) -> Option<&Path> {
        let sources = self.sources.iter().map(|source| &source.path);
        let files = self.files.iter().filter(|file| is_recipe(file)).chain(sources);
        files.min_by_key(|file| rank(file).ok_or(())).map(PathBuf::as_path)
    }

    /// Says why no file could be its bot.
    pub(in crate::class) fn refuse<T>(&self) -> Result<T> {
        let files = listed(self.files.iter().map(PathBuf::as_path));
        ensure!(!self.files.is_empty(), "its folder is empty");
        if self.files.iter().any(|file| ArchiveKind::of(file).is_some()) {
            bail!("it has no bot, only {files}; hand in a .zip or a .tar.gz");
        }
        bail!("it has no bot, only {files}; {NAMING_FIX}")
    }

    /// Says whether the student has a bot besides the teacher's starter files.
    fn has_own_bot(&self, choice: &Choice) -> bool {
        let is_bot = |source: &Source| {
            !choice.starter_files.contains(&source.path)
                && source.is_program()
                && self.speaks(source)
                && !self.is_spare(source)
        };
        self.sources.iter().any(is_bot) || !self.runnable_jars().is_empty()
    }

    /// A jar beside Java source may be stale, so it is never run.
    fn runnable_jars(&self) -> Vec<&Path> {
        let has_java = self.sources.iter().any(|source| source.language == Language::Java);
        let jars = self.files.iter().filter(|file| ending(file) == "jar" && !is_library(file));
        jars.map(PathBuf::as_path).filter(|_| !has_java).collect()
    }

    /// Chooses among the `bot.*` and `main.*` files, the first of which is `depth` folders down.
    fn named<'a>(&self, sources: &[&'a Source], depth: usize, choice: &Choice) -> Vec<&'a Path> {
        let named = Vec::from_iter(sources.iter().copied().filter(|it| rank(&it.path).is_some()));
        let mut best = named.clone();
        best.retain(|source| source.path.components().count() == depth);
        narrow(&mut best, &|source| self.speaks(source));
        let strongest = best.iter().filter_map(|source| rank(&source.path)).min();
        best.retain(|source| rank(&source.path) == strongest);
        if let [chosen] = best[..]
            && choice.is_strict
        {
            best.extend(named.iter().filter(|other| self.is_rival(other, chosen, choice)));
        }
        best.into_iter().map(|source| source.path.as_path()).collect()
    }

    /// Says whether the student could just as well have meant `other` as `chosen`.
    fn is_rival(&self, other: &Source, chosen: &Source, choice: &Choice) -> bool {
        let separates = |top: &PathBuf| other.path.starts_with(top) != chosen.path.starts_with(top);
        let is_inside =
            other.path.starts_with(chosen.folder()) && !choice.unpacked.iter().any(separates);
        let is_same_language = other.language == chosen.language;
        let is_older_copy = is_same_language && other.folder() != chosen.folder();
        let starts_chosen = is_same_language && other.has_word(&chosen.stem());
        let is_started_by_chosen = chosen.text.contains(&other.name());
        let belongs_to_chosen =
            is_inside && (is_older_copy || starts_chosen || is_started_by_chosen);
        !belongs_to_chosen
            && other.text != chosen.text
            && self.speaks(other)
            && !self.is_spare(other)
    }

    /// Chooses among files of any name, by what they do.
    fn unnamed<'a>(&'a self, mut sources: Vec<&'a Source>) -> Vec<&'a Path> {
        narrow(&mut sources, &Source::is_program);
        narrow(&mut sources, &|source| !self.is_spare(source));
        narrow(&mut sources, &|source| self.speaks(source));
        let jars = self.runnable_jars();
        if !jars.is_empty() && !sources.iter().any(|source| self.speaks(source)) {
            return jars;
        }
        sources.into_iter().map(|source| source.path.as_path()).collect()
    }

    /// Says whether `source` is named like a bot, and yet is only a part of another program.
    fn is_helper(&self, source: &Source) -> bool {
        let uses_it = |other: &Source| match source.language.is_compiled() {
            true => other.language.is_compiled() && other.is_program(),
            false => {
                other.language == source.language
                    && other.has_word(&source.stem())
                    && other.is_program()
            }
        };
        rank(&source.path).is_some() && !source.is_program() && self.sources.iter().any(uses_it)
    }

    /// Says whether `source` speaks the protocol, by itself or through a module that it names.
    fn speaks(&self, source: &Source) -> bool {
        let is_module_that_does = |other: &Source| {
            other.answers_start() && !other.is_program() && source.has_word(&other.stem())
        };
        source.answers_start() || self.sources.iter().any(is_module_that_does)
    }

    /// Says whether `source` is a test, a tool or an old version, to judge by its path.
    pub(super) fn is_spare(&self, source: &Source) -> bool {
        let name = source.name().to_lowercase();
        let is_tool = source.is_program() && TOOL_NAMES.iter().any(|tool| name.starts_with(tool));
        let folders = source.folder().strip_prefix(&self.top).into_iter().flatten();
        let mut folders = folders.map(|name| name.to_string_lossy().to_lowercase());
        source.is_test() || is_tool || folders.any(|name| SPARE_FOLDERS.contains(&&*name))
    }
}

/// Keeps the sources that pass `test`, unless none does.
fn narrow(sources: &mut Vec<&Source>, test: &dyn Fn(&Source) -> bool) {
    let passing = Vec::from_iter(sources.iter().copied().filter(|source| test(source)));
    if !passing.is_empty() {
        *sources = passing;
    }
}

/// Returns the depth of a file and what its name says of it. The least is the main file.
fn rank(file: &Path) -> Option<(usize, Sign)> {
    let stem = file.file_stem()?;
    let signs = [
        (is_recipe(file), Sign::Recipe),
        (file.ends_with(node::PACKAGE_FILE), Sign::Package),
        (stem.eq_ignore_ascii_case("bot"), Sign::NamedBot),
        (stem.eq_ignore_ascii_case("main") || stem == "__main__", Sign::NamedMain),
    ];
    signs.into_iter().find_map(|(holds, sign)| holds.then_some((file.components().count(), sign)))
}

fn is_recipe(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.eq_ignore_ascii_case(RECIPE_FILE))
}

pub(super) fn is_library(jar: &Path) -> bool {
    jar.parent().is_some_and(|folder| ["lib", "libs", "jars"].iter().any(|it| folder.ends_with(it)))
}

/// Names the first few files on one line.
fn listed<'a>(files: impl IntoIterator<Item = &'a Path>) -> String {
    let mut shown = files.into_iter().map(|file| printable(&file.to_string_lossy()));
    let first = Vec::from_iter(shown.by_ref().take(4)).join(", ");
    if shown.next().is_some() { first + ", …" } else { first }
}
