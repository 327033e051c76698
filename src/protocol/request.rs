//! What the referee sends.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;

use crate::games::write_json;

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
        let Self::Turn { game, seat, ply, moves, state, legal, time_ms } = self else {
            return self.serialize_line(out);
        };
        // What serde would write, several times faster. Names and legal moves need no escaping.
        out.extend_from_slice(br#"{"type":"turn","game":""#);
        out.extend_from_slice(game.as_bytes());
        out.extend_from_slice(br#"","seat":"#);
        write_json(seat, out);
        out.extend_from_slice(br#","ply":"#);
        write_json(ply, out);
        out.extend_from_slice(br#","moves":["#);
        for Ply { seat, text } in *moves {
            out.extend_from_slice(br#"{"seat":"#);
            write_json(seat, out);
            out.extend_from_slice(br#","move":""#);
            out.extend_from_slice(text.as_bytes());
            out.extend_from_slice(br#""},"#);
        }
        out.pop_if(|last| *last == b',');
        out.extend_from_slice(br#"],"state":"#);
        out.extend_from_slice(state.0);
        out.extend_from_slice(br#","legal":"#);
        out.extend_from_slice(legal.0);
        out.extend_from_slice(br#","time_ms":"#);
        write_json(time_ms, out);
        out.extend_from_slice(b"}\n");
    }

    fn serialize_line(&self, out: &mut Vec<u8>) {
        let mut serializer = serde_json::Serializer::with_formatter(&mut *out, Splicing);
        self.serialize(&mut serializer)
            .expect("a request is plain data, and a Vec takes any write");
        out.push(b'\n');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_is_written_as_serde_would() {
        let plies =
            [(0, "a2-a1:b1"), (1, "pass")].map(|(seat, text)| Ply { seat, text: text.into() });
        for ply in 0..=plies.len() {
            let (state, legal) = (Json(b"{}"), Json(br#"["c3-c4"]"#));
            let moves = &plies[..ply];
            let turn = Request::Turn {
                game: "bloc",
                seat: 4,
                ply,
                moves,
                state,
                legal,
                time_ms: u64::MAX,
            };
            let (mut written, mut serialized) = (Vec::new(), Vec::new());
            turn.write_line(&mut written);
            turn.serialize_line(&mut serialized);
            assert_eq!(String::from_utf8(written), String::from_utf8(serialized));
        }
    }
}
