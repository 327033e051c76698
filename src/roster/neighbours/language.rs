//! The little that the search for a bot's source files knows about programming languages.

use std::{fs::File, io::Read, path::Path};

/// A language is the list of its files' extensions, with spaces between them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Language(&'static str);

pub(super) const SHELL: Language =
    Language(if cfg!(windows) { "sh bash bat cmd" } else { "sh bash" });
pub(super) const JAVA_CLASS: Language = Language("class");
const PYTHON: Language = Language(if cfg!(windows) { "py pyx so pyd" } else { "py pyx so" });
const JAVASCRIPT: Language = Language("js mjs cjs ts wasm");
const JAVA: Language = Language("java kt scala");
const GO: Language = Language("go");
const RUST: Language = Language("rs");
const C_SHARP: Language = Language("cs");

const NAMED: [Language; 8] = [SHELL, JAVA_CLASS, PYTHON, JAVASCRIPT, JAVA, GO, RUST, C_SHARP];
const OTHERS: [&str; 10] =
    ["c h cc cpp cxx hh hpp", "rb", "pl pm", "lua", "php", "r R", "jl", "hs", "ml", "jq"];

const IMPORT_WORDS: &str = "import import_module __import__ include require require_relative source mod use using load dofile";

impl Language {
    /// Tells a file's language from its extension.
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?;
        // Windows runs `RUN.BAT` as it does `run.bat`.
        let extension = if cfg!(windows) { &extension.to_lowercase() } else { extension };
        let mut all = NAMED.into_iter().chain(OTHERS.map(Self));
        all.find(|language| language.0.split(' ').any(|known| known == extension))
    }

    /// Tells a script's language from its #! line.
    pub fn of_first_line(file: &Path) -> Option<Self> {
        let text = beginning(file, 256);
        Some(
            words(text.strip_prefix("#!")?.lines().next()?).find_map(Self::run_by).unwrap_or(SHELL),
        )
    }

    /// Returns the language of the code that a program such as `python3` or `cargo` runs.
    pub fn run_by(program: &str) -> Option<Self> {
        Some(match program.trim_end_matches(|c: char| c.is_ascii_digit()) {
            "python" | "pypy" => PYTHON,
            "node" | "npm" => JAVASCRIPT,
            "java" => JAVA_CLASS,
            "go" => GO,
            "cargo" => RUST,
            "dotnet" => C_SHARP,
            _ => return None,
        })
    }

    /// In some languages a file uses the others in its folder without importing them.
    pub fn needs_no_import(self) -> bool {
        [JAVA, JAVA_CLASS, GO, C_SHARP].contains(&self)
    }
}

pub(super) fn is_import(line: &str) -> bool {
    line.contains("sys.path")
        || words(line).any(|word| IMPORT_WORDS.split(' ').any(|it| it == word))
}

pub(super) fn is_comment(line: &str) -> bool {
    ["# ", "#!", "//", "/*", "* "].iter().any(|mark| line.trim_start().starts_with(mark))
}

/// On Windows, writes a command's paths, a batch file's own folder and the `py` launcher as they
/// would stand in a shell script.
pub(super) fn in_unix_form(line: &str) -> String {
    if !cfg!(windows) {
        return line.to_owned();
    }
    let line = format!(" {line}").replace("%~dp0", "./").replace('\\', "/");
    line.replace(" py ", " python ").replace(" @py ", " python ")
}

/// Splits a line into what could be the names of modules.
pub(super) fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).filter(|word| !word.is_empty())
}

/// Splits a line into what could be paths.
pub(super) fn paths(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric() && !"_-./".contains(c)).filter(|it| !it.is_empty())
}

/// Reads up to `length` bytes of a file. A file that cannot be read counts as empty.
pub(super) fn beginning(file: &Path, length: u64) -> String {
    let mut bytes = Vec::new();
    let _ = File::open(file).and_then(|file| file.take(length).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}
