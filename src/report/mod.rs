//! Standings and matches, written out for people and for other programs.

pub(crate) mod site;

mod class;
mod csv;
mod export;
mod markdown;
mod pgn;
mod section;
mod terminal;

use std::{
    io::{self, Write},
    path::Path,
};

pub(crate) use class::save_class;
pub(crate) use csv::{Sheet, csv_text};
pub(crate) use export::{ExportFormat, export};

use crate::{record::replace_file, standings::Standings};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    Table,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
}

pub(crate) fn write(standings: &Standings, format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Table => terminal::write(standings, out),
        Format::Json => {
            serde_json::to_writer_pretty(&mut *out, standings)?;
            writeln!(out)
        }
        Format::Csv => csv::write(standings, out),
        Format::Markdown => markdown::write(standings, out),
    }
}

/// Writes ratings.json, ratings.csv and ratings.md into a results folder.
pub(crate) fn save_tables(standings: &Standings, dir: &Path) -> anyhow::Result<()> {
    for (format, ending) in [(Format::Json, "json"), (Format::Csv, "csv"), (Format::Markdown, "md")]
    {
        let mut bytes = Vec::new();
        write(standings, format, &mut bytes)?;
        replace_file(&dir.join(format!("ratings.{ending}")), bytes)?;
    }
    Ok(())
}
