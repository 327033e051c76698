//! Writes CSV files and workbooks that spreadsheets open safely.

mod workbook;

use std::io::{self, Write};

pub(crate) use self::workbook::workbook;
use crate::text::printable;

#[derive(Clone)]
pub(crate) enum Cell {
    Text(String),
    /// A CSV file has this without quotes, so that programs read a number or a truth value as one.
    Bare(String),
}

impl Cell {
    pub fn text(text: &str) -> Self {
        Self::Text(printable(text))
    }

    pub fn bare(value: impl ToString) -> Self {
        Self::Bare(value.to_string())
    }

    pub fn optional(value: Option<impl ToString>) -> Self {
        value.map(Self::bare).unwrap_or_default()
    }

    /// Returns text that scripts find with `grep` or `cut`, such as a column's name. A plain word
    /// has no quotes, unless it could be read as a number or a truth value.
    pub fn label(text: &str) -> Self {
        let is_word = text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'_'));
        let is_value = text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok();
        if is_word && !is_value { Self::bare(text) } else { Self::text(text) }
    }

    fn value(&self) -> &str {
        let (Self::Text(value) | Self::Bare(value)) = self;
        value
    }

    /// Puts text in quotes, with a `'` wherever a spreadsheet could see the start of a formula.
    ///
    /// That is at the start and after each `;`. A spreadsheet that splits rows at `;` does not take
    /// a quote after a comma for the start of a cell, so quotes alone do not hold such text together.
    fn to_csv(&self) -> String {
        let as_text = |part: &str| {
            let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
            if start.starts_with(['=', '+', '-', '@']) {
                format!("'{part}")
            } else {
                part.to_owned()
            }
        };
        match self {
            Self::Text(text) if !text.is_empty() => {
                let text = Vec::from_iter(text.split(';').map(as_text)).join(";");
                format!("\"{}\"", text.replace('"', "\"\""))
            }
            _ => self.value().to_owned(),
        }
    }
}

impl Default for Cell {
    fn default() -> Self {
        Self::Bare(String::new())
    }
}

pub(crate) struct Sheet<W>(W);

impl<W: Write> Sheet<W> {
    /// Writes the first row. `header` holds the columns' names, with commas between them.
    pub fn new(out: W, header: &str) -> io::Result<Self> {
        let mut sheet = Self(out);
        sheet.row(&Vec::from_iter(header.split(',').map(Cell::label)))?;
        Ok(sheet)
    }

    pub fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        self.0.write_all(csv_line(cells).as_bytes())
    }
}

/// Returns the text of a CSV file with these rows.
pub(crate) fn csv(rows: &[Vec<Cell>]) -> String {
    rows.iter().map(|row| csv_line(row)).collect()
}

fn csv_line(cells: &[Cell]) -> String {
    Vec::from_iter(cells.iter().map(Cell::to_csv)).join(",") + "\n"
}
