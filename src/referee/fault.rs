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

/// A crashed bot's forfeit quotes this much of the end of its output.
const QUOTED_BYTES: usize = 1000;

/// A bot that never answered gets this long to exit. If its answer comes then, it does not flush.
const FLUSH_TIME: Duration = Duration::from_millis(200);

const FLUSH: &str = "flush stdout after it (Python: print(json.dumps(reply), flush=True))";

/// Why a request got no answer that counts.
pub(super) enum Failure {
    Fault(Fault),
    NoResult(NoResult),
}

/// What a bot did wrong. `told_ms` is the time that it was told it had.
pub(super) enum Fault {
    /// No answer came. `printed` is the last thing that the bot did print.
    Silent {
        told_ms: u64,
        printed: Option<String>,
    },
    /// The bot printed an answer, but no newline after it.
    NoNewline {
        told_ms: u64,
        printed: String,
    },
    /// The bot asked `what_if` until its time ran out.
    Searching {
        told_ms: u64,
    },
    /// The bot has not read what it was sent.
    NotReading {
        told_ms: u64,
    },
    Late {
        told_ms: u64,
        time: Duration,
    },
    Closed,
    Overlong,
    Malformed {
        why: String,
        printed: String,
    },
    Illegal {
        text: String,
        rule: Refusal,
        /// Whether the move may be a second answer to the bot's last turn.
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
    /// Returns how long to wait for the bot to exit by itself before it is killed.
    pub fn time_to_exit(&self, at_start: bool) -> Duration {
        match self {
            Self::Closed => EXIT_TIME,
            Self::Silent { .. } if at_start => FLUSH_TIME,
            _ => Duration::ZERO,
        }
    }

    /// Returns the forfeit's kind and detail, now that the bot has `ended`.
    pub fn describe(self, ended: &EndedProcess, at_start: bool) -> (ForfeitKind, String) {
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
            Self::NoNewline { told_ms, printed } => {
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
            Self::NotReading { told_ms } => {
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
            Self::Malformed { why, printed } => {
                (Malformed, format!("{why}{}", quoting("it printed", &printed)))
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

/// Returns the beginning of a line that a bot printed, for use in a message.
pub(super) fn quote(line: &[u8]) -> String {
    let line = &line[..line.len().min(800)];
    shortened(String::from_utf8_lossy(line).trim_end(), 200)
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
