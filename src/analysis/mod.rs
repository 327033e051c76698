//! Judges every ply of a match: by a solver where one reaches, and elsewhere by a search.

mod accuracy;
mod board_search;
mod judge;
mod openings;
mod queue;
mod searched;
mod store;

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

pub(crate) use self::{
    accuracy::{Accuracies, Accuracy},
    judge::analyse,
    openings::OpeningSearch,
    queue::filter_map_in_parallel,
    store::{Store, Stored},
};
use crate::record::Record;

/// How a match is judged.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub effort: Effort,
    pub uses_solvers: bool,
}

/// How long the search of one position goes on.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Effort {
    Iterations(u32),
    Time(Duration),
}

impl Effort {
    /// Starts the clock, and returns what tells a search to stop.
    fn start(self) -> impl Fn(u32) -> bool {
        let started = Instant::now();
        move |done| match self {
            Self::Iterations(wanted) => done >= wanted,
            Self::Time(time) => done > 0 && started.elapsed() >= time,
        }
    }
}

/// The judgement of one match.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Analysis {
    /// Each position has the share of its opponents that each seat should beat.
    pub values: Vec<Vec<f64>>,
    /// This says for each position whether its values are proved.
    pub exact: Vec<bool>,
    pub mistakes: Vec<Mistake>,
    /// This is the seat of each ply.
    pub movers: Vec<usize>,
    /// If forfeits ended the match, these are the proved values that its last position had before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before_forfeit: Option<Vec<f64>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Mistake {
    pub ply: usize,
    pub seat: usize,
    #[serde(rename = "move")]
    pub played: String,
    pub best: String,
    /// The move cost its seat this much value.
    pub loss: f64,
    pub exact: bool,
}

impl Mistake {
    /// Says what the move cost, in words that tell a proof from an estimate.
    pub fn cost(&self) -> String {
        match (self.exact, self.loss) {
            (true, 1.0) => "turns a win into a loss (proved)".into(),
            (true, _) => "gives away half a point (proved)".into(),
            (false, loss) => format!("seems to cost {:.0}% (an estimate)", 100.0 * loss),
        }
    }
}

impl Analysis {
    /// Says whether `seat` forfeited during play, in a position that was proved to be won.
    pub fn forfeited_a_win(&self, record: &Record, seat: usize) -> bool {
        record.forfeit(seat).is_some_and(|forfeit| forfeit.ply.is_some())
            && self.before_forfeit.as_ref().is_some_and(|values| values.get(seat) == Some(&1.0))
    }

    /// Returns the last proved mistake, or else the one that seems to cost most among those of the
    /// bots that did not win alone.
    pub fn turning_point(&self, record: &Record) -> Option<&Mistake> {
        let has_equal =
            |seat| record.ranks.iter().filter(|&&it| it <= record.ranks[seat]).count() > 1;
        let matters = |it: &&Mistake| it.ply >= record.opening_plies && has_equal(it.seat);
        let estimated = self.mistakes.iter().filter(matters);
        let proved = self.mistakes.iter().rfind(|mistake| mistake.exact);
        proved.or(estimated.max_by(|a, b| a.loss.total_cmp(&b.loss)))
    }
}
