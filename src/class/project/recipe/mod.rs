//! Says how an entry is built and run: as its `bot.toml` says, or as is usual in its language.
//!
//! The commands are part of an entry's fingerprint. So those for a bot whose files all lie in one
//! folder may not change.

mod c;
mod java;
pub(super) mod node;
mod placement;

use std::{
    collections::BTreeMap,
    env::consts::EXE_SUFFIX,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{
    Project,
    source::{Language, Source, ending},
};
use crate::{
    file_system::portable_bytes,
    roster::Command,
    tournament::{self, Words},
};

pub(super) const RECIPE_FILE: &str = "bot.toml";

/// The commands that build and run an entry, and where they run.
pub(crate) struct Recipe {
    pub build: Option<Command>,
    /// If `build` fails, these are tried in turn.
    pub fallback_builds: Vec<Command>,
    pub command: Command,
    /// This folder holds all that the bot needs. Both commands run in it, or in its `subfolder`.
    pub dir: PathBuf,
    pub subfolder: Option<PathBuf>,
    pub env: BTreeMap<String, String>,
}

/// The keys of `bot.toml`. Limits, paths and the name are the teacher's to set.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RecipeFile {
    command: Words,
    build: Option<Words>,
}

impl Recipe {
    /// Returns the recipe for a bot that is all in the folder of `file`, which is its main source
    /// file or its `bot.toml`.
    pub fn in_one_folder(file: &Path) -> Result<Self> {
        let project = Project::read(file.parent().unwrap_or(file))?;
        match project.sources.iter().find(|source| source.path == file) {
            Some(main) => Self::of_source(&project, main, main.folder()),
            None => Self::read(file),
        }
    }

    /// Returns the recipe for a project, whose main file is `file`.
    pub(in crate::class) fn of(project: &Project, file: &Path) -> Result<Self> {
        let folder = file.parent().unwrap_or(file);
        let Some(main) = project.sources.iter().find(|source| source.path == file) else {
            return match node::start_command(project, file) {
                Some(command) => Ok(Self::new(folder, None, command)),
                None if ending(file) == "jar" => {
                    Ok(Self::new(folder, None, line("java -jar", [relative(file, folder)])?))
                }
                None => Self::read(file),
            };
        };
        let place = placement::Placement::of(project, main);
        let of_its_tools = match main.language {
            Language::Python => Some(python(project, main, &place)?),
            Language::Java => java::recipe(project, main, &place)?,
            Language::C | Language::CPlusPlus => Some(c::recipe(project, main, &place)?),
            Language::Go => go_module(project, main)?,
            Language::Rust => cargo_package(project, main)?,
            Language::JavaScript | Language::Shell => None,
        };
        let recipe =
            of_its_tools.map_or_else(|| Self::of_source(project, main, place.working), Ok)?;
        Ok(recipe.within(place.top))
    }

    fn new(dir: &Path, build: Option<Command>, command: Command) -> Self {
        let (fallback_builds, env) = Default::default();
        Self { build, fallback_builds, command, dir: dir.to_owned(), subfolder: None, env }
    }

    /// Lets the bot read all of `top`, if that is above its working folder.
    fn within(self, top: &Path) -> Self {
        match self.dir.strip_prefix(top) {
            Ok(below) if self.dir != top => {
                Self { subfolder: Some(below.to_owned()), dir: top.to_owned(), ..self }
            }
            _ => self,
        }
    }

