//! Tells the teacher's starter files from the students' own, in the clones of GitHub Classroom.
//!
//! A starter file is one that most clones have, or have had in an earlier commit.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use sha1::{Digest, Sha1};

use super::project::Project;
use crate::threads::in_parallel;

/// Each file is known by the id that git gives to its content.
#[derive(Default)]
pub(super) struct StarterFiles(HashSet<String>);

impl StarterFiles {
    pub fn among(clones: &[&Path]) -> Self {
        let ids = in_parallel(clones, |clone| {
            let sources = Project::read(clone).map(|project| project.sources).unwrap_or_default();
            let mut ids = committed_ids(clone);
            ids.extend(sources.iter().flat_map(|source| ids_of(source.text.as_bytes())));
            ids
        });
        let mut counts = HashMap::<_, usize>::new();
        for id in ids.into_iter().flatten() {
            *counts.entry(id).or_default() += 1;
        }
        counts.retain(|_, count| *count > 1 && 2 * *count > clones.len());
        Self(counts.into_keys().collect())
    }

    /// Looks at the sources, at the files that those name, and at `bot.toml`.
    pub fn in_project(&self, project: &Project) -> HashSet<PathBuf> {
        if self.0.is_empty() {
            return HashSet::new();
        }
        let is_given_out = |bytes: &[u8]| ids_of(bytes).iter().any(|id| self.0.contains(id));
        let sources = project.sources.iter().filter(|it| is_given_out(it.text.as_bytes()));
        let sources = Vec::from_iter(sources);
        let others = project.files_named_by(&sources).chain(project.recipes());
        let others = others
            .filter(|file| !file.is_symlink() && fs::read(file).is_ok_and(|it| is_given_out(&it)));
        sources.iter().map(|source| &source.path).chain(others).cloned().collect()
    }
}

/// Returns git's ids for a file as it is, and as it was before a checkout on Windows.
fn ids_of(bytes: &[u8]) -> [String; 2] {
    [bytes, String::from_utf8_lossy(bytes).replace("\r\n", "\n").as_bytes()].map(|bytes| {
        let digest =
            Sha1::new_with_prefix(format!("blob {}\0", bytes.len())).chain_update(bytes).finalize();
        digest.iter().map(|byte| format!("{byte:02x}")).collect()
    })
}

/// Lists the ids of all that a clone's history holds. Without git, or without a history, there are
/// none. A clone's settings may name programs, so this uses a command that starts none, and forbids
/// it to fetch anything.
fn committed_ids(clone: &Path) -> HashSet<String> {
    let mut git = Command::new("git");
    git.arg("--no-pager").arg("--git-dir").arg(clone.join(".git")).env("GIT_ALLOW_PROTOCOL", "");
    git.args(["rev-list", "--objects", "--no-object-names", "--missing=allow-any", "HEAD", "--"]);
    let listed = git.stdin(Stdio::null()).output().map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&listed).lines().map(String::from).collect()
}
