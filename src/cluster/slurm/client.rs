//! Slurm's own commands: `sbatch` and `squeue`.

use std::{
    env,
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};

use super::{Request, script::Scripts};
use crate::{league::Manifest, threads::CORE_VARIABLES};

pub(crate) type JobId = u64;

/// A job, or one task of an array, that is waiting or options.
pub(super) struct Queued {
    pub job: JobId,
    pub index: Option<u32>,
}

pub(super) fn check_arguments(arguments: &[String]) -> Result<()> {
    ensure!(
        !arguments.iter().any(|word| word.starts_with("--array") || word.starts_with("-a")),
        "--slurm sets sbatch's --array itself; leave that out"
    );
    Ok(())
}

pub(super) fn is_wait(argument: &str) -> bool {
    ["--wait", "-W"].contains(&argument)
}

/// This user's jobs that run the shards' script, and those that run the merge's.
pub(super) fn queued(scripts: &Scripts) -> Result<(Vec<Queued>, Vec<Queued>)> {
    let mut squeue = Command::new("squeue");
    squeue.args(["--me", "--all", "--array", "--noheader", "--format=%F %K %o"]);
    // The user's own filters would hide jobs, which would then be submitted twice.
    for (name, _) in env::vars_os() {
        if name.as_encoded_bytes().starts_with(b"SQUEUE_") {
            squeue.env_remove(name);
        }
    }
    let listing = call(&mut squeue)?;
    let running = |script: &Path| {
        let name = script.file_name().unwrap_or_default().to_string_lossy();
        let job = |line: &str| {
            let mut fields = line.split(' ');
            Some(Queued { job: fields.next()?.parse().ok()?, index: fields.next()?.parse().ok() })
        };
        listing.lines().filter(|line| line.contains(&*name)).filter_map(job).collect()
    };
    Ok((running(&scripts.shard), running(&scripts.merge)))
}

pub(super) fn submit_array(
    scripts: &Scripts,
    request: &Request,
    manifest: &Manifest,
    shards: &[u32],
) -> Result<JobId> {
    let mut sbatch = sbatch(&manifest.settings.name, &scripts.output("shard-%a")?);
    let each = manifest.settings.bots.iter().map(|bot| bot.limits.cores).max().unwrap_or(1);
    if request.jobs.is_some() || each > 1 {
        sbatch.arg(format!("--cpus-per-task={}", request.jobs.unwrap_or(1) * each));
    }
    // To wait for the merge job is to wait for all.
    sbatch.args(request.sbatch_args.iter().filter(|word| !is_wait(word)));
    job_id(sbatch.arg(format!("--array={}", ranges(shards))).arg(&scripts.shard))
}

/// It runs once the `awaited` jobs have ended, however they end.
pub(super) fn submit_merge(
    scripts: &Scripts,
    request: &Request,
    name: &str,
    mut awaited: Vec<JobId>,
) -> Result<JobId> {
    let mut sbatch = sbatch(&format!("{name}-merge"), &scripts.output("merge")?);
    sbatch.args(request.sbatch_args);
    awaited.sort_unstable();
    awaited.dedup();
    if !awaited.is_empty() {
        let jobs: String = awaited.iter().map(|job| format!(":{job}")).collect();
        sbatch.arg(format!("--dependency=afterany{jobs}"));
    }
    job_id(sbatch.arg(&scripts.merge))
}

/// Of an option that is given twice `sbatch` takes the last, so the user's replace these.
fn sbatch(name: &str, output: &str) -> Command {
    let mut sbatch = Command::new("sbatch");
    sbatch.args(["--parsable", "--requeue", "--open-mode=append"]);
    sbatch.args([format!("--job-name=palestra-{name}"), format!("--output={output}")]);
    // Submitted from within another job, the shards would inherit that job's cores.
    for name in CORE_VARIABLES {
        sbatch.env_remove(name);
    }
    sbatch
}

fn job_id(sbatch: &mut Command) -> Result<JobId> {
    let answer = call(sbatch)?;
    // "ID" or "ID;CLUSTER", after whatever a site's wrapper has to say.
    let id = answer.lines().rev().find_map(|line| line.split(';').next()?.trim().parse().ok());
    id.with_context(|| format!("sbatch named no job: `{}`", answer.trim()))
}

/// Its stdout. Its stderr goes to the user.
fn call(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("--slurm needs Slurm, and cannot run `{name}`"))?;
    ensure!(output.status.success(), "`{name}` failed ({})", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// "1-3,7" for 1, 2, 3 and 7.
fn ranges(numbers: &[u32]) -> String {
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    Vec::from_iter(numbers.chunk_by(|a, b| a + 1 == *b).map(range)).join(",")
}
