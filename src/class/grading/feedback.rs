//! Puts together the feedback for one student, and writes it as text. It never names or quotes
//! another entry.

use std::{
    collections::HashSet,
    fmt,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::{
    Entry, Grades, Loss, Row, Status,
    grade::{Mark, rounded, total},
    history::Appearance,
    places::Place,
};
use crate::{
    analysis::Accuracies,
    class::advice::{fix_for_entry, fix_for_forfeit},
    file_system::is_same_file,
    record::read_debug,
    standings::{Standing, Table},
    text::{count, printable, printable_lines},
};

/// At most this much is shown of the end of one match's debug output.
const EXCERPT_BYTES: usize = 4096;

/// The text begins with this, and so does the title of the page.
const TITLE_START: &str = "Feedback for ";

const LEGEND: &str = "\
The expected score is the share of the points that this entry should take from the other bots, over
all seats. Elo measures strength with the advantage of the seats taken out.";

/// What one student is told. All of its text is safe to print.
pub(crate) struct Feedback<'a> {
    pub title: String,
    /// This says under which name the entry played, if that is not in the title.
    pub subtitle: Option<String>,
    /// This reads like "70 of 100".
    pub grade: Option<String>,
    pub marks: &'a [Mark],
    pub sections: Vec<Section>,
    pub losses: &'a [Loss],
}

#[derive(Default)]
pub(crate) struct Section {
    pub heading: String,
    pub lines: Vec<String>,
    /// The bot or its build printed this.
    pub output: Option<String>,
    pub fix: Option<String>,
    pub legend: Option<&'static str>,
}

impl Section {
    fn new(heading: &str, lines: impl IntoIterator<Item = String>) -> Self {
        let lines = lines.into_iter().map(|line| printable_lines(&line)).collect();
        Self { heading: printable(heading), lines, ..Self::default() }
    }
}

impl<'a> Feedback<'a> {
    pub(super) fn new(grades: &'a Grades, row: &Row, accuracies: &Accuracies) -> Self {
        let entry = &grades.entries[row.entry];
        let student = row.student.map(ToString::to_string).filter(|name| name != entry.name);
        let played_as = student.as_ref().filter(|_| entry.status != Status::NoSubmission);
        let full_points = rounded(entry.marks.iter().map(|mark| mark.full_points).sum());
        let sections = match (entry.status, entry.set_aside) {
            (Status::NoSubmission, _) => vec![Section::new("Nothing was handed in.", [])],
            (_, Some(reason)) => vec![set_aside(reason)],
            _ => [
                vec![results(entry, grades)],
                mistakes(entry, accuracies),
                faults(entry, grades.dir),
            ]
            .into_iter()
            .flatten()
            .collect(),
        };
        Self {
            title: printable(&format!("{TITLE_START}{}", student.as_deref().unwrap_or(entry.name))),
            subtitle: played_as
                .map(|_| printable(&format!("In the league, this entry is {}.", entry.name))),
            grade: total(&entry.marks).map(|points| format!("{points} of {full_points}")),
            marks: &entry.marks,
            sections,
            losses: &entry.history.losses,
        }
    }
}

impl fmt::Display for Feedback<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let indented = |text: &str| format!("    {}", text.replace('\n', "\n    "));
        writeln!(f, "{}", self.title)?;
        self.subtitle.iter().try_for_each(|subtitle| writeln!(f, "{subtitle}"))?;
        if !self.marks.is_empty() {
            writeln!(f, "\nGrade: {}", self.grade.as_deref().unwrap_or("not yet known"))?;
        }
        for Mark { goal, result, points, full_points, .. } in self.marks {
            let points = points.map_or("?".into(), |points| points.to_string());
            writeln!(f, "    {points} of {full_points} for {}: {result}", printable(goal))?;
        }
        for Section { heading, lines, output, fix, legend } in &self.sections {
            writeln!(f, "\n{heading}")?;
            lines.iter().try_for_each(|line| writeln!(f, "{}", indented(line)))?;
            let label = if lines.is_empty() { "" } else { "Its output:\n" };
            output.iter().try_for_each(|output| writeln!(f, "{label}{}", indented(output)))?;
            fix.iter().try_for_each(|fix| writeln!(f, "Fix: {fix}"))?;
            legend.iter().try_for_each(|legend| writeln!(f, "\n{legend}"))?;
        }
        Ok(())
    }
}

fn set_aside(reason: &str) -> Section {
    let (cause, output) =
        reason.split_once('\n').map_or((reason, None), |(it, rest)| (it, Some(rest)));
    Section {
        output: output.map(printable_lines),
        fix: fix_for_entry(reason).map(|fix| printable(&fix)),
        ..Section::new("This entry could not play:", [cause.into()])
    }
}

