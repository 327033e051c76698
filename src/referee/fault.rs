//! The ways in which a bot fails, and what its author is told.
//!
//! A forfeit's detail has the cause on its first line. Later lines quote the bot's own output,
//! which a published report leaves out.

use std::time::Duration;

use super::{EXIT_TIME, NoResult, clock::Allowance};
use crate::{
    process::{EndedProcess, ExceededLimit, MAX_LINE_MIB},
    record::ForfeitKind,
    rules::{Refusal, RulesError},
    text::shortened,
};

/// A crashed bot's forfeit quotes this much of the end of its output.
const QUOTED_BYTES: usize = 1000;

/// A bot that never answered gets this long to exit. If its answer comes then, it does not flush.
const FLUSH_TIME: Duration = Duration::from_millis(200);

const FLUSH: &str = "flush stdout after it (Python: print(json.dumps(reply), flush=True))";
const STOP_SEARCHING: &str = "its `what_if`s are on its clock, so stop well before `time_ms`";
const WATCH_TIME: &str = "it is slow or stuck, so make it answer within each turn's `time_ms`";
const ANSWER_RULE: &str = "an answer begins its line with `{`, and has `ready` or `move` in lower \
                           case and this turn's `ply`";

/// Why a request got no answer that counts.
pub(super) enum RequestError {
    Fault(BotFault),
    NoResult(NoResult),
}

impl From<RulesError> for RequestError {
    fn from(error: RulesError) -> Self {
        Self::NoResult(error.into())
    }
}

/// What a bot did wrong.
pub(super) enum BotFault {
    /// No answer came within the allowance.
    NoAnswer(Allowance, Silence),
    /// The answer came after this time, which is over the allowance.
    Late(Allowance, Duration),
    Closed,
    Overlong,
    /// The first text says what is wrong, and the second is the line.
    Malformed(String, String),
    /// The move breaks this rule.
    Illegal(String, Refusal),
    /// The move breaks this rule, and it may be a second answer to the bot's last turn.
    IllegalOrStale(String, Refusal),
    ExceededLimit(ExceededLimit),
}

/// The request of its match at which a bot failed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Start,
    FirstTurn,
    /// The bot has already moved, so it knows how to print and flush an answer.
    LaterTurn,
}

/// The likely reason why no answer came.
pub(super) enum Silence {
    /// The reason is not known. The text is the last thing that the bot did print.
    Unexplained(String),
    /// The bot printed this answer, but no newline after it.
    NoNewline(String),
    /// The bot asked `what_if` until its time ran out.
    Searching,
    /// The bot has not read what it was sent.
    NotReading,
}

/// What a bot has sent since the request, other than an answer.
#[derive(Default)]
pub(super) struct OutputSoFar {
    pub asked_what_if: bool,
    /// The last line of debug output on stdout, unless a `what_if` came after it.
    pub printed: Option<String>,
}

impl OutputSoFar {
    /// Says why a bot's time ran out. `unread` is its output after the last line that
    /// the referee handled, and `is_all_sent` is false if the bot's stdin is full.
    pub fn explain(self, unread: &[u8], is_all_sent: bool) -> Silence {
        let text = String::from_utf8_lossy(unread);
        let is_what_if = text.contains("\"what_if\"");
        let is_whole = text.trim_end().ends_with('}');
        // Time can run out while a `what_if` is half sent, or while many wait for their answers.
        let is_done_writing =
            if self.asked_what_if { is_whole && !is_what_if } else { is_whole || !is_what_if };
        if text.starts_with('{') && !text.contains('\n') && is_done_writing {
            Silence::NoNewline(quote(unread))
        } else if is_what_if || (self.asked_what_if && self.printed.is_none()) {
            Silence::Searching
        } else if is_all_sent || self.asked_what_if {
            Silence::Unexplained(self.printed.unwrap_or_else(|| quote(unread)))
        } else {
            Silence::NotReading
        }
    }
}

impl BotFault {
    /// Returns how long to wait for the bot to exit by itself before it is killed.
    pub fn time_to_exit(&self, stage: Stage) -> Duration {
        match self {
            Self::Closed => EXIT_TIME,
            Self::NoAnswer(_, Silence::Unexplained(_)) if stage == Stage::Start => FLUSH_TIME,
            _ => Duration::ZERO,
        }
    }

