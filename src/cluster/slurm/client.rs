//! Runs Slurm's own commands: `sbatch`, `squeue` and `scontrol`.

use std::{
    collections::BTreeMap,
    env,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};

use super::{arguments::SbatchArgs, resources::allocation_variables, script::Scripts};

pub(super) type JobId = u64;

/// The jobs of one results folder that are waiting or running.
#[derive(Default)]
pub(super) struct Queue {
    /// Each shard that has a task is here by its number, with the id of the task's array.
    pub tasks: BTreeMap<u32, JobId>,
    pub merges: Vec<JobId>,
}

impl Queue {
    /// Finds this user's jobs that run one of `scripts`.
    pub fn read(scripts: &Scripts) -> Result<Self> {
        let mut squeue = Command::new("squeue");
        squeue.args(["--me", "--all", "--array", "--noheader", "--format=%F %K %o"]);
        // The user's own filters would hide jobs, which would then be submitted twice.
        for (name, _) in env::vars_os() {
            if name.as_encoded_bytes().starts_with(b"SQUEUE_") {
                squeue.env_remove(name);
            }
        }
        let [shard, merge] = [&scripts.shard, &scripts.merge]
            .map(|script| script.file_name().unwrap_or_default().to_string_lossy());
        let mut queue = Self::default();
        for line in stdout_of(&mut squeue)?.lines() {
            let mut fields = line.split(' ');
            let Some(Ok(job)) = fields.next().map(str::parse) else { continue };
            let number = fields.next().and_then(|index| index.parse::<u32>().ok());
            queue.tasks.extend(number.filter(|_| line.contains(&*shard)).zip(Some(job)));
            queue.merges.extend(line.contains(&*merge).then_some(job));
        }
        Ok(queue)
    }

    /// Says whether a merge will run after all the tasks. A merge waits only for earlier jobs.
    pub fn ends_with_merge(&self) -> bool {
        self.merges.iter().any(|merge| self.tasks.values().all(|job| job < merge))
    }
}

/// Refuses more shards than one job array may have on this cluster.
pub(super) fn check_array_size(shards: u32) -> Result<()> {
    // Where users may not read the settings, `sbatch` is left to refuse.
    let config = stdout_of(Command::new("scontrol").args(["show", "config"])).unwrap_or_default();
    // An array's indexes must be below MaxArraySize, and the first shard has the index 1.
    for (setting, unused_indexes) in [("MaxArraySize", 1), ("max_array_tasks", 0)] {
        let mut words = config.split(['\n', ' ', '=', ',']).filter(|word| !word.is_empty());
        let value = words.find(|word| *word == setting).and_then(|_| words.next());
        if let Some(value) = value.and_then(|value| value.parse::<u32>().ok()) {
            let most = value.saturating_sub(unused_indexes);
            ensure!(
                shards <= most,
                "--slurm {shards} is too many: this cluster allows at most {most} shards, since \
                 its {setting} is {value}"
            );
        }
    }
    Ok(())
}

/// Submits the jobs of one league.
pub(super) struct Sbatch<'a> {
    pub league_name: String,
    pub scripts: &'a Scripts,
    pub user_args: &'a SbatchArgs,
}

impl Sbatch<'_> {
    /// Submits a task for each of `shards`, of which at most `throttle` run at a time.
    pub fn submit_array(
        &self,
        shards: &[u32],
        throttle: Option<u32>,
        resources: &[String],
    ) -> Result<JobId> {
        let mut sbatch = self.command("", "shard-%a", resources)?;
        let throttle = throttle.map(|most| format!("%{most}")).unwrap_or_default();
        sbatch.arg(format!("--array={}{throttle}", ranges(shards)));
        job_id(sbatch.env_remove("SBATCH_WAIT").arg(&self.scripts.shard))
    }

    /// Submits a merge that runs once the `awaited` jobs have ended, however they end.
    pub fn submit_merge(&self, mut awaited: Vec<JobId>) -> Result<JobId> {
        let mut sbatch = self.command("-merge", "merge", &[])?;
        // The merge is the last job, so to wait for it is to wait for all of them.
        sbatch.args(self.user_args.waits.then_some("--wait"));
        awaited.sort_unstable();
        awaited.dedup();
        if !awaited.is_empty() {
            let jobs: String = awaited.iter().map(|job| format!(":{job}")).collect();
            sbatch.arg(format!("--dependency=afterany{jobs}"));
        }
        job_id(sbatch.arg(&self.scripts.merge))
    }

    fn command(&self, name_suffix: &str, log_stem: &str, resources: &[String]) -> Result<Command> {
        let mut sbatch = Command::new("sbatch");
        sbatch.args(["--parsable", "--requeue", "--open-mode=append"]);
        sbatch.arg(format!("--job-name=palestra-{}{name_suffix}", self.league_name));
        sbatch.arg(format!("--output={}", self.scripts.log_pattern(log_stem)?));
        // When an option is given twice, `sbatch` takes the last, so the user's replace ours.
        sbatch.args(resources).args(&self.user_args.passed_on);
        // If this runs inside another job, the new job must not inherit what that one was given.
        for name in allocation_variables() {
            sbatch.env_remove(name);
        }
        Ok(sbatch)
    }
}

fn job_id(sbatch: &mut Command) -> Result<JobId> {
    let answer = stdout_of(sbatch)?;
    // The answer is "ID" or "ID;CLUSTER". A cluster's own wrapper may print other lines first.
    let id = answer.lines().rev().find_map(|line| line.split(';').next()?.trim().parse().ok());
    id.with_context(|| format!("sbatch printed no job id, only `{}`", answer.trim()))
}

/// Runs the command and returns its standard output. Its errors go straight to the user.
fn stdout_of(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("--slurm needs Slurm, and cannot run `{name}`"))?;
    ensure!(output.status.success(), "`{name}` failed ({})", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// Returns "1-3,7" for the numbers 1, 2, 3 and 7.
fn ranges(numbers: &[u32]) -> String {
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    Vec::from_iter(numbers.chunk_by(|a, b| a + 1 == *b).map(range)).join(",")
}
