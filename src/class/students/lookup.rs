//! Finds a student of a download on the roster: by an id if there is one, and otherwise by name.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, bail, ensure};
use unicode_normalization::UnicodeNormalization;

use super::roster_file::RosterRow;
use crate::{
    text::listed,
    tournament::{CourseSystem, Student},
};

pub(super) const FIX: &str =
    "give the roster a column `download id` with the id that the download has";

/// Each key leads to the numbers of the roster's rows that have it.
#[derive(Default)]
struct Index(HashMap<String, BTreeSet<usize>>);

impl Index {
    fn of(rows: &[RosterRow], keys: impl Fn(&RosterRow) -> Vec<String>) -> Self {
        let mut index = Self::default();
        for (number, row) in rows.iter().enumerate() {
            for key in keys(row).into_iter().filter(|key| !key.is_empty()) {
                index.0.entry(key).or_default().insert(number);
            }
        }
        index
    }

    fn find(&self, keys: Vec<String>) -> BTreeSet<usize> {
        keys.iter().filter_map(|key| self.0.get(key)).flatten().copied().collect()
    }
}

pub(super) struct Lookup<'a> {
    rows: &'a [RosterRow],
    system: Option<CourseSystem>,
    by_id: Index,
    by_name: Index,
    by_group: Index,
}

impl<'a> Lookup<'a> {
    pub fn new(rows: &'a [RosterRow], system: Option<CourseSystem>) -> Self {
        let by_id = Index::of(rows, |row| ids(&row.student));
        let by_name = Index::of(rows, |row| name_orders(&row.student.name));
        Self {
            rows,
            system,
            by_id,
            by_name,
            by_group: Index::of(rows, |row| vec![letters(&row.group)]),
        }
    }

    /// In a group assignment, Moodle and GitHub Classroom have a group's name in place of a
    /// student's. This returns the rows of that group, and none if `student` is no group.
    pub fn group(&self, student: &Student) -> Result<BTreeSet<usize>> {
        let name = || vec![letters(&student.name)];
        let is_group = self.by_name.find(name()).is_empty()
            && match self.system {
                Some(CourseSystem::Moodle) => true,
                Some(CourseSystem::GithubClassroom) => self.by_id.find(ids(student)).is_empty(),
                _ => false,
            };
        let mut rows = if is_group { self.by_group.find(name()) } else { BTreeSet::new() };
        // The systems drop some punctuation, so that counts only where it tells two groups apart.
        let groups = BTreeSet::from_iter(rows.iter().map(|&row| &self.rows[row].group));
        if BTreeSet::from_iter(groups.iter().map(|group| numbers_and_symbols(group))).len() > 1 {
            rows.retain(|&row| {
                numbers_and_symbols(&self.rows[row].group) == numbers_and_symbols(&student.name)
            });
            ensure!(
                !rows.is_empty(),
                "the hand-in of {student} fits the groups {} on the roster; spell its group there \
                 as the download does",
                listed(groups.into_iter().cloned())
            );
        }
        Ok(rows)
    }

    /// Returns the number of the student's row. It is an error if several fit equally well.
    pub fn row(&self, student: &Student) -> Result<Option<usize>> {
        let same_id = self.by_id.find(ids(student));
        let same_name = self.by_name.find(vec![letters(&student.name)]);
        let listed_as = |row: usize| &self.rows[row].student;
        let among = |rows: &BTreeSet<usize>, fits: &dyn Fn(&Student) -> bool| {
            Vec::from_iter(rows.iter().copied().filter(|&row| fits(listed_as(row))))
        };
        // The numbers that Moodle and Canvas give may equal another student's id by chance.
        let may_be_chance =
            matches!(self.system, Some(CourseSystem::Moodle | CourseSystem::Canvas));
        let is_stated = among(&same_id, &|it| {
            !student.system_id.is_empty() && it.system_id == student.system_id
        });
        let by_both = Vec::from_iter(same_id.intersection(&same_name).copied());
        let is_another_user =
            |it: &Student| are_two_ids(&id_key(&student.system_id), &id_key(&it.system_id));
        let by_id = among(&same_id, &|it| !may_be_chance && !is_another_user(it));
        let by_name = among(&same_name, &|it| !has_other_ids(student, it));
        let by_number = among(&same_id, &|it| {
            it.id == student.system_id
                && may_be_named_alike(student, it)
                && !has_other_ids(student, it)
        });
        let best = [is_stated, by_both, by_id, by_name, by_number]
            .into_iter()
            .find(|rows| !rows.is_empty());
        match best.unwrap_or_default()[..] {
            [] => Ok(None),
            [row] => Ok(Some(row)),
            ref several => {
                let several = listed(several.iter().map(|&row| listed_as(row).to_string()));
                bail!("the hand-in of {student} fits {several} on the roster; {FIX}")
            }
        }
    }
}

/// Says whether an id that both have shows them to be two people.
fn has_other_ids(student: &Student, listed: &Student) -> bool {
    ids(student).iter().zip(ids(listed)).any(|(own, listed)| are_two_ids(own, &listed))
}

/// An empty id is not known, so it differs from none.
fn are_two_ids(one: &str, other: &str) -> bool {
    !one.is_empty() && !other.is_empty() && one != other
}

/// Says whether the two share a part of their names, or the roster has no name to tell by.
fn may_be_named_alike(student: &Student, listed: &Student) -> bool {
    let (own, mut words) =
        (letters(&student.name), listed.name.split([' ', ',', '-']).map(letters));
    let is_anonymous = student.name.ends_with(&format!(" {}", student.system_id));
    !is_anonymous
        && (listed.name == listed.best_id()
            || words.any(|word| word.len() > 1 && own.contains(&word)))
}

/// The roster's name and id win. The download knows best what its own system calls the student.
pub(super) fn completed(student: &Student, listed: &Student) -> Student {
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

/// Returns what tells `Lab 1-12` from `Lab 11-2` and `C#` from `C++`, but not `Team 1` from `team1`.
fn numbers_and_symbols(name: &str) -> Vec<&str> {
    name.split(|c: char| c.is_alphabetic() || c.is_whitespace() || "-_.,".contains(c))
        .filter(|part| !part.is_empty())
        .collect()
}

/// Keeps only the letters and the digits, in lower case and without accents.
pub(super) fn letters(text: &str) -> String {
    text.nfkd().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
