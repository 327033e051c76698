//! Finds the source files that belong to a bot although its commands do not name them.
//!
//! No language is parsed. A file counts as imported when its name stands on a line that looks like
//! an import. That finds too much rather than too little.

mod language;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
};

use self::language::{
    JAVA_CLASS, Language, SHELL, beginning, in_unix_form, is_comment, is_import, paths, words,
};
use super::{Bot, files::CACHES};
use crate::{file_system::RealPath, process};

/// Importing a folder runs the file in it that has one of these names.
const PACKAGE_FILES: [&str; 4] = ["__init__", "__main__", "index", "mod"];

/// A command such as `cargo run` or `node .` starts from a file or folder with one of these names.
const PROJECT_FILES: [&str; 5] = ["src", "main", "Program", "index", "__main__"];

/// A bot inherits these variables, which list the folders that its modules come from.
const SEARCH_PATHS: [&str; 3] = ["PYTHONPATH", "NODE_PATH", "CLASSPATH"];

/// This much of each file is searched for imports.
const SEARCHED_BYTES: u64 = 1 << 20;

/// A bot's source files.
#[derive(Default)]
pub(super) struct Neighbours {
    /// The commands lead to these files, directly or through imports. No path has a link in it.
    pub imported: BTreeSet<PathBuf>,
    /// These are the other files of the same languages in the same folders.
    pub unimported: BTreeSet<PathBuf>,
    /// These paths were followed on the way, and each has a link in it.
    pub links: BTreeSet<PathBuf>,
}

/// Finds the source files of `bot`. Nothing inside the `private` paths is among them.
pub(super) fn find(bot: &Bot, private: &[PathBuf]) -> Neighbours {
    let (found, languages, names, folders, visited) = Default::default();
    let has_build = bot.build.is_some();
    let mut search =
        Search { dir: &bot.dir, private, has_build, found, languages, names, folders, visited };
    if bot.command.builtin().is_none() {
        bot.named_files().for_each(|file| search.import(&file));
        search.follow_commands(bot);
    }
    while let Some(next) = search.next_match() {
        search.visited.insert(next.clone());
        if next.is_dir() { search.enter(&next) } else { search.import(&next) }
    }
    let imported = &search.found.imported;
    let folders = BTreeSet::from_iter(imported.iter().filter_map(|file| file.parent()));
    let beside = folders.into_iter().filter_map(|folder| search.folders.get(folder)).flatten();
    let is_unimported = |path: &&PathBuf| {
        search.is_in_use(path) && !imported.contains(*path) && !search.is_left_out(path)
    };
    Neighbours { unimported: beside.filter(is_unimported).cloned().collect(), ..search.found }
}

/// Says whether a file has the extension of source code.
pub(super) fn is_source(path: &Path) -> bool {
    Language::of(path).is_some()
}

struct Search<'a> {
    dir: &'a Path,
    private: &'a [PathBuf],
    has_build: bool,
    found: Neighbours,
    languages: BTreeSet<Language>,
    /// These words may name a module or a folder, and these file names were seen whole.
    names: BTreeSet<String>,
    /// Modules are looked for in these folders, each of which is listed here.
    folders: BTreeMap<PathBuf, Vec<PathBuf>>,
    visited: BTreeSet<PathBuf>,
}

