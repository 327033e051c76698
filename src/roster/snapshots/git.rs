//! Asks git which files it ignores, and for the files of a revision. It never changes a repository.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

/// Lists the files and folders in `folder` that git ignores. `scratch` is a path that it may use.
pub(super) fn ignored(folder: &Path, scratch: &Path) -> Result<Vec<PathBuf>> {
    let mut list = git(folder);
    // This check exits with 1 only in a repository that does not ignore the folder as a whole.
    let checked = git(folder).args(["check-ignore", "--quiet", "."]).output();
    if !checked.is_ok_and(|output| output.status.code() == Some(1)) {
        if !folder.join(".gitignore").exists() {
            return Ok(Vec::new());
        }
        // Git reads .gitignore only for a repository, so it gets an empty one elsewhere.
        output(git(folder).args(["init", "--quiet", "--bare"]).arg(scratch))?;
        list.arg("--git-dir").arg(scratch).arg("--work-tree=.");
    }
    let flags = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    Ok(output(list.args(flags))?.split_terminator('\0').map(|path| folder.join(path)).collect())
}

/// Writes the repository of `folder` into `target` as it was at `revision`, and returns the place of
/// `folder` there. All of it is written, since a link may lead out of the folder.
pub(super) fn check_out(folder: &Path, revision: &str, target: &Path) -> Result<PathBuf> {
    let (top, prefix) = (working_tree(folder)?, rev_parse(folder, &["--show-prefix"])?);
    let commit =
        rev_parse(folder, &["--verify", "--end-of-options", &format!("{revision}^{{commit}}")])
            .with_context(|| format!("cannot find the revision `{revision}`"))?;
    fs::create_dir_all(target)?;
    let with_own_index = || {
        let mut command = git(&top);
        command.env("GIT_INDEX_FILE", target.with_extension("index"));
        command
    };
    output(with_own_index().args(["read-tree", &commit]))?;
    output(with_own_index().arg("--work-tree").arg(target).args(["checkout-index", "--all"]))?;
    let missing = || format!("the revision `{revision}` has no folder {prefix}");
    crate::input::find(&target.join(&prefix)).ok().with_context(missing)
}

/// Returns the top folder of the repository that `folder` is in.
pub(super) fn working_tree(folder: &Path) -> Result<PathBuf> {
    crate::input::find(rev_parse(folder, &["--show-toplevel"])?.as_ref())
}

fn rev_parse(folder: &Path, question: &[&str]) -> Result<String> {
    let answer = output(git(folder).arg("rev-parse").args(question))?;
    Ok(answer.trim_end_matches('\n').to_owned())
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder);
    command
}

fn output(command: &mut Command) -> Result<String> {
    let output = command.output().context("cannot run git; is it installed?")?;
    ensure!(
        output.status.success(),
        "git says: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
