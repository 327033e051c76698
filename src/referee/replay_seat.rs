//! Sends one seat's messages from a logged match again, to a file or to another build of the bot.

use std::time::Duration;

use anyhow::{Result, anyhow};

use super::{
    BotProcess, EXIT_TIME, Referee,
    fault::{Failure, Fault},
    match_state::MatchState,
};
use crate::{
    games::Setup,
    process::Program,
    protocol::Answer,
    record::{Forfeit, ForfeitKind, Record},
};

/// How a bot did on a logged seat's messages.
pub(crate) enum SeatReplay {
    /// The bot answered all of these turns as the log has them.
    Same {
        turns: usize,
    },
    /// The bot left the log at this ply. `None` is a forfeit in the log, or a resignation now.
    Differs {
        ply: usize,
        logged: Option<String>,
        answered: Option<String>,
    },
    Fails(Forfeit),
}

/// A place in a logged match, which moves from one turn of a seat to its next.
struct LogCursor<'a> {
    record: &'a Record,
    seat: usize,
    state: MatchState<'a>,
    /// The ply that the seat was last asked for.
    asked: Option<usize>,
}

impl<'a> LogCursor<'a> {
    fn new(record: &'a Record, setup: &'a Setup, seat: usize) -> Self {
        Self { record, seat, state: MatchState::new(setup, record.seed, record.clock), asked: None }
    }

    fn seed(&self) -> u32 {
        self.record.bot_seeds.get(self.seat).copied().unwrap_or_default()
    }

    fn forfeit(&self) -> Option<&'a Forfeit> {
        self.record.forfeit(self.seat)
    }

    /// Plays on to the seat's next turn, and returns its ply.
    fn next_turn(&mut self) -> Result<Option<usize>> {
        let record = self.record;
        loop {
            let ply = self.state.plies.len();
            let is_in_play = match self.forfeit() {
                Some(forfeit) => Some(ply) <= forfeit.ply,
                None => ply < record.moves.len(),
            };
            let is_after_opening = ply >= record.opening_plies;
            if is_in_play
                && is_after_opening
                && self.state.position.to_move() == Some(self.seat)
                && self.asked != Some(ply)
            {
                self.asked = Some(ply);
                return Ok(self.asked);
            }
            let Some(text) = record.moves.get(ply) else { return Ok(None) };
            let time = Duration::from_micros(record.times_us.get(ply).copied().unwrap_or_default());
            let played = self.state.play(text.clone(), is_after_opening.then_some(time));
            played.map_err(|(text, rule)| anyhow!("ply {ply}, `{text}`: {rule}"))?;
        }
    }

    /// Writes `end`, unless the bot was killed before the match was over.
    fn write_end(&mut self, out: &mut Vec<u8>) {
        if self.forfeit().is_none_or(|forfeit| forfeit.kind == ForfeitKind::Resign) {
            self.state.write_end(self.seat, self.record.scores.as_deref(), &self.record.ranks, out);
        }
    }
}

/// Returns the lines that `seat` was sent, except the answers to `what_if`, which are not logged.
pub(crate) fn messages(record: &Record, setup: &Setup, seat: usize) -> Result<Vec<u8>> {
    let mut cursor = LogCursor::new(record, setup, seat);
    let mut lines = Vec::new();
    cursor.state.write_start(seat, cursor.seed(), &mut lines);
    while cursor.next_turn()?.is_some() {
        cursor.state.write_turn(seat, &mut lines);
    }
    cursor.write_end(&mut lines);
    Ok(lines)
}

impl Referee<'_> {
    /// Sends a seat's [`messages`] to `program` until it answers differently from the log. The
    /// result comes with the program's debug output.
    pub async fn replay_seat(
        &mut self,
        record: &Record,
        setup: &Setup,
        seat: usize,
        program: &Program,
    ) -> Result<(SeatReplay, String)> {
        let mut cursor = LogCursor::new(record, setup, seat);
        let started = self.start_process(&record.bots[seat], program).await?;
        let mut bot = started.map_err(|cause| anyhow!("the bot {cause}"))?;
        match self.follow_log(&mut bot, &mut cursor).await? {
            Ok(replay) => Ok((replay, self.host.close(bot.child, EXIT_TIME).await.debug)),
            Err(Failure::NoResult(no_result)) => Err(no_result.into()),
            Err(Failure::Fault(fault)) => {
                let ply = cursor.asked;
                let (forfeit, ended) = self.end_faulty_process(bot, fault, seat, ply).await;
                Ok((SeatReplay::Fails(forfeit), ended.debug))
            }
        }
    }

    /// The outer error means that the log does not replay, and the inner one that the bot failed.
    async fn follow_log(
        &mut self,
        bot: &mut BotProcess,
        cursor: &mut LogCursor<'_>,
    ) -> Result<Result<SeatReplay, Failure>> {
        let (seat, seed) = (cursor.seat, cursor.seed());
        if let Err(failure) = self.ask_ready(bot, &cursor.state, seat, seed).await {
            return Ok(Err(failure));
        }
        let mut turns = 0;
        while let Some(ply) = cursor.next_turn()? {
            let answered = match self.ask_move(bot, &mut cursor.state, seat).await {
                Ok((Answer::Move { text, .. }, _)) => Some(text),
                Ok(_) => None,
                Err(failure) => return Ok(Err(failure)),
            };
            let forfeit = cursor.forfeit().filter(|forfeit| forfeit.ply == Some(ply));
            let logged = cursor.record.moves.get(ply).filter(|_| forfeit.is_none()).cloned();
            if answered != logged
                || forfeit.is_some_and(|forfeit| forfeit.kind != ForfeitKind::Resign)
            {
                let refusal =
                    answered.as_ref().and_then(|text| cursor.state.play(text.clone(), None).err());
                return Ok(match refusal {
                    Some((text, rule)) => {
                        Err(Fault::Illegal { text, rule, may_be_stale: false }.into())
                    }
                    None => Ok(SeatReplay::Differs { ply, logged, answered }),
                });
            }
            turns += 1;
        }
        self.queue_line(bot, seat, |out| cursor.write_end(out));
        Ok(Ok(SeatReplay::Same { turns }))
    }
}
