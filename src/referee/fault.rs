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

/// What a bot has sent since the request, other than an answer.
#[derive(Default)]
pub(super) struct Heard {
    pub asked_what_if: bool,
    /// The last line of debug output on stdout, unless a `what_if` came after it.
    pub printed: Option<String>,
}

impl Heard {
    /// Names the fault of a bot whose time ran out. `unread` is its output after the last line that
    /// the referee handled, and `is_all_sent` is false if the bot's stdin is full.
    pub fn into_fault(self, told_ms: u64, unread: &[u8], is_all_sent: bool) -> Fault {
        let text = String::from_utf8_lossy(unread);
        let is_what_if = text.contains("\"what_if\"");
        let is_whole = text.trim_end().ends_with('}');
        // Time can run out while a `what_if` is half sent, or while many wait for their answers.
        let is_done_writing =
            if self.asked_what_if { is_whole && !is_what_if } else { is_whole || !is_what_if };
        if text.starts_with('{') && !text.contains('\n') && is_done_writing {
            Fault::NoNewline { told_ms, printed: quote(unread) }
        } else if is_what_if || (self.asked_what_if && self.printed.is_none()) {
            Fault::Searching { told_ms }
        } else if is_all_sent || self.asked_what_if {
            Fault::Silent { told_ms, printed: self.printed.or_else(|| Some(quote(unread))) }
        } else {
            Fault::NotReading { told_ms }
        }
    }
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

/// Adds a hint to a sandboxed bot's forfeit, if its `debug` output shows that it was refused something.
pub(super) fn with_sandbox_hint(kind: &ForfeitKind, mut detail: String, debug: &str) -> String {
    const REFUSALS: [&str; 4] =
        ["permission denied", "accessdenied", "not permitted", "unable to open database"];
    const HINT: &str = "; the sandbox may be the cause: a bot cannot write in its own folder or use \
                        the network, so write files in the folder that TMPDIR names";
    let debug = debug.to_ascii_lowercase();
    if matches!(kind, ForfeitKind::Crash | ForfeitKind::Timeout)
        && REFUSALS.iter().any(|words| debug.contains(words))
    {
        detail.insert_str(detail.find('\n').unwrap_or(detail.len()), HINT);
    }
    detail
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

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(asked_what_if: bool, unread: &str) -> Fault {
        Heard { asked_what_if, printed: None }.into_fault(1, unread.as_bytes(), !asked_what_if)
    }

    #[test]
    fn a_newline_is_blamed_only_when_it_is_missing() {
        for (asked, unread) in [(false, r#"{"what_if":[]}"#), (true, r#"{"move":"a"}"#)] {
            assert!(matches!(fault(asked, unread), Fault::NoNewline { .. }), "{unread}");
        }
        for unread in ["", r#"{"ply":"#, r#"{"what_if":[]}"#, "{\"what_if\":[]}\n{\"move\":\"a\"}"]
        {
            assert!(matches!(fault(true, unread), Fault::Searching { .. }), "{unread}");
        }
        assert!(matches!(fault(false, r#"{"what_if":["a","#), Fault::Searching { .. }));
        assert!(matches!(fault(false, "thinking\nthink"), Fault::Silent { .. }));
    }
}
