//! The course of one game of a Swiss or a knockout: who met whom in each round, and how it ended.

use crate::{
    standings::Placing,
    tournament::{Deal, MatchId},
};

/// One game of a Swiss or a knockout, as far as it has been played.
#[derive(Default)]
pub(crate) struct Event {
    /// A knockout has all its rounds from the start. A Swiss has the latest of those that are seated.
    pub rounds: Vec<Round>,
    /// There are no placings until the event is finished.
    pub placings: Vec<Placing>,
}

pub(crate) struct Round {
    /// The first round is 1.
    pub number: u64,
    pub meetings: Vec<Meeting>,
}

/// A tie of a knockout, a table of a Swiss, or a bye.
pub(crate) struct Meeting {
    /// A bye has only one side.
    pub sides: Vec<Side>,
    /// These are the matches of the deals that are finished.
    pub matches: Vec<FinishedMatch>,
    pub is_over: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Side {
    /// This is the bot's index in the settings. It is `None` while an earlier tie is undecided.
    pub bot: Option<usize>,
    pub points: f64,
    /// A Swiss adds up the bot's points from all the rounds so far.
    pub total: Option<f64>,
    pub has_won: bool,
}

pub(crate) struct FinishedMatch {
    pub id: MatchId,
    /// This is the bot that was alone in first place, if one was.
    pub winner: Option<usize>,
}

impl Meeting {
    pub fn is_bye(&self) -> bool {
        self.sides.len() == 1
    }
}

impl Round {
    /// Names this round of a knockout, as in "semifinal".
    pub fn stage(&self) -> String {
        match self.meetings.len() {
            1 => "final".into(),
            2 => "semifinal".into(),
            4 => "quarterfinal".into(),
            ties => format!("round of {}", 2 * ties),
        }
    }
}

impl FinishedMatch {
    pub(super) fn all_of(deal: &Deal, results: &[Vec<u32>]) -> impl Iterator<Item = Self> {
        deal.matches.iter().zip(results).map(|((id, seating), ranks)| {
            let mut firsts = seating.iter().zip(ranks).filter(|&(_, &rank)| rank == 1);
            let winner = firsts.next().filter(|_| firsts.next().is_none());
            Self { id: *id, winner: winner.map(|(&bot, _)| bot) }
        })
    }
}
