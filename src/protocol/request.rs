//! The messages that the referee sends to a bot.

use serde::Serialize;

use super::{Params, Score};
use crate::games::write_json;

/// A line from the referee to a bot.
#[cfg_attr(test, derive(schemars::JsonSchema), serde(tag = "type", rename_all = "snake_case"))]
pub(crate) enum Request<'a> {
    /// A match begins. Answer `{"ready":true}`.
    Start {
        protocol: u32,
        game: &'a str,
        /// These are all the options of the game, with the defaults filled in.
        #[cfg_attr(test, schemars(with = "serde_json::Map<String, serde_json::Value>"))]
        options: Json<'a>,
        players: usize,
        seat: usize,
        /// The bot can use this for its own random choices. It is below 2^31.
        seed: u32,
        clock: ToldClock,
        /// The match is a draw after this many plies. This is left out if there is no limit.
        #[cfg_attr(test, serde(skip_serializing_if = "Option::is_none"))]
        max_plies: Option<usize>,
        /// This is left out if the bot has no parameters.
        #[cfg_attr(test, serde(skip_serializing_if = "Params::is_empty"))]
        params: &'a Params,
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
        #[cfg_attr(test, serde(flatten))]
        position: Reached<'a>,
        /// If the bot asked for them, these are the positions after each of the `legal` moves.
        #[cfg_attr(
            test,
            schemars(with = "Option<Vec<Child>>"),
            serde(skip_serializing_if = "Option::is_none")
        )]
        children: Option<Json<'a>>,
    },
    /// The moves that the bot asked about cannot be played.
    #[cfg_attr(test, serde(rename = "what_if"))]
    WhatIfError { error: &'a str },
    /// The match is over. Do not answer.
    End {
        #[cfg_attr(test, serde(skip))]
        seat: usize,
        moves: &'a [Ply],
        state: Json<'a>,
        /// This is null if forfeits ended the match.
        scores: Option<&'a [Score]>,
        ranks: &'a [u32],
    },
}

#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Ply {
    pub seat: usize,
    /// This is null if the move is another seat's secret.
    #[cfg_attr(test, serde(rename = "move"), schemars(with = "Option<String>"))]
    pub text: String,
    #[cfg_attr(test, serde(skip))]
    pub is_secret: bool,
}

impl Ply {
    /// Returns the move, unless it is a secret from `seat`.
    pub fn seen_by(&self, seat: usize) -> Option<&str> {
        (!self.is_secret || self.seat == seat).then_some(&self.text)
    }
}

/// A position that a `what_if` has reached.
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Reached<'a> {
    pub state: Json<'a>,
    pub to_move: Option<usize>,
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub legal: Json<'a>,
    pub scores: Option<&'a [Score]>,
    /// If the bot asked for an estimate and the game has one, this says how well each seat stands.
    #[cfg_attr(test, serde(skip_serializing_if = "Option::is_none"))]
    pub values: Option<&'a [f64]>,
}

/// A legal move, and the position after it.
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Child<'a> {
    #[cfg_attr(test, serde(rename = "move"))]
    pub text: &'a str,
    #[cfg_attr(test, serde(flatten))]
    pub position: Reached<'a>,
}

impl Child<'_> {
    /// Appends the child as an object of compact JSON.
    pub fn write(&self, out: &mut Vec<u8>) {
        Line(out).value(r#"{"move":"#, &self.text).position(&self.position).text("}");
    }
}

/// A ply may take `move_ms` plus the bank. Time over `move_ms` comes off the bank, and then
/// `increment_ms` is added to it.
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct ToldClock {
    pub move_ms: u64,
    pub bank_ms: u64,
    pub increment_ms: u64,
}

/// The game's page describes this value.
// The function appends the JSON, so that a game writes straight into the bot's outbox.
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub(crate) struct Json<'a>(
    #[cfg_attr(test, schemars(with = "serde_json::Value"))] pub &'a dyn Fn(&mut Vec<u8>),
);

impl Request<'_> {
    /// Appends the request as one line of compact JSON. Writing it by hand saves a copy of the
    /// game's JSON. The tests hold the result to the schema and the transcripts.
    pub fn write_line(&self, out: &mut Vec<u8>) {
        let mut line = Line(out);
        match self {
            Self::Start {
                protocol,
                game,
                options,
                players,
                seat,
                seed,
                clock,
                max_plies,
                params,
            } => {
                line.value(r#"{"type":"start","protocol":"#, protocol)
                    .value(r#","game":"#, game)
                    .json(r#","options":"#, options)
                    .value(r#","players":"#, players)
                    .value(r#","seat":"#, seat)
                    .value(r#","seed":"#, seed)
                    .value(r#","clock":{"move_ms":"#, &clock.move_ms)
                    .value(r#","bank_ms":"#, &clock.bank_ms)
                    .value(r#","increment_ms":"#, &clock.increment_ms)
                    .text("}");
                if let Some(plies) = max_plies {
                    line.value(r#","max_plies":"#, plies);
                }
                if params.is_empty() { &mut line } else { line.value(r#","params":"#, params) }
            }
            Self::Turn { game, seat, ply, moves, state, legal, time_ms } => line
                .value(r#"{"type":"turn","game":"#, game)
                .value(r#","seat":"#, seat)
                .value(r#","ply":"#, ply)
                .moves(moves, *seat)
                .json(r#","state":"#, state)
                .json(r#","legal":"#, legal)
                .value(r#","time_ms":"#, time_ms),
            Self::WhatIf { position, children } => {
                line.text(r#"{"type":"what_if""#).position(position);
                children.iter().fold(&mut line, |line, list| line.json(r#","children":"#, list))
            }
            Self::WhatIfError { error } => line.value(r#"{"type":"what_if","error":"#, error),
            Self::End { seat, moves, state, scores, ranks } => line
                .text(r#"{"type":"end""#)
                .moves(moves, *seat)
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

    fn position(&mut self, position: &Reached) -> &mut Self {
        let Reached { state, to_move, legal, scores, values } = position;
        self.json(r#","state":"#, state)
            .value(r#","to_move":"#, to_move)
            .json(r#","legal":"#, legal)
            .value(r#","scores":"#, scores);
        if values.is_some() { self.value(r#","values":"#, values) } else { self }
    }

    fn moves(&mut self, plies: &[Ply], reader: usize) -> &mut Self {
        self.text(r#","moves":["#);
        for ply in plies {
            self.value(r#"{"seat":"#, &ply.seat)
                .value(r#","move":"#, &ply.seen_by(reader))
                .text("},");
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
        let plies = texts.map(|text| Ply { seat: 1, text: text.into(), is_secret: false });
        let expected = texts.map(|text| json!({"seat": 1, "move": text}));
        for count in 0..=plies.len() {
            let (state, mut line) = (Json(&|out| out.extend(b"{}")), Vec::new());
            Request::End { seat: 0, moves: &plies[..count], state, scores: None, ranks: &[2, 1] }
                .write_line(&mut line);
            assert_eq!(line.iter().position(|&byte| byte == b'\n'), Some(line.len() - 1));
            assert_eq!(
                serde_json::from_slice::<Value>(&line).unwrap(),
                json!({"type": "end", "moves": expected[..count], "state": {}, "scores": null, "ranks": [2, 1]})
            );
        }
    }
}
