//! Reads Canvas's download, which has files named `lastfirst_USERID_FILEID_bot.py`.

use std::{collections::BTreeMap, path::Path};

use anyhow::Result;

use super::{Download, HandIn, Item, is_number, parse_names};
use crate::{
    class::{archive::ArchiveKind, project::is_program_text},
    tournament::Student,
};

#[derive(Debug, PartialEq)]
struct Name<'a> {
    student: &'a str,
    is_late: bool,
    user: &'a str,
    /// This has the file's id, which grows with time, and its name. A text or a link has neither.
    file: Option<(u128, &'a str)>,
}

pub(super) fn read(_: &Download, items: &[Item]) -> Result<Option<Vec<HandIn>>> {
    let named = parse_names(items, |item| parse(&item.name).filter(|_| !item.is_folder));
    let Some(mut named) = named else { return Ok(None) };
    named.sort_by_key(|(_, name)| name.file);
    let mut hand_ins = BTreeMap::<&str, (HandIn, BTreeMap<String, &Item>)>::new();
    for (item, Name { student, is_late, user, file }) in named {
        let (hand_in, files) = hand_ins.entry(user).or_default();
        hand_in.key = user.into();
        hand_in.students =
            vec![Student { name: student.into(), system_id: user.into(), ..Student::default() }];
        hand_in.is_late |= is_late;
        let Some((_, name)) = file else { continue };
        // A later file takes the place of an earlier one of the same name.
        let first_name = name_at_first(name);
        let path = Path::new(&first_name);
        if !is_program_text(path) && ArchiveKind::of(path).is_none() {
            // The bot may open `level-1.txt` by that name.
            files.insert(name.to_owned(), item);
        }
        files.insert(first_name, item);
    }
    let finish = |(hand_in, files): (HandIn, BTreeMap<String, &Item>)| HandIn {
        refusal: files
            .is_empty()
            .then(|| "it has only text or a link; upload the bot as a file".into()),
        items: files.into_iter().map(|(name, item)| (item.clone(), name)).collect(),
        ..hand_in
    };
    Ok(Some(hand_ins.into_values().map(finish).collect()))
}

fn parse(name: &str) -> Option<Name<'_>> {
    let parts = Vec::from_iter(name.split('_'));
    let is_start = |at: &usize| match parts[*at..] {
        [user, "text.html" | "link.html"] => is_number(user),
        [user, file, _, ..] => is_number(user) && is_number(file),
        _ => false,
    };
    let at = (1..parts.len()).find(is_start)?;
    let length = |parts: &[&str]| parts.iter().map(|part| part.len() + 1).sum::<usize>();
    let student = &name[..length(&parts[..at]) - 1];
    let on_time = student.strip_suffix("_LATE").or(student.strip_suffix("_late"));
    let file =
        parts[at + 1].parse().ok().and_then(|id| Some((id, name.get(length(&parts[..at + 2])..)?)));
    Some(Name {
        student: on_time.unwrap_or(student),
        is_late: on_time.is_some(),
        user: parts[at],
        file,
    })
}

/// Undoes the number in `bot-2.py`, which Canvas adds to a name that the student has used before.
fn name_at_first(name: &str) -> String {
    let without_number = |dot: usize| {
        let (stem, number) = name[..dot].rsplit_once('-')?;
        (is_number(number) && number.len() <= 2 && !stem.is_empty())
            .then(|| format!("{stem}{}", &name[dot..]))
    };
    let dots = [name.rfind('.').or(Some(name.len())), name.rfind(".tar.")];
    dots.into_iter().flatten().find_map(without_number).unwrap_or_else(|| name.to_owned())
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
            student in "[a-zé]{1,6}(_[a-k]{1,3})?", is_late: bool, user in "[0-9]{1,7}", id: u32,
            file in "[a-z_1 ]{1,6}\\.py",
        ) {
            let name = format!("{student}{}_{user}_{id}_{file}", if is_late { "_LATE" } else { "" });
            let file = Some((id.into(), &*file));
            prop_assert_eq!(parse(&name), Some(Name { student: &student, is_late, user: &user, file }));
        }

        #[test]
        fn a_file_handed_in_again_gets_its_name_back(
            stem in "[A-Za-z][a-z-]{0,4}[a-z]", ending in "|\\.py|\\.tar\\.gz", number in 1..99,
        ) {
            let first = format!("{stem}{ending}");
            prop_assert_eq!(&name_at_first(&format!("{stem}-{number}{ending}")), &first);
            prop_assert_eq!(&name_at_first(&first), &first);
        }

        #[test]
        fn no_name_causes_a_panic(name in "([é1_.-]|text.html|LATE){0,12}") {
            prop_assert!(parse(&name).is_none_or(|name| is_number(name.user)));
            prop_assert!(name_at_first(&name).len() <= name.len());
        }
    }
}
