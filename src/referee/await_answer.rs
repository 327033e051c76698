//! Sends one request to a bot, and waits for its answer while the clock runs.

use std::time::Duration;

use super::{
    BotProcess, NoResult, Referee,
    fairness::Handover,
    fault::{BotFault, OutputSoFar, RequestError, quote},
    match_state::MatchState,
    timeout::{Deadline, Verdict},
    what_if::Question,
};
use crate::{
    process::{Child, Event, Stopwatch},
    protocol::{Answer, Awaited, read_answer},
    text::printable,
};

/// Parsing a line that is longer than this could make the referee miss an alarm.
const LONG_LINE_BYTES: usize = 4096;

impl Referee<'_> {
    /// Sends `start` or `turn`, and answers the bot's `what_if`s until its own answer comes.
    /// Returns that answer with the time that it took.
    pub(super) async fn await_answer(
        &mut self,
        bot: &mut BotProcess,
        state: &mut MatchState<'_>,
        awaited: Awaited,
    ) -> Result<(Answer, Duration), RequestError> {
        let (seat, allowance) = (bot.seat, state.allowance(bot.seat, awaited));
        let fail = |fault| Err(RequestError::Fault(fault));
        self.queue_line(bot, |out| state.write_request(seat, awaited, out));
        let handover = self.fairness.next_handover(bot.pace);
        tracing::trace!("seat {seat}, handover: {handover:?}");
        if handover == Handover::PauseOthers {
            self.host.pause_all_but(&bot.child);
        }
        self.host.let_bots_go_first(handover == Handover::Quick);
        let mut deadline = Deadline::new(allowance, &bot.bank_loss);
        let mut watch = Stopwatch::start(&bot.child, bot.cpu);
        let (mut output, mut answer) = (OutputSoFar::default(), None);
        let answer = loop {
            let pipes = &mut bot.child.pipes;
            let event = match answer {
                // An answer counts once the whole request has been sent.
                Some(answer) if pipes.outbox.is_empty() => break answer,
                None if handover == Handover::Quick
                    && let Some(event) = pipes.send_and_read_at_once() =>
                {
                    tracing::trace!("seat {seat} answered at once");
                    event
                }
                _ => {
                    self.host.let_bots_go_first(false);
                    self.alarm.as_mut().reset((watch.started + deadline.alarm).into());
                    pipes.next(self.alarm.as_mut(), answer.is_none()).await
                }
            };
            match event {
                Event::Line => {
                    let line = pipes.line();
                    self.trace(seat, "->", line);
                    if line.len() > LONG_LINE_BYTES {
                        watch.count_referee_work();
                    }
                    match read_answer(line, awaited) {
                        Ok(Some(Answer::WhatIf(asked))) => {
                            watch.count_referee_work();
                            output = OutputSoFar { asked_what_if: true, printed: None };
                            let deadline = watch.started.checked_add(allowance.limit);
                            let question = Question { seat, asked: &asked, deadline };
                            self.queue_line(bot, |out| state.write_what_if(&question, out))?;
                        }
                        Ok(None) => output.printed = Some(quote(pipes.keep_line_as_debug())),
                        Ok(last) => {
                            (output, answer) = (OutputSoFar::default(), last);
                            continue;
                        }
                        Err(why) => return fail(BotFault::Malformed(why.to_string(), quote(line))),
                    }
                    // Under a flood of lines, the alarm gets no turn to ring.
                    if watch.elapsed() < deadline.alarm {
                        continue;
                    }
                }
                Event::Sent => continue,
                Event::Overlong => return fail(BotFault::Overlong),
                Event::Closed => return fail(BotFault::Closed),
                Event::Alarm => {}
            }
            if self.is_interrupted() {
                return Err(RequestError::NoResult(NoResult::Interrupted));
            }
            self.host.pause_all_but(&bot.child);
            let now = watch.elapsed();
            measure_absence(&bot.child, &mut watch, &mut deadline, now);
            match deadline.judge_silence(now, || watch.core_use(&bot.child)) {
                // The alarm counts from before the measuring, so a suspension in it is noticed.
                Verdict::InTime => deadline.set_alarm(now),
                Verdict::MachineTooBusy => {
                    return Err(RequestError::NoResult(NoResult::MachineTooBusy));
                }
                Verdict::Late => {
                    let pipes = &bot.child.pipes;
                    let silence = output.explain(pipes.unread(), pipes.outbox.is_empty());
                    let over_limit = bot.child.exceeded_limit().map(BotFault::ExceededLimit);
                    return fail(over_limit.unwrap_or(BotFault::NoAnswer(allowance, silence)));
                }
            }
        };

        let time = watch.elapsed();
        if !deadline.is_surely_in_time(time) || deadline.may_have_lost_bank(time) {
            measure_absence(&bot.child, &mut watch, &mut deadline, time);
        }
        let verdict = deadline.judge_answer(time, || watch.core_use(&bot.child));
        bot.bank_loss.add_ply(&deadline, time, || watch.core_use(&bot.child));
        bot.has_moved = matches!(awaited, Awaited::Move { .. });
        bot.pace = bot.pace.after_answer(time);
        if bot.pace.was_slow {
            self.fairness.note_slow_answer(matches!(awaited, Awaited::Ready));
            bot.cpu = bot.child.cpu();
            // A slow answer gave the bot time to go over its memory limit.
            if bot.has_memory_limit
                && let Some(limit) = bot.child.exceeded_limit()
            {
                return fail(BotFault::ExceededLimit(limit));
            }
        }
        match verdict {
            Verdict::InTime => Ok((answer, time)),
            Verdict::MachineTooBusy => Err(RequestError::NoResult(NoResult::MachineTooBusy)),
            Verdict::Late => fail(BotFault::Late(allowance, time)),
        }
    }

    /// Puts the line that `write` makes in a bot's outbox.
    pub(super) fn queue_line<T>(
        &self,
        bot: &mut BotProcess,
        write: impl FnOnce(&mut Vec<u8>) -> T,
    ) -> T {
        let outbox = &mut bot.child.pipes.outbox;
        let start = outbox.len();
        let written = write(outbox);
        self.trace(bot.seat, "<-", &outbox[start..]);
        if let Some(sent) = &mut bot.sent {
            sent.extend_from_slice(&outbox[start..]);
        }
        written
    }

    fn trace(&self, seat: usize, arrow: &str, line: &[u8]) {
        if self.settings.trace && !line.is_empty() {
            let line = String::from_utf8_lossy(line.trim_ascii_end());
            tracing::info!("seat {seat} {arrow} {}", printable(&line));
        }
    }
}

fn measure_absence(child: &Child, watch: &mut Stopwatch, deadline: &mut Deadline, now: Duration) {
    // The cause of a late alarm may be processes that the bot has only just started.
    let find_new_processes = !deadline.alarm_delay(now).is_zero();
    deadline.note_absence(now, watch.lap(child, find_new_processes));
}
