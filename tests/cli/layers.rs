//! Imports point down the table in docs/architecture.md.

use std::{fs, path::Path};

use crate::support::source;

/// Returns all the Rust at or below `path`, without its comments.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path.with_extension("rs")).unwrap_or_default();
    text.lines().filter(|line| !line.trim().starts_with("//")).collect()
}

/// Returns the first name of each path that begins with `crate::`.
fn imports(code: &str) -> Vec<String> {
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        let (mut depth, mut is_first) = (0, true);
        for token in path.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
            let word = token.trim_end_matches(|c: char| !c.is_alphanumeric());
            if is_first && !word.is_empty() {
                names.push(word.to_owned());
                is_first = false;
            }
            depth += i32::from(token.ends_with('{')) - i32::from(token.ends_with('}'));
            is_first |= depth == 1 && token.ends_with(',');
            if depth <= 0 {
                break;
            }
        }
    }
    names
}

#[test]
fn no_module_imports_one_above_it() {
    let page = fs::read_to_string(source("docs/architecture.md")).unwrap();
    let rows = page
        .lines()
        .filter(|line| line.starts_with("| `"))
        .map(|row| row.split('|').nth(1).unwrap());
    let layers: Vec<Vec<_>> =
        rows.map(|cell| cell.split('`').skip(1).step_by(2).collect()).collect();
    assert!(imports(&code(&source("src/cli"))).contains(&"league".into()));
    for (depth, layer) in layers.iter().enumerate() {
        for module in layer {
            for import in imports(&code(&source("src").join(module))) {
                assert!(
                    !layers[..depth].concat().contains(&import.as_str()),
                    "{module} imports {import}"
                );
            }
        }
    }
}
