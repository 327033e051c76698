//! Reads the lines that a bot sends, and tells its answers from its debug output.

use serde::{Deserialize, Deserializer};
use serde_json::{Value, value::RawValue};

const MAX_INFO_BYTES: usize = 1024;

/// A line from a bot to the referee. A line with none of `ready`, `move`, `resign` and `what_if` is
/// debug output.
// The fields stay raw because debug output may use their names for anything.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(super) struct Reply<'a> {
    /// The answer to `start`, which must be `true`.
    #[serde(borrow, deserialize_with = "present")]
    #[cfg_attr(test, schemars(with = "bool"))]
    ready: Option<&'a RawValue>,
    /// One of the turn's `legal` moves.
    #[serde(borrow, deserialize_with = "present", rename = "move")]
    #[cfg_attr(test, schemars(with = "String"))]
    text: Option<&'a RawValue>,
    /// A bot gives up the match by setting this to `true`.
    #[serde(borrow, deserialize_with = "present")]
    #[cfg_attr(test, schemars(with = "bool"))]
    resign: Option<&'a RawValue>,
    /// The bot asks where these moves lead from the current position.
    #[serde(borrow, deserialize_with = "present")]
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    what_if: Option<&'a RawValue>,
    /// The number of the guess at the hidden cards on which a `what_if` is played.
    #[serde(borrow)]
    #[cfg_attr(test, schemars(with = "u64"))]
    sample: Option<&'a RawValue>,
    /// With `true`, the answer to a `what_if` also has every position one move further.
    #[serde(borrow)]
    #[cfg_attr(test, schemars(with = "bool"))]
    children: Option<&'a RawValue>,
    /// With `true`, each position in the answer to a `what_if` also has `values`.
    #[serde(borrow)]
    #[cfg_attr(test, schemars(with = "bool"))]
    estimate: Option<&'a RawValue>,
    /// The ply that this line answers. A line for an earlier ply is debug output.
    #[serde(borrow)]
    #[cfg_attr(test, schemars(with = "usize"))]
    ply: Option<&'a RawValue>,
    /// Any value of up to 1 KiB, which the log keeps with the move.
    #[serde(borrow)]
    #[cfg_attr(test, schemars(with = "Value"))]
    info: Option<&'a RawValue>,
}

#[derive(Clone, Copy)]
pub(crate) enum Awaited {
    Ready,
    Move { ply: usize },
}

#[derive(Debug, PartialEq)]
pub(crate) enum Answer {
    Ready,
    Move { text: String, info: Info, names_ply: bool },
    Resign,
    WhatIf(WhatIf),
}

/// A bot's question about the position after `moves`.
#[derive(Debug, PartialEq)]
pub(crate) struct WhatIf {
    pub moves: Vec<String>,
    pub sample: u64,
    pub wants_children: bool,
    pub wants_estimate: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Info {
    None,
    Kept(Value),
    Dropped,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum Malformed {
    #[error("printed a Python dict in place of JSON; print json.dumps(reply), and notes to stderr")]
    PythonDict,
    #[error("printed Infinity or NaN, which JSON does not have; send a number, null or a string")]
    NotFinite,
    #[error(
        "printed a `{{` line that breaks off; keep each JSON object on one line, with no indent"
    )]
    Unclosed,
    #[error(
        "printed a line that begins with `{{` and is not JSON ({0}); send debug output to stderr"
    )]
    NotJson(String),
    #[error("sent a `{field}` that is not {expected}")]
    Field { field: &'static str, expected: &'static str },
    #[error("did not answer `start` with {{\"ready\":true}}")]
    NotReady,
    #[error("did not answer `turn` with a `move`, a `what_if` or \"resign\":true")]
    NoMove,
    #[error("answered for ply {named} at ply {asked}; copy `ply` from the turn")]
    LaterPly { named: usize, asked: usize },
}

