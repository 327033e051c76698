//! The ways to lose without being outplayed, and where they put a seat in the ranking.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::protocol::Score;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Forfeit {
    pub seat: usize,
    /// A seat that never got ready has no ply.
    #[serde(default)]
    pub ply: Option<usize>,
    pub kind: ForfeitKind,
    #[serde(default)]
    pub detail: String,
    /// The bot was not started, since it had failed this way match after match.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub benched: bool,
}

impl Forfeit {
    /// Returns the detail's first line, which leaves out the bot's own output.
    pub fn cause(&self) -> &str {
        self.detail.lines().next().unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ForfeitKind {
    Timeout,
    Crash,
    Illegal,
    Malformed,
    Memory,
    Processes,
    Scratch,
    Resign,
    /// A later release or another harness may log kinds that this one does not know.
    #[serde(untagged)]
    Other(String),
}

impl fmt::Display for ForfeitKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// Ranks the seats by score. Seats that forfeit come last, and a later forfeit beats an earlier one.
pub(crate) fn ranks(players: usize, scores: Option<&[Score]>, forfeits: &[Forfeit]) -> Vec<u32> {
    #[derive(PartialEq, PartialOrd)]
    enum Finish<'a> {
        Forfeited(Option<usize>),
        Scored(Option<&'a Score>),
    }
    let finish = |seat: usize| match forfeits.iter().find(|forfeit| forfeit.seat == seat) {
        Some(forfeit) => Finish::Forfeited(forfeit.ply),
        None => Finish::Scored(scores.map(|scores| &scores[seat])),
    };
    let above = |seat| (0..players).filter(|&other| finish(other) > finish(seat)).count();
    (0..players).map(|seat| 1 + above(seat) as u32).collect()
}
