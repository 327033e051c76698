//! The keys of a tournament file. Their comments become its JSON Schema.

use std::{collections::BTreeMap, num::NonZero, path::PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};
use toml::Spanned;

use super::values::{Size, Time, VariableValue, Words};
use crate::{
    protocol::Params, roster::GameName, rules::MaxPlies, seed::Seed, tournament::FormatKind,
};

/// A tournament file describes a Palestra tournament.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "TournamentFile"))]
#[serde(deny_unknown_fields)]
pub(super) struct Keys {
    /// The format says who meets whom.
    #[cfg_attr(test, schemars(with = "Option<FormatKind>"))]
    pub format: Option<Spanned<FormatKind>>,
    /// Each table, or each tie of a knockout, plays this many deals. The default is 1.
    pub rounds: Option<NonZero<u32>>,
    /// A round robin samples this many tables a round, instead of playing them all.
    #[cfg_attr(test, schemars(with = "Option<NonZero<u32>>"))]
    pub tables: Option<Spanned<NonZero<u32>>>,
    /// In a gauntlet, these bots meet all the others. The default is the first bot.
    #[cfg_attr(test, schemars(with = "Option<Vec<String>>"))]
    pub challengers: Option<Spanned<Vec<String>>>,
    /// A knockout takes its entrants and their seeds from the league in this results folder.
    #[cfg_attr(test, schemars(with = "Option<PathBuf>"))]
    pub seeding: Option<Spanned<PathBuf>>,
    /// With `seeding`, only this many of the best bots enter. By default all do.
    #[cfg_attr(test, schemars(with = "Option<usize>"))]
    pub top: Option<Spanned<usize>>,
    /// Stop before `rounds` once no rating's error bar is wider than this many Elo.
    #[cfg_attr(test, schemars(with = "Option<f64>"))]
    pub until_error: Option<Spanned<f64>>,
    /// Give all the tables of a round the same deal.
    #[cfg_attr(test, schemars(with = "Option<bool>"))]
    pub same_deals: Option<Spanned<bool>>,
    /// The seed is an integer or a hex string. The default is 128 random bits.
    #[cfg_attr(test, schemars(with = "Option<Value>", extend("type" = ["integer", "string"])))]
    pub seed: Option<Seed>,
    /// No new deal starts after this time.
    pub time_limit: Option<Time>,
    /// A match is a draw after this many plies. For a rules program, the default is 10000.
    pub max_plies: Option<MaxPlies>,
    /// Each move may take this long, besides the bank. The default is "1s".
    pub move_time: Option<Time>,
    /// The bank is spare time for the whole match. The default is "0s".
    pub bank: Option<Time>,
    /// This is added to the bank after each move. The default is "0s".
    pub increment: Option<Time>,
    /// A bot may be this late, and is not told so. The default is "50ms".
    pub margin: Option<Time>,
    /// A bot has this long to answer `start`. The default is "10s".
    pub start_time: Option<Time>,
    /// Start a fresh process for every match. The sandbox implies it.
    #[serde(default)]
    pub restart: bool,
    /// Run the bots in the sandbox, which needs Linux. It is on by default with `submissions`.
    pub sandbox: Option<bool>,
    /// Each bot may use this much memory. By default there is no limit.
    pub memory: Option<Size>,
    /// Each bot may have this many processes and threads. The default is 512.
    pub processes: Option<NonZero<usize>>,
    /// A sandboxed bot may write this much. The default is "64MiB".
    pub scratch: Option<Size>,
    /// Each bot gets this many cores. The default is 1.
    pub cores: Option<NonZero<u16>>,
    /// This is a course system's download, as a zip or a folder, or a folder with a bot in each subfolder.
    #[cfg_attr(test, schemars(with = "Option<PathBuf>"))]
    pub submissions: Option<Spanned<PathBuf>>,
    /// This CSV file lists the class's students, with their ids, teams and aliases.
    #[cfg_attr(test, schemars(with = "Option<PathBuf>"))]
    pub roster: Option<Spanned<PathBuf>>,
    /// This folder holds the libraries that the entries may use, such as a Python virtual environment.
    #[cfg_attr(test, schemars(with = "Option<PathBuf>"))]
    pub environment: Option<Spanned<PathBuf>>,
    /// Let the entries play under aliases. It is on by default for a course system's download.
    #[cfg_attr(test, schemars(with = "Option<bool>"))]
    pub aliases: Option<Spanned<bool>>,
    /// Each entry plays this many deals against each bot that a grade names. The default is 20.
    #[cfg_attr(test, schemars(with = "Option<u64>"))]
    pub graded_deals: Option<Spanned<u64>>,
    /// The files of grades to import name their column so. The default is this file's name.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub assignment: Option<Spanned<String>>,
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "Vec<GradeTable>"))]
    pub grades: Vec<Spanned<GradeTable>>,
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "Vec<GameTable>"))]
    pub games: Vec<Spanned<GameTable>>,
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "Vec<BotTable>"))]
    pub bots: Vec<Spanned<BotTable>>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct GameTable {
    /// This is a game that `palestra games` lists, or "rules:COMMAND", or "openspiel:NAME".
    #[cfg_attr(test, schemars(with = "String"))]
    pub game: Spanned<GameName>,
    /// A rules program also reads these files and folders, so they are part of its fingerprint.
    #[serde(default)]
    pub files: Vec<PathBuf>,
    /// A table has this many seats. The default is the fewest that the game allows.
    #[cfg_attr(test, schemars(with = "Option<usize>"))]
    pub players: Option<Spanned<usize>>,
    /// These are the game's own options. Any of them may be `{ file = "name.json" }`.
    #[cfg_attr(test, schemars(with = "Option<Map<String, Value>>"))]
    pub options: Option<Spanned<Map<String, Value>>>,
    /// This file is a book, with an opening on each line.
    #[cfg_attr(test, schemars(with = "Option<PathBuf>"))]
    pub openings: Option<Spanned<PathBuf>>,
    /// This takes the place of the tournament's setting.
    #[cfg_attr(test, schemars(with = "Option<bool>"))]
    pub same_deals: Option<Spanned<bool>>,
    /// The referee plays this many random moves first. They are the same within a deal.
    #[cfg_attr(test, schemars(with = "Option<usize>"))]
    pub opening_plies: Option<Spanned<usize>>,
    /// This takes the place of the tournament's setting.
    pub rounds: Option<NonZero<u32>>,
    /// This takes the place of the tournament's setting.
    pub max_plies: Option<MaxPlies>,
    /// This takes the place of the tournament's setting.
    pub move_time: Option<Time>,
    /// This takes the place of the tournament's setting.
    pub bank: Option<Time>,
    /// This takes the place of the tournament's setting.
    pub increment: Option<Time>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct BotTable {
    /// By default, the name is taken from the command.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub name: Option<Spanned<String>>,
    /// The bot played its first matches under this name. `palestra rename` sets it.
    pub original_name: Option<String>,
    pub command: Words,
    /// The bot runs from this snapshot of its folder. `palestra add` sets it.
    pub snapshot: Option<String>,
    /// The bot gets these values in `start`, and for each `{NAME}` in its command.
    #[serde(default)]
    pub params: Params,
    /// This takes the place of the game's setting.
    pub move_time: Option<Time>,
    /// This takes the place of the game's setting.
    pub bank: Option<Time>,
    /// This takes the place of the game's setting.
    pub increment: Option<Time>,
    /// This command is run once, before the league.
    pub build: Option<Words>,
    /// The bot runs in this folder. The default is the tournament file's folder.
    pub dir: Option<PathBuf>,
    /// Its command and its build get these variables, such as `{ OMP_NUM_THREADS = "1" }`.
    #[serde(default)]
    pub env: BTreeMap<String, VariableValue>,
    /// In the sandbox, it may read these files and folders too.
    #[serde(default)]
    pub read: Vec<PathBuf>,
    /// These files and folders are its code. By default, Palestra finds them.
    pub files: Option<Vec<PathBuf>>,
    /// This takes the place of the tournament's setting.
    pub memory: Option<Size>,
    /// This takes the place of the tournament's setting.
    pub cores: Option<NonZero<u16>>,
}

/// An entry gets these points if it reaches one goal: `max_forfeits`, `against` with `score`, or `top`.
#[derive(Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct GradeTable {
    #[cfg_attr(test, schemars(with = "f64"))]
    pub points: Spanned<f64>,
    /// The entry may forfeit at most this many matches.
    pub max_forfeits: Option<u64>,
    /// This names the yardstick, which is one of the `[[bots]]`.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub against: Option<Spanned<String>>,
    /// The entry must take at least this share of the points from the yardstick, such as 0.6.
    #[cfg_attr(test, schemars(with = "Option<f64>"))]
    pub score: Option<Spanned<f64>>,
    /// The entry must be among this many best entries.
    pub top: Option<NonZero<usize>>,
    /// Only this game counts. By default all do.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub game: Option<Spanned<String>>,
}

