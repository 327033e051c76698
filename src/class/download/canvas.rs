//! Reads Canvas's download, which has files named `lastfirst_USERID_FILEID_bot.py`.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{Download, HandIn, Item, is_number, parse_names};
use crate::{
    class::{archive::ArchiveKind, project::is_program_text},
    tournament::Student,
};

/// With anonymous grading, this stands for the name, and a code for the user's number.
const ANONYMOUS: &str = "anon";

#[derive(Debug, PartialEq)]
struct Name<'a> {
    student: &'a str,
    is_late: bool,
    user: &'a str,
    /// This has the file's id, which grows with time, and its name. A text or a link has neither.
    file: Option<(u128, &'a str)>,
}

pub(super) fn read(download: &Download, items: &[Item]) -> Result<Option<Vec<HandIn>>> {
    let named = parse_names(items, |item| parse(&item.name).filter(|_| !item.is_folder));
    let Some(mut named) = named else { return Ok(None) };
    named.sort_by_key(|(_, name)| name.file);
    let mut by_user = BTreeMap::<_, Vec<_>>::new();
    for (item, name) in named {
        by_user.entry(name.user).or_default().push((item, name));
    }
    // Names such as `ana_2026_03_bot.zip` only look like Canvas's.
    if by_user.values().any(|files| files.iter().any(|(_, it)| it.student != files[0].1.student)) {
        return Ok(None);
    }
    let hand_in = |(user, files): (&str, Vec<(&Item, Name)>)| {
        let student = match files[0].1.student {
            ANONYMOUS => Student { name: format!("{ANONYMOUS} {user}"), ..Student::default() },
            name => Student { name: name.into(), system_id: user.into(), ..Student::default() },
        };
        let uploads = files.iter().filter_map(|(item, name)| Some((*item, name.file?.1)));
        let items = with_own_names(download, &Vec::from_iter(uploads))?;
        Ok(HandIn {
            key: user.into(),
            students: vec![student],
            is_late: files.iter().any(|(_, name)| name.is_late),
            refusal: items
                .is_empty()
                .then(|| "it has only text or a link; upload the bot as a file".into()),
            items,
        })
    };
    by_user.into_iter().map(hand_in).collect::<Result<_>>().map(Some)
}

/// Gives one student's uploads, the earliest first, the names that they had before Canvas numbered
/// them. A later file takes the place of an earlier one. A number that the source mentions is the
/// student's own.
fn with_own_names(download: &Download, uploads: &[(&Item, &str)]) -> Result<Vec<(Item, String)>> {
    let is_numbered = uploads.iter().any(|(_, name)| name_at_first(name) != *name);
    let sources = uploads.iter().filter(|(_, name)| is_numbered && is_program_text(name.as_ref()));
    let texts = sources
        .map(|(item, name)| Ok((*name, download.read_text(item)?)))
        .collect::<Result<Vec<_>>>()?;
    let mut files = BTreeMap::new();
    for &(item, name) in uploads {
        let (first_name, stem) = (name_at_first(name), name.split('.').next().unwrap_or_default());
        let is_mentioned = texts.iter().any(|&(other, ref text)| {
            // Another upload of the same file may well have `bot-1` in it, as the bot's name.
            let is_path = has_word(text, name) || has_word(text, &format!("/{stem}"));
            other != name && (is_path || name_at_first(other) != first_name && has_word(text, stem))
        });
        let is_data = !is_program_text(name.as_ref()) && ArchiveKind::of(name.as_ref()).is_none();
        // The bot may put a name such as `level-1.txt` together.
        if is_mentioned || is_data {
            files.insert(name.to_owned(), item);
        }
        if !is_mentioned {
            files.insert(first_name, item);
        }
    }
    Ok(files.into_iter().map(|(name, item)| (item.clone(), name)).collect())
}

/// Says whether `text` has `word` other than as a part of a longer word or number.
fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + word.len()..]);
        let has_decimals =
            after.strip_prefix('.').is_some_and(|it| it.starts_with(char::is_numeric));
        !(before.ends_with(char::is_alphanumeric)
            || after.starts_with(char::is_alphanumeric)
            || has_decimals)
    })
}

fn parse(name: &str) -> Option<Name<'_>> {
    let parts = Vec::from_iter(name.split('_'));
    let is_user = |part: &str| is_number(part) || (parts[0] == ANONYMOUS && part.len() == 5);
    let is_start = |at: &usize| match parts[*at..] {
        [user, "text.html" | "link.html"] => is_user(user),
        [user, file, _, ..] => is_user(user) && is_number(file),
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

    #[test]
    fn only_a_whole_word_is_a_mention() {
        for text in ["require('./bot-1')", "bot-1", "robot-1 bot-1.sh"] {
            assert!(has_word(text, "bot-1"), "{text}");
        }
        for text in ["robot-1", "bot-12", "bot-1.0"] {
            assert!(!has_word(text, "bot-1"), "{text}");
        }
    }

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
