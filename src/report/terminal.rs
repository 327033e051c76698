//! The tables for a terminal of 100 columns.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::section::{Column, LEGEND, Section, sections};
use crate::{
    standings::{MAX_CROSSTABLE_BOTS, Standings},
    text::{printable, shortened},
};

const WIDTH: usize = 100;
const GAP: &str = "  ";
const MAX_NAME_CHARS: usize = 40;

pub(super) fn write(standings: &Standings, out: &mut dyn Write) -> io::Result<()> {
    if standings.tables.is_empty() {
        return writeln!(out, "No matches.");
    }
    for section in sections(standings) {
        write_section(section, out)?;
        writeln!(out)?;
    }
    write_wrapped(LEGEND, "", out)
}

fn write_section(mut section: Section, out: &mut dyn Write) -> io::Result<()> {
    let names = Grid::new(section.names);
    let mut grids = [names.clone(), names];
    grids[0].0.extend(Grid::new(section.ratings).0);
    // Each group of columns goes beside the ratings, or else in a second grid.
    let mut place = |columns| {
        let group = Grid::new(columns);
        let fits = |grid: &&mut Grid| group.0.is_empty() || grid.width() + group.width() <= WIDTH;
        grids.iter_mut().find(fits).map(|grid| grid.0.extend(group.0)).is_some()
    };
    if !place(section.seats) {
        section.notes.push(("Scores by seat", "too wide here; see `--format markdown`.".into()));
    }
    match section.opponents.map(place) {
        Some(true) => {}
        Some(false) => {
            let text = "too wide here; see ratings.md, or `ratings --format markdown`.";
            section.notes.push(("Crosstable", text.into()));
        }
        None => {
            let text =
                format!("none for over {MAX_CROSSTABLE_BOTS} bots; `export` has every match.");
            section.notes.push(("Crosstable", text));
        }
    }

    write_wrapped(&format!("{}: {}", section.title, section.about), "", out)?;
    let [first, second] = grids;
    first.write(out)?;
    if second.0.len() > 2 {
        writeln!(out)?;
        second.write(out)?;
    }
    for (label, text) in section.notes {
        let colon = if label.ends_with(char::is_alphabetic) { ":" } else { "" };
        write_wrapped(&format!("{label}{colon} {text}"), GAP, out)?;
    }
    Ok(())
}

fn write_wrapped(text: &str, indent: &str, out: &mut dyn Write) -> io::Result<()> {
    let mut line = indent.to_owned();
    for word in printable(text).split_inclusive(' ') {
        if line.width() + word.trim_end().width() > WIDTH && !line.trim().is_empty() {
            writeln!(out, "{}", line.trim_end())?;
            line = indent.repeat(2);
        }
        line += word;
    }
    writeln!(out, "{line}")
}

/// Columns of lines that are safe to print, each column padded to one width.
#[derive(Clone)]
struct Grid(Vec<Vec<String>>);

impl Grid {
    fn new(columns: Vec<Column>) -> Self {
        let padded = |column: Column| {
            let texts = [column.header].into_iter().chain(column.cells);
            let texts =
                Vec::from_iter(texts.map(|text| shortened(&printable(&text), MAX_NAME_CHARS)));
            let width = texts.iter().map(|text| text.width()).max().unwrap_or(0);
            let pad = |text: &String| {
                let space = " ".repeat(width - text.width());
                if column.is_text {
                    [GAP, text, &space].concat()
                } else {
                    [GAP, &space, text].concat()
                }
            };
            texts.iter().map(pad).collect()
        };
        Self(columns.into_iter().map(padded).collect())
    }

    fn width(&self) -> usize {
        self.0.iter().map(|column| column[0].width()).sum()
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let rule = format!("{GAP}{}", "─".repeat(self.width() - GAP.len()));
        for row in 0..self.0[0].len() {
            let line: String = self.0.iter().map(|column| column[row].as_str()).collect();
            writeln!(out, "{}", line.trim_end())?;
            if row == 0 {
                writeln!(out, "{rule}")?;
            }
        }
        Ok(())
    }
}
