//! What the built-in bots say about their moves.

use palestra_games::unstable::{Choice, Outcome};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Info {
    /// This says how well the seat stands, from 0 (lost) to 1 (won).
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    iterations: Option<u32>,
    /// Only `perfect` says whether its value is proved.
    #[serde(skip_serializing_if = "Option::is_none")]
    exact: Option<bool>,
}

impl Info {
    pub fn of_solver(outcome: Outcome, is_proved: bool) -> Self {
        Self { value: Some(outcome.share() as f32), iterations: None, exact: Some(is_proved) }
    }

    pub fn of_search(choice: &Choice<String>, has_solver: bool) -> Self {
        Self {
            value: choice.value.map(|value| (value * 1000.0).round() / 1000.0),
            iterations: Some(choice.iterations),
            exact: has_solver.then_some(false),
        }
    }
}
