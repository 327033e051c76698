//! Writes CSV files that spreadsheets open safely.

use std::io::{self, Write};

use crate::text::printable;

/// A CSV writer whose errors keep their kind, so that a broken pipe is known for one.
pub(crate) struct Sheet<W: Write>(csv::Writer<W>);

impl<W: Write> Sheet<W> {
    /// `header` is the columns' names, with commas between.
    pub fn new(out: W, header: &str) -> io::Result<Self> {
        let mut sheet = Self(csv::Writer::from_writer(out));
        sheet.row(header.split(','))?;
        Ok(sheet)
    }

    /// Other people's text goes through [`csv_text`] first.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<[u8]>>) -> io::Result<()> {
        self.0.write_record(cells).map_err(|error| match error.kind() {
            csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
            _ => error.into(),
        })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// `text` as a cell that a spreadsheet will not take for a formula.
pub(crate) fn csv_text(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

/// An empty cell for `None`.
pub(crate) fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
