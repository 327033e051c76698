//! Draws a view as text for the terminal.

mod boards;
mod cartagena;
mod evasion;
mod road_card;
#[cfg(test)]
mod tests;

use crate::{Engine, Setup, with_game};

trait Draw {
    fn lines(&self) -> Vec<String>;
}

/// Draws what [`crate::Position::write_view`] wrote. Every line ends in a line break.
pub fn text(setup: &Setup, view_json: &[u8]) -> serde_json::Result<String> {
    let lines = with_game!(setup.kind(), G => G::read_view(view_json)?.lines());
    Ok(lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect())
}

/// Joins the items, with `separator` between them.
fn joined(items: impl IntoIterator<Item: ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}
