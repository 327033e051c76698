//! Finds the file that says how to run an entry, wherever its author put it. Between two real
//! candidates it does not guess.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::{Error, Result, ensure};

use super::{
    Project,
    recipe::{RECIPE_FILE, node},
    source::{Language, Source, ending},
};
use crate::{class::archive::ArchiveKind, text::printable};

const NAMING_FIX: &str = "name the bot's file bot.py, bot.js, Bot.java, bot.c, bot.cpp, bot.go, \
    bot.rs or bot.sh, or add a bot.toml";

/// A program whose name begins with one of these words is a tool, or an opponent to practise on.
const SPARE_NAMES: &str = "train test conftest setup eval bench plot tune build install compile \
    selfplay random opponent baseline spar dummy example";

/// A folder with one of these names holds other programs than the one that is handed in.
const SPARE_FOLDERS: &str = "old backup archive example examples sample samples sample-bots test \
    tests opponents baseline baselines starter tools benches";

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

/// The error for a hand-in with nothing in it that could be a bot.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(in crate::class) struct NoBot(pub String);

impl Project {
    /// Returns a source file, a jar, a `package.json` or a `bot.toml`.
    pub(in crate::class) fn main_file(&self, choice: &Choice) -> Result<&Path> {
        let sources = self.candidate_sources(choice);
        let describes =
            |file: &&PathBuf| is_recipe(file) || node::start_command(self, file).is_some();
        let named =
            sources.iter().map(|source| &source.path).chain(self.files.iter().filter(describes));
        let named = Vec::from_iter(named.filter_map(|file| Some((rank(file)?, file.as_path()))));
        let candidates = match named.iter().map(|(rank, _)| *rank).min() {
            Some((depth, Sign::NamedBot | Sign::NamedMain)) => self.named(&sources, depth, choice),
            Some(best) => named.iter().filter(|(rank, _)| *rank == best).map(|it| it.1).collect(),
            None => self.unnamed(sources),
        };
        let &first = candidates.first().ok_or_else(|| self.no_bot())?;
        let keep = "keep one, or add a bot.toml at the top that says which";
        ensure!(
            candidates.len() == 1,
            "more than one file could be its bot: {}; {}",
            first_few(candidates.iter().copied()),
            if rank(first).is_some() { keep } else { NAMING_FIX }
        );
        let link = "is a link, and links are not followed; hand in the file";
        ensure!(!first.is_symlink(), "{} {link}", first_few([first]));
        Ok(first)
    }

    /// Returns the files that lost to the file `main` only by their names or their places.
    pub(in crate::class) fn passed_over(&self, main: &Path, choice: &Choice) -> Vec<&Path> {
        // Palestra cannot compile TypeScript, so the JavaScript that it runs may be older than that.
        let is_node = main.ends_with(node::PACKAGE_FILE) || ending(main).ends_with("js");
        let is_typescript = |file: &&PathBuf| {
            is_node && ending(file) == "ts" && ending(&file.with_extension("")) != "d"
        };
        let typescript = self.files.iter().find(is_typescript).map(PathBuf::as_path);
        let Some(main) = self.sources.iter().find(|source| source.path == main) else {
            return self.bots_beside_starter(main, choice).into_iter().chain(typescript).collect();
        };
        let could_be_meant = |other: &&Source| {
            (other.speaks || rank(&other.path).is_some() || self.is_spare(main))
                && other.is_program
                && other.text != main.text
                && !main.uses(other)
                && !self.is_spare(other)
                && !choice.starter_files.contains(&other.path)
        };
        let others = self.sources.iter().filter(could_be_meant).map(|source| &source.path);
        others.map(PathBuf::as_path).chain(typescript).collect()
    }

    /// Returns the student's own bots, if `recipe` is the teacher's and may still run the teacher's.
    fn bots_beside_starter(&self, recipe: &Path, choice: &Choice) -> Vec<&Path> {
        let bots =
            || self.sources.iter().filter(|it| it.is_program && it.speaks && !self.is_spare(it));
        let may_run_starter = choice.starter_files.contains(recipe)
            && bots().any(|bot| self.is_untouched_starter(bot, choice));
        let own = bots().filter(|it| may_run_starter && !choice.starter_files.contains(&it.path));
        own.map(|source| source.path.as_path()).collect()
    }

    /// Says whether all the sources, the files that they name and `bot.toml` are the teacher's.
    pub(in crate::class) fn is_only_starter(&self, choice: &Choice) -> bool {
        let is_starter = |file: &PathBuf| choice.starter_files.contains(file);
        let sources = Vec::from_iter(&self.sources);
        !sources.is_empty()
            && sources.iter().all(|source| is_starter(&source.path))
            && self.files_named_by(&sources).chain(self.recipes()).all(is_starter)
    }

    /// Says whether `source`, and all that it leads to, is as the teacher gave it out.
    fn is_untouched_starter(&self, source: &Source, choice: &Choice) -> bool {
        let (mut reached, mut next) = (vec![source], 0);
        while let Some(&user) = reached.get(next) {
            if !choice.starter_files.contains(&user.path) {
                return false;
            }
            let is_new = |it: &&Source| reached.iter().all(|known| known.path != it.path);
            let used =
                self.sources.iter().filter(|it| it.language == user.language && user.uses(it));
            reached.extend(Vec::from_iter(used.filter(is_new)));
            next += 1;
        }
        self.files_named_by(&reached).all(|file| choice.starter_files.contains(file))
    }

