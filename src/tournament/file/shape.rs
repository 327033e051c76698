//! The keys of a tournament file. Their comments become its JSON Schema.

use std::{collections::BTreeMap, num::NonZero, path::PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};
use toml::Spanned;

use super::values::{Size, Time, VariableValue, Words};
use crate::{games::GameKind, seed::Seed, tournament::FormatKind};

/// A Palestra tournament.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "TournamentFile"))]
#[serde(deny_unknown_fields)]
pub(super) struct Keys {
    /// Who meets whom.
    #[cfg_attr(test, schemars(with = "Option<FormatKind>"))]
    pub format: Option<Spanned<FormatKind>>,
    /// Deals for each table; in a Swiss, the rounds; in a knockout, the deals of a tie. Default 1.
    pub rounds: Option<NonZero<u32>>,
    /// Round robin: sample this many tables a round instead of playing them all.
    #[cfg_attr(test, schemars(with = "Option<NonZero<u32>>"))]
    pub tables: Option<Spanned<NonZero<u32>>>,
    /// Gauntlet: the bots that meet all the others. Default: the first bot.
    #[cfg_attr(test, schemars(with = "Option<Vec<String>>"))]
    pub challengers: Option<Spanned<Vec<String>>>,
    /// Stop before `rounds` once no rating's error bar is wider than this many Elo.
    #[cfg_attr(test, schemars(with = "Option<f64>"))]
    pub until_error: Option<Spanned<f64>>,
    /// An integer or a hex string. Default: 128 random bits, kept in the results folder.
    #[cfg_attr(test, schemars(with = "Option<Value>", extend("type" = ["integer", "string"])))]
    pub seed: Option<Seed>,
    /// Start no new deal after this.
    pub time_limit: Option<Time>,
    /// What each ply may take besides the bank. Default "1s".
    pub move_time: Option<Time>,
    /// Spare time for the whole match. Default "0s".
    pub bank: Option<Time>,
    /// Added to the bank after each ply. Default "0s".
    pub increment: Option<Time>,
    /// A grace that bots are not told of. Default "50ms".
    pub margin: Option<Time>,
    /// The time to answer `start`. Default "10s".
    pub start_time: Option<Time>,
    /// A fresh process for every match. The sandbox implies it.
    #[serde(default)]
    pub restart: bool,
    /// Confine the bots. Default: only with `submissions`.
    pub sandbox: Option<bool>,
    /// For each bot. Default: no limit.
    pub memory: Option<Size>,
    /// Processes and threads for each bot. Default 512.
    pub processes: Option<NonZero<usize>>,
    /// What a sandboxed bot may write. Default "64MiB".
    pub scratch: Option<Size>,
    /// Cores for each bot. Default 1.
    pub cores: Option<NonZero<u16>>,
    /// A folder with one bot in each subfolder.
    #[cfg_attr(test, schemars(with = "Option<PathBuf>"))]
    pub submissions: Option<Spanned<PathBuf>>,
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
    /// `palestra games` lists them.
    #[cfg_attr(test, schemars(with = "String"))]
    pub game: GameKind,
    /// Default 2.
    #[cfg_attr(test, schemars(with = "Option<usize>"))]
    pub players: Option<Spanned<usize>>,
    /// The game's own. Any of them may be `{ file = "name.json" }`.
    #[cfg_attr(test, schemars(with = "Option<Map<String, Value>>"))]
    pub options: Option<Spanned<Map<String, Value>>>,
    /// Random plies that the referee plays first, the same within a deal.
    #[cfg_attr(test, schemars(with = "Option<usize>"))]
    pub opening_plies: Option<Spanned<usize>>,
    /// In place of the tournament's.
    pub rounds: Option<NonZero<u32>>,
    /// In place of the tournament's.
    pub move_time: Option<Time>,
    /// In place of the tournament's.
    pub bank: Option<Time>,
    /// In place of the tournament's.
    pub increment: Option<Time>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct BotTable {
    /// Default: taken from the command.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub name: Option<Spanned<String>>,
    pub command: Words,
    /// Run once before the league.
    pub build: Option<Words>,
    /// Where it runs, and its own folder in the sandbox. Default: the tournament file's folder.
    pub dir: Option<PathBuf>,
    /// Environment variables for its command and its build, such as `{ OMP_NUM_THREADS = "1" }`.
    #[serde(default)]
    pub env: BTreeMap<String, VariableValue>,
    /// More files and folders that it may read in the sandbox.
    #[serde(default)]
    pub read: Vec<PathBuf>,
    /// The files and folders to fingerprint. Default: the files that its commands name.
    pub files: Option<Vec<PathBuf>>,
    /// In place of the tournament's.
    pub memory: Option<Size>,
    /// In place of the tournament's.
    pub cores: Option<NonZero<u16>>,
}

#[cfg(test)]
mod tests {
    use std::{fs, path::Path};

    use schemars::generate::SchemaSettings;

    use super::*;

    /// In draft 7, which more editors read than any later one.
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
