//! Writes the tables as GitHub-flavored Markdown.

use std::io::{self, Write};

use super::section::{Column, LEGEND, sections};
use crate::{
    standings::{Placings, Standings},
    text::printable,
};

pub(super) fn write(standings: &Standings, out: &mut dyn Write) -> io::Result<()> {
    if standings.tables.is_empty() {
        return writeln!(out, "No matches.");
    }
    for Placings { title, format, bots, .. } in &standings.placings {
        writeln!(out, "## {}: the {format} placings\n", escaped(title))?;
        let columns = [
            Column::new("place", bots, |bot| bot.place.to_string()),
            Column { is_text: true, ..Column::new("bot", bots, |bot| bot.name.clone()) },
            Column { is_text: true, ..Column::new("result", bots, |bot| bot.result.clone()) },
        ];
        write_grid(&columns, out)?;
    }
    for section in sections(standings) {
        writeln!(out, "## {}: {}\n", escaped(&section.title), section.about)?;
        write_grid(&[&section.names[..], &section.ratings, &section.seats].concat(), out)?;
        for (label, text) in section.notes {
            writeln!(out, "- **{}:** {}", escaped(label), escaped(&text))?;
        }
        writeln!(out)?;
        if !section.opponents.is_empty() {
            write_grid(&[section.names, section.opponents].concat(), out)?;
        }
    }
    writeln!(out, "{LEGEND}")
}

fn write_grid(columns: &[Column], out: &mut dyn Write) -> io::Result<()> {
    let mut write_row = |cell: &dyn Fn(&Column) -> String| {
        writeln!(out, "| {} |", Vec::from_iter(columns.iter().map(cell)).join(" | "))
    };
    write_row(&|column| escaped(&column.header))?;
    write_row(&|column| if column.is_text { "---" } else { "--:" }.to_owned())?;
    for row in 0..columns[0].cells.len() {
        write_row(&|column| escaped(column.cells[row].trim_end()))?;
    }
    writeln!(out)
}

/// Escapes text for use inside a line.
fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in printable(text).chars() {
        match c {
            // Some renderers do not accept a backslash as the escape for these two.
            '<' => safe += "&lt;",
            '&' => safe += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => safe.extend(['\\', c]),
            _ => safe.push(c),
        }
    }
    safe
}
