//! Reads the roster, a CSV file as a spreadsheet or a course system saved it.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, Result, bail, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};
use unicode_normalization::UnicodeNormalization;

use super::lookup::letters;
use crate::{
    input,
    tournament::{CourseSystem, Student},
};

const SEPARATORS: [u8; 4] = *b",;\t|";

/// People write these for a student who has no team or no alias.
const BLANKS: [&str; 9] = ["-", "--", "–", "—", "?", "none", "n/a", "#n/a", "solo"];

/// The heading may follow this many rows with a title or notes.
const MAX_ROWS_BEFORE_HEADING: usize = 10;

#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::class) struct RosterRow {
    pub student: Student,
    /// The ways to type one team's name all give the same text here.
    pub team: String,
    /// Moodle names a group's hand-in after this, which is its `Group` or else the team.
    pub group: String,
    pub alias: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Id,
    SystemId,
    Login,
    Email,
    Name,
    FirstName,
    LastName,
    Team,
    Group,
    Alias,
}

impl Column {
    /// Returns its headings, as [`letters`] writes them. An earlier one wins over a later one.
    fn headings(self, system: Option<CourseSystem>) -> &'static [&'static str] {
        match self {
            Self::Id => {
                &["sisuserid", "idnumber", "studentid", "studentnumber", "sid", "id", "identifier"]
            }
            Self::SystemId if system == Some(CourseSystem::GithubClassroom) => {
                &["downloadid", "githubusername", "githublogin", "github"]
            }
            Self::SystemId => &["downloadid"],
            Self::Login => &["username", "login", "sisloginid"],
            Self::Email => &["email", "emailaddress", "mail"],
            Self::Name => &["name", "fullname", "studentname", "student"],
            Self::FirstName => &["firstname", "givenname"],
            Self::LastName => &["lastname", "surname", "familyname"],
            Self::Team => &["team"],
            Self::Group => &["group", "team"],
            Self::Alias => &["alias"],
        }
    }
}

struct Heading {
    /// These are the names of the columns, as [`letters`] writes them.
    names: Vec<String>,
    /// The download is from this system.
    system: Option<CourseSystem>,
}

impl Heading {
    fn place(&self, column: Column) -> Option<usize> {
        let find = |name: &&str| self.names.iter().position(|heading| heading == name);
        // In Canvas's own export, `ID` is the number in the download's file names.
        let canvas = find(&"sisuserid")
            .and(find(&"id"))
            .filter(|_| (column, self.system) == (Column::SystemId, Some(CourseSystem::Canvas)));
        column.headings(self.system).iter().find_map(find).or(canvas)
    }

    fn known_columns(&self) -> usize {
        use Column::{Email, Id, LastName, Login, Name, SystemId};
        [Id, SystemId, Login, Email, Name, LastName]
            .into_iter()
            .filter_map(|it| self.place(it))
            .count()
    }

    fn row(&self, record: &StringRecord) -> RosterRow {
        let cell = |column| {
            let text = self.place(column).and_then(|at| record.get(at)).unwrap_or_default();
            // Teachers write `'007` or `="007"` to make a spreadsheet keep the zeros.
            let text = text.strip_prefix("=\"").and_then(|it| it.strip_suffix('"')).unwrap_or(text);
            let text = text.strip_prefix('\'').filter(|_| column == Column::Id).unwrap_or(text);
            Vec::from_iter(text.split_whitespace()).join(" ")
        };
        let mut student = Student {
            name: cell(Column::Name),
            id: cell(Column::Id),
            system_id: cell(Column::SystemId),
            login: cell(Column::Login),
            email: cell(Column::Email),
            is_unlisted: false,
        };
        if student.name.is_empty() {
            student.name =
                format!("{} {}", cell(Column::FirstName), cell(Column::LastName)).trim().into();
        }
        // Moodle's grading worksheet has `Participant 123456` as the identifier.
        if let Some(number) = self.names.iter().zip(record).find_map(participant_number) {
            student.system_id = number.into();
            student.id.retain(|_| {
                self.place(Column::Id).is_some_and(|at| self.names[at] != "identifier")
            });
        }
        let given = |column| {
            Some(cell(column))
                .filter(|it| !BLANKS.contains(&&*it.to_lowercase()))
                .unwrap_or_default()
        };
        RosterRow {
            student,
            team: given(Column::Team)
                .nfkc()
                .collect::<String>()
                .to_lowercase()
                .trim_end_matches('.')
                .into(),
            group: given(Column::Group),
            alias: given(Column::Alias),
        }
    }
}

