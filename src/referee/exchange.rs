//! One request to a bot and its answer, under the clock.

use std::time::{Duration, Instant};

use super::{
    NoResult, Referee,
    fault::{Failure, Fault},
    scoresheet::Scoresheet,
};
use crate::{
    process::{Child, Event, Program, StartError, Stopwatch, Verdict},
    protocol::{Answer, Awaited, Info, read_answer},
    record::Clock,
    text::{printable, shortened},
};

/// Another bot could get in the way of an answer that takes this long.
const SLOW: Duration = Duration::from_millis(1);

/// A bot that burns time out of turn makes its opponent's moves slow, and so is nearly always stopped.
const WARY_PLIES: usize = 16;

/// This is less than any turn that the kernel would give to another process.
const QUICK: Duration = Duration::from_micros(300);

/// After this many quick answers in a row, nothing else seems to want the core. On a busy one, each
/// [`Child::send_and_read_at_once`] could give it away for milliseconds.
const QUICK_STREAK: usize = 64;

/// A bot's process, and what the referee has learned of it.
pub(super) struct Connection {
    pub child: Child,
    /// Its processor time at the last look.
    pub cpu: Duration,
    /// Whether its last answer was [`SLOW`].
    is_slow: bool,
    quick_streak: usize,
    has_memory_limit: bool,
}

/// A bot's answer to a turn.
pub(super) enum Choice {
    Move { text: String, info: Info, names_ply: bool },
    Resign,
}

impl Choice {
    pub fn plain(text: String) -> Self {
        Self::Move { text, info: Info::None, names_ply: true }
    }
}

/// The clock for one request.
#[derive(Clone, Copy)]
struct Allowance {
    /// What does not come off the bank.
    free_ms: u64,
    told_ms: u64,
    margin_ms: u64,
}

