//! Writes the feedback for the author of one entry. It never names or quotes another entry.

use std::{
    io::{self, Write},
    path::Path,
};

use super::{Entry, history::Appearance};
use crate::{
    record::read_debug,
    standings::{Standing, Table},
    text::{count, printable, printable_lines},
};

/// At most this much is shown of the end of one match's debug output.
const EXCERPT_BYTES: usize = 4096;

const LEGEND: &str = "
The expected score is the share of the points that this entry should take from the other bots, over
all seats. Elo measures strength with the advantage of the seats taken out.";

pub(super) fn write(
    entry: &Entry,
    tables: &[Table],
    dir: &Path,
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "Feedback for {}\n", printable(entry.name))?;
    if let Some(reason) = entry.set_aside {
        return writeln!(out, "This entry could not play:\n{}", indented(reason));
    }

    writeln!(out, "Results")?;
    for (table, row) in tables.iter().zip(&entry.rows) {
        let result = row.map_or_else(|| "no matches".to_owned(), |row| result(row, table));
        writeln!(out, "    {}: {result}", printable(&table.title))?;
    }
    writeln!(out, "{LEGEND}")?;
    for (game, accuracy) in &entry.accuracies {
        writeln!(out, "\nMistakes in {}\n{}", printable(game), indented(&accuracy.summary()))?;
        for mistake in &accuracy.worst {
            writeln!(out, "    {}", printable(&mistake.describe()))?;
        }
    }
    if entry.history.faults.is_empty() {
        writeln!(out, "\nNo forfeits.")?;
    }
    for ((game, kind), fault) in &entry.history.faults {
        let forfeits = count(fault.count, "forfeit", "forfeits");
        let when = fault.forfeit.ply.map_or("the start".to_owned(), |ply| format!("ply {ply}"));
        let Appearance { id, seat, .. } = &fault.appearance;
        let example = format!("for example at {when} of match {id}, seat {seat}");
        writeln!(out, "\n{forfeits} in {game} by {kind}, {example}:")?;
        // The later lines of a detail quote the debug output, which is shown at greater length.
        let detail = &fault.forfeit.detail;
        let debug = excerpt(dir, &fault.appearance);
        match (&debug, detail.split_once("\nits output ends:")) {
            (Some(_), Some((cause, _))) => writeln!(out, "{}", indented(cause))?,
            _ => writeln!(out, "{}", indented(detail))?,
        }
        if let Some(debug) = debug {
            writeln!(out, "Debug output:\n{debug}")?;
        }
    }
    for (game, appearance @ Appearance { id, seat, .. }) in &entry.history.printed {
        if let Some(debug) = excerpt(dir, appearance) {
            writeln!(out, "\nDebug output in {game}, from match {id}, seat {seat}:\n{debug}")?;
        }
    }
    Ok(())
}

fn result(row: &Standing, table: &Table) -> String {
    let Standing { rank, interval, wins, draws, losses, .. } = row;
    let bots = table.bots.iter().filter(|bot| bot.pool == row.pool).count();
    let expected =
        row.expected_score.map(|score| format!("expected score {:.0}%, ", 100.0 * score));
    format!(
        "rank {rank} of {bots}; won {wins}, drew {draws}, lost {losses}\n        \
         {}Elo {} (95% interval: {interval})",
        expected.unwrap_or_default(),
        row.elo.round() as i64
    )
}

fn excerpt(dir: &Path, appearance: &Appearance) -> Option<String> {
    let text = read_debug(dir, &appearance.id, appearance.seat)?;
    let start = text.ceil_char_boundary(text.len().saturating_sub(EXCERPT_BYTES));
    let mark = if start > 0 { "…" } else { "" };
    Some(indented(&format!("{mark}{}", &text[start..])))
}

fn indented(text: &str) -> String {
    format!("    {}", printable_lines(text).replace('\n', "\n    "))
}
