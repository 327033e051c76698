//! The messages between the referee and a rules program. protocol/rules.md is their reference.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, value::RawValue};

use super::reply::present;

/// A line from the referee to a rules program. Each `seed` is below 2^53.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum RulesRequest<'a> {
    /// Answer with the game's description.
    Describe { protocol: u32 },
    /// Answer with the first position.
    New { options: &'a Map<String, Value>, players: usize, seed: u64 },
    /// Answer with the position after this move, which is always a legal one.
    Play {
        #[cfg_attr(test, schemars(with = "Value"))]
        state: &'a RawValue,
        #[serde(rename = "move")]
        text: &'a str,
        seed: u64,
    },
    /// Answer with a position in which `seat` is to move and has this view.
    Guess {
        options: &'a Map<String, Value>,
        players: usize,
        seat: usize,
        #[cfg_attr(test, schemars(with = "Value"))]
        view: &'a RawValue,
        seed: u64,
    },
    /// Answer with `values`.
    Estimate {
        #[cfg_attr(test, schemars(with = "Value"))]
        state: &'a RawValue,
    },
    /// Answer with `text`, `svg` or both.
    Draw {
        #[cfg_attr(test, schemars(with = "Value"))]
        view: &'a RawValue,
    },
}

/// A rules program's answer to `describe`.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Description {
    /// Bots get this as `game`, and logs and tables show it.
    pub name: String,
    /// This is at least 2.
    pub min_players: usize,
    /// This is at most 16.
    pub max_players: usize,
    /// These are the keys of all options, with their defaults.
    pub options: Option<Map<String, Value>>,
    /// If this is true, each position has `views`, and no bot gets the `state`.
    pub hidden: Option<bool>,
    /// The log keeps this with each match. It is usually a string or a number.
    pub version: Option<Value>,
    /// Each seat may have a name.
    pub roles: Option<Vec<String>>,
    /// The program also answers these requests: any of `guess`, `estimate` and `draw`.
    pub can: Option<Vec<String>>,
    /// A match is a draw after this many plies, unless the user sets another limit.
    pub max_plies: Option<usize>,
}

/// A rules program's answer to any request but `describe`.
// The fields stay raw, so that an error can name the one that is wrong.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(crate) struct RulesAnswer<'a> {
    /// This refuses the request, and says why. In the answer to `new`, it refuses an option.
    #[serde(borrow)]
    #[cfg_attr(test, schemars(with = "String"))]
    pub error: Option<&'a RawValue>,
    /// A position's state is any JSON. The referee hands it back with `play`.
    #[serde(borrow, deserialize_with = "present")]
    #[cfg_attr(test, schemars(with = "Value"))]
    pub state: Option<&'a RawValue>,
    /// This seat moves next. Seats count from 0.
    #[serde(borrow)]
    #[cfg_attr(test, schemars(with = "Option<usize>"))]
    pub to_move: Option<&'a RawValue>,
    /// These are the moves of that seat. Each has up to 255 bytes.
    #[serde(borrow)]
    #[cfg_attr(test, schemars(with = "Option<Vec<String>>"))]
    pub legal: Option<&'a RawValue>,
    /// A score for each seat ends the match. A higher one is better.
    #[serde(borrow)]
    #[cfg_attr(test, schemars(with = "Option<Vec<f64>>"))]
    pub scores: Option<&'a RawValue>,
    /// In a hidden game, every position has a view for each seat.
    #[serde(borrow)]
    #[cfg_attr(test, schemars(with = "Option<Vec<Value>>"))]
    pub views: Option<&'a RawValue>,
    /// In the answer to `play`, this hides the move from the other seats.
    #[serde(borrow)]
    #[cfg_attr(test, schemars(with = "Option<bool>"))]
    pub secret: Option<&'a RawValue>,
    /// The answer to `estimate` says how well each seat stands.
    #[serde(borrow)]
    #[cfg_attr(test, schemars(with = "Vec<f64>"))]
    pub values: Option<&'a RawValue>,
    /// The answer to `draw` may have a picture made of text.
    #[serde(borrow)]
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub text: Option<&'a RawValue>,
    /// The answer to `draw` may have a picture for the browser.
    #[serde(borrow)]
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub svg: Option<&'a RawValue>,
}