/// Reads one line from a bot. Returns `None` if the line is debug output.
pub(crate) fn read_answer(line: &[u8], awaited: Awaited) -> Result<Option<Answer>, Malformed> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    if !line.starts_with(b"{") {
        return Ok(None);
    }
    let reply: Reply = serde_json::from_slice(line).map_err(|error| diagnose(line, &error))?;
    if reply.ready.or(reply.text).or(reply.resign).or(reply.what_if).is_none() {
        return Ok(None);
    }
    match awaited {
        Awaited::Ready if is_true(reply.ready) => Ok(Some(Answer::Ready)),
        // This is a second answer to the last ply of the match before.
        Awaited::Ready if reply.ready.is_none() && reply.ply.is_some() => Ok(None),
        Awaited::Ready => Err(Malformed::NotReady),
        Awaited::Move { ply } => reply.answer_turn(ply),
    }
}

/// Says why a line that begins with `{` could not be parsed.
pub(crate) fn diagnose(line: &[u8], error: &serde_json::Error) -> Malformed {
    // The parser stops on the first byte that it cannot take.
    let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    if line.starts_with(b"{'") {
        Malformed::PythonDict
    } else if rest.starts_with(b"Infinity") || rest.starts_with(b"NaN") {
        Malformed::NotFinite
    } else if error.is_eof() {
        Malformed::Unclosed
    } else {
        Malformed::NotJson(error.to_string().replace("line 1 ", ""))
    }
}

impl Reply<'_> {
    fn answer_turn(&self, asked: usize) -> Result<Option<Answer>, Malformed> {
        let ply = read_field(self.ply, "ply", "a whole number")?;
        match ply {
            Some(named) if named < asked => return Ok(None),
            Some(named) if named > asked => return Err(Malformed::LaterPly { named, asked }),
            _ => {}
        }
        if is_true(self.resign) {
            return Ok(Some(Answer::Resign));
        }
        if let Some(text) = read_field(self.text, "move", "a string")? {
            let info = self.info.map_or(Info::None, keep);
            return Ok(Some(Answer::Move { text, info, names_ply: ply.is_some() }));
        }
        let moves =
            read_field(self.what_if, "what_if", "a list of moves")?.ok_or(Malformed::NoMove)?;
        let sample = read_field(self.sample, "sample", "a whole number from 0 up")?.unwrap_or(0);
        let (wants_children, wants_estimate) = (is_true(self.children), is_true(self.estimate));
        Ok(Some(Answer::WhatIf(WhatIf { moves, sample, wants_children, wants_estimate })))
    }
}

/// Unlike serde's own reading of an `Option`, this tells a null from a missing field.
pub(super) fn present<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<&'de RawValue>, D::Error> {
    <&RawValue>::deserialize(deserializer).map(Some)
}

fn is_true(raw: Option<&RawValue>) -> bool {
    raw.is_some_and(|raw| raw.get() == "true")
}

/// Reads one field of an answer. A null counts as a missing field.
pub(crate) fn read_field<'a, T: Deserialize<'a>>(
    raw: Option<&'a RawValue>,
    field: &'static str,
    expected: &'static str,
) -> Result<Option<T>, Malformed> {
    let Some(raw) = raw else { return Ok(None) };
    serde_json::from_str(raw.get()).or(Err(Malformed::Field { field, expected }))
}

