//! Turns people's names into file names that are safe and distinct, also on Windows and macOS.

use std::collections::HashSet;

use crate::file_system::is_device_name;

const MAX_BYTES: usize = 100;

/// The file names that have been given out so far, in lower case.
#[derive(Default)]
pub(super) struct FileNames(HashSet<String>);

impl FileNames {
    /// Returns a new file name, without an ending, that is as close to `name` as is safe.
    pub fn take(&mut self, name: &str) -> String {
        let stem = safe(name);
        let (mut choice, mut number) = (stem.clone(), 1);
        while !self.0.insert(choice.to_lowercase()) {
            number += 1;
            choice = format!("{stem}-{number}");
        }
        choice
    }
}

fn safe(name: &str) -> String {
    // macOS writes an accent as a character of its own.
    let is_kept = |c: char| c.is_alphanumeric() || matches!(c, '-' | '\u{300}'..='\u{36f}');
    let words: Vec<&str> = name.split(|c| !is_kept(c)).filter(|word| !word.is_empty()).collect();
    let stem = words.join("_");
    let stem = stem[..stem.floor_char_boundary(MAX_BYTES)].trim_start_matches('-');
    if stem.is_empty() || is_device_name(stem) {
        return format!("{stem}_");
    }
    stem.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_come_out_safe_and_distinct() {
        let mut names = FileNames::default();
        let long = "é".repeat(200);
        for (name, stem) in [
            ("José Núñez", "José_Núñez"),
            ("../x", "x"),
            ("X", "X-2"),
            ("x-2", "x-2-2"),
            ("-rf", "rf"),
            ("<>", "_"),
            ("a\x1b[2J|b", "a_2J_b"),
            ("Con", "Con_"),
            ("LPT1", "LPT1_"),
            (&long, &long[..MAX_BYTES]),
        ] {
            assert_eq!(names.take(name), stem);
        }
    }
}
