//! Writes the gradebook, which has a row for each student, as a CSV file and as a workbook.

use anyhow::Result;

use super::{Entry, FEEDBACK_FOLDER, Grades, Row, grade::total};
use crate::{
    record::replace_file,
    spreadsheet::{Cell, csv, workbook},
    standings::{Standing, Table},
    tournament::Student,
};

pub(super) const CSV_FILE: &str = "gradebook.csv";

const FIRST_COLUMNS: &str =
    "name,status,rank,elo,error,score,matches,wins,draws,losses,forfeits,problem,feedback";

/// These come after the columns for each game, so that older scripts find every column in its place.
const LAST_COLUMNS: &str =
    "expected_score,elo_low,elo_high,id,student,place,page,grade,flags,alike";

pub(super) fn write(grades: &Grades) -> Result<()> {
    // With a single table, its columns would only repeat the first ones.
    let tables = Some(&grades.standings.tables[..]).filter(|all| all.len() > 1).unwrap_or_default();
    let of_table = |table: &Table| {
        ["elo", "score"].map(|it| format!("{} {it}", table.title.replace(',', ";")))
    };
    let marks = grades.entries.iter().take(1).flat_map(|entry| &entry.marks);
    let heading = (FIRST_COLUMNS.split(',').map(String::from))
        .chain(tables.iter().flat_map(of_table))
        .chain(LAST_COLUMNS.split(',').map(String::from))
        .chain(marks.map(|mark| format!("points for {}", mark.goal)));
    let mut rows = vec![Vec::from_iter(heading.map(|name| Cell::label(&name)))];
    for row in &grades.rows {
        let entry = &grades.entries[row.entry];
        let by_table = (0..tables.len()).map(|table| Some(entry.rows.get(table).copied()??.0));
        let by_table =
            by_table.flat_map(|row| [row.map(|it| it.elo), row.map(|it| entry.score(it))]);
        let by_table = by_table.map(Cell::optional).collect();
        rows.push([first_cells(entry, row), by_table, last_cells(grades, entry, row)].concat());
    }
    let path = grades.dir.join("gradebook.xlsx");
    replace_file(&grades.dir.join(CSV_FILE), csv(&rows))?;
    replace_file(&path, workbook(&rows)?)?;
    tracing::info!("the gradebook is {}", path.display());
    Ok(())
}

/// Returns the entry's overall row, unless it is the zero of the scale and so has no real interval.
fn with_interval<'a>(entry: &Entry<'a>) -> Option<&'a Standing> {
    entry.overall.filter(|row| !row.interval.is_zero_of_scale)
}

fn first_cells(entry: &Entry, row: &Row) -> Vec<Cell> {
    let outcomes = || entry.rows.iter().flatten().map(|(row, _)| entry.outcomes(row));
    let [wins, draws, losses] = [0, 1, 2].map(|kind| outcomes().map(|it| it[kind]).sum::<u64>());
    vec![
        Cell::label(entry.name),
        Cell::label(&entry.status.to_string()),
        Cell::optional(entry.rank.map(|rank| rank.place)),
        Cell::optional(entry.overall.map(|row| row.elo)),
        Cell::optional(with_interval(entry).map(|row| row.error)),
        Cell::optional(entry.overall.map(|row| entry.score(row))),
        Cell::bare(entry.total(|row| row.matches)),
        Cell::bare(wins),
        Cell::bare(draws),
        Cell::bare(losses),
        Cell::bare(entry.total(|row| row.forfeits)),
        Cell::text(&entry.problem()),
        Cell::text(&format!("{FEEDBACK_FOLDER}/{}.txt", row.file_stem)),
    ]
}

fn last_cells(grades: &Grades, entry: &Entry, row: &Row) -> Vec<Cell> {
    let cells = [
        Cell::optional(entry.overall.and_then(|row| row.expected_score)),
        Cell::optional(with_interval(entry).and_then(|row| row.interval.elo_low)),
        Cell::optional(with_interval(entry).and_then(|row| row.interval.elo_high)),
        Cell::text(row.student.map_or("", Student::best_id)),
        Cell::text(row.student.map_or("", |student| &student.name)),
        Cell::optional(entry.place.map(|place| place.place)),
        Cell::text(&format!("{FEEDBACK_FOLDER}/{}.html", row.file_stem)),
        Cell::optional(total(&entry.marks)),
        Cell::text(&grades.flags(row).join(" | ")),
        Cell::optional(entry.alike),
    ];
    cells.into_iter().chain(entry.marks.iter().map(|mark| Cell::optional(mark.points))).collect()
}