impl Referee<'_> {
    /// `Ok(Err(_))` is a program that cannot be run, with the cause.
    pub(super) async fn connect(
        &mut self,
        program: &Program,
    ) -> Result<Result<Connection, String>, NoResult> {
        let has_memory_limit = program.limits.memory.is_some();
        match self.host.start(program).await {
            Ok(child) => Ok(Ok(Connection {
                child,
                cpu: Duration::ZERO,
                is_slow: true,
                quick_streak: 0,
                has_memory_limit,
            })),
            Err(error @ StartError::Unrunnable(_)) => Ok(Err(error.to_string())),
            Err(error) => Err(NoResult::Start(error)),
        }
    }

    /// Tells a bot that a match begins, and returns how long it took to get ready.
    pub(super) async fn greet(
        &mut self,
        bot: &mut Connection,
        sheet: &mut Scoresheet<'_>,
        seat: usize,
        seed: u32,
        clock: Clock,
    ) -> Result<Duration, Failure> {
        self.post(bot, seat, |out| sheet.write_start(seat, seed, out));
        let Clock { start_ms, margin_ms, .. } = clock;
        let allowance = Allowance { free_ms: start_ms, told_ms: start_ms, margin_ms };
        Ok(self.hear(bot, sheet, seat, Awaited::Ready, allowance).await?.1)
    }

    /// Asks a bot for its move, and answers its `what_if`s meanwhile.
    pub(super) async fn ask(
        &mut self,
        bot: &mut Connection,
        sheet: &mut Scoresheet<'_>,
        seat: usize,
        clock: Clock,
    ) -> Result<(Choice, Duration), Failure> {
        self.post(bot, seat, |out| sheet.write_turn(seat, out));
        let awaited = Awaited::Move { ply: sheet.plies.len() };
        let allowance = Allowance {
            free_ms: clock.move_ms,
            told_ms: sheet.time_ms(seat),
            margin_ms: clock.margin_ms,
        };
        match self.hear(bot, sheet, seat, awaited, allowance).await? {
            (Answer::Move { text, info, names_ply }, time) => {
                Ok((Choice::Move { text, info, names_ply }, time))
            }
            (_, time) => Ok((Choice::Resign, time)),
        }
    }

    /// Puts the line that `write` makes in a bot's outbox.
    pub(super) fn post(&self, bot: &mut Connection, seat: usize, write: impl FnOnce(&mut Vec<u8>)) {
        let outbox = bot.child.outbox();
        let start = outbox.len();
        write(outbox);
        self.trace(seat, "<-", &outbox[start..]);
    }

    /// Sends the outbox, and waits for an answer other than `what_if`.
    async fn hear(
        &mut self,
        bot: &mut Connection,
        sheet: &mut Scoresheet<'_>,
        seat: usize,
        awaited: Awaited,
        allowance: Allowance,
    ) -> Result<(Answer, Duration), Failure> {
        if self.wary_for > 0 || bot.is_slow {
            self.wary_for = self.wary_for.saturating_sub(1);
            self.host.pause_all_but(&bot.child);
        }
        let allowed = Duration::from_millis(allowance.told_ms.saturating_add(allowance.margin_ms));
        let mut watch = Stopwatch::start(&bot.child, allowed, bot.cpu);
        let (mut printed, mut is_searching) = (None, false);
        let mut answer = None;
        let answer = loop {
            let event = match answer {
                // An answer counts once the bot has been handed all of the question.
                Some(answer) if bot.child.outbox().is_empty() => break answer,
                Some(_) => bot.child.flush(self.alarm.as_mut(), watch.alarm()).await,
                None if bot.quick_streak >= QUICK_STREAK
                    && let Some(event) = bot.child.send_and_read_at_once() =>
                {
                    event
                }
                None => bot.child.next(self.alarm.as_mut(), watch.alarm()).await,
            };
            match event {
                Event::Line => {
                    let line = bot.child.line();
                    self.trace(seat, "->", line);
                    match read_answer(line, awaited)
                        .map_err(|why| Fault::Malformed(why.to_string(), quote(line)))?
                    {
                        Some(Answer::WhatIf { moves, sample }) => {
                            is_searching = true;
                            self.post(bot, seat, |out| {
                                sheet.write_what_if(seat, &moves, sample, out)
                            });
                        }
                        Some(heard) => {
                            answer = Some(heard);
                            continue;
                        }
                        None => {
                            printed = Some(quote(line));
                            bot.child.keep_line();
                        }
                    }
                    // Under a flood of lines, the runtime is slow to get round to its timers.
                    if Instant::now() < watch.alarm() {
                        continue;
                    }
                }
                Event::Sent => continue,
                Event::Overlong => return Err(Fault::Overlong.into()),
                Event::Closed => return Err(Fault::Closed.into()),
                Event::Alarm => {}
            }
            if self.is_interrupted() {
                return Err(NoResult::Interrupted.into());
            }
            self.host.pause_all_but(&bot.child);
            match watch.check(&bot.child) {
                Verdict::InTime => {}
                Verdict::Hindered => return Err(NoResult::MachineTooBusy.into()),
                Verdict::Late => {
                    return Err(
                        silence(&mut bot.child, allowance.told_ms, printed, is_searching).into()
                    );
                }
            }
        };

        let (time, verdict) = watch.stop(&bot.child, Duration::from_millis(allowance.free_ms));
        bot.is_slow = time > SLOW;
        bot.quick_streak = if time < QUICK { bot.quick_streak + 1 } else { 0 };
        if bot.is_slow {
            self.be_wary_for(if matches!(awaited, Awaited::Ready) { 1 } else { WARY_PLIES });
            bot.cpu = bot.child.cpu();
            if let Some(exceeded_limit) =
                bot.has_memory_limit.then(|| bot.child.exceeded_limit()).flatten()
            {
                return Err(Fault::ExceededLimit(exceeded_limit).into());
            }
        }
        match verdict {
            Verdict::InTime => Ok((answer, time)),
            Verdict::Hindered => Err(NoResult::MachineTooBusy.into()),
            Verdict::Late => Err(Fault::Late { told_ms: allowance.told_ms, time }.into()),
        }
    }

    fn trace(&self, seat: usize, arrow: &str, line: &[u8]) {
        if self.settings.trace {
            let line = String::from_utf8_lossy(line.trim_ascii_end());
            tracing::info!("seat {seat} {arrow} {}", printable(&line));
        }
    }
}

/// What to make of a bot that has let its time run out.
fn silence(child: &mut Child, told_ms: u64, printed: Option<String>, is_searching: bool) -> Fault {
    if let Some(exceeded_limit) = child.exceeded_limit() {
        return Fault::ExceededLimit(exceeded_limit);
    }
    // The answer to its last `what_if` may be a moment old.
    child.send_without_waiting();
    let has_request = child.outbox().is_empty();
    match child.partial_line() {
        [] if has_request && is_searching && printed.is_none() => Fault::Searching { told_ms },
        [] if has_request => Fault::Silent { told_ms, printed },
        [] => Fault::Deaf { told_ms },
        partial => Fault::Unended { told_ms, printed: quote(partial) },
    }
}

/// The beginning of a line, for a message.
fn quote(line: &[u8]) -> String {
    let line = &line[..line.len().min(800)];
    shortened(String::from_utf8_lossy(line).trim_end(), 200)
}
