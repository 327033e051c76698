//! A seat that a person plays at the terminal. It talks on stderr, so stdout stays the result.

use std::io::{self, Write};

use super::scoresheet::Scoresheet;
use crate::{draw, games::Viewer, seed::Seed, text::printable};

/// More legal moves than this are listed only when asked for.
const LISTED_MOVES: usize = 24;

/// A legal move, or `None` to resign, as the end of input also does.
pub(super) fn choose(sheet: &mut Scoresheet, seat: usize) -> Option<String> {
    converse(sheet, seat, &mut io::stderr()).ok().flatten()
}

fn converse(
    sheet: &mut Scoresheet,
    seat: usize,
    out: &mut impl Write,
) -> anyhow::Result<Option<String>> {
    let (mut view, mut legal) = (Vec::new(), Vec::new());
    sheet.position.write_view(Viewer::Seat(seat), &mut view);
    sheet.position.write_legal(&mut legal);
    let legal: Vec<String> = serde_json::from_slice(&legal)?;

    let told = sheet.tell(seat);
    writeln!(out)?;
    for ply in sheet.plies[told..].iter().filter(|ply| ply.seat != seat) {
        writeln!(out, "seat {} played {}", ply.seat, ply.text)?;
    }
    writeln!(out, "{}", draw::text(sheet.setup, &view)?.trim_end())?;
    match legal.len() {
        ..=LISTED_MOVES => writeln!(out, "legal: {}", legal.join(" "))?,
        count => writeln!(out, "{count} legal moves, such as {}; `?` lists them", legal[0])?,
    }
    let role =
        sheet.setup.kind().roles().get(seat).map(|role| format!(" ({role})")).unwrap_or_default();
    loop {
        write!(out, "seat {seat}{role}, your move or `resign`: ")?;
        let mut line = String::new();
        if io::stdin().read_line(&mut line)? == 0 {
            return Ok(None);
        }
        match line.trim().to_lowercase().as_str() {
            "resign" => return Ok(None),
            "" | "?" => writeln!(out, "{}", legal.join(" "))?,
            // Tried on a copy, since a person may try again.
            text => match sheet.position.imagine(seat, Seed::from(0)).play(text) {
                Ok(()) => return Ok(Some(text.to_owned())),
                Err(rule) => writeln!(out, "{}", printable(&rule.to_string()))?,
            },
        }
    }
}