    /// Returns the usual commands for `main` and the files beside it, to be run in `dir`.
    fn of_source(project: &Project, main: &Source, dir: &Path) -> Result<Self> {
        let (file, sources) = ([relative(&main.path, dir)], sources_beside(project, main, dir));
        let script = |interpreter| Ok(Self::new(dir, None, line(interpreter, file.clone())?));
        match main.language {
            Language::Python => script("python3"),
            Language::JavaScript => script("node"),
            Language::Java => {
                let compile = |files| line("javac -encoding UTF-8 -d .", files);
                let recipe = Self::new(
                    dir,
                    Some(compile(sources)?),
                    line("java -cp .", [java::class(main)])?,
                );
                // By itself, javac finds the classes that are used, and leaves out a broken draft.
                Ok(Self { fallback_builds: vec![compile(file.to_vec())?], ..recipe })
            }
            Language::C => Self::compiled(dir, "cc -O2", [sources, vec!["-lm".into()]].concat()),
            Language::CPlusPlus => Self::compiled(dir, "c++ -O2", sources),
            Language::Go => Self::compiled(dir, "go build", sources),
            Language::Rust => Self::compiled(dir, "rustc -O --edition 2021", file.to_vec()),
            Language::Shell => {
                let first = main.text.lines().next().unwrap_or_default();
                let shell =
                    if first.starts_with("#!") && first.contains("bash") { "bash" } else { "sh" };
                if !main.text.contains("\r\n") {
                    return script(shell);
                }
                // Alone among these languages, a shell takes CR for part of a word.
                let strip = [r#"tr -d '\r' <"$0" >bot.lf.sh"#.to_owned(), file[0].clone()];
                Ok(Self::new(dir, Some(line("sh -c", strip)?), line(shell, ["bot.lf.sh".into()])?))
            }
        }
    }

    /// Go and Rust add no ending on Windows, so an old `bot.exe` would stay beside `bot`.
    fn compiled(dir: &Path, compiler: &str, arguments: Vec<String>) -> Result<Self> {
        let program = program_name(dir);
        let build = line(&format!("{compiler} -o {program}"), arguments)?;
        Ok(Self::new(dir, Some(build), line(&format!("./{program}"), [])?))
    }

    fn read(file: &Path) -> Result<Self> {
        let RecipeFile { command: Words(command), build } =
            tournament::Source::read(file)?.parse()?;
        ensure!(command.builtin().is_none(), "{RECIPE_FILE}: an entry cannot be a built-in bot");
        Ok(Self::new(file.parent().unwrap_or(file), build.map(|build| build.0), command))
    }
}

/// Names the file that a compiler is to write in `dir`.
fn program_name(dir: &Path) -> String {
    format!("{}{EXE_SUFFIX}", if dir.join("bot").is_dir() { "bot-program" } else { "bot" })
}

/// A file that imports from its own package is run as a module of that package.
fn python(project: &Project, main: &Source, place: &placement::Placement) -> Result<Recipe> {
    let mut recipe = Recipe::of_source(project, main, place.working)?;
    if main.needs_python_package() && main.folder() != place.working {
        let module = relative(&main.path.with_extension(""), place.working).replace('/', ".");
        recipe.command = line("python3 -m", [module])?;
    } else if let Some(modules) = place.modules {
        recipe.env.insert("PYTHONPATH".into(), relative(modules, place.working));
    }
    Ok(recipe)
}

/// A module with one package needs no more than its files.
fn go_module(project: &Project, main: &Source) -> Result<Option<Recipe>> {
    let is_elsewhere = |it: &Source| it.language == Language::Go && it.folder() != main.folder();
    let top = project.folders_with(&["go.mod"], &main.path).next();
    let Some(top) = top.filter(|_| project.sources.iter().any(is_elsewhere)) else {
        return Ok(None);
    };
    Recipe::compiled(top, "go build -buildvcs=false", sources_beside(project, main, top)).map(Some)
}

fn cargo_package(project: &Project, main: &Source) -> Result<Option<Recipe>> {
    #[derive(Deserialize)]
    struct CargoFile {
        package: Target,
        #[serde(default)]
        bin: Vec<Target>,
    }
    #[derive(Deserialize)]
    struct Target {
        name: String,
        path: Option<PathBuf>,
    }
    let Some(top) = project.folders_with(&["Cargo.toml"], &main.path).next() else {
        return Ok(None);
    };
    let CargoFile { package, bin } = tournament::Source::read(&top.join("Cargo.toml"))?.parse()?;
    let is_main =
        |it: &Target| top.join(it.path.as_deref().unwrap_or("src/main.rs".as_ref())) == main.path;
    let name = match (bin.into_iter().find(is_main), relative(&main.path, top).as_str()) {
        (Some(target), _) => target.name,
        (None, "src/main.rs") => package.name,
        (None, path) if !path.starts_with("src/bin/") => return Ok(None),
        (None, path) => path.split(['/', '.']).nth(2).context("its name is empty")?.into(),
    };
    let command = format!("target/release/{name}{EXE_SUFFIX}");
    let build = line("cargo build --release --offline --target-dir target --bin", [name])?;
    Ok(Some(Recipe::new(top, Some(build), vec![command].try_into()?)))
}

/// Names the files to compile, from `dir`: `main` and those of its language beside it, without tests
/// and other programs.
fn sources_beside(project: &Project, main: &Source, dir: &Path) -> Vec<String> {
    let is_part = |other: &&Source| {
        let is_alike =
            other.folder() == main.folder() && other.path.extension() == main.path.extension();
        other.path == main.path
            || (is_alike && !other.is_test() && !other.is_program && !other.path.is_symlink())
    };
    project.sources.iter().filter(is_part).map(|source| relative(&source.path, dir)).collect()
}

/// Returns the words of `start`, followed by `more`, which may have spaces in them.
fn line(start: &str, more: impl IntoIterator<Item = String>) -> Result<Command> {
    Vec::from_iter(start.split(' ').map(String::from).chain(more)).try_into()
}

/// Returns the path from the folder `dir` to `path`, written so that no program takes it for a flag.
fn relative(path: &Path, dir: &Path) -> String {
    let shared = dir.ancestors().find(|above| path.starts_with(above)).unwrap_or(dir);
    let up = dir.components().skip(shared.components().count()).map(|_| Path::new(".."));
    let below = path.strip_prefix(shared).unwrap_or(path).iter().map(Path::new);
    let text =
        String::from_utf8_lossy(&portable_bytes(&PathBuf::from_iter(up.chain(below)))).into_owned();
    match text.chars().next() {
        None => ".".into(),
        Some('-' | '@') => format!("./{text}"),
        Some(_) => text,
    }
}
