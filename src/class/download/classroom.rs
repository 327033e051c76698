//! Reads GitHub Classroom's clones, which are folders named `assignment-login`.

use anyhow::Result;

use super::{Download, HandIn, Item};
use crate::tournament::Student;

pub(super) fn read(download: &Download, items: &[Item]) -> Result<Option<Vec<HandIn>>> {
    let folders = Vec::from_iter(items.iter().filter(|item| item.is_folder));
    let clones = Vec::from_iter(folders.iter().filter(|folder| download.holds(folder, ".git")));
    let names = Vec::from_iter(clones.iter().map(|clone| clone.name.as_str()));
    let parent = clones.first().and_then(|clone| clone.path.parent()?.file_name()?.to_str());
    let start = assignment(&names, parent).filter(|_| 2 * clones.len() > folders.len());
    let Some(start) = start else { return Ok(None) };
    let hand_in = |folder: &&Item| {
        let login = folder.name.strip_prefix(start).unwrap_or(&folder.name).to_owned();
        let is_link = folder.is_on_disk() && folder.path.is_symlink();
        HandIn {
            key: folder.name.clone(),
            students: vec![Student { name: login.clone(), system_id: login, ..Student::default() }],
            is_late: false,
            items: vec![((*folder).clone(), String::new())],
            refusal: is_link.then(|| "it is a link, and links are not followed".into()),
        }
    };
    Ok(Some(folders.iter().map(hand_in).collect()))
}

/// Returns the start that all `names` share, up to a `-`. A login may have a `-` too, so the name
/// `assignment-submissions`, which `gh classroom clone` gives their `parent`, has the last word.
fn assignment<'a>(names: &[&'a str], parent: Option<&str>) -> Option<&'a str> {
    let first = names.first()?;
    let starts = first.rmatch_indices('-').map(|(at, _)| &first[..=at]);
    let shared =
        Vec::from_iter(starts.filter(|start| names.iter().all(|it| it.starts_with(start))));
    let named = parent.and_then(|parent| parent.strip_suffix("submissions"));
    let longest = shared.first().filter(|_| names.len() > 1);
    shared.iter().find(|start| Some(**start) == named).or(longest).copied()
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
        fn the_assignment_is_told_from_the_logins(start in "[a-c1]{1,4}(-[a-c1]{1,3}){0,2}-", login in "[a-c]{1,3}-[a-c]{1,3}") {
            let [one, alike, other] = [&login, &format!("{login}2"), "z"].map(|login| format!("{start}{login}"));
            prop_assert_eq!(assignment(&[&one, &alike, &other], None), Some(&*start));
            prop_assert_eq!(assignment(&[&one, &alike], Some(&format!("{start}submissions"))), Some(&*start));
            prop_assert_eq!(assignment(&["ana", &one], None), None);
        }
    }
}
