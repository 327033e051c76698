//! Finds the students of a download on the roster: by an id if there is one, and otherwise by name.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, bail, ensure};
use unicode_normalization::UnicodeNormalization;

use super::roster_file::RosterRow;
use crate::{class::download::HandIn, text::listed, tournament::Student};

/// Each key leads to the numbers of the roster's rows that have it.
#[derive(Default)]
struct Index(HashMap<String, BTreeSet<usize>>);

impl Index {
    fn of(rows: &[RosterRow], keys: impl Fn(&Student) -> Vec<String>) -> Self {
        let mut index = Self::default();
        for (number, row) in rows.iter().enumerate() {
            for key in keys(&row.student).into_iter().filter(|key| !key.is_empty()) {
                index.0.entry(key).or_default().insert(number);
            }
        }
        index
    }

    fn find(&self, keys: Vec<String>) -> BTreeSet<usize> {
        keys.iter().filter_map(|key| self.0.get(key)).flatten().copied().collect()
    }
}

/// What the roster adds to a download.
pub(in crate::class) struct Enrolment {
    /// Each hand-in comes with the alias that the roster gives it, or with "". A team has one.
    pub hand_ins: Vec<(HandIn, String)>,
    /// The members of a team may each have handed something in. This has the later hand-ins.
    pub teammates: Vec<HandIn>,
    pub absent: Vec<Student>,
}

/// Completes the students of the hand-ins from the roster, and joins those of a team.
pub(in crate::class) fn apply_roster(
    hand_ins: Vec<HandIn>,
    rows: &[RosterRow],
) -> Result<Enrolment> {
    let (by_id, by_name) = (Index::of(rows, ids), Index::of(rows, |it| name_orders(&it.name)));
    let (mut students, mut found) = (vec![None::<Student>; rows.len()], Vec::new());
    for hand_in in hand_ins {
        let mut own_rows = Vec::new();
        for student in &hand_in.students {
            let row = find_row(student, rows, &by_id, &by_name)?;
            if let Some(row) = row {
                let listed = &rows[row].student;
                if let Some(other) = students[row].replace(completed(student, listed)) {
                    bail!(
                        "two hand-ins fit {listed} on the roster: those of {other} and {student}; {FIX}"
                    );
                }
            }
            own_rows.push(row);
        }
        found.push((hand_in, own_rows));
    }

    let mut teams = HashMap::<_, Vec<usize>>::new();
    for (number, row) in rows.iter().enumerate().filter(|(_, row)| !row.team.is_empty()) {
        teams.entry(&row.team).or_default().push(number);
    }
    let student = |row: usize| students[row].clone().unwrap_or_else(|| rows[row].student.clone());
    let (mut enrolment, mut seen) = (
        Enrolment { hand_ins: Vec::new(), teammates: Vec::new(), absent: Vec::new() },
        BTreeSet::new(),
    );
    for (mut hand_in, own_rows) in found {
        let unlisted = hand_in.students.iter().zip(&own_rows).filter(|(_, row)| row.is_none());
        let unlisted = Vec::from_iter(
            unlisted.map(|(it, _)| Student { is_unlisted: !rows.is_empty(), ..it.clone() }),
        );
        let mut members = BTreeSet::from_iter(own_rows.into_iter().flatten());
        let own_teams = BTreeSet::from_iter(
            members.iter().map(|&row| &rows[row].team).filter(|team| !team.is_empty()),
        );
        ensure!(
            own_teams.len() < 2,
            "the hand-in of {} is from members of two teams",
            hand_in.students[0]
        );
        if let Some(team) = own_teams.first() {
            members.extend(&teams[team]);
            hand_in.key = format!("team {team}");
        }
        hand_in.students = members.iter().map(|&row| student(row)).chain(unlisted).collect();
        let aliases =
            members.iter().map(|&row| rows[row].alias.clone()).filter(|it| !it.is_empty());
        let alias = aliases.into_iter().next().unwrap_or_default();
        if members.iter().any(|row| seen.contains(row)) {
            enrolment.teammates.push(hand_in);
        } else {
            enrolment.hand_ins.push((hand_in, alias));
        }
        seen.extend(members);
    }
    enrolment.absent = (0..rows.len()).filter(|row| !seen.contains(row)).map(student).collect();
    let all = enrolment.hand_ins.iter().flat_map(|(hand_in, _)| &hand_in.students);
    let unlisted = listed(all.filter(|student| student.is_unlisted).map(Student::to_string));
    if !unlisted.is_empty() {
        tracing::warn!("the roster does not list {unlisted}; if it spells them otherwise, {FIX}");
    }
    Ok(enrolment)
}

