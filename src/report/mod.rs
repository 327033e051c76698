//! Writes standings and matches out for people and for other programs.

pub(crate) mod site;

mod csv;
mod export;
mod markdown;
mod pgn;
mod positions;
mod section;
mod terminal;

use std::{
    io::{self, Write},
    path::Path,
};

pub(crate) use export::{ExportFormat, export};
pub(crate) use terminal::write_placings;

use crate::{record::replace_file, standings::Standings};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum TableFormat {
    Table,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
}

pub(crate) fn write(
    standings: &Standings,
    format: TableFormat,
    out: &mut dyn Write,
) -> io::Result<()> {
    match format {
        TableFormat::Table => terminal::write(standings, out),
        TableFormat::Json => {
            serde_json::to_writer_pretty(&mut *out, standings)?;
            writeln!(out)
        }
        TableFormat::Csv => csv::write(standings, out),
        TableFormat::Markdown => markdown::write(standings, out),
    }
}

/// Writes ratings.json, ratings.csv and ratings.md into a results folder.
pub(crate) fn save_tables(standings: &Standings, dir: &Path) -> anyhow::Result<()> {
    use TableFormat::{Csv, Json, Markdown};
    for (format, ending) in [(Json, "json"), (Csv, "csv"), (Markdown, "md")] {
        let mut bytes = Vec::new();
        write(standings, format, &mut bytes)?;
        replace_file(&dir.join(format!("ratings.{ending}")), bytes)?;
    }
    Ok(())
}
