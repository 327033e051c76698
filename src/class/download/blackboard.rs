//! Reads Blackboard's download. Its files are named
//! `Assignment_username_attempt_2026-03-01-23-58-10_bot.py`, and each attempt has a receipt.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{Download, HandIn, Item, is_number, parse_names};
use crate::tournament::Student;

const TIME_LENGTH: usize = "2026-03-01-23-58-10".len();

#[derive(Debug, PartialEq)]
struct Name<'a> {
    /// Both may have `_` in them, so one name does not tell where the username begins.
    assignment_and_username: &'a str,
    time: &'a str,
    /// A receipt has none.
    file: Option<&'a str>,
}

pub(super) fn read(download: &Download, items: &[Item]) -> Result<Option<Vec<HandIn>>> {
    let Some(named) = parse_names(items, |item| parse(&item.name)) else { return Ok(None) };
    let mut by_student = BTreeMap::<_, Vec<_>>::new();
    for (item, name) in named {
        by_student.entry(name.assignment_and_username).or_default().push((item, name));
    }
    let assignment = common_start(&Vec::from_iter(by_student.keys().copied()));
    let mut hand_ins = Vec::new();
    for (start, mut files) in by_student {
        let receipt = files.iter().rfind(|(_, name)| name.file.is_none());
        let receipt = receipt.map(|(item, _)| download.read_text(item)).transpose()?;
        let username = &start[assignment..];
        let (name, login) =
            receipt.as_deref().and_then(parse_receipt).unwrap_or((username, username));
        let last_attempt = files.iter().map(|(_, name)| name.time).max();
        files.retain(|(_, name)| Some(name.time) == last_attempt);
        let items =
            files.iter().filter_map(|(item, name)| Some(((*item).clone(), name.file?.into())));
        let items = Vec::from_iter(items);
        hand_ins.push(HandIn {
            key: login.into(),
            students: vec![Student {
                name: name.into(),
                login: login.into(),
                ..Student::default()
            }],
            is_late: false,
            refusal: items.is_empty().then(|| "its last attempt has no file".into()),
            items,
        });
    }
    Ok(Some(hand_ins))
}

/// The word before the time is in the teacher's language, so the time is what is looked for.
fn parse(name: &str) -> Option<Name<'_>> {
    name.match_indices('_').find_map(|(at, _)| {
        let (time, rest) = name[at + 1..].split_at_checked(TIME_LENGTH)?;
        let is_time = time.split('-').filter(|part| is_number(part)).count() == 6;
        let (assignment_and_username, _) = name[..at].rsplit_once('_').filter(|_| is_time)?;
        let file = if rest == ".txt" { None } else { Some(rest.strip_prefix('_')?) };
        assignment_and_username.contains('_').then_some(Name {
            assignment_and_username,
            time,
            file,
        })
    })
}

/// Reads the name and the username from a first line such as `Name: Full Name (username)`.
fn parse_receipt(text: &str) -> Option<(&str, &str)> {
    let (_, student) = text.lines().next()?.split_once(':')?;
    let (name, username) = student.trim().strip_suffix(')')?.rsplit_once('(')?;
    Some((name.trim(), username))
}

/// Returns the length of the longest start that all `names` share and that ends in `_`.
fn common_start(names: &[&str]) -> usize {
    let ends = names[0].rmatch_indices('_').map(|(at, _)| at + 1);
    let mut shared = ends.filter(|&end| names.iter().all(|it| it.starts_with(&names[0][..end])));
    shared.next().unwrap_or(0)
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
        fn a_name_reads_back(start in "[A-Zé _1]{1,9}_[a-z_1]{1,6}", file in proptest::option::of("[a-z_1é]{1,6}\\.txt")) {
            let time = "2026-03-01-23-58-10";
            let end = file.as_ref().map_or(".txt".into(), |file| format!("_{file}"));
            let name = format!("{start}_attempt_{time}{end}");
            prop_assert_eq!(parse(&name), Some(Name { assignment_and_username: &start, time, file: file.as_deref() }));
        }

        #[test]
        fn a_receipt_reads_back(name in "[A-Zé][a-z (:)]{0,9}[a-z]", username in "[a-z_1]{1,6}") {
            let text = format!("Name: {name} ({username})\r\nAssignment: A (b)\r\n");
            prop_assert_eq!(parse_receipt(&text), Some((&*name, &*username)));
        }
    }
}
