//! Writes the gradebook, a CSV file with a row for each entry.

use std::io::{self, Write};

use super::Entry;
use crate::{
    spreadsheet::{Cell, Sheet},
    standings::{Standing, Table},
};

const HEADER: &str =
    "name,status,rank,elo,error,score,matches,wins,draws,losses,forfeits,problem,feedback";

/// These come after the columns for each game, so that older scripts find every column in its place.
const LAST_COLUMNS: &str = ",expected_score,elo_low,elo_high";

pub(super) fn write(entries: &[Entry], tables: &[Table], out: &mut dyn Write) -> io::Result<()> {
    // With a single table, its columns would only repeat the first ones.
    let tables = if tables.len() > 1 { tables } else { &[] };
    let mut header = HEADER.to_owned();
    for table in tables {
        let title = table.title.replace(',', ";");
        header += &format!(",{title} elo,{title} score");
    }
    let mut sheet = Sheet::new(out, &(header + LAST_COLUMNS))?;
    for entry in entries {
        let by_table = entry.rows.iter().take(tables.len());
        let by_table = by_table.flat_map(|row| [row.map(|r| r.elo), row.map(|r| r.score)]);
        let limits = with_interval(entry).map(|row| [row.interval.elo_low, row.interval.elo_high]);
        let expected_score = entry.overall.and_then(|row| row.expected_score);
        let numbers = by_table.chain([expected_score]).chain(limits.unwrap_or_default());
        sheet.row(&[cells(entry), numbers.map(Cell::optional).collect()].concat())?;
    }
    Ok(())
}

/// Returns the entry's overall row, unless it is the zero of the scale and so has no real interval.
fn with_interval<'a>(entry: &Entry<'a>) -> Option<&'a Standing> {
    entry.overall.filter(|row| !row.interval.is_zero_of_scale)
}

fn cells(entry: &Entry) -> Vec<Cell> {
    let total = |part: fn(&Standing) -> u64| entry.rows.iter().flatten().map(|row| part(row)).sum();
    let matches: u64 = total(|row| row.matches);
    let status = match (entry.set_aside, matches) {
        (Some(_), _) => "set aside",
        (None, 0) => "no matches",
        (None, _) => "played",
    };
    let problem = entry.set_aside.or(entry.history.main_fault().map(|forfeit| &*forfeit.detail));
    vec![
        Cell::text(entry.name),
        Cell::text(status),
        Cell::optional(entry.overall.map(|row| row.rank)),
        Cell::optional(entry.overall.map(|row| row.elo)),
        Cell::optional(with_interval(entry).map(|row| row.error)),
        Cell::optional(entry.overall.map(|row| row.score)),
        Cell::bare(matches),
        Cell::bare(total(|row| row.wins)),
        Cell::bare(total(|row| row.draws)),
        Cell::bare(total(|row| row.losses)),
        Cell::bare(total(|row| row.forfeits)),
        Cell::text(problem.and_then(|text| text.lines().next()).unwrap_or_default()),
        Cell::text(&entry.feedback_file),
    ]
}
