//! `palestra ratings` prints the rating tables of results folders or logs.

use std::{
    io::{self, BufWriter, IsTerminal, Write},
    path::PathBuf,
};

use anyhow::Result;

use super::{Exit, league::read_standings, output};
use crate::{
    report::{self, TableFormat},
    standings::{Anchor, Standings},
    text::printable,
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  palestra ratings results/demo
  palestra ratings monday.jsonl tuesday.jsonl --anchor random=0
  palestra ratings results/demo --format csv > ratings.csv

A line from another program needs only a game, the bots in seat order and their ranks:
  {\"game\":\"chess\",\"bots\":[\"ana\",\"ben\"],\"ranks\":[1,2]}")]
pub(super) struct Args {
    /// Results folders or match logs
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to write the tables
    #[arg(long, value_enum, ignore_case = true, default_value_t = TableFormat::Table)]
    format: TableFormat,
    /// Give one bot this rating, instead of putting the mean at 0; several fix their own mean
    #[arg(long = "anchor", value_name = "NAME=ELO")]
    anchors: Vec<Anchor>,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        print(&read_standings(&self.paths, &self.anchors)?, self.format)?;
        Ok(Exit::Done)
    }
}

/// Puts the tables on stdout, and their warnings on stderr unless they are on the screen already.
pub(super) fn print(standings: &Standings, format: TableFormat) -> io::Result<()> {
    if format != TableFormat::Table || !io::stdout().is_terminal() {
        let tables = standings.tables.iter().map(|table| (table.title.as_str(), &table.warnings));
        let overall = standings.overall.iter().map(|overall| ("Overall", &overall.warnings));
        for (title, warnings) in tables.chain(overall) {
            for warning in warnings {
                tracing::warn!("{}", printable(&format!("{title}: {}", warning.text)));
            }
        }
    }
    let mut out = BufWriter::new(output::stdout());
    report::write(standings, format, &mut out)?;
    out.flush()
}
