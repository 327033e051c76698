//! Sends one seat's messages from a logged match again, to a file or to another build of the bot.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::{
    EXIT_TIME, Referee,
    fault::{BotFault, RequestError},
    match_state::{MatchState, SeatTerms},
};
use crate::{
    process::Program,
    protocol::{Answer, Awaited},
    record::{Forfeit, ForfeitKind, Record},
    rules::Setup,
};

/// How a bot did on a logged seat's messages. It may answer all of the turns as the log has them,
/// or differ at one ply. There, `None` is a forfeit in the log, or a resignation now.
pub(crate) enum SeatReplay {
    Same { turns: usize },
    Differs { ply: usize, logged: Option<String>, answered: Option<String> },
    Fails(Forfeit),
}

/// These are the plies at which a bot departs from the log, each with its move, or `None` for resigning.
pub(crate) type Differences = Vec<(usize, Option<String>)>;

/// A place in a logged match, which moves from one request to a seat to the next.
struct LogCursor<'a> {
    record: &'a Record,
    seat: usize,
    state: MatchState<'a>,
    /// The ply that the seat was last asked for.
    asked: Option<usize>,
}

impl<'a> LogCursor<'a> {
    fn new(record: &'a Record, setup: &'a Setup, seat: usize) -> Result<Self> {
        let terms = |seat| SeatTerms {
            seed: record.bot_seeds.get(seat).copied().unwrap_or_default(),
            clock: record.clocks.get(seat).copied().unwrap_or(record.clock),
            params: record.params.get(seat).cloned().unwrap_or_default(),
        };
        let state = MatchState::new(setup, record.seed, (0..setup.players()).map(terms).collect())?;
        Ok(Self { record, seat, state, asked: None })
    }

    /// Plays on to the seat's next turn, if it had one.
    fn next_turn(&mut self) -> Result<Option<Awaited>> {
        let (record, forfeit) = (self.record, self.record.forfeit(self.seat));
        loop {
            let ply = self.state.plies.len();
            let is_in_play = forfeit.map_or(ply < record.moves.len(), |it| Some(ply) <= it.ply);
            let is_after_opening = ply >= record.opening_plies;
            let is_to_move = self.state.position.to_move() == Some(self.seat);
            if is_in_play && is_after_opening && is_to_move && self.asked != Some(ply) {
                self.asked = Some(ply);
                return Ok(Some(Awaited::Move { ply }));
            }
            let Some(text) = record.moves.get(ply) else { return Ok(None) };
            let time = Duration::from_micros(record.times_us.get(ply).copied().unwrap_or_default());
            let played = self.state.play(text, is_after_opening.then_some(time))?;
            played.map_err(|rule| anyhow!("ply {ply}, `{text}`: {rule}"))?;
        }
    }

    /// Writes `end`, unless the bot was killed before the match was over.
    fn write_end(&mut self, out: &mut Vec<u8>) {
        if self.record.forfeit(self.seat).is_none_or(|it| it.kind == ForfeitKind::Resign) {
            self.state.write_end(self.seat, &self.record.ranks, out);
        }
    }
}

/// Returns the lines that `seat` was sent, except the answers to `what_if`, which are not logged.
pub(crate) fn messages(record: &Record, setup: &Setup, seat: usize) -> Result<Vec<u8>> {
    let (mut cursor, mut lines) = (LogCursor::new(record, setup, seat)?, Vec::new());
    cursor.state.write_request(seat, Awaited::Ready, &mut lines);
    while let Some(awaited) = cursor.next_turn()? {
        cursor.state.write_request(seat, awaited, &mut lines);
    }
    cursor.write_end(&mut lines);
    Ok(lines)
}

impl Referee<'_> {
    /// Sends a seat's [`messages`] to `program` until it answers differently from the log. The
    /// result comes with the program's debug output. If `sent` is a buffer, it gets the lines that the
    /// program was sent, with the answers to its `what_if`s. Given a list of `differences`, it adds
    /// to that and goes on with the logged move.
    pub async fn replay_seat(
        &mut self,
        record: &Record,
        setup: &Setup,
        seat: usize,
        program: &Program,
        sent: &mut Option<Vec<u8>>,
        mut differences: Option<&mut Differences>,
    ) -> Result<(SeatReplay, String)> {
        let mut cursor = LogCursor::new(record, setup, seat)?;
        let arguments = cursor.state.seats[seat].params.fill_in(&program.arguments);
        let program = &Program { arguments, ..program.clone() };
        let mut bot = self.start_process(&record.bots[seat], program).await.context("--bot")?;
        (bot.seat, bot.sent) = (seat, sent.take());
        let (mut awaited, mut turns) = (Awaited::Ready, 0);
        let outcome = loop {
            let answered = match self.await_answer(&mut bot, &mut cursor.state, awaited).await {
                Ok((Answer::Move { text, .. }, _)) => Some(text),
                Ok(_) => None,
                Err(error) => break Err(error),
            };
            if let Awaited::Move { ply } = awaited {
                let forfeit = record.forfeit(seat).filter(|forfeit| forfeit.ply == Some(ply));
                let logged = record.moves.get(ply).filter(|_| forfeit.is_none()).cloned();
                if answered != logged || forfeit.is_some_and(|it| it.kind != ForfeitKind::Resign) {
                    if let Some(text) = &answered
                        && let Err(rule) = cursor.state.position.clone().play(text)?
                    {
                        break Err(RequestError::Fault(BotFault::Illegal(text.clone(), rule)));
                    }
                    match &mut differences {
                        Some(differences) => differences.push((ply, answered)),
                        None => break Ok(SeatReplay::Differs { ply, logged, answered }),
                    }
                }
                turns += 1;
            }
            let Some(next) = cursor.next_turn()? else {
                self.queue_line(&mut bot, |out| cursor.write_end(out));
                break Ok(SeatReplay::Same { turns });
            };
            awaited = next;
        };
        *sent = bot.sent.take();
        match outcome {
            Ok(replay) => Ok((replay, self.host.close(bot.child, EXIT_TIME).await.debug)),
            Err(error) => {
                let (forfeit, ended) = self.end_failed_process(bot, error, cursor.asked).await?;
                Ok((SeatReplay::Fails(forfeit), ended.debug))
            }
        }
    }
}
