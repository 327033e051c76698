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

/// Scores that are too close for the search's numbers to tell apart keep only their order.
pub(crate) fn as_searched_scores(scores: &[Score]) -> Vec<f32> {
    let exact = || scores.iter().map(Score::to_f64);
    let rounded = |score: f64| score.clamp(-LARGEST, LARGEST) as f32;
    let is_blurred = |a| exact().any(|b| a != b && rounded(a) == rounded(b));
    if !exact().any(is_blurred) {
        return exact().map(rounded).collect();
    }
    exact().map(|own| exact().filter(|&other| other < own).count() as f32).collect()
}

/// A program's estimates may have any size. This keeps their order, and leaves 0.5 where it is.
pub(crate) fn as_chance(estimate: f64) -> f32 {
    let lead = 2.0 * estimate.clamp(-LARGEST, LARGEST) - 1.0;
    (0.5 + 0.5 * lead / (1.0 + lead.abs())) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn close_scores_keep_their_order() {
        let searched =
            |json| as_searched_scores(&serde_json::from_str::<Vec<Score>>(json).unwrap());
        assert_eq!(searched("[7, -0.5, 7]"), [7.0, -0.5, 7.0]);
        assert_eq!(searched("[20000001, 20000000, 3, 3]"), [3.0, 2.0, 0.0, 0.0]);
    }
}
