//! Fits the game of a rules program to the tree search.

use palestra_games::unstable::Tuning;

use crate::protocol::Score;

/// A playout stops after this many plies, so that a long game still gets many of them.
const PLAYOUT_PLIES: usize = 200;

/// A playout stops after this many plies if the game has an estimate.
const PLAYOUT_PLIES_WITH_ESTIMATE: usize = 12;

const EXPLORATION: f32 = 0.5;

/// Larger scores and estimates are cut to this size, so that their sums stay finite.
const LARGEST: f64 = 1e30;

pub(crate) fn tuning_of_rules_program(has_estimate: bool) -> Tuning {
    let playout_plies = if has_estimate { PLAYOUT_PLIES_WITH_ESTIMATE } else { PLAYOUT_PLIES };
    Tuning { has_chance: true, playout_plies, exploration: EXPLORATION }
}

pub(crate) fn as_searched_score(score: &Score) -> f32 {
    score.to_f64().clamp(-LARGEST, LARGEST) as f32
}

/// A program's estimates may have any size. This keeps their order, and leaves 0.5 where it is.
pub(crate) fn as_chance(estimate: f64) -> f32 {
    let lead = 2.0 * estimate.clamp(-LARGEST, LARGEST) - 1.0;
    (0.5 + 0.5 * lead / (1.0 + lead.abs())) as f32
}