impl Search<'_> {
    fn follow_commands(&mut self, bot: &Bot) {
        let inherited = SEARCH_PATHS.iter().filter_map(|name| env::var(name).ok());
        let commands = [&bot.command].into_iter().chain(&bot.build).map(|it| it.words().join(" "));
        commands
            .chain(bot.env.values().cloned())
            .chain(inherited)
            .for_each(|it| self.enter_named(&it));
        if bot.command.runs_code_or_module() || !bot.script().is_some_and(|script| script.is_file())
        {
            let arguments = bot.command.arguments();
            if arguments == ["."]
                || arguments.first().is_some_and(|it| it == "run" || it == "start")
            {
                self.names.extend(PROJECT_FILES.map(String::from));
            }
            self.follow_shell_line(&bot.command.words().join(" "), self.dir, true);
        }
    }

    /// Searches the folders that `text` names, as `-Iinclude` and `PYTHONPATH=lib:tools` do.
    fn enter_named(&mut self, text: &str) {
        // Installed packages are no part of a bot.
        let text = &in_unix_form(text);
        for path in paths(text).filter(|path| !path.contains("-packages") && *path != "/") {
            self.enter(&self.dir.join(path.strip_prefix("-I").unwrap_or(path)));
        }
    }

    /// Finds an item of the folders that one of the names refers to, and that is yet to be visited.
    fn next_match(&self) -> Option<PathBuf> {
        let is_named = |name: Option<&OsStr>| {
            name.and_then(OsStr::to_str).is_some_and(|it| self.names.contains(it))
        };
        let is_match = |path: &Path| {
            (self.is_in_use(path) && (is_named(path.file_prefix()) || self.is_package_file(path)))
                || (is_named(path.file_name()) && (is_source(path) || path.is_dir()))
        };
        let mut items = self.folders.values().flatten();
        items.find(|path| !self.visited.contains(*path) && is_match(path)).cloned()
    }

    /// Says whether importing the folder that `path` is in has imported `path`.
    fn is_package_file(&self, path: &Path) -> bool {
        path.parent().is_some_and(|folder| self.visited.contains(folder))
            && (PACKAGE_FILES.iter().any(|name| path.file_stem() == Some(name.as_ref()))
                || Language::of(path).is_some_and(Language::needs_no_import))
    }

    /// Says whether `path` is in one of the languages that the bot uses.
    fn is_in_use(&self, path: &Path) -> bool {
        Language::of(path).is_some_and(|language| self.languages.contains(&language))
    }

    fn is_left_out(&self, path: &Path) -> bool {
        // A build makes its class files anew, and they need not come out the same twice.
        let is_product = self.has_build && Language::of(path) == Some(JAVA_CLASS);
        let is_cache = CACHES.iter().any(|cache| path.ends_with(cache));
        is_product || is_cache || self.private.iter().any(|private| path.starts_with(private))
    }

    /// Returns `path` without links, if it exists and may count.
    fn resolve(&mut self, path: &Path) -> Option<PathBuf> {
        let real = path.real_path().ok().filter(|real| !self.is_left_out(real))?;
        if path.ancestors().any(Path::is_symlink) {
            self.found.links.insert(path.to_owned());
        }
        Some(real)
    }

    fn enter(&mut self, folder: &Path) {
        let Some(folder) = Some(folder).filter(|it| it.is_dir()).and_then(|it| self.resolve(it))
        else {
            return;
        };
        self.folders.entry(folder).or_insert_with_key(|folder| {
            let items = fs::read_dir(folder).into_iter().flatten().flatten();
            // Editors keep their own copies of a file under names that begin with a dot.
            let items = items.filter(|item| !item.file_name().to_string_lossy().starts_with('.'));
            items.map(|item| item.path()).collect()
        });
    }

    /// Counts `file` as imported. Returns its path without links, unless it was counted before.
    fn add(&mut self, file: &Path) -> Option<PathBuf> {
        let file = self.resolve(Some(file).filter(|file| file.is_file())?)?;
        self.found.imported.insert(file.clone()).then_some(file)
    }

    /// Counts `file` as imported if it is source code, and notes what it imports in turn.
    fn import(&mut self, file: &Path) {
        let of_first_line = || Language::of_first_line(Some(file).filter(|it| it.is_file())?);
        let Some(language) = Language::of(file).or_else(of_first_line) else { return };
        let Some(file) = self.add(file) else { return };
        let folder = file.parent().unwrap_or(&file);
        self.languages.insert(language);
        self.enter(folder);
        let text = beginning(&file, SEARCHED_BYTES);
        // A script that compiles the bot makes its program anew, so only the sources count.
        let compiles =
            language == SHELL && words(&text).any(|word| word == "-o" || word == "javac");
        self.has_build |= compiles;
        for line in text.lines().filter(|line| !is_comment(line)) {
            if language == SHELL {
                self.follow_shell_line(line, folder, !compiles);
            } else {
                self.follow_source_line(line, folder, language);
            }
        }
    }

    fn follow_source_line(&mut self, line: &str, folder: &Path, language: Language) {
        self.follow_source_paths(line, folder);
        let is_import = is_import(line);
        if is_import || language.needs_no_import() {
            self.names.extend(words(line).map(String::from));
        }
        for path in paths(line).filter(|_| is_import) {
            if path.ends_with(".json") && line.contains("require") {
                self.add(&folder.join(path));
            } else if path.starts_with("..") {
                self.enter(folder.join(path).ancestors().find(|it| it.is_dir()).unwrap_or(folder));
            }
        }
        if line.contains("sys.path") {
            // The path is often computed, and is then most likely the folder above the script.
            self.enter(&folder.join(".."));
            self.enter(self.dir);
            self.enter_named(line);
        }
    }

    fn follow_shell_line(&mut self, line: &str, folder: &Path, counts_programs: bool) {
        let line = &in_unix_form(line);
        self.follow_source_paths(line, folder);
        let language = words(line).find_map(Language::run_by);
        if language.is_some() || line.contains("cd ") || line.contains("PATH=") {
            self.languages.extend(language);
            self.names.extend(words(line).map(String::from));
            self.enter(self.dir);
            self.enter_named(line);
        }
        let programs =
            paths(line).filter(|it| counts_programs && (it.contains('/') || it.ends_with(".jar")));
        for place in Vec::from_iter(programs.flat_map(|path| self.places(path, folder))) {
            let place = process::with_program_ending(&place).unwrap_or(place);
            if is_own_program(&place) {
                self.import(&place);
                self.add(&place);
            }
        }
    }

    fn follow_source_paths(&mut self, line: &str, folder: &Path) {
        for path in paths(line).filter(|path| is_source(Path::new(path))) {
            self.names.extend(path.split('/').map(String::from));
            self.places(path, folder).iter().for_each(|place| self.import(place));
        }
    }

    /// Returns where a `path` may lead that stands in a file in `folder`.
    fn places(&self, path: &str, folder: &Path) -> [PathBuf; 3] {
        // In `$HERE/lib/core.py`, the variable is most likely the script's own folder.
        let after_variable = path.split_once('/').map_or(path, |(_, rest)| rest);
        [folder.join(path), self.dir.join(path), folder.join(after_variable)]
    }
}

fn is_own_program(path: &Path) -> bool {
    let is_runnable = match path.extension() {
        Some(ending) if ending == "jar" => true,
        Some(_) if cfg!(unix) => false,
        _ => process::is_executable(path),
    };
    let is_runtime = process::is_installed(path)
        || (path.parent().is_some_and(process::is_bin) && path.is_symlink());
    is_runnable && path.is_file() && !is_runtime
}