#[cfg(test)]
mod tests {
    use std::{fs, path::Path};

    use schemars::generate::SchemaSettings;

    use super::*;

    /// The schema is in draft 7, which more editors read than any later one.
    fn schema() -> Value {
        crate::golden::schema::<Keys>(SchemaSettings::draft07()).into()
    }

    fn validate(text: &str) -> Result<(), String> {
        let file: Value = toml::from_str(text).unwrap();
        jsonschema::validate(&schema(), &file).map_err(|error| error.to_string())
    }

    #[test]
    fn the_kept_schema_is_current() {
        crate::golden::check("tournaments/schema.json", &format!("{:#}\n", schema()));
    }

    #[test]
    fn the_schema_takes_every_example() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tournaments");
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let examples =
            Vec::from_iter(paths.filter(|path| path.extension() == Some("toml".as_ref())));
        assert!(!examples.is_empty());
        for path in examples {
            assert_eq!(validate(&fs::read_to_string(&path).unwrap()), Ok(()), "{}", path.display());
        }
    }

    #[test]
    fn the_schema_agrees_with_the_reader() {
        let good =
            ["seed = 7", "seed = 'ab'", "format = 'swiss'", "[[bots]]\ncommand = ['a', 'b']"];
        let bad = ["round = 2", "rounds = 0", "move_time = 100", "format = 'league'", "[[bots]]"];
        for text in good.into_iter().chain(bad) {
            let verdicts = (validate(text).is_ok(), toml::from_str::<Keys>(text).is_ok());
            assert_eq!(verdicts, (good.contains(&text), good.contains(&text)), "{text}");
        }
    }
}