fn participant_number<'a>((heading, cell): (&String, &'a str)) -> Option<&'a str> {
    cell.strip_prefix("Participant ").filter(|_| heading == "identifier")
}

pub(in crate::class) fn read_roster(
    path: &Path,
    system: Option<CourseSystem>,
) -> Result<Vec<RosterRow>> {
    let is_workbook = path
        .extension()
        .is_some_and(|it| ["xlsx", "xls", "ods", "numbers"].iter().any(|end| it == *end));
    ensure!(!is_workbook, "{} is a workbook; save it as CSV UTF-8", path.display());
    parse(&input::read(path)?, system)
        .with_context(|| format!("cannot use the roster {}", path.display()))
}

fn parse(text: &str, system: Option<CourseSystem>) -> Result<Vec<RosterRow>> {
    let tables =
        SEPARATORS.iter().rev().filter_map(|&separator| with_heading(text, separator, system));
    let Some((heading, records)) = tables.max_by_key(|(heading, _)| heading.known_columns()) else {
        bail!(
            "its first row must name the columns, and one of them must be `id`, `name`, `username` or `email`"
        );
    };
    let (mut rows, mut lines) = (Vec::new(), HashMap::new());
    for (line, record) in records {
        // Such a cell runs to the end of the file, and would swallow the students after it.
        let is_unclosed =
            record.iter().any(|cell| cell.contains('\n') && text.trim_end().ends_with(cell));
        ensure!(!is_unclosed, "line {line} has a quote that is not closed");
        let is_too_long = record.iter().skip(heading.names.len()).any(|cell| !cell.is_empty());
        ensure!(
            !is_too_long,
            "line {line} has more cells than the heading; put a name with a comma in quotes"
        );
        let mut row = heading.row(&record);
        let id = row.student.best_id().to_owned();
        // Canvas's export has a row for the points, and Excel may have saved empty rows.
        if letters(&id).is_empty() && ["", "pointspossible"].contains(&&*letters(&row.student.name))
        {
            continue;
        }
        let is_rounded = id.contains("E+") && id.replace(',', ".").parse::<f64>().is_ok();
        ensure!(
            !is_rounded,
            "line {line}: a spreadsheet has rounded the id to {id}; format that column as text"
        );
        if let Some(first) = lines.insert(id.clone(), line).filter(|_| !id.is_empty()) {
            bail!("lines {first} and {line} both have the id {id}");
        }
        if row.student.name.is_empty() {
            row.student.name = id;
        }
        rows.push(row);
    }
    ensure!(!rows.is_empty(), "it lists no student");
    Ok(rows)
}

/// Splits `text` at `separator`. Returns the heading, and the rows after it with their line numbers.
fn with_heading(
    text: &str,
    separator: u8,
    system: Option<CourseSystem>,
) -> Option<(Heading, Vec<(u64, StringRecord)>)> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
    let mut records = reader.from_reader(text.as_bytes()).into_records().flatten();
    let as_heading =
        |record: StringRecord| Heading { names: record.iter().map(letters).collect(), system };
    let heading = records
        .by_ref()
        .take(MAX_ROWS_BEFORE_HEADING)
        .map(as_heading)
        .find(|it| it.known_columns() > 0)?;
    let numbered = |record: StringRecord| (record.position().map_or(0, |at| at.line()), record);
    Some((heading, records.map(numbered).collect()))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn a_roster_reads_back(
            names in proptest::collection::vec("[A-Zé][a-z,;\"'ñ]{0,5}( [A-Z][a-z]{1,4})?", 1..5),
            separator in proptest::sample::select(&SEPARATORS[..]), has_crlf: bool,
        ) {
            let ending = if has_crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') };
            let mut writer = csv::WriterBuilder::new().delimiter(separator).terminator(ending).from_writer(Vec::new());
            writer.write_record(["Notes", "Student ID", " Full name"]).unwrap();
            for (number, name) in names.iter().enumerate() {
                writer.write_record(["a\nb", &format!("00{number}"), name]).unwrap();
            }
            writer.write_record(["", "", ""]).unwrap();
            let rows = parse(&String::from_utf8(writer.into_inner().unwrap()).unwrap(), None).unwrap();
            prop_assert_eq!(Vec::from_iter(rows.iter().map(|row| row.student.name.clone())), names);
            prop_assert_eq!(&rows[0].student.id, "000");
        }
    }
}
