//! Finds the source files that belong to a bot although its commands do not name them.
//!
//! No language is parsed. A file counts as imported when its name stands on a line that looks like
//! an import. That finds too much rather than too little.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use super::{Bot, files::CACHES};
use crate::process;

/// Each language is the list of its files' extensions.
type Language = &'static [&'static str];

const SHELL: Language = &["sh", "bash"];
const PYTHON: Language = &["py", "pyx", "so"];
const JAVASCRIPT: Language = &["js", "mjs", "cjs", "ts", "wasm"];
const LANGUAGES: [Language; 18] = [
    SHELL,
    PYTHON,
    JAVASCRIPT,
    &["c", "h", "cc", "cpp", "cxx", "hh", "hpp"],
    &["java", "kt", "scala"],
    &["class"],
    &["go"],
    &["rs"],
    &["cs"],
    &["rb"],
    &["pl", "pm"],
    &["lua"],
    &["php"],
    &["r", "R"],
    &["jl"],
    &["hs"],
    &["ml"],
    &["jq"],
];

/// In these languages a file uses the others in its folder without importing them.
const NO_IMPORT_NEEDED: [&str; 6] = ["java", "kt", "scala", "class", "go", "cs"];

const IMPORT_WORDS: [&str; 12] = [
    "import",
    "import_module",
    "__import__",
    "include",
    "require",
    "require_relative",
    "source",
    "mod",
    "use",
    "using",
    "load",
    "dofile",
];

/// Importing a folder runs the file in it that has one of these names.
const PACKAGE_FILES: [&str; 4] = ["__init__", "__main__", "index", "mod"];

/// A folder with more source files than this is not one bot's, so only its imports count.
const MAX_UNIMPORTED: usize = 200;

/// This much of each file is searched for imports.
const SEARCHED_BYTES: u64 = 1 << 20;

/// A bot's source files. No path has a link in it.
#[derive(Default)]
pub(super) struct Neighbours {
    /// These are the files that the commands lead to, directly or through imports.
    pub imported: BTreeSet<PathBuf>,
    /// These are the other files of the same languages in the same folders.
    pub unimported: BTreeSet<PathBuf>,
}

/// Finds the source files of `bot`. Nothing inside the `private` paths is among them.
pub(super) fn find(bot: &Bot, private: &[PathBuf]) -> Neighbours {
    let mut search = Search::new(bot, private);
    bot.named_files().for_each(|file| search.import(&file));
    search.follow_command(bot);
    while let Some(next) = search.next_match() {
        search.visited.insert(next.clone());
        if next.is_dir() { search.enter(&next) } else { search.import(&next) }
    }
    let is_unimported = |path: &&PathBuf| {
        search.speaks(path) && !search.imported.contains(*path) && !search.is_left_out(path)
    };
    let unimported = search.folders.values().flatten().filter(is_unimported).cloned().collect();
    Neighbours { unimported, imported: search.imported }
}

impl Neighbours {
    /// Drops the unimported files that are some bot's script, and all of them if they are too many.
    pub fn without(mut self, scripts: &BTreeSet<PathBuf>) -> Self {
        self.unimported.retain(|path| !scripts.contains(path));
        if self.unimported.len() > MAX_UNIMPORTED {
            self.unimported.clear();
        }
        self
    }
}

/// Says whether a file has the extension of source code.
pub(super) fn is_source(path: &Path) -> bool {
    language(path).is_some()
}

struct Search<'a> {
    dir: &'a Path,
    private: &'a [PathBuf],
    has_build: bool,
    imported: BTreeSet<PathBuf>,
    languages: BTreeSet<Language>,
    /// These words may name a module or a folder, and these file names were seen whole.
    names: BTreeSet<String>,
    /// Modules are looked for in these folders, each of which is listed here.
    folders: BTreeMap<PathBuf, Vec<PathBuf>>,
    visited: BTreeSet<PathBuf>,
}

impl<'a> Search<'a> {
    fn new(bot: &'a Bot, private: &'a [PathBuf]) -> Self {
        Self {
            dir: &bot.dir,
            private,
            has_build: bot.build.is_some(),
            imported: BTreeSet::new(),
            languages: BTreeSet::new(),
            names: BTreeSet::new(),
            folders: BTreeMap::new(),
            visited: BTreeSet::new(),
        }
    }

    /// Finds the code of a command that names no source file, such as `python3 -m bot`,
    /// `sh -c 'cd ana && ./bot'` or `cargo run`.
    fn follow_command(&mut self, bot: &Bot) {
        let arguments = bot.command.arguments();
        if bot.command.builtin().is_some() || bot.script().is_some_and(|script| script.is_file()) {
            return;
        }
        let runs_project =
            arguments == ["."] || arguments.first().is_some_and(|it| it == "run" || it == "start");
        if runs_project {
            self.names.extend(["src", "main", "Program", "index", "__main__"].map(String::from));
        }
        if runs_project || bot.command.runs_code_or_module() {
            let line = arguments.join(" ");
            self.enter(self.dir);
            self.names.extend(words(&line).map(String::from));
            self.follow_paths(&line, self.dir, true);
        }
    }

