//! Sends one request to a bot, and waits for its answer while the clock runs.

use std::time::Duration;

use super::{
    BotProcess, NoResult, Referee,
    clock::Allowance,
    fairness::Handover,
    fault::{Failure, Fault, Heard, quote},
    match_state::MatchState,
    timeout::{Deadline, Verdict},
};
use crate::{
    process::{Child, Event, Stopwatch},
    protocol::{Answer, Awaited, read_answer},
    text::printable,
};

/// Parsing a line that is longer than this could make the referee miss an alarm.
const LONG_LINE_BYTES: usize = 4096;

impl Referee<'_> {
    /// Tells a bot that a match begins, and returns how long it took to get ready.
    pub(super) async fn ask_ready(
        &mut self,
        bot: &mut BotProcess,
        state: &MatchState<'_>,
        seat: usize,
        seed: u32,
    ) -> Result<Duration, Failure> {
        self.queue_line(bot, seat, |out| state.write_start(seat, seed, out));
        let allowance = Allowance::for_start(state.clock);
        Ok(self.await_answer(bot, state, seat, Awaited::Ready, allowance).await?.1)
    }

    /// Asks a bot for its move. The answer is a move or a resignation, with the time that it took.
    pub(super) async fn ask_move(
        &mut self,
        bot: &mut BotProcess,
        state: &mut MatchState<'_>,
        seat: usize,
    ) -> Result<(Answer, Duration), Failure> {
        self.queue_line(bot, seat, |out| state.write_turn(seat, out));
        let awaited = Awaited::Move { ply: state.plies.len() };
        self.await_answer(bot, state, seat, awaited, state.allowance(seat)).await
    }

    /// Puts the line that `write` makes in a bot's outbox.
    pub(super) fn queue_line(
        &self,
        bot: &mut BotProcess,
        seat: usize,
        write: impl FnOnce(&mut Vec<u8>),
    ) {
        let outbox = &mut bot.child.pipes.outbox;
        let start = outbox.len();
        write(outbox);
        self.trace(seat, "<-", &outbox[start..]);
    }

    /// Sends the outbox, and answers the bot's `what_if`s until its own answer comes.
    async fn await_answer(
        &mut self,
        bot: &mut BotProcess,
        state: &MatchState<'_>,
        seat: usize,
        awaited: Awaited,
        allowance: Allowance,
    ) -> Result<(Answer, Duration), Failure> {
        let handover = self.fairness.next_handover(bot.pace);
        tracing::trace!("seat {seat}, handover: {handover:?}");
        if handover == Handover::PauseOthers {
            self.host.pause_all_but(&bot.child);
        }
        let mut deadline = Deadline::new(allowance);
        let mut watch = Stopwatch::start(&bot.child, bot.cpu);
        let (mut heard, mut answer) = (Heard::default(), None);
        let answer = loop {
            let pipes = &mut bot.child.pipes;
            let event = match answer {
                // An answer counts once the whole request has been sent.
                Some(answer) if pipes.outbox.is_empty() => break answer,
                Some(_) => pipes.flush(self.alarm.as_mut(), watch.instant(deadline.alarm)).await,
                None if handover == Handover::Quick
                    && let Some(event) = pipes.send_and_read_at_once() =>
                {
                    tracing::trace!("seat {seat} answered at once");
                    event
                }
                None => pipes.next(self.alarm.as_mut(), watch.instant(deadline.alarm)).await,
            };
            match event {
                Event::Line => {
                    let line = pipes.line();
                    self.trace(seat, "->", line);
                    if line.len() > LONG_LINE_BYTES {
                        watch.count_referee_work();
                    }
                    let malformed = |why| Fault::Malformed { why, printed: quote(line) };
                    match read_answer(line, awaited).map_err(|why| malformed(why.to_string()))? {
                        Some(Answer::WhatIf { moves, sample }) => {
                            watch.count_referee_work();
                            heard = Heard { asked_what_if: true, printed: None };
                            self.queue_line(bot, seat, |out| {
                                state.write_what_if(seat, &moves, sample, out)
                            });
                        }
                        None => {
                            heard.printed = Some(quote(line));
                            pipes.keep_line_as_debug();
                        }
                        last => {
                            (heard, answer) = (Heard::default(), last);
                            continue;
                        }
                    }
                    // Under a flood of lines, the runtime is slow to notice that the alarm is due.
                    if watch.elapsed() < deadline.alarm {
                        continue;
                    }
                }
                Event::Sent => continue,
                Event::Overlong => return Err(Fault::Overlong.into()),
                Event::Closed => return Err(Fault::Closed.into()),
                Event::Alarm => {}
            }
            if self.check_at_alarm(&bot.child, &mut watch, &mut deadline)? == Verdict::Late {
                let pipes = &bot.child.pipes;
                let fault = match bot.child.exceeded_limit() {
                    Some(limit) => Fault::ExceededLimit(limit),
                    None => {
                        heard.into_fault(allowance.told_ms, pipes.unread(), pipes.outbox.is_empty())
                    }
                };
                return Err(fault.into());
            }
        };

        let time = watch.elapsed();
        let verdict = if deadline.is_surely_in_time(time) {
            Verdict::InTime
        } else {
            measure_absence(&bot.child, &mut watch, &mut deadline, time);
            deadline.judge_answer(time, || watch.core_use(&bot.child))
        };
        self.note_pace(bot, time, awaited)?;
        match verdict {
            Verdict::InTime => Ok((answer, time)),
            Verdict::MachineTooBusy => Err(NoResult::MachineTooBusy.into()),
            Verdict::Late => Err(Fault::Late { told_ms: allowance.told_ms, time }.into()),
        }
    }

    /// Pauses the waiting bots, judges the one that has not answered, and sets the next alarm.
    fn check_at_alarm(
        &self,
        child: &Child,
        watch: &mut Stopwatch,
        deadline: &mut Deadline,
    ) -> Result<Verdict, NoResult> {
        if self.is_interrupted() {
            return Err(NoResult::Interrupted);
        }
        self.host.pause_all_but(child);
        let now = watch.elapsed();
        measure_absence(child, watch, deadline, now);
        let verdict = deadline.judge_silence(now, || watch.core_use(child));
        // The alarm counts from before the measuring, so that a suspension during it is noticed.
        deadline.set_alarm(now);
        if verdict == Verdict::MachineTooBusy { Err(NoResult::MachineTooBusy) } else { Ok(verdict) }
    }

    /// Notes how long an answer took. A slow one gave the bot time to go over its memory limit.
    fn note_pace(
        &mut self,
        bot: &mut BotProcess,
        time: Duration,
        awaited: Awaited,
    ) -> Result<(), Fault> {
        bot.pace = bot.pace.after_answer(time);
        if bot.pace.was_slow {
            self.fairness.note_slow_answer(matches!(awaited, Awaited::Ready));
            bot.cpu = bot.child.cpu();
            if let Some(limit) = bot.has_memory_limit.then(|| bot.child.exceeded_limit()).flatten()
            {
                return Err(Fault::ExceededLimit(limit));
            }
        }
        Ok(())
    }

    fn trace(&self, seat: usize, arrow: &str, line: &[u8]) {
        if self.settings.trace {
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
