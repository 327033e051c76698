//! The arguments that name a game and set its options.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};

use crate::{
    input,
    roster::{GameName, LoadedGame},
    rules::MaxPlies,
};

#[derive(clap::Args)]
pub(super) struct GameArgs {
    /// The game: one that `palestra games` lists, rules:COMMAND or openspiel:NAME
    pub game: GameName,
    /// Set one of the game's options; a VALUE of @FILE is read from that JSON file
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub options: Vec<String>,
}

impl GameArgs {
    /// Without `players`, the game gets as few seats as it allows.
    pub(super) fn load(
        &self,
        players: Option<usize>,
        max_plies: Option<MaxPlies>,
    ) -> Result<LoadedGame> {
        let (rules, files) = self.game.load_here()?;
        let players = players.unwrap_or(*rules.facts.players.start());
        Ok(LoadedGame { setup: rules.setup(players, &self.options()?, max_plies)?, files })
    }

    pub(super) fn options(&self) -> Result<Map<String, Value>> {
        read_settings(&self.options, "--set")
    }
}

/// Reads the `KEY=VALUE` words that were given with `flag`.
pub(super) fn read_settings(settings: &[String], flag: &str) -> Result<Map<String, Value>> {
    let mut values = Map::new();
    for setting in settings {
        let (key, text) = setting
            .split_once('=')
            .with_context(|| format!("{flag} takes KEY=VALUE, not `{setting}`"))?;
        let key = key.trim();
        let earlier = values.insert(key.to_owned(), value(text.trim())?);
        ensure!(earlier.is_none(), "`{key}` is set twice");
    }
    Ok(values)
}

/// Reads `@FILE` as the JSON in that file. Any other text is JSON if it can be, or else a string.
fn value(text: &str) -> Result<Value> {
    match text.strip_prefix('@') {
        Some(path) => input::read_json(Path::new(path)),
        None => Ok(serde_json::from_str(text).unwrap_or_else(|_| text.into())),
    }
}