    /// Finds an item of the folders that one of the names refers to, and that is yet to be visited.
    fn next_match(&self) -> Option<PathBuf> {
        let is_named = |name: Option<&std::ffi::OsStr>| {
            name.and_then(|it| it.to_str()).is_some_and(|it| self.names.contains(it))
        };
        let is_module = |path: &Path| {
            let is_usable = self.speaks(path) || (self.languages.is_empty() && is_source(path));
            is_usable && (is_named(path.file_prefix()) || self.is_package_file(path))
        };
        let is_match = |path: &&PathBuf| {
            !self.visited.contains(*path)
                && (is_module(path)
                    || (is_named(path.file_name())
                        && (path.extension().is_some() || path.is_dir())))
        };
        self.folders.values().flatten().find(is_match).cloned()
    }

    fn is_package_file(&self, path: &Path) -> bool {
        let is_in_package = path.parent().is_some_and(|folder| self.visited.contains(folder));
        is_in_package && PACKAGE_FILES.iter().any(|name| path.file_stem() == Some(name.as_ref()))
    }

    /// Says whether `path` is in the language of a file that is imported.
    fn speaks(&self, path: &Path) -> bool {
        language(path).is_some_and(|language| self.languages.contains(language))
    }

    fn is_left_out(&self, path: &Path) -> bool {
        // A build makes its class files anew, and they need not come out the same twice.
        let is_product = self.has_build && path.extension() == Some("class".as_ref());
        let is_cache = CACHES.iter().any(|cache| path.ends_with(cache));
        is_product || is_cache || self.private.iter().any(|private| path.starts_with(private))
    }

    fn enter(&mut self, folder: &Path) {
        let Some(folder) = folder.canonicalize().ok().filter(|it| !self.is_left_out(it)) else {
            return;
        };
        self.folders.entry(folder).or_insert_with_key(|folder| {
            let items = fs::read_dir(folder).into_iter().flatten().flatten();
            // Editors keep their own copies of a file under names that begin with a dot.
            items
                .filter(|item| !item.file_name().to_string_lossy().starts_with('.'))
                .map(|item| item.path())
                .collect()
        });
    }

    /// Counts `file` as imported if it is code, and notes what it imports in turn.
    fn import(&mut self, file: &Path) {
        let Some(file) =
            file.canonicalize().ok().filter(|it| it.is_file() && !self.is_left_out(it))
        else {
            return;
        };
        let Some(language) = language(&file).or_else(|| language_of_first_line(&file)) else {
            return;
        };
        if !self.imported.insert(file.clone()) {
            return;
        }
        let folder = file.parent().unwrap_or(&file);
        self.languages.insert(language);
        self.enter(folder);
        let needs_no_import = NO_IMPORT_NEEDED.iter().any(|end| language.contains(end));
        for line in beginning(&file, SEARCHED_BYTES).lines().filter(|line| !is_comment(line)) {
            let is_import =
                words(line).any(|word| IMPORT_WORDS.contains(&word)) || line.contains("sys.path");
            if is_import || needs_no_import {
                self.names.extend(words(line).map(String::from));
            }
            if is_import {
                let above = paths(line).filter(|path| path.starts_with(".."));
                above
                    .filter_map(|path| {
                        folder.join(path).ancestors().find(|it| it.is_dir()).map(Path::to_owned)
                    })
                    .for_each(|it| self.enter(&it));
            }
            self.follow_paths(line, folder, language == SHELL);
        }
    }

    /// Follows the paths of source files on a line. In a shell it follows those of programs too.
    fn follow_paths(&mut self, line: &str, folder: &Path, is_shell: bool) {
        for text in paths(line) {
            let path = Path::new(text);
            // In `$HERE/lib/core.py`, the variable is most likely the script's own folder.
            let after_variable = text.split_once('/').map_or(text, |(_, rest)| rest);
            let places = [folder.join(path), self.dir.join(path), folder.join(after_variable)];
            if is_source(path) {
                self.names.extend(text.split('/').map(String::from));
                places.iter().for_each(|place| self.import(place));
            } else if is_shell && (text.contains('/') || text.ends_with(".jar")) {
                let programs = places.iter().filter(|place| is_own_program(place));
                for program in programs.filter_map(|program| program.canonicalize().ok()) {
                    self.import(&program);
                    self.imported.insert(program);
                }
            }
        }
    }
}

fn language(path: &Path) -> Option<Language> {
    let extension = path.extension()?.to_str()?;
    LANGUAGES.into_iter().find(|language| language.contains(&extension))
}

fn language_of_first_line(file: &Path) -> Option<Language> {
    let text = beginning(file, 256);
    let line = text.strip_prefix("#!")?.lines().next()?;
    Some(if line.contains("python") {
        PYTHON
    } else if line.contains("node") {
        JAVASCRIPT
    } else {
        SHELL
    })
}

fn is_own_program(path: &Path) -> bool {
    let is_runnable = match path.extension() {
        Some(extension) => extension == "jar",
        None => process::is_executable(path),
    };
    is_runnable
        && path.is_file()
        && !process::is_installed(path)
        && !(path.parent().is_some_and(process::is_bin) && path.is_symlink())
}

fn is_comment(line: &str) -> bool {
    ["# ", "#!", "//", "/*", "* "].iter().any(|mark| line.trim_start().starts_with(mark))
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).filter(|word| !word.is_empty())
}

fn paths(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric() && !"_-./".contains(c))
        .filter(|path| !path.is_empty())
}

fn beginning(file: &Path, length: u64) -> String {
    let mut bytes = Vec::new();
    // A file that cannot be read imports nothing.
    let _ = File::open(file).and_then(|file| file.take(length).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests;
