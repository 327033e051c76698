//! The ways in which a bot fails, and what its author is told.
//!
//! A forfeit's detail has the cause on its first line. Later lines quote the bot's own output,
//! which a published report leaves out.

use std::time::Duration;

use super::{EXIT_TIME, NoResult};
use crate::{
    games::Refusal,
    process::{EndedProcess, ExceededLimit, MAX_LINE_BYTES},
    record::ForfeitKind,
    text::shortened,
};

/// How much of the end of a crashed bot's output its forfeit quotes.
const QUOTED_BYTES: usize = 1000;

/// How long a bot that never spoke gets to empty its buffers, which shows that it does not flush.
const FLUSH_TIME: Duration = Duration::from_millis(200);

const FLUSH: &str = "flush stdout after it (Python: print(json.dumps(reply), flush=True))";

pub(super) enum Failure {
    Fault(Fault),
    NoResult(NoResult),
}

pub(super) enum Fault {
    /// No answer came; `printed` is the last line that did.
    Silent {
        told_ms: u64,
        printed: Option<String>,
    },
    /// It printed something, but no newline.
    Unended {
        told_ms: u64,
        printed: String,
    },
    /// It asked `what_if`, and never got round to its move.
    Searching {
        told_ms: u64,
    },
    /// It has not read the request.
    Deaf {
        told_ms: u64,
    },
    Late {
        told_ms: u64,
        time: Duration,
    },
    Closed,
    Overlong,
    /// Why, and the line.
    Malformed(String, String),
    Illegal {
        text: String,
        rule: Refusal,
        may_be_stale: bool,
    },
    ExceededLimit(ExceededLimit),
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<NoResult> for Failure {
    fn from(no_result: NoResult) -> Self {
        Self::NoResult(no_result)
    }
}

impl Fault {
    /// How long to wait for the bot to exit by itself before it is killed.
    pub fn grace(&self, at_start: bool) -> Duration {
        match self {
            Self::Closed => EXIT_TIME,
            Self::Silent { .. } if at_start => FLUSH_TIME,
            _ => Duration::ZERO,
        }
    }

    /// The forfeit's kind and detail, now that the bot has `ended`.
    pub fn charge(self, ended: &EndedProcess, at_start: bool) -> (ForfeitKind, String) {
        use ForfeitKind::{Crash, Illegal, Malformed, Timeout};
        let (request, setting) =
            if at_start { ("start", "start_time") } else { ("turn", "move_time") };
        let time = |ms| humantime::format_duration(Duration::from_millis(ms));
        let silent = |ms| format!("did not answer `{request}` within {}", time(ms));
        match ended.exceeded_limit.map_or(self, Self::ExceededLimit) {
            Self::ExceededLimit(exceeded_limit) => {
                (exceeded_limit.kind(), exceeded_limit.to_string())
            }
            Self::Silent { told_ms, .. } if at_start && answered_on_exit(ended) => {
                let cause = "its answer came only once its input was closed";
                let quote = quoting("its output ends", last_words(ended));
                (
                    Timeout,
                    format!(
                        "{}: {cause}; {FLUSH}, or raise `start_time` if it is slow{quote}",
                        silent(told_ms)
                    ),
                )
            }
            Self::Silent { told_ms, printed: Some(line) } if line.contains('{') => {
                let rule = "an answer begins its line with `{`, and has `ready` or `move` in lower case and this turn's `ply`";
                (Timeout, format!("{}; {rule}{}", silent(told_ms), quoting("it printed", &line)))
            }
            Self::Silent { told_ms, printed } => {
                let answer = if at_start { r#"{"ready":true}"# } else { r#"{"move":"…"}"# };
                let quote = quoting("it printed", printed.as_deref().unwrap_or_default());
                let advice = format!(
                    "print {answer} on a line and {FLUSH}; if it is just slow, raise `{setting}`"
                );
                (Timeout, format!("{}; {advice}{quote}", silent(told_ms)))
            }
            Self::Unended { told_ms, printed } => {
                let quote = quoting("it printed", &printed);
                (
                    Timeout,
                    format!("{}; end the line with a newline, and {FLUSH}{quote}", silent(told_ms)),
                )
            }
            Self::Searching { told_ms } => {
                let advice = "its `what_if`s are on its clock, so stop well before `time_ms`";
                (Timeout, format!("{}; {advice}, print the move and {FLUSH}", silent(told_ms)))
            }
            Self::Deaf { told_ms } => {
                (Timeout, format!("{}: it does not read its stdin", silent(told_ms)))
            }
            Self::Late { told_ms, time: taken } => (
                Timeout,
                format!(
                    "took {} ms over `{request}`, and had {}",
                    taken.as_millis(),
                    time(told_ms)
                ),
            ),
            Self::Closed => {
                let exit_description =
                    ended.exit_description().unwrap_or_else(|| "closed its stdout".into());
                (
                    Crash,
                    format!(
                        "{exit_description} before it answered `{request}`{}",
                        quoting("its output ends", last_words(ended))
                    ),
                )
            }
            Self::Overlong => {
                (Malformed, format!("printed a line of over {} MiB", MAX_LINE_BYTES >> 20))
            }
            Self::Malformed(why, line) => {
                (Malformed, format!("{why}{}", quoting("it printed", &line)))
            }
            Self::Illegal { text, rule, may_be_stale } => {
                let twice = "; it may have answered twice at its last turn, which a `ply` in each reply makes harmless";
                let text = shortened(&text, 40).replace('\n', "\\n");
                (
                    Illegal,
                    format!("played `{text}`: {rule}{}", if may_be_stale { twice } else { "" }),
                )
            }
        }
    }
}

fn answered_on_exit(ended: &EndedProcess) -> bool {
    ended.status.is_some() && ended.debug.contains("\"ready\"")
}

fn last_words(ended: &EndedProcess) -> &str {
    let output = ended.debug.trim_end();
    &output[output.ceil_char_boundary(output.len().saturating_sub(QUOTED_BYTES))..]
}

fn quoting(introduction: &str, output: &str) -> String {
    if output.is_empty() { String::new() } else { format!("\n{introduction}:\n{output}") }
}