    pub(in crate::class) fn recipes(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().filter(|file| is_recipe(file))
    }

    /// Returns the file nearest the top that is named like a bot, or else the only source file.
    /// The entries of a results folder with no `class` were found in this way.
    pub(in crate::class) fn nearest_main_file(&self) -> Option<&Path> {
        let sources = self.sources.iter().map(|source| &source.path);
        let files = self.recipes().chain(sources);
        files.min_by_key(|file| rank(file).ok_or(())).map(PathBuf::as_path)
    }

    fn no_bot(&self) -> Error {
        let files = first_few(self.files.iter().map(PathBuf::as_path));
        if self.files.is_empty() {
            NoBot("its folder is empty".into()).into()
        } else if self.files.iter().any(|file| ArchiveKind::of(file).is_some()) {
            NoBot(format!("it has no bot, only {files}; hand in a .zip or a .tar.gz")).into()
        } else {
            NoBot(format!("it has no bot, only {files}; {NAMING_FIX}")).into()
        }
    }

    /// Leaves out the files that only look like the bot: a helper, a `main` that has nothing to do
    /// with playing, and a starter that the student has not built on.
    fn candidate_sources(&self, choice: &Choice) -> Vec<&Source> {
        let is_starter = |source: &Source| choice.starter_files.contains(&source.path);
        let programs =
            Vec::from_iter(self.sources.iter().filter(|it| it.is_program && !self.is_spare(it)));
        let bots = Vec::from_iter(programs.iter().filter(|it| it.speaks && !is_starter(it)));
        let has_own_bot = !bots.is_empty() || !self.runnable_jars().is_empty();
        let is_helper = |source: &Source| {
            let is_user = |other: &&Source| match source.language.is_compiled() {
                true => other.language.is_compiled(),
                false => other.language == source.language && other.uses(source),
            };
            !source.is_program && rank(&source.path).is_some() && programs.iter().any(is_user)
        };
        let is_other_job = |source: &Source| {
            rank(&source.path).is_some_and(|(_, sign)| sign == Sign::NamedMain)
                && !source.speaks
                && !bots.is_empty()
                && !bots.iter().any(|bot| source.uses(bot))
        };
        let is_left_behind =
            |source: &Source| has_own_bot && self.is_untouched_starter(source, choice);
        self.sources
            .iter()
            .filter(|it| !is_helper(it) && !is_other_job(it) && !is_left_behind(it))
            .collect()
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
        narrow(&mut best, &|source| source.speaks);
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
        let starts_chosen = other.language == chosen.language
            && other.uses(chosen)
            && other.name() != chosen.name();
        let is_started = chosen.text.contains(&other.name()) && other.name() != chosen.name();
        let is_one_program =
            is_inside && (starts_chosen || is_started || chosen.uses(other) && !chosen.speaks);
        !is_one_program && other.text != chosen.text && other.speaks && !self.is_spare(other)
    }

    /// Chooses among files of any name, by what they do.
    fn unnamed<'a>(&'a self, mut sources: Vec<&'a Source>) -> Vec<&'a Path> {
        narrow(&mut sources, &|source| source.is_program);
        narrow(&mut sources, &|source| source.speaks);
        narrow(&mut sources, &|source| !self.is_spare(source));
        let jars = self.runnable_jars();
        if !jars.is_empty() && !sources.iter().any(|source| source.speaks && !self.is_spare(source))
        {
            return jars;
        }
        sources.into_iter().map(|source| source.path.as_path()).collect()
    }

    /// Says whether `source` is a test, a tool or an old version, to judge by its path.
    pub(super) fn is_spare(&self, source: &Source) -> bool {
        let name = source.name().to_lowercase();
        let is_tool =
            source.is_program && SPARE_NAMES.split(' ').any(|tool| name.starts_with(tool));
        // Java's packages are often called `org.example`.
        let packages = source.java_package().map_or(0, |package| package.split('.').count());
        let above = source.folder().ancestors().nth(packages).unwrap_or(source.folder());
        let folders = above.strip_prefix(&self.top).into_iter().flatten();
        let mut folders = folders.map(|name| name.to_string_lossy().to_lowercase());
        source.is_test()
            || is_tool
            || folders.any(|name| SPARE_FOLDERS.split(' ').any(|it| it == name))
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
    // Gradle puts what it has built into `build/libs`.
    let folder = jar.parent().filter(|folder| !folder.ends_with("build/libs"));
    folder.is_some_and(|folder| ["lib", "libs", "jars"].iter().any(|it| folder.ends_with(it)))
}

/// Names the first few files on one line.
fn first_few<'a>(files: impl IntoIterator<Item = &'a Path>) -> String {
    let mut shown = files.into_iter().map(|file| printable(&file.to_string_lossy()));
    let first = Vec::from_iter(shown.by_ref().take(4)).join(", ");
    if shown.next().is_some() { first + ", …" } else { first }
}