    /// Returns the forfeit's kind and detail, now that the bot has `ended`.
    pub fn describe(self, ended: &EndedProcess, stage: Stage) -> (ForfeitKind, String) {
        use ForfeitKind::{Crash, Illegal, Malformed, Timeout};
        let request = if stage == Stage::Start { "start" } else { "turn" };
        let told = |allowance: Allowance| {
            let time = humantime::format_duration(Duration::from_millis(allowance.told_ms));
            format!("{time}{}", if allowance.has_bank { "; its bank ran out" } else { "" })
        };
        let played = |text: &str| format!("played `{}`", shortened(text, 40).replace('\n', "\\n"));
        match ended.exceeded_limit.map_or(self, Self::ExceededLimit) {
            Self::ExceededLimit(limit) => (limit.kind(), limit.to_string()),
            Self::NoAnswer(allowance, silence) => {
                let (time, advice) = (told(allowance), silence.advice(ended, stage, allowance));
                (Timeout, format!("did not answer `{request}` within {time}; {advice}"))
            }
            Self::Late(allowance, time) => {
                let (taken, time) = (time.as_millis(), told(allowance));
                (Timeout, format!("took {taken} ms to answer `{request}`, and had {time}"))
            }
            Self::Closed => {
                let how = ended.exit_description().unwrap_or_else(|| "closed its stdout".into());
                (Crash, format!("{how} before it answered `{request}`{}", quote_output_end(ended)))
            }
            Self::Overlong => (Malformed, format!("printed a line of over {MAX_LINE_MIB} MiB")),
            Self::Malformed(why, line) => (Malformed, why + &quoting("it printed", &line)),
            Self::Illegal(text, rule) => (Illegal, format!("{}: {rule}", played(&text))),
            Self::IllegalOrStale(text, rule) => {
                let advice =
                    "it may have answered twice at its last turn, so copy `ply` into each answer";
                (Illegal, format!("{}: {rule}; {advice}", played(&text)))
            }
        }
    }
}

impl Silence {
    fn advice(self, ended: &EndedProcess, stage: Stage, allowance: Allowance) -> String {
        let (at_start, has_moved) = (stage == Stage::Start, stage == Stage::LaterTurn);
        let answer = if at_start { r#"{"ready":true}"# } else { r#"{"move":"…"}"# };
        let move_setting = if allowance.has_bank { "bank" } else { "move_time" };
        let setting = if at_start { "start_time" } else { move_setting };
        let flush = format!("{FLUSH}; if it is just slow, raise `{setting}`");
        let answered_on_exit = ended.status.is_some() && ended.debug.contains("\"ready\"");
        let printed = |line: &str| quoting("it printed", line);
        match self {
            Self::Unexplained(_) if at_start && answered_on_exit => {
                format!(
                    "it answered only once its input was closed; {flush}{}",
                    quote_output_end(ended)
                )
            }
            Self::Unexplained(line) if line.contains('{') => {
                ANSWER_RULE.to_owned() + &printed(&line)
            }
            Self::Unexplained(line) if has_moved => {
                format!("{WATCH_TIME}, or raise `{setting}`{}", printed(&line))
            }
            Self::Unexplained(line) => {
                format!("print {answer} on a line and {flush}{}", printed(&line))
            }
            Self::NoNewline(line) => {
                format!("end the line with a newline, and {FLUSH}{}", printed(&line))
            }
            Self::Searching if has_moved => STOP_SEARCHING.into(),
            Self::Searching => format!("{STOP_SEARCHING}, print the move and {FLUSH}"),
            Self::NotReading => "it does not read its stdin".into(),
        }
    }
}

/// Adds a hint to a sandboxed bot's forfeit, if its `debug` output shows a refusal.
pub(super) fn add_sandbox_hint(kind: &ForfeitKind, detail: &mut String, debug: &str) {
    const REFUSALS: [&str; 4] =
        ["permission denied", "accessdenied", "not permitted", "unable to open database"];
    const HINT: &str = "; the sandbox may be the cause: a bot cannot write in its own folder or use \
                        the network, so write files in the folder that TMPDIR names; \
                        docs/sandbox.md lists the calls that fail even there";
    let debug = debug.to_ascii_lowercase();
    if matches!(kind, ForfeitKind::Crash | ForfeitKind::Timeout)
        && REFUSALS.iter().any(|words| debug.contains(words))
    {
        detail.insert_str(detail.find('\n').unwrap_or(detail.len()), HINT);
    }
}

/// Returns the beginning of a line that a bot printed, for use in a message.
pub(super) fn quote(line: &[u8]) -> String {
    let line = &line[..line.len().min(800)];
    shortened(String::from_utf8_lossy(line).trim_end(), 200)
}

fn quote_output_end(ended: &EndedProcess) -> String {
    let output = ended.debug.trim_end();
    let start = output.ceil_char_boundary(output.len().saturating_sub(QUOTED_BYTES));
    quoting("its output ends", &output[start..])
}

fn quoting(introduction: &str, output: &str) -> String {
    if output.is_empty() { String::new() } else { format!("\n{introduction}:\n{output}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn silence(asked_what_if: bool, unread: &str) -> Silence {
        OutputSoFar { asked_what_if, printed: None }.explain(unread.as_bytes(), !asked_what_if)
    }

    #[test]
    fn a_newline_is_blamed_only_when_it_is_missing() {
        for (asked, unread) in [(false, r#"{"what_if":[]}"#), (true, r#"{"move":"a"}"#)] {
            assert!(matches!(silence(asked, unread), Silence::NoNewline(_)), "{unread}");
        }
        for unread in ["", r#"{"ply":"#, r#"{"what_if":[]}"#, "{\"what_if\":[]}\n{\"move\":\"a\"}"]
        {
            assert!(matches!(silence(true, unread), Silence::Searching), "{unread}");
        }
        assert!(matches!(silence(false, r#"{"what_if":["a","#), Silence::Searching));
        assert!(matches!(silence(false, "thinking\nthink"), Silence::Unexplained(_)));
    }
}
