//! Decides which environment variables a program starts with.

use std::{collections::BTreeMap, ffi::OsString, path::Path};

use crate::process::sandbox::{python_user_base, rustup_home};

/// The values of environment variables, by name.
pub(super) type Variables = BTreeMap<OsString, OsString>;

/// A sandboxed bot inherits these variables, and the locale's `LC_*`.
const INHERITED: [&str; 10] = [
    "PATH",
    "LANG",
    "TZ",
    "LD_LIBRARY_PATH",
    "JAVA_HOME",
    "GOROOT",
    "PYENV_ROOT",
    "PYENV_VERSION",
    "VIRTUAL_ENV",
    "RUSTUP_TOOLCHAIN",
];

/// Returns what a program gets of Palestra's `variables`, with its `own` on top. A program with a
/// `scratch` folder is in the sandbox, and gets only a few.
pub(super) fn for_program(
    mut variables: Variables,
    own: &BTreeMap<String, String>,
    scratch: Option<&Path>,
) -> Variables {
    if let Some(scratch) = scratch {
        variables.retain(|name, _| {
            INHERITED.iter().any(|known| name == known)
                || name.as_encoded_bytes().starts_with(b"LC_")
        });
        let folders = [
            ("HOME", Some(scratch.to_owned())),
            ("TMPDIR", Some(scratch.to_owned())),
            ("PYTHONUSERBASE", python_user_base()),
            ("RUSTUP_HOME", rustup_home()),
        ];
        variables
            .extend(folders.into_iter().filter_map(|(name, it)| Some((name.into(), it?.into()))));
    }
    variables.extend(own.iter().map(|(name, value)| (name.into(), value.into())));
    variables
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sandbox_passes_on_few_variables_and_a_programs_own_come_last() {
        let names = ["PATH", "LC_ALL", "TOKEN", "HOME", "TZ"];
        let own = BTreeMap::from([("TZ".to_owned(), "own".to_owned())]);
        let values = |scratch| {
            let inherited = names.map(|name| (name.into(), "old".into())).into();
            let variables = for_program(inherited, &own, scratch);
            names.map(|name| variables.get(&OsString::from(name)).cloned().unwrap_or_default())
        };
        assert_eq!(values(None), ["old", "old", "old", "old", "own"]);
        assert_eq!(values(Some(Path::new("/scratch"))), ["old", "old", "", "/scratch", "own"]);
    }
}
