//! Splits and quotes commands, by the rules of the system that Palestra runs on.
//!
//! [`split`] and [`join`] are for the commands that Palestra itself reads, such as a bot's.
//! [`quote`], [`command`] and [`enter`] are for those that it tells users to type.

use std::{borrow::Cow, path::Path};

/// Splits a line into words. Returns `None` if a quote is not closed.
pub(crate) fn split(line: &str) -> Option<Vec<String>> {
    if cfg!(windows) { split_on_windows(line) } else { shell_words::split(line).ok() }
}

/// Makes a line that [`split`] turns back into `words`.
pub(crate) fn join(words: &[String]) -> String {
    if cfg!(windows) { join_on_windows(words) } else { shell_words::join(words) }
}

/// Quotes a word for the user's shell: a POSIX shell, or on Windows both PowerShell and cmd.
pub(crate) fn quote(word: &str) -> Cow<'_, str> {
    if cfg!(windows) { quote_on_windows(word) } else { shell_words::quote(word) }
}

/// Makes a command for the user's shell.
pub(crate) fn command(words: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(words.into_iter().map(|word| quote(&word).into_owned())).join(" ")
}

/// Returns the command with which the user enters a folder.
pub(crate) fn enter(folder: &Path) -> String {
    // In cmd, `cd` does not go to another drive.
    let verb = if cfg!(windows) && folder.is_absolute() { "pushd" } else { "cd" };
    format!("{verb} {}", quote(&folder.to_string_lossy()))
}

/// Puts back together a path such as `C:\Users\A B\bot.py` that was written without quotes, as
/// Windows itself does. That happens only if the whole names a file, and its first word does not.
pub(crate) fn join_spaced_paths(mut words: &[String], is_file: fn(&Path) -> bool) -> Vec<String> {
    let mut joined = Vec::new();
    while let Some(first) = words.first() {
        let has_drive = matches!(first.as_bytes(), [_, b':', b'\\' | b'/', ..]);
        let is_path = |&count: &usize| has_drive && is_file(words[..count].join(" ").as_ref());
        let (path, rest) = words.split_at((1..=words.len()).find(is_path).unwrap_or(1));
        joined.push(path.join(" "));
        words = rest;
    }
    joined
}

/// A backslash is an ordinary character here. So is the apostrophe in `C:\Users\O'Brien`, because
/// single quotes open only at the start of a word, after `=`, and right after other quotes.
fn split_on_windows(line: &str) -> Option<Vec<String>> {
    let (mut words, mut word) = (Vec::new(), None::<String>);
    let (mut rest, mut may_open) = (line, true);
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        if c == '"' || (c == '\'' && may_open) {
            let (quoted, after) = rest.split_once(c)?;
            word.get_or_insert_default().push_str(quoted);
            (rest, may_open) = (after, true);
        } else if matches!(c, ' ' | '\t' | '\n') {
            words.extend(word.take());
            may_open = true;
        } else {
            word.get_or_insert_default().push(c);
            may_open = c == '=';
        }
    }
    Some(words.into_iter().chain(word).collect())
}

/// The line is the same as on Unix, except that an apostrophe cannot be escaped with a backslash.
fn join_on_windows(words: &[String]) -> String {
    let quoted = words.iter().map(|word| match word.contains('\'') {
        true => format!("'{}'", word.replace('\'', r#"'"'"'"#)).into(),
        false => shell_words::quote(word),
    });
    Vec::from_iter(quoted).join(" ")
}

/// PowerShell and cmd share double quotes, but each acts on some characters inside them. A word with
/// one of those is quoted for PowerShell alone.
fn quote_on_windows(word: &str) -> Cow<'_, str> {
    if !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || r"_-./\:".contains(c)) {
        word.into()
    } else if word.contains(['$', '`', '%', '"', '“', '”', '„']) || word.ends_with('\\') {
        // PowerShell takes typographic quotes for plain ones.
        let doubled = |c| std::iter::repeat_n(c, if "'‘’‚‛".contains(c) { 2 } else { 1 });
        format!("'{}'", String::from_iter(word.chars().flat_map(doubled))).into()
    } else {
        format!("\"{word}\"").into()
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn windows_keeps_backslashes_and_apostrophes() {
        for (line, words) in [
            (r".\bot.exe  --dir C:\a\", &[r".\bot.exe", "--dir", r"C:\a\"][..]),
            (r#"py "C:\Users\A B\bot.py" "" "d\""#, &["py", r"C:\Users\A B\bot.py", "", r"d\"]),
            (r"py C:\Users\O'Brien\bot.py", &["py", r"C:\Users\O'Brien\bot.py"]),
            (r#"py 'my bot.py' --x='a "b"'"#, &["py", "my bot.py", r#"--x=a "b""#]),
            (r"\\server\share\bot.exe #1", &[r"\\server\share\bot.exe", "#1"]),
        ] {
            assert_eq!(split_on_windows(line).unwrap(), words);
        }
        assert_eq!([split_on_windows("py \"a"), split_on_windows("py 'a")], [None, None]);
    }

    #[test]
    fn a_path_with_spaces_is_joined_only_if_that_names_a_file() {
        let is_file =
            |path: &Path| [r"C:\A B C\bot.py", r"C:\x", r"C:\x y"].map(Path::new).contains(&path);
        let words = |line| join_spaced_paths(&split_on_windows(line).unwrap(), is_file);
        assert_eq!(words(r"py C:\A B C\bot.py fast"), ["py", r"C:\A B C\bot.py", "fast"]);
        assert_eq!(words(r"C:\x y C:\A B"), [r"C:\x", "y", r"C:\A", "B"]);
    }

    #[test]
    fn a_word_for_a_windows_shell_stays_text() {
        for (word, quoted) in [
            (r".\bot.exe", r".\bot.exe"),
            ("python3 bot.py", "\"python3 bot.py\""),
            ("O'Brien&co", "\"O'Brien&co\""),
            ("@file", "\"@file\""),
            ("$(it's)", "'$(it''s)'"),
        ] {
            assert_eq!(quote_on_windows(word), quoted);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn a_joined_line_splits_into_the_same_words(words in vec("[a é='\"\\\\#\n\r]{0,6}", 0..4)) {
            let line = join_on_windows(&words);
            prop_assert_eq!(split_on_windows(&line), Some(words));
        }
    }
}
