//! Says how an entry is built and run: as its `bot.toml` says, or as is usual in its language.

use std::{env::consts::EXE_SUFFIX, fs, io::Read, path::Path};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::{
    input,
    roster::Command,
    tournament::{Source, Words},
};

pub(super) const RECIPE_FILE: &str = "bot.toml";

/// This much of a source file is searched for its package or its `main`.
const SEARCHED_BYTES: u64 = 1 << 20;

/// The commands that build and run an entry. Both run in the folder of the entry's main file.
pub(crate) struct Recipe {
    pub build: Option<Command>,
    pub command: Command,
}

/// The keys of `bot.toml`. Limits, paths and the name are the teacher's to set.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RecipeFile {
    command: Words,
    build: Option<Words>,
}

#[derive(Clone, Copy)]
enum Language {
    Python,
    JavaScript,
    Java,
    C,
    CPlusPlus,
    Go,
    Rust,
    Shell,
}

impl Language {
    fn of(file: &Path) -> Option<Self> {
        Some(match &*ending(file) {
            "py" => Self::Python,
            "js" | "mjs" | "cjs" => Self::JavaScript,
            "java" => Self::Java,
            "c" => Self::C,
            "cpp" | "cc" => Self::CPlusPlus,
            "go" => Self::Go,
            "rs" => Self::Rust,
            "sh" => Self::Shell,
            _ => return None,
        })
    }
}

impl Recipe {
    /// Says whether `file` is source in a language that needs no `bot.toml`.
    pub(super) fn knows(file: &Path) -> bool {
        Language::of(file).is_some()
    }

    /// Returns the recipe for a bot's main source file, or for its `bot.toml`.
    pub fn of(file: &Path) -> Result<Self> {
        let Some(language) = Language::of(file) else { return Self::read(file) };
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let line = |start: &str, more: &[String]| {
            Command::try_from(Vec::from_iter(
                start.split(' ').map(String::from).chain(more.to_vec()),
            ))
        };
        let main = [name.to_string()];
        // Go and Rust add no ending on Windows, so an old `bot.exe` would stay beside `bot`.
        let compiled = |compiler: &str, more: &[String]| {
            let build = line(&format!("{compiler} -o bot{EXE_SUFFIX}"), more)?;
            anyhow::Ok((Some(build), line(&format!("./bot{EXE_SUFFIX}"), &[])?))
        };
        let (build, command) = match language {
            Language::Python => (None, line("python3", &main)?),
            Language::JavaScript => (None, line("node", &main)?),
            Language::Java => (
                Some(line("javac -encoding UTF-8 -d .", &sources(file)?)?),
                line("java -cp .", &[java_class(file)?])?,
            ),
            Language::C => compiled("cc -O2", &[sources(file)?, vec!["-lm".into()]].concat())?,
            Language::CPlusPlus => compiled("c++ -O2", &sources(file)?)?,
            Language::Go => compiled("go build", &sources(file)?)?,
            Language::Rust => compiled("rustc -O --edition 2021", &main)?,
            Language::Shell => {
                let script = read_beginning(file)?;
                let first = script.lines().next().unwrap_or_default();
                let shell =
                    if first.starts_with("#!") && first.contains("bash") { "bash" } else { "sh" };
                if script.contains("\r\n") {
                    // Alone among these languages, a shell takes CR for part of a word.
                    let strip = [r#"tr -d '\r' <"$0" >bot.lf.sh"#.to_owned(), name.to_string()];
                    (Some(line("sh -c", &strip)?), line(shell, &["bot.lf.sh".to_owned()])?)
                } else {
                    (None, line(shell, &main)?)
                }
            }
        };
        Ok(Self { build, command })
    }

    fn read(file: &Path) -> Result<Self> {
        let RecipeFile { command: Words(command), build } = Source::read(file)?.parse()?;
        ensure!(command.builtin().is_none(), "{RECIPE_FILE}: an entry cannot be a built-in bot");
        Ok(Self { command, build: build.map(|build| build.0) })
    }
}

/// Returns a file's extension in lower case.
pub(super) fn ending(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Names the files to compile: `main` and those of its language beside it, without tests and other
/// programs.
fn sources(main: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(main.parent().unwrap_or(main))? {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        let is_alike = path.extension() == main.extension() && entry.file_type()?.is_file();
        let is_spare = name.starts_with('.') || is_test(&name);
        if path == main || (is_alike && !is_spare && !has_main(&read_beginning(&path)?)) {
            names.push(name);
        }
    }
    names.sort();
    Ok(names)
}

fn is_test(name: &str) -> bool {
    name.starts_with("test") || name.contains("_test") || name.contains("Test")
}

/// Says whether `source` defines `main`. A comment that mentions it does not count.
fn has_main(source: &str) -> bool {
    let mut code = source.lines().map(|line| line.split(['/', '*']).next().unwrap_or_default());
    code.any(|code| code.contains(" main(") || code.contains(" main ("))
}

/// Returns the name of a Java file's class with its package, which an IDE adds without asking.
fn java_class(file: &Path) -> Result<String> {
    let (source, class) =
        (read_beginning(file)?, file.file_stem().unwrap_or_default().to_string_lossy());
    let package =
        source.lines().find_map(|line| line.trim().strip_prefix("package ")?.split_once(';'));
    Ok(package
        .map_or_else(|| class.to_string(), |(package, _)| format!("{}.{class}", package.trim())))
}

/// Reads the beginning of a source file. Bytes that are not text are left for the compiler to refuse.
fn read_beginning(file: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    input::open(file)
        .and_then(|source| source.take(SEARCHED_BYTES).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", file.display()))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