const FIX: &str = "give the roster a column `download id` with the id that the download has";

fn find_row(
    student: &Student,
    rows: &[RosterRow],
    by_id: &Index,
    by_name: &Index,
) -> Result<Option<usize>> {
    let (same_id, same_name) =
        (by_id.find(ids(student)), by_name.find(vec![letters(&student.name)]));
    let is_stated = |row: &usize| {
        !student.system_id.is_empty() && rows[*row].student.system_id == student.system_id
    };
    let is_other = |row: &usize| {
        let differs = |own: &str, listed: &str| {
            !own.is_empty() && !listed.is_empty() && id_key(own) != id_key(listed)
        };
        let listed = &rows[*row].student;
        differs(&student.id, &listed.id) || differs(&student.system_id, &listed.system_id)
    };
    // A course system's own number may equal another student's id by chance, so the name comes first.
    let is_sure = student.system_id.is_empty();
    let choices: [Vec<usize>; 5] = [
        same_id.iter().copied().filter(is_stated).collect(),
        same_id.intersection(&same_name).copied().collect(),
        same_id.iter().copied().filter(|_| is_sure).collect(),
        same_name.iter().copied().filter(|row| !is_other(row)).collect(),
        same_id.iter().copied().filter(|row| !is_other(row)).collect(),
    ];
    match choices.into_iter().find(|rows| !rows.is_empty()).unwrap_or_default()[..] {
        [] => Ok(None),
        [row] => Ok(Some(row)),
        ref several => {
            let several = listed(several.iter().map(|&row| rows[row].student.to_string()));
            bail!("the hand-in of {student} fits {several} on the roster; {FIX}")
        }
    }
}

/// The roster's name and id win. The download knows best what its own system calls the student.
fn completed(student: &Student, listed: &Student) -> Student {
    let first = |one: &String, other: &String| if one.is_empty() { other } else { one }.clone();
    let has_only_id = listed.name == listed.best_id();
    let lost_zeros =
        student.id.len() > listed.id.len() && id_key(&student.id) == id_key(&listed.id);
    Student {
        name: if has_only_id { &student.name } else { &listed.name }.clone(),
        id: if lost_zeros { student.id.clone() } else { first(&listed.id, &student.id) },
        system_id: first(&student.system_id, &listed.system_id),
        login: first(&student.login, &listed.login),
        email: first(&listed.email, &student.email),
        is_unlisted: false,
    }
}

fn ids(student: &Student) -> Vec<String> {
    [&student.id, &student.system_id, &student.login, &student.email].map(|id| id_key(id)).into()
}

/// A spreadsheet may have dropped the zeros that an id begins with.
fn id_key(id: &str) -> String {
    id.trim_start_matches('0').to_lowercase()
}

/// Returns a name with each of its words in turn at the front, so that "Ana Silva" is also found as
/// "Silva, Ana" and as Canvas's "silvaana".
fn name_orders(name: &str) -> Vec<String> {
    let words = Vec::from_iter(name.split([' ', ',']).map(letters));
    (0..words.len()).map(|at| [&words[at..], &words[..at]].concat().concat()).collect()
}

/// Keeps only the letters and the digits, in lower case and without accents.
pub(super) fn letters(text: &str) -> String {
    text.nfkd().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
