//! `palestra new` writes a starter bot or game, and a tournament file for it.

use std::{
    env,
    fs::{self, File},
    io::Write,
    iter,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::{Exit, output};
use crate::{
    class::Recipe,
    file_system::{RealPath, check_names},
    games::GameKind,
    process::is_path,
    roster::{Command, GameName},
    rules::Rules,
    shell::{self, quote},
    text::{listed, printable},
};

const TOURNAMENT_FILE: &str = "tournament.toml";
const RULES_FILE: &str = "rules.py";

/// This bot needs no `estimate` from a rules program, and its time keeps a first league short.
const QUICK_SEARCH: &str = "builtin:mcts --time 20ms";

const EXAMPLES: &str = "\
Examples:
  palestra new python my-bot
  palestra new searcher my-bot
  palestra new java .
  palestra new game my-game
  palestra new c my-bot --game \"rules:python3 rules.py\"";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[arg(ignore_case = true)]
    language: Starter,
    /// The folder to write into; it is made if need be, and no file is overwritten
    dir: PathBuf,
    /// The bot's game, which may be rules:COMMAND or openspiel:NAME [default: all of Palestra's own]
    #[arg(long)]
    game: Option<GameName>,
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
    /// A game of your own: the rules of Connect Four in Python, and a bot
    Game,
    /// A game of your own with hidden cards, in Python, and a bot
    CardGame,
}

impl Starter {
    /// Returns the name and the content of its bot's file.
    fn bot(self) -> (&'static str, &'static str) {
        match self {
            Self::Python | Self::Game | Self::CardGame => {
                ("bot.py", include_str!("../../sample-bots/python/bot.py"))
            }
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

    /// Returns the source of its rules program, if it is a game.
    fn rules(self) -> Option<&'static str> {
        match self {
            Self::Game => Some(include_str!("../../sample-games/connect-four/rules.py")),
            Self::CardGame => Some(include_str!("../../sample-games/tricks/rules.py")),
            _ => None,
        }
    }
}

/// What the tournament file needs to know about one game.
struct Event {
    game: GameName,
    players: usize,
    opening_plies: usize,
    /// This built-in bot plays better than at random.
    strong_opponent: Option<&'static str>,
}

impl Event {
    fn new(game: GameName, rules: &Rules) -> Self {
        let facts = &rules.facts;
        let strong = if rules.program().is_some() { QUICK_SEARCH } else { "builtin:greedy" };
        Self {
            game,
            players: *facts.players.start(),
            opening_plies: facts.suggested_opening_plies,
            strong_opponent: facts.can_look_ahead.then_some(strong),
        }
    }
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let ((name, source), rules) = (self.language.bot(), self.language.rules());
        let names =
            Vec::from_iter(rules.map(|_| RULES_FILE).into_iter().chain([name, TOURNAMENT_FILE]));
        for path in names.iter().map(|name| self.dir.join(name)) {
            let is_free = path.symlink_metadata().is_err();
            ensure!(is_free, "{} exists already; name another folder", path.display());
        }
        let events = self.events()?;
        self.make_dir()?;
        rules.map_or(Ok(()), |rules| self.create(RULES_FILE, rules))?;
        self.create(name, source)?;
        let recipe = Recipe::in_one_folder(&self.dir.join(name))?;
        let command = recipe.command.to_string();
        let build = recipe.build.map(|build| build.to_string());
        self.create(TOURNAMENT_FILE, &tournament_text(&command, build.as_deref(), &events))?;

        let dir = self.dir.to_string_lossy();
        let cd = (self.dir != Path::new(".")).then(|| shell::enter(&self.dir));
        let game = events[0].game.to_string();
        let check = match (rules, &self.game) {
            (Some(_), _) => format!("palestra check-game {}", quote(&game)),
            (_, Some(_)) => format!("palestra check {} --game {}", quote(&command), quote(&game)),
            (None, None) => format!("palestra check {}", quote(&command)),
        };
        let run = format!("palestra run {TOURNAMENT_FILE}");
        let build = build.map(as_typed);
        let out = &mut output::stdout();
        let names = listed(names.into_iter().map(String::from));
        writeln!(out, "Wrote {names} in {}. Next:\n", printable(&dir))?;
        for step in cd.iter().chain(&build).chain([&check, &run]) {
            writeln!(out, "  {}", printable(step))?;
        }
        writeln!(out, "\nAfter each change to {name}, play its matches again:\n")?;
        writeln!(out, "  {run} --redo mine")?;
        if rules.is_some() {
            writeln!(out, "\nAfter a change to {RULES_FILE}, first delete the folder `results`.")?;
        }
        Ok(Exit::Done)
    }

