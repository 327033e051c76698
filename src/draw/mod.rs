//! A view as text for the terminal.

mod boards;
mod cartagena;
mod evasion;
mod road_card;
#[cfg(test)]
mod tests;

use crate::games::{Game, Setup, with_game};

trait Draw {
    fn lines(&self) -> Vec<String>;
}

/// Draws what [`crate::games::Position::write_view`] wrote. Every line ends in a line break.
pub(crate) fn text(setup: &Setup, view_json: &[u8]) -> serde_json::Result<String> {
    let lines = with_game!(setup.kind(), G => {
        serde_json::from_slice::<<G as Game>::View>(view_json)?.lines()
    });
    Ok(lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect())
}

/// The items with `separator` between them.
fn joined(items: impl IntoIterator<Item: ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}
