//! Tells a student how to mend an entry.

use crate::{
    record::{Forfeit, ForfeitKind},
    text::shortened,
};

/// A compiler or an interpreter names a library that it lacks between the two parts of one of these.
const LACKS_LIBRARY: [(&str, &str); 12] = [
    ("No module named '", "'"),
    ("Cannot find module '", "'"),
    ("Cannot find package '", "'"),
    ("error: package ", " does not exist"),
    ("NoClassDefFoundError: ", "\n"),
    ("fatal error: '", "' file not found"),
    ("fatal error: ", ": No such file"),
    ("cannot find -l", ":"),
    ("no required module provides package ", ";"),
    ("no required module provides package ", ":"),
    ("no matching package named `", "`"),
    ("can't find crate for `", "`"),
];

/// Says which library is missing, if the output of a bot or of its build shows that one is.
pub(crate) fn missing_library(output: &str) -> Option<String> {
    let name = LACKS_LIBRARY.iter().find_map(|(before, after)| {
        let (name, _) = output.rsplit_once(before)?.1.split_once(after)?;
        Some(name).filter(|name| !name.is_empty() && !name.contains(char::is_whitespace))
    })?;
    let name = shortened(name, 80);
    Some(format!(
        "it needs `{name}`, which is neither in the entry nor among the class's libraries"
    ))
}

/// Returns what mends an entry that was set aside, unless the `reason` says so itself.
pub(super) fn fix_for_entry(reason: &str) -> Option<String> {
    let mend = || "Mend the first error that the build prints.".to_owned();
    fix_for_library(reason).or_else(|| reason.starts_with("the build failed").then(mend))
}

pub(super) fn fix_for_forfeit(forfeit: &Forfeit) -> String {
    let fix = match forfeit.kind {
        ForfeitKind::Timeout if forfeit.ply.is_none() => {
            "Answer `start` at once, flush the output after every line, and load less before that."
        }
        ForfeitKind::Timeout => {
            "Flush the output after every line, and think for at most 80% of the turn's `time_ms`."
        }
        ForfeitKind::Crash => {
            "Mend any error that its output shows. Read until the input ends, and write files only \
             in the folder that TMPDIR names."
        }
        ForfeitKind::Illegal => "Play one of the turn's `legal` moves, exactly as it is written.",
        ForfeitKind::Malformed => {
            "Print one line of JSON for each answer, and print everything else to stderr."
        }
        ForfeitKind::Memory => "Keep less in memory, such as a smaller search tree or table.",
        ForfeitKind::Processes => {
            "Start fewer processes and threads, and let those that are done end."
        }
        ForfeitKind::Scratch => "Write less into the folder that TMPDIR names.",
        ForfeitKind::Resign => "Play on, since a resignation counts as a forfeit.",
        ForfeitKind::Other(_) => "Mend what the cause names.",
    };
    fix_for_library(&forfeit.detail).unwrap_or_else(|| fix.into())
}

fn fix_for_library(output: &str) -> Option<String> {
    let lack = missing_library(output)?;
    Some(format!(
        "Nothing can be downloaded here, and {lack}. Hand it in with the bot, or ask your teacher to add it."
    ))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn the_library_is_found_among_other_output(
            name in "[a-z][a-z./_]{0,9}", noise in "[a-zé \n]{0,20}",
            message in select(&[
                "ModuleNotFoundError: No module named '{}'",
                "Error: Cannot find module '{}'",
                "Bot.java:1: error: package {} does not exist",
                "bot.c:1:10: fatal error: {}: No such file or directory",
                "bot.c:1:10: fatal error: '{}' file not found",
                "bot.go:4:2: no required module provides package {}; to add it:",
                "error: no matching package named `{}` found",
            ][..]),
        ) {
            let output = format!("{noise}\n{}\n{noise}", message.replace("{}", &name));
            let quoted = format!("`{name}`");
            prop_assert!(missing_library(&output).unwrap().contains(&quoted));
            prop_assert_eq!(missing_library(&noise), None);
        }
    }
}
