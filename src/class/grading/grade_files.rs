//! Writes the grades in the forms that Moodle, Canvas and Blackboard import.

use std::{fs, io};

use anyhow::{Context, Result};

use super::{
    Grades,
    grade::{rounded, total},
};
use crate::{
    record::replace_file,
    spreadsheet::{Cell, csv},
    text::listed,
    tournament::{CourseSystem, Grading, Student},
};

/// The form of one system's file.
struct Form {
    system: CourseSystem,
    /// Returns the rows that come before the students.
    heading: fn(&Grading) -> Vec<Vec<Cell>>,
    /// Returns the cells before the grade, or `None` if the system could not tell who this is. It
    /// is given the student's id in that system, or "" if the download was from another.
    identify: fn(&Student, &str) -> Option<Vec<Cell>>,
}

const FORMS: [Form; 3] = [
    // The grading worksheet needs `Identifier` and the last two columns, by these names. The
    // gradebook's import lets the teacher choose between the id and the address.
    Form {
        system: CourseSystem::Moodle,
        heading: |_| {
            vec![texts(&[
                "Identifier",
                "Full name",
                "ID number",
                "Email address",
                "Last modified (grade)",
                "Grade",
            ])]
        },
        identify: |Student { name, id, email, .. }, number| {
            let participant =
                if number.is_empty() { String::new() } else { format!("Participant {number}") };
            any(&[number, id, email]).then(|| texts(&[&participant, name, id, email, ""]))
        },
    },
    // Canvas wants these five columns in this order, and finds a student by any of the three ids.
    Form {
        system: CourseSystem::Canvas,
        heading: |grading| {
            let points = [
                texts(&["    Points Possible", "", "", "", ""]),
                vec![Cell::bare(rounded(grading.full_points()))],
            ];
            vec![
                texts(&[
                    "Student",
                    "ID",
                    "SIS User ID",
                    "SIS Login ID",
                    "Section",
                    &grading.assignment,
                ]),
                points.concat(),
            ]
        },
        identify: |Student { name, id, login, .. }, number| {
            any(&[number, id, login]).then(|| texts(&[name, number, id, login, ""]))
        },
    },
    Form {
        system: CourseSystem::Blackboard,
        heading: |grading| vec![texts(&["Username", &grading.assignment])],
        identify: |Student { id, login, .. }, _| {
            any(&[login, id]).then(|| texts(&[if login.is_empty() { id } else { login }]))
        },
    },
];

/// A student without a grade is left out, so that an import changes nothing for them. A file that
/// would have no student is removed, since an older one could be imported by mistake.
pub(super) fn write(grades: &Grades) -> Result<()> {
    let source = grades.manifest.state.class.as_ref().and_then(|class| class.system);
    let graded = grades
        .rows
        .iter()
        .filter_map(|row| Some((row.student?, total(&grades.entries[row.entry].marks)?)));
    let (graded, mut written) = (Vec::from_iter(graded), Vec::new());
    for Form { system, heading, identify } in FORMS {
        let (mut rows, mut unknown, is_source) = (Vec::new(), Vec::new(), source == Some(system));
        for (student, grade) in &graded {
            // Where no system gives ids, the folders may be named after the students' usernames.
            let has_only_folder = source.is_none()
                && student.best_id() == student.system_id
                && student.login.is_empty();
            let by_folder = has_only_folder
                .then(|| Student { login: student.system_id.clone(), ..(*student).clone() });
            let student = by_folder.as_ref().unwrap_or(student);
            match identify(student, if is_source { &student.system_id } else { "" }) {
                Some(cells) => rows.push([cells, vec![Cell::bare(grade)]].concat()),
                None => unknown.push(student.name.clone()),
            }
        }
        let name = format!("grades-{}.csv", system.to_string().to_lowercase());
        let path = grades.dir.join(&name);
        let Some(grading) =
            grades.manifest.settings.plan.grading.as_ref().filter(|_| !rows.is_empty())
        else {
            match fs::remove_file(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                removed => removed.with_context(|| format!("cannot remove {}", path.display()))?,
            }
            continue;
        };
        replace_file(&path, csv(&[heading(grading), rows].concat()))?;
        let is_wanted = is_source || FORMS.iter().all(|form| source != Some(form.system));
        if is_wanted && !unknown.is_empty() {
            tracing::warn!(
                "{name} leaves out {}, for lack of an id; add it to the roster",
                listed(unknown)
            );
        }
        written.extend(is_wanted.then_some(name));
    }
    let unnumbered = graded
        .iter()
        .filter(|(it, _)| source == Some(CourseSystem::Moodle) && it.system_id.is_empty());
    let unnumbered = listed(unnumbered.map(|(student, _)| student.name.clone()));
    if !unnumbered.is_empty() {
        tracing::warn!(
            "as a worksheet, grades-moodle.csv gives no grade to {unnumbered}, who have no \
             participant number; use Moodle's own worksheet as the roster, or the gradebook's import"
        );
    }
    match (written.is_empty(), graded.is_empty()) {
        (false, _) => tracing::info!("the grades to import are in {}", listed(written)),
        (true, false) => {
            tracing::warn!("there is no file of grades to import, for lack of ids; add a `roster`")
        }
        (true, true) => {}
    }
    Ok(())
}

fn texts(texts: &[&str]) -> Vec<Cell> {
    texts.iter().map(|text| Cell::text(text)).collect()
}

fn any(ids: &[&str]) -> bool {
    ids.iter().any(|id| !id.is_empty())
}