fn results(entry: &Entry, grades: &Grades) -> Section {
    let line = |(table, row): (&Table, &Option<_>)| {
        let result = row.map_or_else(|| "no matches".to_owned(), |row| result(entry, row));
        format!("{}: {result}", printable(&table.title))
    };
    let placings = grades.standings.placings.iter().filter_map(|event| {
        let place = event.bots.iter().find(|bot| bot.name == entry.version)?.place;
        Some(format!(
            "{}: place {place} of {} in the {}",
            printable(&event.title),
            event.bots.len(),
            event.format
        ))
    });
    let file = entry.file.map(|file| {
        printable(&file.doubt().map_or(format!("The bot is {}.", file.path), |it| it + "."))
    });
    let lines = file
        .into_iter()
        .chain(placings)
        .chain(grades.standings.tables.iter().zip(&entry.rows).map(line));
    Section { legend: Some(LEGEND), ..Section::new("Results", lines) }
}

fn result(entry: &Entry, (row, Place { place, of, .. }): (&Standing, Place)) -> String {
    let [wins, draws, losses] = entry.outcomes(row);
    let outcome = match entry.never_moved() {
        true => format!("it never made a move, in {}", count(row.matches, "match", "matches")),
        false => format!("rank {place} of {of}; won {wins}, drew {draws}, lost {losses}"),
    };
    let has_limit =
        row.interval.elo_low.or(row.interval.elo_high).is_some() && !row.interval.is_zero_of_scale;
    let interval = has_limit.then(|| format!(" (95% interval: {})", row.interval));
    let expected =
        row.expected_score.map(|score| format!("expected score {:.0}%, ", 100.0 * score));
    format!(
        "{outcome}\n    {}Elo {}{}",
        expected.unwrap_or_default(),
        row.elo.round() as i64,
        interval.unwrap_or_default()
    )
}

fn mistakes(entry: &Entry, accuracies: &Accuracies) -> Vec<Section> {
    let sections = accuracies.of(entry.version).into_iter().map(|(game, accuracy)| {
        let worst = accuracy.worst.iter().map(|mistake| printable(&mistake.describe()));
        Section::new(&format!("Mistakes in {game}"), [accuracy.summary()].into_iter().chain(worst))
    });
    sections.collect()
}

/// Shows one example of each kind of forfeit in each game, and the output of one other match.
fn faults(entry: &Entry, dir: &Path) -> Vec<Section> {
    let mut sections =
        Vec::from_iter(entry.history.faults.is_empty().then(|| Section::new("No forfeits.", [])));
    for ((game, kind), fault) in &entry.history.faults {
        let forfeits = count(fault.count, "forfeit", "forfeits");
        let when = fault.forfeit.ply.map_or("the start".to_owned(), |ply| format!("ply {ply}"));
        let Appearance { id, seat, .. } = &fault.appearance;
        let heading = format!(
            "{forfeits} in {game} by {kind}, for example at {when} of match {id}, seat {seat}:"
        );
        // The later lines of a detail quote the debug output, which is shown at greater length.
        let (detail, output) = (&*fault.forfeit.detail, excerpt(dir, &fault.appearance));
        let quoted = detail.split_once("\nits output ends:\n");
        sections.push(Section {
            output: output.or(quoted.map(|(_, end)| printable_lines(end))),
            fix: Some(printable(&fix_for_forfeit(&fault.forfeit))),
            ..Section::new(&heading, [quoted.map_or(detail, |(cause, _)| cause).into()])
        });
    }
    for (game, appearance @ Appearance { id, seat, .. }) in &entry.history.printed {
        let heading = format!("Debug output in {game}, from match {id}, seat {seat}:");
        let output = excerpt(dir, appearance);
        sections.extend(output.is_some().then(|| Section { output, ..Section::new(&heading, []) }));
    }
    sections
}

fn excerpt(dir: &Path, appearance: &Appearance) -> Option<String> {
    let text = read_debug(dir, &appearance.id, appearance.seat)?;
    let start = text.ceil_char_boundary(text.len().saturating_sub(EXCERPT_BYTES));
    let mark = if start > 0 { "…" } else { "" };
    Some(printable_lines(&format!("{mark}{}", &text[start..])))
}

/// Removes the feedback of those who are no longer in the class. The teacher's own files stay.
pub(super) fn remove_others(folder: &Path, current: &HashSet<PathBuf>) -> Result<()> {
    let is_feedback = |path: &Path| {
        let mut start = Vec::new();
        let _ = File::open(path).and_then(|file| file.take(1024).read_to_end(&mut start));
        let start = String::from_utf8_lossy(&start);
        match path.extension().and_then(|ending| ending.to_str()) {
            Some("txt") => start.starts_with(TITLE_START),
            Some("html") => start.contains(&format!("<title>{TITLE_START}")),
            _ => false,
        }
    };
    for item in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let path = item?.path();
        // A file system may spell a name in another case, or with other accents, than it was given.
        if !current.contains(&path)
            && is_feedback(&path)
            && !current.iter().any(|it| is_same_file(it, &path))
        {
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
    }
    Ok(())
}
