//! Gives the hand-ins of a download their students from the roster, and joins those of a team.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, bail, ensure};

use super::{
    lookup::{FIX, Lookup, completed},
    roster_file::RosterRow,
};
use crate::{
    class::download::HandIn,
    text::listed,
    tournament::{CourseSystem, Student},
};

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
    system: Option<CourseSystem>,
) -> Result<Enrolment> {
    let lookup = Lookup::new(rows, system);
    let (mut students, mut found) = (vec![None::<Student>; rows.len()], Vec::new());
    for mut hand_in in hand_ins {
        let groups = hand_in.students.iter().map(|it| lookup.group(it));
        let group = BTreeSet::from_iter(groups.collect::<Result<Vec<_>>>()?.into_iter().flatten());
        hand_in.students.retain(|_| group.is_empty());
        let mut own_rows = Vec::from_iter(group.into_iter().map(Some));
        for student in &hand_in.students {
            let row = lookup.row(student)?;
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
            "one hand-in is from members of the teams {}",
            listed(own_teams.iter().map(|team| team.to_string()))
        );
        if let Some(team) = own_teams.first() {
            members.extend(&teams[team]);
            hand_in.key = format!("team {team}");
        }
        hand_in.students = members.iter().map(|&row| student(row)).chain(unlisted).collect();
        let aliases =
            members.iter().map(|&row| rows[row].alias.clone()).filter(|it| !it.is_empty());
        let alias = aliases.into_iter().next().unwrap_or_default();
        if let Some(&row) = members.iter().find(|row| seen.contains(*row)) {
            let mut earlier = enrolment.hand_ins.iter_mut().map(|(earlier, _)| earlier);
            let Some(first) = earlier.find(|earlier| earlier.key == hand_in.key) else {
                bail!("{} is in two hand-ins that are not one team's; remove one", student(row));
            };
            first.is_late |= hand_in.is_late;
            first.students.extend(hand_in.students.iter().filter(|it| it.is_unlisted).cloned());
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
