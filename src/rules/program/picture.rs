//! Pictures of a rules program's views: the program's own, or else a grid and fields.

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::{Value, value::RawValue};

use crate::{
    protocol::{RulesAnswer, read_field},
    text::{printable, printable_lines, shortened},
};

/// A field of a view is cut after this many characters in the terminal.
const MAX_FIELD_CHARACTERS: usize = 2000;

/// A program's answer to `draw`.
#[derive(Default, Serialize)]
pub(super) struct Picture {
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    svg: Option<String>,
}

impl Picture {
    pub fn read(answer: &RulesAnswer) -> Result<Self> {
        let text = read_field(answer.text, "text", "a string")?;
        let svg = read_field(answer.svg, "svg", "a string")?;
        ensure!(
            text.is_some() || svg.is_some(),
            "gave neither `text` nor `svg`; give at least one"
        );
        Ok(Self { text, svg })
    }
}

/// One view with its picture. `Panel` in the viewer's games/rules.js describes the same fields.
#[derive(Serialize)]
pub(super) struct Panel<'a> {
    /// All seats share the one view of an open game.
    pub seat: Option<usize>,
    /// The viewer needs no view if there is a picture.
    #[serde(skip_serializing_if = "Option::is_none")]
    view: Option<&'a RawValue>,
    #[serde(flatten)]
    picture: Picture,
    #[serde(skip)]
    source: &'a RawValue,
}

impl<'a> Panel<'a> {
    pub fn new(seat: Option<usize>, view: &'a RawValue, picture: Option<Picture>) -> Self {
        let plain = picture.is_none().then_some(view);
        Self { seat, view: plain, picture: picture.unwrap_or_default(), source: view }
    }

    /// Draws the panel as text that is safe for a terminal.
    pub fn to_text(&self) -> String {
        self.picture.text.as_deref().map_or_else(|| draw_fields(self.source), printable_lines)
    }
}

/// Draws a view's `board` as a grid, and gives each other field a line.
fn draw_fields(view: &RawValue) -> String {
    let fields = match serde_json::from_str(view.get()) {
        Ok(Value::Object(fields)) => fields,
        Ok(other) => return draw_value(&other),
        // A number can be too large to parse.
        Err(_) => return printable(&shortened(view.get(), MAX_FIELD_CHARACTERS)),
    };
    let grid = fields.get("board").and_then(draw_grid);
    let others = fields.iter().filter(|&(key, _)| key != "board" || grid.is_none());
    let lines = others.map(|(key, value)| {
        let value = draw_value(value);
        let gap = if value.contains('\n') { "\n" } else { " " };
        format!("{}:{}", printable(key), format!("{gap}{value}").replace('\n', "\n  "))
    });
    Vec::from_iter(grid.iter().cloned().chain(lines)).join("\n")
}

/// Returns `None` unless `board` is a list of equally long strings.
fn draw_grid(board: &Value) -> Option<String> {
    let rows: Vec<&str> = board.as_array()?.iter().map(Value::as_str).collect::<Option<_>>()?;
    let width = rows.first()?.chars().count();
    let spaced = |row: &&str| {
        let cells = row.chars().map(|cell| printable(&cell.to_string()));
        Vec::from_iter(cells).join(" ")
    };
    let is_grid = width > 0 && rows.iter().all(|row| row.chars().count() == width);
    is_grid.then(|| Vec::from_iter(rows.iter().map(spaced)).join("\n"))
}

fn draw_value(value: &Value) -> String {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    printable_lines(&shortened(&text, MAX_FIELD_CHARACTERS))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(view: &str) -> String {
        Panel::new(None, serde_json::from_str(view).unwrap(), None).to_text()
    }

    #[test]
    fn only_a_board_of_equal_rows_is_a_grid() {
        assert_eq!(drawn(r#"{"seat":1,"board":["é.","XO"]}"#), "é .\nX O\nseat: 1");
        assert_eq!(drawn(r#"{"board":["a","bc"]}"#), r#"board: ["a","bc"]"#);
        assert_eq!(drawn("[1,2]"), "[1,2]");
    }

    #[test]
    fn no_view_can_steer_the_terminal() {
        let text = drawn(r#"{"board":["\u001b"],"\u001b":"a\n\u001b[2J"}"#);
        assert_eq!(text, "\\u{1b}\n\\u{1b}:\n  a\n  \\u{1b}[2J");
    }
}
