//! Generated files that are kept in the repository, and held to what generates them.

use std::{env, fs, path::Path};

/// Panics unless the file holds `text`. With `PALESTRA_UPDATE=1`, writes it instead.
#[track_caller]
pub(crate) fn check(relative_path: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(relative_path);
    if env::var_os("PALESTRA_UPDATE").is_some_and(|value| value == "1") {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
    }
    let kept = fs::read_to_string(&path).unwrap_or_default();
    let same = kept.lines().zip(text.lines()).take_while(|(old, new)| old == new).count();
    assert!(
        kept == text,
        "{relative_path} is stale from line {}; `PALESTRA_UPDATE=1 cargo test` rewrites it",
        same + 1
    );
}
