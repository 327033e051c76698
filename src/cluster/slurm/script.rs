//! Writes the two batch scripts. They are kept in the results folder, beside the jobs' output.

use std::{
    env,
    fmt::Display,
    fs,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result};

use super::Request;
use crate::{file_system::RealPath, league::Manifest, record::replace_file, seed::Seed};

const FOLDER: &str = "slurm";

/// A second submission has the results folder while it builds the bots, and the merge job must
/// not fail because it starts just then.
const MERGE_WAIT: &str = "1h";

/// The paths of the script that plays a shard and of the one that merges them.
pub(super) struct Scripts {
    results: PathBuf,
    pub folder: PathBuf,
    pub shard: PathBuf,
    pub merge: PathBuf,
}

/// Returns the name of a shard's folder. `number` may also be a shell's word for it.
pub(super) fn shard_folder(number: impl Display, count: u32) -> String {
    format!("shard-{number}-of-{count}")
}

impl Scripts {
    /// Creates the scripts' folder. Their names are unique to `results`, so that its jobs can be
    /// told from others in the queue.
    pub fn new(results: &Path) -> Result<Self> {
        fs::create_dir_all(results.join(FOLDER))
            .with_context(|| format!("cannot write to {}", results.display()))?;
        let results = results.real_path()?;
        let key = results.as_os_str().as_encoded_bytes();
        let label = Seed::from(0).derive("slurm", &[key]).label();
        let folder = results.join(FOLDER);
        let [shard, merge] = ["shard", "merge"].map(|job| folder.join(format!("{job}-{label}.sh")));
        Ok(Self { results, folder, shard, merge })
    }

    pub fn write(&self, request: &Request, manifest: &Manifest) -> Result<()> {
        let palestra = quoted(&env::current_exe().context("cannot find Palestra's own program")?)?;
        let (file, results) = (quoted(&path::absolute(request.file)?)?, quoted(&self.results)?);
        let (count, task) = (request.shards, "\"$SLURM_ARRAY_TASK_ID\"");
        let (own, shards) = (shard_folder(task, count), shard_folder('*', count));
        let seed = manifest.settings.seed;
        let mut flags = format!("--shard {task}/{count} --out {results}/{own} --seed {seed}");
        flags.extend(request.jobs.map(|jobs| format!(" --jobs {jobs}")));
        flags.extend(manifest.settings.plan.sandbox.then_some(" --sandbox"));
        flags.extend((!request.pin).then_some(" --no-pin"));
        let mut merge = format!("merge {results}/{shards} --out {results} --wait {MERGE_WAIT}");
        // The manifest has just been made from the user's file, and rules run in that file's folder.
        let rules = manifest.settings.plan.games.iter().filter_map(|game| game.rules.as_ref());
        let rules = String::from_iter(
            rules.map(|it| format!(" --rules {}", shell_words::quote(&it.command))),
        );
        let mut enter = String::new();
        if !rules.is_empty() {
            enter = format!("cd {}\n", quoted(&path::absolute(request.file)?.with_file_name(""))?);
            merge += &rules;
        }
        replace_file(&self.shard, format!("#!/bin/sh\nexec {palestra} run {file} {flags}\n"))?;
        replace_file(&self.merge, format!("#!/bin/sh\n{enter}exec {palestra} {merge}\n"))
    }

    /// Returns the log file `stem` in the scripts' folder, as a filename pattern of `sbatch`.
    pub fn log_pattern(&self, stem: &str) -> Result<String> {
        let folder = utf8(&self.folder)?;
        Ok(if folder.contains('\\') {
            // A backslash turns every `%` into text, so the shards have to share a file.
            format!("{}/{}.log", folder.replace('\\', r"\\"), stem.replace("%a", "all"))
        } else {
            format!("{}/{stem}.log", folder.replace('%', "%%"))
        })
    }
}

fn utf8(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| format!("the path {} is not UTF-8; rename it", path.display()))
}

fn quoted(path: &Path) -> Result<String> {
    Ok(shell_words::quote(utf8(path)?).into())
}
