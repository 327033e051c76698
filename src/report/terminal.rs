//! Writes the tables for a terminal of 100 columns.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::section::{Column, LEGEND, Section, sections};
use crate::{
    standings::{Placings, Standings},
    text::{abbreviated, full_name, printable},
};

const WIDTH: usize = 100;
const GAP: &str = "  ";
const MAX_NAME_CHARS: usize = 40;
const MORE: &str = "Some scores by seat or opponent do not fit here. See them in ratings.md, or use `--format markdown`.";

pub(super) fn write(standings: &Standings, out: &mut dyn Write) -> io::Result<()> {
    if standings.tables.is_empty() {
        return writeln!(out, "No matches.");
    }
    // Several tables with a second grid each would fill screen after screen.
    let grids = if standings.tables.len() == 1 { 2 } else { 1 };
    let mut whole = true;
    for section in sections(standings) {
        whole &= write_section(section, grids, out)?;
        writeln!(out)?;
    }
    write_wrapped(LEGEND, "", out)?;
    if !whole {
        writeln!(out, "{MORE}")?;
    }
    write_placings(standings, out)
}

pub(crate) fn write_placings(standings: &Standings, out: &mut dyn Write) -> io::Result<()> {
    for Placings { title, format, bots, .. } in &standings.placings {
        writeln!(out, "\n{}: the {format} placings", printable(title))?;
        let names = Vec::from_iter(bots.iter().map(|bot| printable(&full_name(&bot.name))));
        let names = abbreviated(&names, MAX_NAME_CHARS);
        let width = names.iter().map(|name| name.width()).max().unwrap_or(0);
        for (bot, name) in bots.iter().zip(&names) {
            let space = " ".repeat(width - name.width());
            writeln!(out, "{:>4}  {name}{space}  {}", bot.place, printable(&bot.result))?;
        }
    }
    Ok(())
}

/// Writes the ratings, and the other columns if they fit. Returns whether all of them did.
fn write_section(section: Section, grids: usize, out: &mut dyn Write) -> io::Result<bool> {
    let names = Grid::new(section.names);
    let mut grids = vec![names.clone(); grids];
    grids[0].0.extend(Grid::new(section.ratings).0);
    let mut whole = true;
    for group in [section.seats, section.opponents].map(Grid::new) {
        match grids.iter_mut().find(|grid| grid.width() + group.width() <= WIDTH) {
            Some(grid) => grid.0.extend(group.0),
            None => whole &= group.0.is_empty(),
        }
    }
    write_wrapped(&format!("{}: {}", section.title, section.about), "", out)?;
    for (index, grid) in grids.iter().filter(|grid| grid.0.len() > names.0.len()).enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        grid.write(out)?;
    }
    for (label, text) in section.notes {
        write_wrapped(&format!("{label}: {text}"), GAP, out)?;
    }
    Ok(whole)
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

/// A list of columns whose cells are safe to print and padded to the width of their column.
#[derive(Clone)]
struct Grid(Vec<Vec<String>>);

impl Grid {
    fn new(columns: Vec<Column>) -> Self {
        let padded = |column: Column| {
            let texts = [column.header].into_iter().chain(column.cells);
            let texts =
                abbreviated(&Vec::from_iter(texts.map(|text| printable(&text))), MAX_NAME_CHARS);
            let width = texts.iter().map(|text| text.width()).max().unwrap_or(0);
            let pad = |text: &String| {
                let space = " ".repeat(width - text.width());
                (if column.is_text { [GAP, text, &space] } else { [GAP, &space, text] }).concat()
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
