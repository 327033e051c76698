//! Writes CSV files that spreadsheets open safely.

use std::io::{self, Write};

use crate::text::printable;

/// A CSV writer that puts every text cell in quotes. Numbers and empty cells stay bare, so that
/// programs still read them as numbers and as missing values.
pub(crate) struct Sheet<W: Write>(W);

impl<W: Write> Sheet<W> {
    /// Writes the first row. `header` holds the columns' names, with commas between them.
    pub fn new(mut out: W, header: &str) -> io::Result<Self> {
        let is_word = |name: &str| name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'_'));
        write_row(&mut out, &mut header.split(',').map(|name| quoted_unless(name, is_word)))?;
        Ok(Self(out))
    }

    /// Writes one row. Text from users or bots must go through [`csv_text`] first.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<()> {
        let is_bare = |cell: &str| cell.is_empty() || cell.parse::<f64>().is_ok();
        let mut cells = cells.into_iter().map(|cell| quoted_unless(cell.as_ref(), is_bare));
        write_row(&mut self.0, &mut cells)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn write_row(out: &mut dyn Write, cells: &mut dyn Iterator<Item = String>) -> io::Result<()> {
    out.write_all((Vec::from_iter(cells).join(",") + "\n").as_bytes())
}

fn quoted_unless(cell: &str, is_bare: fn(&str) -> bool) -> String {
    if is_bare(cell) { cell.to_owned() } else { format!("\"{}\"", cell.replace('"', "\"\"")) }
}

/// Returns `text` with a `'` wherever a spreadsheet could see the start of a formula.
///
/// That is at the start and after each `;`. A spreadsheet that splits rows at `;` does not take
/// a quote after a comma for the start of a cell, so quotes alone do not hold such text together.
pub(crate) fn csv_text(text: &str) -> String {
    let as_text = |part: &str| {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        if start.starts_with(['=', '+', '-', '@']) { format!("'{part}") } else { part.to_owned() }
    };
    Vec::from_iter(printable(text).split(';').map(as_text)).join(";")
}

/// Returns an empty cell for `None`.
pub(crate) fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
