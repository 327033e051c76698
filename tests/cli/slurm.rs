//! These tests cover what `run` does for Slurm, as far as that needs no cluster.

mod cluster;
mod reruns;
mod settings;

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::{
    scripted::until,
    support::{Folder, Ran},
};

/// This league has twelve deals, and no seed.
const LEAGUE: &str = r#"
rounds = 12
restart = true
start_time = "2m"
move_time = "1m"
games = [{ game = "bloc", options = { columns = 4, rows = 4 } }]
bots = [{ command = "builtin:greedy" }, { name = "ana", command = "sh ana.sh" }]
"#;

/// Returns a folder with the league in it, where both bots are built in.
fn builtin_league(settings: &str) -> Folder {
    let folder = Folder::new();
    let league = LEAGUE.replace("sh ana.sh", "builtin:random");
    folder.write("league.toml", format!("{settings}\n{league}"));
    folder
}

#[test]
fn a_bot_that_dies_just_before_its_job_forfeits_nothing() {
    let folder = Folder::new();
    folder.write("league.toml", LEAGUE);
    let bot = r#"read l; echo '{"ready":true}'; read l; echo $$ > pid; mv pid pids; kill $$"#;
    folder.write("ana.sh", bot);
    let mut run = folder.command("run league.toml --jobs 1 --out out");
    let run = run.env("SLURM_JOB_ID", "1").stderr(Stdio::piped()).spawn().unwrap();
    until(|| folder.path("pids").exists() && !folder.has_survivors());
    kill_process(Pid::from_child(&run), Signal::TERM).unwrap();
    Ran::from(run.wait_with_output().unwrap()).exits(130);
    assert_eq!(folder.read("out/matches.jsonl"), "");
}

#[test]
fn keeps_to_the_cores_that_slurm_gives() {
    let folder = builtin_league("");
    for variable in ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"] {
        let output = folder.command("run league.toml --dry-run").env(variable, "1").output();
        Ran::from(output.unwrap()).ok().prints("with 1 job.");
    }
    folder.run("run league.toml --dry-run --slurm 5 --jobs 3").ok().prints("with 15 jobs");
    folder
        .run("run league.toml --dry-run --slurm 5 --jobs 3 --throttle 2")
        .ok()
        .prints("with 6 jobs");
}

#[test]
fn warns_when_slurm_gives_less_memory_than_the_bots_may_use() {
    let folder = builtin_league("memory = '1GiB'");
    let output = folder.command("run league.toml").env("SLURM_MEM_PER_NODE", "2000").output();
    Ran::from(output.unwrap()).ok().says("2000 MiB, and its bots may use 2368 MiB");
}

#[test]
fn refuses_before_it_submits() {
    let folder = builtin_league("");
    let run = |flags: &str| {
        let mut command = folder.command(&format!("run league.toml {flags}"));
        Ran::from(command.env("PATH", folder.path("no-programs")).output().unwrap())
    };
    run("--slurm 2").refused("--slurm needs Slurm");
    run("--slurm 0").refused("--slurm");
    run("--slurm 2 --shard 1/2").refused("cannot be used with");
    run("--slurm 2 -- --array=1-9").refused("sets sbatch's --array itself");
    run("--slurm 2 -- --array=1-2%1").refused("--throttle N");
    run("--slurm 2 --throttle 0").refused("--throttle");
    run("--throttle 2").refused("--slurm");
    run("-- --hold").refused("--slurm");
}
