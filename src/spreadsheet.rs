//! Writes CSV files that spreadsheets open safely.

use std::io::{self, Write};

use crate::text::printable;

/// One cell, as it is written to the file. The default is an empty cell.
#[derive(Clone, Default)]
pub(crate) struct Cell(String);

impl Cell {
    /// Puts text in quotes, with a `'` wherever a spreadsheet could see the start of a formula.
    ///
    /// That is at the start and after each `;`. A spreadsheet that splits rows at `;` does not take
    /// a quote after a comma for the start of a cell, so quotes alone do not hold such text together.
    pub fn text(text: &str) -> Self {
        let as_text = |part: &str| {
            let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
            if start.starts_with(['=', '+', '-', '@']) {
                format!("'{part}")
            } else {
                part.to_owned()
            }
        };
        let text = Vec::from_iter(printable(text).split(';').map(as_text)).join(";");
        Self(if text.is_empty() { text } else { format!("\"{}\"", text.replace('"', "\"\"")) })
    }

    /// Writes a number or a truth value without quotes, so that programs read it as one.
    pub fn bare(value: impl ToString) -> Self {
        Self(value.to_string())
    }

    pub fn optional(value: Option<impl ToString>) -> Self {
        value.map(Self::bare).unwrap_or_default()
    }
}

pub(crate) struct Sheet<W>(W);

impl<W: Write> Sheet<W> {
    /// Writes the first row. `header` holds the columns' names, with commas between them.
    pub fn new(out: W, header: &str) -> io::Result<Self> {
        let is_word = |name: &str| name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'_'));
        let cell = |name| if is_word(name) { Cell::bare(name) } else { Cell::text(name) };
        let mut sheet = Self(out);
        sheet.row(&Vec::from_iter(header.split(',').map(cell)))?;
        Ok(sheet)
    }

    pub fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        writeln!(self.0, "{}", Vec::from_iter(cells.iter().map(|cell| &*cell.0)).join(","))
    }
}
