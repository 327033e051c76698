//! What a check can find, each with its cause and its fix.

use std::{fmt, time::Duration};

use crate::{
    class::missing_library,
    record::{Clock, Forfeit, ForfeitKind},
    referee::{Restart, SeatReport},
    text::printable_lines,
};

/// A bot that uses more than these shares of its time risks a forfeit on a slower machine.
const RISKY_START: f64 = 0.5;
const RISKY_MOVE: f64 = 0.9;

/// This many of the last lines of a bot's output are quoted.
const QUOTED_LINES: usize = 15;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Severity {
    /// The bot loses matches in this way, or breaks the protocol.
    Fault,
    Warning,
}

pub(super) struct Finding {
    pub severity: Severity,
    pub title: String,
    place: String,
    /// The first line is the cause, and any later lines quote the bot.
    cause: String,
    /// This is empty if the cause already says what to do.
    fix: &'static str,
}

impl Finding {
    fn new(severity: Severity, title: &str, cause: &str, fix: &'static str) -> Self {
        Self { severity, title: title.into(), place: String::new(), cause: cause.into(), fix }
    }

    pub fn forfeit(forfeit: &Forfeit, is_sandboxed: bool) -> Self {
        let fix = match forfeit.kind {
            ForfeitKind::Illegal => "play one of the turn's `legal` moves, exactly as written",
            // A program in C may crash on a file that it could not open, and print nothing.
            ForfeitKind::Crash if is_sandboxed => {
                "fix any error that its output shows. If it plays without --sandbox, write files \
                 only in the folder that TMPDIR names"
            }
            ForfeitKind::Crash => "fix any error that its output shows, and read until input ends",
            _ => "",
        };
        let when = forfeit.ply.map_or("at the start".to_owned(), |ply| format!("at ply {ply}"));
        Self::new(
            Severity::Fault,
            &format!("{} {when}", forfeit.kind),
            &with_library(&forfeit.detail),
            fix,
        )
    }

    pub fn set_aside(reason: &str) -> Self {
        Self::new(
            Severity::Fault,
            "the contest would set this entry aside",
            &with_library(reason),
            "",
        )
    }

    /// Reports a forfeit in a match that a fresh process then played well.
    pub fn second_match_fails(forfeit: &Forfeit) -> Self {
        let cause = "a fresh process plays this match, but one that had played before failed:";
        let fix = "answer every `start`, and reset your variables there; or set `restart = true`";
        let cause = format!("{cause}\n{}", forfeit.detail);
        Self::new(Severity::Fault, "cannot play a second match", &cause, fix)
    }

    pub fn ignores_end_of_input() -> Self {
        let cause = "it was still running a second after its input ended, and was killed";
        let fix = "leave the loop when a read finds the end of input, and stop any other threads";
        Self::new(Severity::Fault, "ignores the end of input", cause, fix)
    }

    /// Returns what a match shows besides a forfeit. `last_debug` is from the match before it.
    pub fn of_report(report: &SeatReport, clock: Clock, last_debug: &str) -> Vec<Self> {
        let judge = |time: Duration, allowed_ms: u64, risky: f64| {
            let allowed = Duration::from_millis(allowed_ms);
            let is_late = time > allowed + Duration::from_millis(clock.margin_ms);
            let severity = if is_late { Severity::Fault } else { Severity::Warning };
            let cause = format!("took {}, and has {}", short_time(time), short_time(allowed));
            (time > allowed.mul_f64(risky)).then_some((severity, cause))
        };
        let mut found = Vec::new();
        if let Some((severity, cause)) = judge(report.start_time, clock.start_ms, RISKY_START) {
            let fix = "load less before `ready`, compile it beforehand, or raise `start_time`";
            found.push(Self::new(severity, "slow start", &format!("getting ready {cause}"), fix));
        }
        let slow_move = judge(report.longest_ply, clock.move_ms + clock.bank_ms, RISKY_MOVE);
        // An increment can fill the bank without limit.
        if let Some((severity, cause)) = slow_move.filter(|_| clock.increment_ms == 0) {
            let is_late = severity == Severity::Fault;
            let title = if is_late { "too slow" } else { "time nearly used up" };
            let fix = "watch the turn's `time_ms`, and use at most 80% of it";
            found.push(Self::new(severity, title, &format!("a move {cause}"), fix));
        }
        if let Some(Restart { cause, debug }) = &report.restart {
            let mut cause = format!("it has to be started again, since after `end` it {cause}");
            let output = format!("{last_debug}{debug}");
            let lines: Vec<&str> = output.lines().collect();
            if !lines.is_empty() {
                cause += "\nits output ends:\n";
                cause += &lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n");
            }
            let fix = "do not answer `end`, and keep reading: the next match begins with `start`";
            found.push(Self::new(Severity::Warning, "plays only one match", &cause, fix));
        }
        if report.dropped_info {
            let (cause, fix) = ("an `info` of over 1 KiB is not logged", "print notes to stderr");
            found.push(Self::new(Severity::Warning, "`info` too long", cause, fix));
        }
        found
    }

    pub fn at(self, place: &str) -> Self {
        Self { place: format!(" ({place})"), ..self }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.cause == other.cause || (self.severity, &self.title) == (other.severity, &other.title)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let severity = if self.severity == Severity::Fault { "Fault" } else { "Warning" };
        let cause = printable_lines(&self.cause).replace('\n', "\n    ");
        write!(f, "{severity}: {}{}\n  Cause: {cause}", self.title, self.place)?;
        if self.fix.is_empty() { Ok(()) } else { write!(f, "\n  Fix: {}", self.fix) }
    }
}

/// Adds to the first line of `cause` which library is missing, if the later lines show that one is.
fn with_library(cause: &str) -> String {
    let (first, rest) = cause.split_at(cause.find('\n').unwrap_or(cause.len()));
    missing_library(cause).map_or(cause.into(), |lack| format!("{first}; {lack}{rest}"))
}

/// Writes a time as "0.3 ms", "120.0 ms" or "1.25 s".
pub(super) fn short_time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds => format!("{:.1} ms", seconds * 1e3),
    }
}
