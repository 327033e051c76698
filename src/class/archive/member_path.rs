//! The path of a file in an archive, checked so that it stays inside the folder it is unpacked to.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};

use crate::text::{printable, shortened};

const MAX_FOLDERS: usize = 32;

/// Tools make these folders, and they are not unpacked. Some of them are huge or hold links.
const CLUTTER: [&str; 7] = ["__MACOSX", "__pycache__", ".git", ".venv", "venv", ".bin", "target"];

pub(in crate::class) struct MemberPath(Vec<String>);

impl MemberPath {
    pub fn parse(name: &str) -> Result<Self> {
        let (path, shown) =
            (Self(parts(name).map(String::from).collect()), printable(&shortened(name, 100)));
        // Windows drops the dots and the spaces at the end of a name.
        let goes_up = |part: &String| part.trim_end_matches(['.', ' ']).is_empty();
        let is_drive = |part: &String| part.as_bytes().get(1) == Some(&b':');
        let is_outside = name.starts_with(['/', '\\'])
            || path.0.iter().any(|part| goes_up(part) || is_drive(part));
        ensure!(!is_outside, "the path {shown} leads outside the entry");
        ensure!(path.0.len() <= MAX_FOLDERS, "{shown} is over the limit of {MAX_FOLDERS} folders");
        Ok(path)
    }

    pub fn is_clutter(&self) -> bool {
        let Some((file, folders)) = self.0.split_last() else { return true };
        file.starts_with("._")
            || file == ".DS_Store"
            || folders.iter().any(|folder| CLUTTER.contains(&folder.as_str()))
    }

    /// A virtual environment of any name has these links, and the bot does not need them.
    pub fn is_link_of_virtual_environment(&self) -> bool {
        match &self.0[..] {
            [.., _, folder, name] if folder == "bin" => name.starts_with("python"),
            [.., _, name] => name == "lib64",
            _ => false,
        }
    }

    pub fn below(&self, folder: &Path) -> PathBuf {
        self.0.iter().fold(folder.to_owned(), |path, part| path.join(part))
    }
}

impl fmt::Display for MemberPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&printable(&shortened(&self.0.join("/"), 100)))
    }
}

/// Splits a name at its slashes, and at the backslashes that some archivers on Windows write.
pub(in crate::class) fn parts(name: &str) -> impl Iterator<Item = &str> {
    name.split(['/', '\\']).filter(|part| !["", "."].contains(part))
}

#[cfg(test)]
mod tests {
    use std::path::Component;

    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn a_path_that_is_accepted_stays_inside(name in r"([aC./\\: ]|\.\.){0,10}") {
            if let Ok(path) = MemberPath::parse(&name) {
                let inside = path.below(Path::new("top"));
                prop_assert!(inside.starts_with("top"));
                prop_assert!(inside.components().all(|part| matches!(part, Component::Normal(_))));
            }
        }

        #[test]
        fn both_kinds_of_slash_give_the_same_path(name in "[a-cé ]{1,3}x(/[a-c.]{0,3}x){0,4}") {
            let path = |name: &str| MemberPath::parse(name).unwrap().below(Path::new(""));
            prop_assert_eq!(path(&name.replace('/', "\\")), PathBuf::from(&name));
            prop_assert_eq!(path(&format!("./{name}")), PathBuf::from(&name));
        }
    }
}