fn keep(raw: &RawValue) -> Info {
    // The value is nested as deeply as it will be in a record, so that the log is sure to be
    // readable.
    let Ok(mut nested) = serde_json::from_str::<Value>(&format!("[[[{raw}]]]")) else {
        return Info::Dropped;
    };
    let mut info = nested[0][0][0].take();
    // A log is then the same whether or not the build has serde_json's `preserve_order`.
    info.sort_all_objects();
    if info.to_string().len() <= MAX_INFO_BYTES { Info::Kept(info) } else { Info::Dropped }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    use super::*;

    fn at_ply_4(line: &str) -> Result<Option<Answer>, Malformed> {
        read_answer(line.as_bytes(), Awaited::Move { ply: 4 })
    }

    fn plain(text: &str, names_ply: bool) -> Result<Option<Answer>, Malformed> {
        Ok(Some(Answer::Move { text: text.into(), info: Info::None, names_ply }))
    }

    #[test]
    fn a_move_may_come_in_many_forms() {
        assert_eq!(at_ply_4("{\"move\":\"a\"}\n"), plain("a", false));
        assert_eq!(at_ply_4("\u{feff}{ \"ply\": 4, \"move\": \"\\u0061\" }\r\n"), plain("a", true));
        let nulls = r#"{"ready":false,"move":"a","resign":false,"what_if":null,"ply":null,"x":1}"#;
        assert_eq!(at_ply_4(nulls), plain("a", false));
    }

    #[test]
    fn other_lines_are_debug_output() {
        for line in ["", "a1-a2", " {", "[1]", r#"{"ply":"deep"}"#, r#"{"ply":3,"move":7}"#] {
            assert_eq!(at_ply_4(line), Ok(None), "{line}");
        }
        assert_eq!(read_answer(br#"{"ply":9,"move":"a"}"#, Awaited::Ready), Ok(None));
    }

    #[test]
    fn a_wrong_answer_is_malformed() {
        assert_eq!(at_ply_4("{'move': 'a'}"), Err(Malformed::PythonDict));
        assert_eq!(at_ply_4("{\n"), Err(Malformed::Unclosed));
        assert_eq!(at_ply_4(r#"{"move":"a","info":-Infinity}"#), Err(Malformed::NotFinite));
        assert_eq!(at_ply_4(r#"{"move":"a","info":[NaN]}"#), Err(Malformed::NotFinite));
        assert_eq!(at_ply_4(r#"{"move":null}"#), Err(Malformed::NoMove));
        assert_eq!(at_ply_4(r#"{"ready":true}"#), Err(Malformed::NoMove));
        assert_eq!(
            at_ply_4(r#"{"ply":5,"move":"a"}"#),
            Err(Malformed::LaterPly { named: 5, asked: 4 })
        );
        assert!(matches!(at_ply_4(r#"{"move":1}"#), Err(Malformed::Field { field: "move", .. })));
        assert_eq!(read_answer(br#"{"move":"a"}"#, Awaited::Ready), Err(Malformed::NotReady));
    }

    #[test]
    fn info_that_a_log_could_not_hold_is_dropped() {
        let info = |json: String| keep(&RawValue::from_string(json).unwrap());
        let string = |length| format!("\"{}\"", "x".repeat(length));
        assert!(matches!(info(string(1022)), Info::Kept(_)));
        assert_eq!(info(string(1023)), Info::Dropped);
        assert_eq!(info("[".repeat(126) + &"]".repeat(126)), Info::Dropped);
        assert_eq!(info("1e999".into()), Info::Dropped);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn any_move_text_survives(text: String, extra: String) {
            let line = json!({"move": text, "ply": 4, format!("x{extra}"): [extra]}).to_string();
            prop_assert_eq!(at_ply_4(&line), plain(&text, true));
        }

        #[test]
        fn a_damaged_reply_is_taken_only_for_what_it_says(at in 0..23usize, byte: u8) {
            let mut line = br#"{"ply":4,"move":"a1-a2"}"#.to_vec();
            line[at] = byte;
            if let Ok(Some(answer)) = read_answer(&line, Awaited::Move { ply: 4 }) {
                let parsed: Value = serde_json::from_slice(&line).unwrap();
                let expected = plain(parsed["move"].as_str().unwrap(), parsed["ply"] == 4);
                prop_assert_eq!(Ok(Some(answer)), expected);
            }
        }

        #[test]
        fn only_a_brace_opens_a_reply(first in any::<u8>(), rest: Vec<u8>) {
            let line = [vec![first], rest].concat();
            let answer = read_answer(&line, Awaited::Ready);
            prop_assert_eq!(answer.is_err(), first == b'{');
        }
    }
}
