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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{record::Line, standings::Tally};

    #[test]
    fn each_saved_file_has_its_format() {
        let mut tally = Tally::default();
        tally.add(&Line::detached(r#"{"game":"go","bots":["a","b"],"ranks":[1,2]}"#)).unwrap();
        let folder = tempfile::tempdir().unwrap();
        save_tables(&tally.finish(None).unwrap(), folder.path()).unwrap();
        for (name, start) in
            [("ratings.json", "{"), ("ratings.csv", "game,"), ("ratings.md", "## go")]
        {
            assert!(std::fs::read_to_string(folder.path().join(name)).unwrap().starts_with(start));
        }
    }
}
