//! How an entry is built and run: as its `bot.toml` says, or as is usual in its language.

use std::{fs, io::Read, path::Path};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::{
    input,
    roster::BUILTIN,
    tournament::{Source, Words},
};

pub(super) const RECIPE_FILE: &str = "bot.toml";

/// How much of a source file is searched for its package or its `main`.
const SKIMMED_BYTES: u64 = 1 << 20;

/// Both commands run in the folder of the file that they were made from.
pub(crate) struct Recipe {
    pub build: Option<Vec<String>>,
    pub command: Vec<String>,
}

/// Limits, paths and the name are the teacher's to set, so these are all the keys.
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
    /// Whether `file` is source in a language that needs no `bot.toml`.
    pub(super) fn knows(file: &Path) -> bool {
        Language::of(file).is_some()
    }

    /// `file` is a bot's main source file, or its `bot.toml`.
    pub fn of(file: &Path) -> Result<Self> {
        let Some(language) = Language::of(file) else { return Self::read(file) };
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let line = |start: &str, files: &[String]| -> Vec<String> {
            start.split(' ').map(String::from).chain(files.iter().cloned()).collect()
        };
        let main = [name.to_string()];
        let run = |start| Self { build: None, command: line(start, &main) };
        let compile = |build| Self { build: Some(build), command: line("./bot", &[]) };
        Ok(match language {
            Language::Python => run("python3"),
            Language::JavaScript => run("node"),
            Language::Java => Self {
                build: Some(line("javac -encoding UTF-8 -d .", &sources(file)?)),
                command: line("java -cp .", &[java_class(file)?]),
            },
            Language::C => {
                compile([line("cc -O2 -o bot", &sources(file)?), line("-lm", &[])].concat())
            }
            Language::CPlusPlus => compile(line("c++ -O2 -o bot", &sources(file)?)),
            Language::Go => compile(line("go build -o bot", &sources(file)?)),
            Language::Rust => compile(line("rustc -O --edition 2021 -o bot", &main)),
            Language::Shell => {
                let script = skim(file)?;
                let is_bash = script
                    .lines()
                    .next()
                    .is_some_and(|first| first.starts_with("#!") && first.contains("bash"));
                let shell = if is_bash { "bash" } else { "sh" };
                if script.contains("\r\n") {
                    // Alone among these languages, a shell takes CR for part of a word.
                    let strip = [r#"tr -d '\r' <"$0" >bot.lf.sh"#.to_owned(), name.to_string()];
                    let command = line(shell, &["bot.lf.sh".to_owned()]);
                    Self { build: Some(line("sh -c", &strip)), command }
                } else {
                    run(shell)
                }
            }
        })
    }

    fn read(file: &Path) -> Result<Self> {
        let RecipeFile { command: Words(command), build } = Source::read(file)?.parse()?;
        ensure!(
            !command[0].starts_with(BUILTIN),
            "{RECIPE_FILE}: an entry cannot be a built-in bot"
        );
        Ok(Self { command, build: build.map(|build| build.0) })
    }
}

/// In lower case.
pub(super) fn ending(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The names of `main` and of its kind beside it, but for tests and other programs.
fn sources(main: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(main.parent().unwrap_or(main))? {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        let is_alike = path.extension() == main.extension() && entry.file_type()?.is_file();
        let is_spare = name.starts_with('.') || is_test(&name);
        if path == main || (is_alike && !is_spare && !has_main(&skim(&path)?)) {
            names.push(name);
        }
    }
    names.sort();
    Ok(names)
}

fn is_test(name: &str) -> bool {
    name.starts_with("test") || name.contains("_test") || name.contains("Test")
}

/// A comment that mentions it does not count.
fn has_main(source: &str) -> bool {
    let mut code = source.lines().map(|line| line.split(['/', '*']).next().unwrap_or_default());
    code.any(|code| code.contains(" main(") || code.contains(" main ("))
}

/// With its package, which an IDE adds unasked.
fn java_class(file: &Path) -> Result<String> {
    let (source, class) = (skim(file)?, file.file_stem().unwrap_or_default().to_string_lossy());
    let package =
        source.lines().find_map(|line| line.trim().strip_prefix("package ")?.split_once(';'));
    Ok(package
        .map_or_else(|| class.to_string(), |(package, _)| format!("{}.{class}", package.trim())))
}

/// Whether the bytes are text is for the compiler to say.
fn skim(file: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    input::open(file)
        .and_then(|source| source.take(SKIMMED_BYTES).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", file.display()))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
