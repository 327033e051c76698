//! The messages that the referee sends to a bot.

use serde::Serialize;

use crate::games::write_json;

/// A line from the referee to a bot.
#[cfg_attr(test, derive(schemars::JsonSchema), serde(tag = "type", rename_all = "snake_case"))]
pub(crate) enum Request<'a> {
    /// A match begins. Answer `{"ready":true}`.
    Start {
        protocol: u32,
        game: &'a str,
        /// These are all the options of the game, with the defaults filled in.
        options: Json<'a>,
        players: usize,
        seat: usize,
        /// The bot can use this for its own random choices. It is below 2^31.
        seed: u32,
        clock: ToldClock,
    },
    /// It is the bot's turn. Answer with a move, a resignation or a `what_if`.
    Turn {
        game: &'a str,
        seat: usize,
        ply: usize,
        /// These are the plies that this seat has not been sent yet, including its own.
        moves: &'a [Ply],
        state: Json<'a>,
        #[cfg_attr(test, schemars(with = "Vec<String>"))]
        legal: Json<'a>,
        /// The bot may take at most this long for this ply.
        time_ms: u64,
    },
    /// This is the position after the moves that the bot asked about.
    WhatIf {
        state: Json<'a>,
        to_move: Option<usize>,
        #[cfg_attr(test, schemars(with = "Vec<String>"))]
        legal: Json<'a>,
        scores: Option<&'a [u32]>,
    },
    /// The moves that the bot asked about cannot be played.
    #[cfg_attr(test, serde(rename = "what_if"))]
    WhatIfError { error: &'a str },
    /// The match is over. Do not answer.
    End {
        moves: &'a [Ply],
        state: Json<'a>,
        /// This is null if forfeits ended the match.
        scores: Option<&'a [u32]>,
        ranks: &'a [u32],
    },
}

#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Ply {
    pub seat: usize,
    #[cfg_attr(test, serde(rename = "move"))]
    pub text: String,
}

/// A ply may take `move_ms` plus the bank. Time over `move_ms` comes off the bank, and then
/// `increment_ms` is added to it.
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct ToldClock {
    pub move_ms: u64,
    pub bank_ms: u64,
    pub increment_ms: u64,
}

/// The game's page describes this object.
// The function appends the JSON, so that a game writes straight into the bot's outbox.
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub(crate) struct Json<'a>(
    #[cfg_attr(test, schemars(with = "serde_json::Map<String, serde_json::Value>"))]
    pub  &'a dyn Fn(&mut Vec<u8>),
);

impl Request<'_> {
    /// Appends the request as one line of compact JSON. Writing it by hand saves a copy of the
    /// game's JSON. The tests hold the result to the schema and the transcripts.
    pub fn write_line(&self, out: &mut Vec<u8>) {
        let mut line = Line(out);
        match self {
            Self::Start { protocol, game, options, players, seat, seed, clock } => line
                .value(r#"{"type":"start","protocol":"#, protocol)
                .value(r#","game":"#, game)
                .json(r#","options":"#, options)
                .value(r#","players":"#, players)
                .value(r#","seat":"#, seat)
                .value(r#","seed":"#, seed)
                .value(r#","clock":{"move_ms":"#, &clock.move_ms)
                .value(r#","bank_ms":"#, &clock.bank_ms)
                .value(r#","increment_ms":"#, &clock.increment_ms)
                .text("}"),
            Self::Turn { game, seat, ply, moves, state, legal, time_ms } => line
                .value(r#"{"type":"turn","game":"#, game)
                .value(r#","seat":"#, seat)
                .value(r#","ply":"#, ply)
                .moves(moves)
                .json(r#","state":"#, state)
                .json(r#","legal":"#, legal)
                .value(r#","time_ms":"#, time_ms),
            Self::WhatIf { state, to_move, legal, scores } => line
                .json(r#"{"type":"what_if","state":"#, state)
                .value(r#","to_move":"#, to_move)
                .json(r#","legal":"#, legal)
                .value(r#","scores":"#, scores),
            Self::WhatIfError { error } => line.value(r#"{"type":"what_if","error":"#, error),
            Self::End { moves, state, scores, ranks } => line
                .text(r#"{"type":"end""#)
                .moves(moves)
                .json(r#","state":"#, state)
                .value(r#","scores":"#, scores)
                .value(r#","ranks":"#, ranks),
        };
        line.text("}\n");
    }
}

/// A line that is being written. Each `prefix` is JSON text that is copied as it is.
struct Line<'a>(&'a mut Vec<u8>);

impl Line<'_> {
    fn text(&mut self, text: &str) -> &mut Self {
        self.0.extend_from_slice(text.as_bytes());
        self
    }

    fn value(&mut self, prefix: &str, value: &impl Serialize) -> &mut Self {
        write_json(value, self.text(prefix).0);
        self
    }

    fn json(&mut self, prefix: &str, Json(write): &Json) -> &mut Self {
        write(self.text(prefix).0);
        self
    }

    fn moves(&mut self, plies: &[Ply]) -> &mut Self {
        self.text(r#","moves":["#);
        for Ply { seat, text } in plies {
            self.value(r#"{"seat":"#, seat).value(r#","move":"#, &text.as_str()).text("},");
        }
        self.0.pop_if(|last| *last == b',');
        self.text("]")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn any_number_of_moves_with_any_text_makes_one_line_of_json() {
        let texts = ["a2-a1:b1", "\"\\\n"];
        let plies = texts.map(|text| Ply { seat: 1, text: text.into() });
        let expected = texts.map(|text| json!({"seat": 1, "move": text}));
        for count in 0..=plies.len() {
            let (state, mut line) = (Json(&|out| out.extend(b"{}")), Vec::new());
            Request::End { moves: &plies[..count], state, scores: None, ranks: &[2, 1] }
                .write_line(&mut line);
            assert_eq!(line.iter().position(|&byte| byte == b'\n'), Some(line.len() - 1));
            assert_eq!(
                serde_json::from_slice::<Value>(&line).unwrap(),
                json!({"type": "end", "moves": expected[..count], "state": {}, "scores": null, "ranks": [2, 1]})
            );
        }
    }
}
