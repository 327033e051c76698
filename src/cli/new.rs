//! `palestra new` writes a starter bot and a tournament file for it.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::{Exit, output};
use crate::{class::Recipe, games::GameKind, text::printable};

const TOURNAMENT_FILE: &str = "tournament.toml";

const EXAMPLES: &str = "\
Examples:
  palestra new python my-bot
  palestra new searcher my-bot
  palestra new java .";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[arg(ignore_case = true)]
    language: Starter,
    /// The folder to write into; it is made if need be, and no file is overwritten
    dir: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Starter {
    #[value(aliases = ["py", "python3"])]
    Python,
    #[value(aliases = ["js", "node"])]
    Javascript,
    Java,
    C,
    #[value(alias = "c++")]
    Cpp,
    #[value(alias = "golang")]
    Go,
    #[value(alias = "rs")]
    Rust,
    /// A shell script, which needs jq
    #[value(aliases = ["sh", "bash", "jq"])]
    Shell,
    /// A Python bot that looks ahead with `what_if`, where the others play at random
    Searcher,
    /// A Python bot that looks ahead far faster, with the package `palestra`
    #[value(alias = "alpha-beta")]
    Alphabeta,
}

impl Starter {
    /// Returns the name and the content of its file.
    fn file(self) -> (&'static str, &'static str) {
        match self {
            Self::Python => ("bot.py", include_str!("../../sample-bots/python/bot.py")),
            Self::Javascript => ("bot.js", include_str!("../../sample-bots/javascript/bot.js")),
            Self::Java => ("Bot.java", include_str!("../../sample-bots/java/Bot.java")),
            Self::C => ("bot.c", include_str!("../../sample-bots/c/bot.c")),
            Self::Cpp => ("bot.cpp", include_str!("../../sample-bots/cpp/bot.cpp")),
            Self::Go => ("bot.go", include_str!("../../sample-bots/go/bot.go")),
            Self::Rust => ("bot.rs", include_str!("../../sample-bots/rust/bot.rs")),
            Self::Shell => ("bot.sh", include_str!("../../sample-bots/shell/bot.sh")),
            Self::Searcher => ("bot.py", include_str!("../../sample-bots/python/searcher.py")),
            Self::Alphabeta => ("bot.py", include_str!("../../sample-bots/python/alphabeta.py")),
        }
    }
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let (name, source) = self.language.file();
        let (bot, tournament) = (self.dir.join(name), self.dir.join(TOURNAMENT_FILE));
        for path in [&bot, &tournament] {
            let is_free = path.symlink_metadata().is_err();
            ensure!(is_free, "{} exists already; name another folder", path.display());
        }
        fs::create_dir_all(&self.dir)
            .with_context(|| format!("cannot make the folder {}", self.dir.display()))?;
        create(&bot, source)?;
        let recipe = Recipe::of(&bot)?;
        let command = recipe.command.to_string();
        let build = recipe.build.map(|build| build.to_string());
        create(&tournament, &tournament_text(&command, build.as_deref()))?;

        let dir = self.dir.to_string_lossy();
        let cd = (self.dir != Path::new(".")).then(|| format!("cd {}", shell_words::quote(&dir)));
        let check = format!("palestra check {}", shell_words::quote(&command));
        let run = format!("palestra run {TOURNAMENT_FILE}");
        let out = &mut output::stdout();
        writeln!(out, "Wrote {name} and {TOURNAMENT_FILE} in {}. Next:\n", printable(&dir))?;
        for step in cd.iter().chain(&build).chain([&check, &run]) {
            writeln!(out, "  {}", printable(step))?;
        }
        writeln!(out, "\nAfter each change to {name}, play its matches again:\n")?;
        writeln!(out, "  {run} --redo mine")?;
        Ok(Exit::Done)
    }
}

fn create(path: &Path, text: &str) -> Result<()> {
    File::create_new(path)
        .and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}

fn tournament_text(command: &str, build: Option<&str>) -> String {
    let setting = |key, line: &str| format!("{key} = {}\n", toml::Value::from(line));
    let mut text = format!(
        "# Your bot against two built-in ones: palestra run {TOURNAMENT_FILE}\n\
         rounds = 5 # more rounds make the error bars smaller\n\
         move_time = \"1s\"\n\n\
         [[bots]]\nname = \"mine\"\n"
    );
    text.extend(build.map(|build| setting("build", build)));
    text += &setting("command", command);
    for opponent in ["builtin:random", "builtin:greedy"] {
        text += &format!("\n[[bots]]\n{}", setting("command", opponent));
    }
    text += "\n# Delete the games that you do not play.";
    for game in GameKind::ALL {
        text += &format!("\n[[games]]\n{}", setting("game", game.name()));
        if let plies @ 1.. = game.suggested_opening_plies() {
            text += &format!("opening_plies = {plies}\n");
        }
    }
    text
}
