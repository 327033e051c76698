//! What the referee sends.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;

/// A line from the referee to a bot.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Request<'a> {
    /// A match begins. Answer `{"ready":true}`.
    Start {
        protocol: u32,
        game: &'a str,
        /// Complete, with the defaults filled in.
        options: Json<'a>,
        players: usize,
        seat: usize,
        /// For the bot's own randomness; below 2^31.
        seed: u32,
        clock: ToldClock,
    },
    /// Answer with a move, a resignation or a `what_if`.
    Turn {
        game: &'a str,
        seat: usize,
        ply: usize,
        /// The plies that this seat has not been sent yet, its own included.
        moves: &'a [Ply],
        state: Json<'a>,
        #[cfg_attr(test, schemars(with = "Vec<String>"))]
        legal: Json<'a>,
        /// The most that this ply may take.
        time_ms: u64,
    },
    /// Where the moves that the bot asked about lead.
    WhatIf {
        state: Json<'a>,
        to_move: Option<usize>,
        #[cfg_attr(test, schemars(with = "Vec<String>"))]
        legal: Json<'a>,
        scores: Option<&'a [u32]>,
    },
    /// The moves that the bot asked about cannot be played.
    #[serde(rename = "what_if")]
    WhatIfError { error: &'a str },
    /// The match is over. Do not answer.
    End {
        moves: &'a [Ply],
        state: Json<'a>,
        /// Null when forfeits ended the match.
        scores: Option<&'a [u32]>,
        ranks: &'a [u32],
    },
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Ply {
    pub seat: usize,
    #[serde(rename = "move")]
    pub text: String,
}

/// A ply may take `move_ms` plus the bank. Time over `move_ms` comes off the bank, and then
/// `increment_ms` is added to it.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct ToldClock {
    pub move_ms: u64,
    pub bank_ms: u64,
    pub increment_ms: u64,
}

/// In the form that the game's page gives.
// JSON that an engine has written. Unlike serde_json's `RawValue`, it is not parsed again.
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub(crate) struct Json<'a>(
    #[cfg_attr(test, schemars(with = "serde_json::Map<String, serde_json::Value>"))] pub &'a [u8],
);

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

/// Compact JSON, in which bytes are a [`Json`] and go out as they are.
struct Splicing;

impl Formatter for Splicing {
    fn write_byte_array<W: Write + ?Sized>(&mut self, out: &mut W, json: &[u8]) -> io::Result<()> {
        out.write_all(json)
    }
}

impl Request<'_> {
    pub fn write_line(&self, out: &mut Vec<u8>) {
        let mut serializer = serde_json::Serializer::with_formatter(&mut *out, Splicing);
        self.serialize(&mut serializer)
            .expect("a request is plain data, and a Vec takes any write");
        out.push(b'\n');
    }
}
