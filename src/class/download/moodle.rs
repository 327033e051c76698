//! Reads Moodle's download. It has a folder `Full Name_123456_assignsubmission_file` for each
//! student, or else files whose names begin like that.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{Download, HandIn, Item, is_number, parse_names};
use crate::tournament::Student;

#[derive(Debug, PartialEq)]
struct Name<'a> {
    student: &'a str,
    /// Moodle numbers the participants of each assignment. This is not the student's own id.
    participant: &'a str,
    /// This is what follows for a file that the student uploaded. Online text and comments have none.
    file: Option<&'a str>,
}

pub(super) fn read(_: &Download, items: &[Item]) -> Result<Option<Vec<HandIn>>> {
    let Some(named) = parse_names(items, |item| parse(&item.name)) else { return Ok(None) };
    let mut hand_ins = BTreeMap::<&str, HandIn>::new();
    for (item, Name { student, participant, file }) in named {
        let hand_in = hand_ins.entry(participant).or_default();
        let name = if student == "Participant" {
            format!("{student} {participant}")
        } else {
            student.into()
        };
        hand_in.key = participant.into();
        hand_in.students =
            vec![Student { name, system_id: participant.into(), ..Student::default() }];
        hand_in.items.extend(file.map(|file| (item.clone(), file.to_owned())));
    }
    for hand_in in hand_ins.values_mut().filter(|hand_in| hand_in.items.is_empty()) {
        hand_in.refusal =
            Some("it has only online text, and no file; upload the bot as a file".into());
    }
    Ok(Some(hand_ins.into_values().collect()))
}

fn parse(name: &str) -> Option<Name<'_>> {
    let (who, what) = name.split_once("_assignsubmission_")?;
    let (student, participant) = who.rsplit_once('_').filter(|(_, number)| is_number(number))?;
    let (plugin, file) = what.split_once('_').unwrap_or((what, ""));
    Some(Name { student, participant, file: (plugin == "file").then_some(file) })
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
        fn a_name_reads_back(
            student in "[A-Za-zé _'1-]{1,12}", participant in "[0-9]{1,7}", file in "[a-z_1 .]{0,9}",
        ) {
            let start = format!("{student}_{participant}_assignsubmission");
            let name = |file| Some(Name { student: &student, participant: &participant, file });
            let [flat, folder, text] = [&format!("file_{file}"), "file", "onlinetext_"].map(|end| format!("{start}_{end}"));
            prop_assert_eq!(parse(&flat), name(Some(&file)));
            prop_assert_eq!(parse(&folder), name(Some("")));
            prop_assert_eq!(parse(&text), name(None));
        }
    }
}
