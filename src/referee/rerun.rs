//! One seat of a logged match once more: the same messages, to a file or to another build.

use std::time::Duration;

use anyhow::{Result, anyhow};

use super::{
    EXIT_TIME, Referee,
    exchange::{Choice, Connection},
    fault::{Failure, Fault},
    scoresheet::Scoresheet,
};
use crate::{
    games::Setup,
    process::Program,
    record::{Clock, Forfeit, ForfeitKind, Record},
};

/// How a bot did on a logged seat's messages.
pub(crate) enum Rerun {
    /// It answered all of these turns as logged.
    Same {
        turns: usize,
    },
    /// `None` is no move: a forfeit in the log, or a resignation now.
    Differs {
        ply: usize,
        logged: Option<String>,
        answered: Option<String>,
    },
    Fails(Forfeit),
}

/// Steps through a log to the turns that one seat was asked for.
struct Script<'a> {
    record: &'a Record,
    seat: usize,
    sheet: Scoresheet<'a>,
    /// The ply that the seat was last asked for.
    asked: Option<usize>,
}

impl<'a> Script<'a> {
    fn new(record: &'a Record, setup: &'a Setup, seat: usize) -> Self {
        Self { record, seat, sheet: Scoresheet::new(setup, record.seed, record.clock), asked: None }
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
            let ply = self.sheet.plies.len();
            let is_in_play = match self.forfeit() {
                Some(forfeit) => Some(ply) <= forfeit.ply,
                None => ply < record.moves.len(),
            };
            let is_bots = ply >= record.opening_plies;
            if is_in_play
                && is_bots
                && self.sheet.position.to_move() == Some(self.seat)
                && self.asked != Some(ply)
            {
                self.asked = Some(ply);
                return Ok(self.asked);
            }
            let Some(text) = record.moves.get(ply) else { return Ok(None) };
            let time = Duration::from_micros(record.times_us.get(ply).copied().unwrap_or_default());
            let played = self.sheet.play(text.clone(), is_bots.then_some(time));
            played.map_err(|(text, rule)| anyhow!("ply {ply}, `{text}`: {rule}"))?;
        }
    }

    /// A bot that was killed got no `end`.
    fn write_end(&mut self, out: &mut Vec<u8>) {
        if self.forfeit().is_none_or(|forfeit| forfeit.kind == ForfeitKind::Resign) {
            self.sheet.write_end(self.seat, self.record.scores.as_deref(), &self.record.ranks, out);
        }
    }
}

/// The lines that `seat` was sent, but for answers to `what_if`, which a log does not hold.
pub(crate) fn messages(record: &Record, setup: &Setup, seat: usize) -> Result<Vec<u8>> {
    let mut script = Script::new(record, setup, seat);
    let mut lines = Vec::new();
    script.sheet.write_start(seat, script.seed(), &mut lines);
    while script.next_turn()?.is_some() {
        script.sheet.write_turn(seat, &mut lines);
    }
    script.write_end(&mut lines);
    Ok(lines)
}

impl Referee<'_> {
    /// Feeds those lines to `program` until it departs from the log. Also returns its debug output.
    pub async fn rerun(
        &mut self,
        record: &Record,
        setup: &Setup,
        seat: usize,
        program: &Program,
    ) -> Result<(Rerun, String)> {
        let mut script = Script::new(record, setup, seat);
        let mut bot = self.connect(program).await?.map_err(|cause| anyhow!("the bot {cause}"))?;
        match self.follow(&mut bot, &mut script, record.clock).await? {
            Ok(rerun) => Ok((rerun, self.host.close(bot.child, EXIT_TIME).await.debug)),
            Err(Failure::NoResult(no_result)) => Err(no_result.into()),
            Err(Failure::Fault(fault)) => {
                let ply = script.asked;
                let ended = self.host.close(bot.child, fault.grace(ply.is_none())).await;
                let (kind, detail) = fault.charge(&ended, ply.is_none());
                Ok((Rerun::Fails(Forfeit { seat, ply, kind, detail, benched: false }), ended.debug))
            }
        }
    }

    /// The outer error is the log's.
    async fn follow(
        &mut self,
        bot: &mut Connection,
        script: &mut Script<'_>,
        clock: Clock,
    ) -> Result<Result<Rerun, Failure>> {
        let (seat, seed) = (script.seat, script.seed());
        if let Err(failure) = self.greet(bot, &mut script.sheet, seat, seed, clock).await {
            return Ok(Err(failure));
        }
        let mut turns = 0;
        while let Some(ply) = script.next_turn()? {
            let answered = match self.ask(bot, &mut script.sheet, seat, clock).await {
                Ok((Choice::Move { text, .. }, _)) => Some(text),
                Ok((Choice::Resign, _)) => None,
                Err(failure) => return Ok(Err(failure)),
            };
            let forfeit = script.forfeit().filter(|forfeit| forfeit.ply == Some(ply));
            let logged = script.record.moves.get(ply).filter(|_| forfeit.is_none()).cloned();
            if answered != logged
                || forfeit.is_some_and(|forfeit| forfeit.kind != ForfeitKind::Resign)
            {
                let refusal =
                    answered.as_ref().and_then(|text| script.sheet.play(text.clone(), None).err());
                return Ok(match refusal {
                    Some((text, rule)) => {
                        Err(Fault::Illegal { text, rule, may_be_stale: false }.into())
                    }
                    None => Ok(Rerun::Differs { ply, logged, answered }),
                });
            }
            turns += 1;
        }
        self.post(bot, seat, |out| script.write_end(out));
        Ok(Ok(Rerun::Same { turns }))
    }
}
