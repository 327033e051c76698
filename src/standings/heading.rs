//! Names a table after its game, player count and options.

use anyhow::{Context, Result};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use super::{
    MatchResult,
    match_result::{built_in_game, is_same_game},
};
use crate::{
    games::GameKind,
    rules::{Rules, Setup},
    text::{printable, shortened},
};

/// An option value that is longer than this, such as a deck, is shown as a hash.
const MAX_VALUE_CHARS: usize = 24;

/// What the matches of one table have in common.
pub(crate) struct Heading {
    pub game: String,
    pub options: Map<String, Value>,
    /// The title names the game, and the player count and options if they are not the usual ones.
    pub title: String,
    /// These are the names of the seats.
    pub seats: Vec<String>,
}

impl Heading {
    pub fn of(result: &MatchResult) -> Result<Self> {
        let options: Map<String, Value> =
            serde_json::from_str(result.options()).context("cannot read `options`")?;
        let players = result.bots.len();
        let usual = usual_setup(&result.game, players);
        let roles = match &usual {
            Some(usual) => usual.facts().roles.clone(),
            None => result.rules_identity().map(|rules| rules.roles).unwrap_or_default(),
        };
        let seats = match roles.get(..players) {
            Some(roles) => roles.iter().map(|role| printable(&shortened(role, 64))).collect(),
            None => (0..players).map(|seat| format!("seat {seat}")).collect(),
        };
        let title = title(&result.game, players, &options, usual.as_ref());
        Ok(Self { game: result.game.trim().to_owned(), title, options, seats })
    }

    /// Returns the title of the table that rates such matches.
    pub fn title_of(game: &str, players: usize, options: &Map<String, Value>) -> String {
        title(game, players, options, usual_setup(game, players).as_ref())
    }

    /// Tells whether a user who typed `name` meant this game.
    pub fn is_of(&self, name: &str) -> bool {
        is_same_game(&self.game, name)
            || name.parse().is_ok_and(|kind: GameKind| kind.name() == self.game)
    }

    /// Returns the key by which tables are sorted.
    pub(super) fn order(&self) -> impl Ord + use<> {
        let options = Value::from(self.options.clone()).to_string();
        (self.game.clone(), self.seats.len(), self.title.clone(), options)
    }
}

/// Names the game, and what in it differs from its `usual` setup.
fn title(
    game: &str,
    players: usize,
    options: &Map<String, Value>,
    usual: Option<&Setup>,
) -> String {
    let is_unusual = |&(key, value): &(&String, &Value)| {
        usual.is_none_or(|usual| usual.options().get(key) != Some(value))
    };
    let mut parts = vec![shortened(built_in_game(game).map_or(game.trim(), |it| it.title()), 40)];
    parts.extend((players != 2).then(|| format!("{players} players")));
    parts.extend(options.iter().filter(is_unusual).map(setting));
    parts.join(", ")
}

/// Returns a built-in game with its default options.
fn usual_setup(game: &str, players: usize) -> Option<Setup> {
    Rules::from(built_in_game(game)?).setup(players, &Map::new(), None).ok()
}

/// Writes options as in "columns=6 rows=7". A long value is replaced by a short hash.
pub(crate) fn brief_options(options: &Map<String, Value>) -> String {
    Vec::from_iter(options.iter().map(setting)).join(" ")
}

fn setting((key, value): (&String, &Value)) -> String {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    if text.chars().count() <= MAX_VALUE_CHARS {
        return format!("{key}={text}");
    }
    let hash = Sha256::digest(text);
    format!("{key}=custom-{:02x}{:02x}{:02x}", hash[0], hash[1], hash[2])
}