    /// Returns the games of the tournament file, named as they must be in the new folder.
    fn events(&self) -> Result<Vec<Event>> {
        if self.language.rules().is_some() {
            ensure!(
                self.game.is_none(),
                "--game is for a bot; name a language, as in `new python`"
            );
            let game = format!("rules:python3 {RULES_FILE}").parse()?;
            let strong_opponent = Some(QUICK_SEARCH);
            return Ok(vec![Event { game, players: 2, opening_plies: 0, strong_opponent }]);
        }
        let Some(game) = &self.game else {
            let event = |kind| Event::new(GameName::Engine(kind), &kind.into());
            return Ok(GameKind::ALL.map(event).into());
        };
        ensure!(
            matches!(game, GameName::Engine(_)) || !matches!(self.language, Starter::Alphabeta),
            "`alphabeta` plays only Palestra's own games; `searcher` looks ahead in any game"
        );
        let (rules, _) = game.load_here()?;
        let game = match game {
            GameName::Rules(command) => self.move_rules(command, &rules)?,
            other => other.clone(),
        };
        Ok(vec![Event::new(game, &rules)])
    }

    /// Names a rules program of the current folder so that it starts in the new one, and tries that.
    fn move_rules(&self, command: &Command, rules: &Rules) -> Result<GameName> {
        self.make_dir()?;
        let (here, dir) = (env::current_dir()?.real_path()?, self.dir.real_path()?);
        let game = GameName::Rules(with_paths_from(command, &relative_path(&dir, &here))?);
        let (players, options) = (*rules.facts.players.start(), Default::default());
        game.load(&dir, &[]).and_then(|(moved, _)| moved.setup(players, &options, None)).with_context(|| {
            format!(
                "the tournament file would start the rules in {}, where they fail; name their files \
                 in the command, and let them find any others from their own path",
                self.dir.display()
            )
        })?;
        Ok(game)
    }

    fn make_dir(&self) -> Result<()> {
        check_names(&self.dir)
            .and_then(|()| fs::create_dir_all(&self.dir))
            .with_context(|| format!("cannot make the folder {}", self.dir.display()))
    }

    fn create(&self, name: &str, text: &str) -> Result<()> {
        let path = self.dir.join(name);
        File::create_new(&path)
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

/// Returns the way from one folder to another. Neither path may have a link.
fn relative_path(from: &Path, to: &Path) -> PathBuf {
    let through = |(up, shared)| {
        let down = to.strip_prefix(shared).ok()?;
        Some(iter::repeat_n("..".as_ref(), up).chain(down).collect())
    };
    from.ancestors().enumerate().find_map(through).unwrap_or_else(|| to.into())
}

/// Puts `way` before each word that names something in the current folder.
fn with_paths_from(command: &Command, way: &Path) -> Result<Command> {
    let moved = |word: &str| {
        let path = way.join(word.strip_prefix("./").filter(|_| way != "").unwrap_or(word));
        Path::new(word).exists().then(|| path.to_string_lossy().into_owned())
    };
    // A program without a slash is looked for on `PATH`.
    let program = moved(command.program()).filter(|_| is_path(command.program()));
    let arguments = command.arguments().iter().map(|word| {
        let flag =
            || word.split_once('=').and_then(|(key, it)| Some(format!("{key}={}", moved(it)?)));
        moved(word).or_else(flag).unwrap_or_else(|| word.clone())
    });
    let program = program.unwrap_or_else(|| command.program().into());
    Vec::from_iter(iter::once(program).chain(arguments)).try_into()
}

fn tournament_text(command: &str, build: Option<&str>, events: &[Event]) -> String {
    let setting = |key, line: &str| format!("{key} = {}\n", toml::Value::from(line));
    let mut text = format!(
        "# Your bot against built-in ones: palestra run {TOURNAMENT_FILE}\n\
         rounds = 5 # more rounds make the error bars smaller\n\
         move_time = \"1s\"\n\n\
         [[bots]]\nname = \"mine\"\n"
    );
    text.extend(build.map(|build| setting("build", build)));
    text += &setting("command", command);
    let Event { players, strong_opponent, .. } = events[0];
    let opponents = Vec::from_iter(iter::once("builtin:random").chain(strong_opponent));
    for opponent in &opponents {
        text += &format!("\n[[bots]]\n{}", setting("command", opponent));
    }
    // Every seat needs a bot of its own.
    for number in 2..=players.saturating_sub(opponents.len()) {
        text += &format!("\n[[bots]]\nname = \"random-{number}\"\ncommand = \"builtin:random\"\n");
    }
    if events.len() > 1 {
        text += "\n# Delete the games that you do not play.";
    }
    for Event { game, opening_plies, .. } in events {
        text += &format!("\n[[games]]\n{}", setting("game", &game.to_string()));
        if *opening_plies > 0 {
            text += &format!("opening_plies = {opening_plies}\n");
        }
    }
    text
}

/// Returns a build command as users type it. Palestra finds `gcc` for `cc` on Windows, but the
/// shells there do not.
fn as_typed(build: String) -> String {
    match build.split_once(' ') {
        Some(("cc", arguments)) if cfg!(windows) => format!("gcc {arguments}"),
        Some(("c++", arguments)) if cfg!(windows) => format!("g++ {arguments}"),
        _ => build,
    }
}
