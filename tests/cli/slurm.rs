//! `run --slurm`, on a real Slurm.

use std::{
    env, fs,
    process::{Command, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};

use crate::{
    scripted::until,
    shards::matches,
    support::{BINARY, Folder, Ran, source},
};

/// Set for the copy of the test that runs beside the cluster.
const INSIDE: &str = "PALESTRA_TEST_CLUSTER";

/// Twelve deals, with no seed.
const LEAGUE: &str = r#"
rounds = 12
restart = true
start_time = "2m"
move_time = "1m"
games = [{ game = "bloc", options = { columns = 4, rows = 4 } }]
bots = [{ command = "builtin:greedy" }, { name = "ana", command = "sh ana.sh" }]
"#;

/// A shard's third match waits for that shard's gate to open.
const ANA: &str = r#"
task=${SLURM_ARRAY_TASK_ID-}
if [ "$task" ]; then
    echo >> "starts-$task"
    while [ "$(wc -l < "starts-$task")" -gt 2 ] && [ ! -e "gate-$task" ]; do sleep 0.1; done
fi
"#;

const HOME: &str = "it's \"100%j\" $HOME *";

fn slurm(line: &str) -> String {
    let words = shell_words::split(line).unwrap();
    Ran::from(Command::new(&words[0]).args(&words[1..]).output().unwrap()).ok().stdout
}

fn wait_for_empty_queue() {
    until(|| slurm("squeue --noheader").is_empty());
}

/// The first job that `run --slurm` says it submitted.
fn job(ran: &Ran) -> String {
    let after = ran.stdout.split("as job ").nth(1).unwrap();
    after.chars().take_while(char::is_ascii_digit).collect()
}

#[test]
#[ignore = "needs Slurm, and root"]
fn a_league_survives_a_cancelled_and_a_requeued_task() {
    if env::var_os(INSIDE).is_some() {
        until(|| {
            let sinfo = Command::new("sinfo").args(["--noheader", "--format=%t"]).output();
            sinfo.unwrap().stdout == b"idle\n"
        });
        play_with_mishaps();
        return pass_settings_on();
    }
    let cluster = Folder::new();
    let output = Command::new("unshare")
        .args(["--net", "--uts", "--pid", "--mount-proc", "--kill-child", "sh"])
        .arg(source("tests/cli/slurm/cluster.sh"))
        .arg(env::current_exe().unwrap())
        .args(["--ignored", "--exact", "slurm::a_league_survives_a_cancelled_and_a_requeued_task"])
        .env(INSIDE, "1")
        .current_dir(cluster.path(""))
        .output();
    Ran::from(output.unwrap()).ok().prints("1 passed");
}

fn play_with_mishaps() {
    let folder = Folder::new();
    let home = |name: &str| format!("{HOME}/{name}");
    folder.write(&home("league.toml"), LEAGUE);
    folder.write(&home("ana.sh"), format!("{ANA}exec '{BINARY}' bot random"));
    let (file, results) = (home("league.toml"), home("results/league"));
    let run = |flags: &str| folder.run(&format!("run {} {flags}", shell_words::quote(&file)));
    let verify = || folder.run(&format!("verify {}", shell_words::quote(&results)));
    let wait_for_start = |task: u32, start: u64| {
        let starts = folder.path(&home(&format!("starts-{task}")));
        until(|| fs::metadata(&starts).is_ok_and(|s| s.len() >= start));
    };
    let log = |name: &str| folder.read(&format!("{results}/slurm/{name}.log"));

    // A submission that fails binds to nothing, not even to its number of shards.
    run("--slurm 5 -- --partition=nowhere").refused("nvalid partition");
    let first = run("--slurm 3 -- --comment='a b'").ok().prints("shards 1, 2 and 3 of 3");
    let array = job(&first);
    (1..=3).for_each(|task| wait_for_start(task, 3));
    assert_eq!(slurm("squeue --noheader --format=%k"), "a b\n".repeat(4));
    run("--slurm 3").ok().prints("running: shards 1, 2 and 3").prints("nothing more to submit");
    run("--slurm 4").refused("pass --slurm 3");
    run("--slurm 3 --seed 1").refused("another seed");
    folder.write(&file, LEAGUE.replace("12", "13"));
    run("--slurm 3").refused("other settings");
    folder.write(&file, LEAGUE);

    folder.write(&home("gate-1"), "");
    slurm(&format!("scancel {array}_2"));
    slurm(&format!("scontrol requeue {array}_3"));
    // Slurm holds it back until its old credential has expired.
    wait_for_start(3, 4);
    folder.write(&home("gate-3"), "");
    wait_for_empty_queue();
    assert!(log("shard-3").contains("which holds 2 matches"), "{}", log("shard-3"));
    assert!(log("merge").contains("shard 2/3 is unfinished"), "{}", log("merge"));
    verify().exits(1).prints("18 matches checked");

    folder.write(&home("gate-2"), "");
    run("--slurm 3").ok().prints("Submitted shard 2 of 3");
    wait_for_empty_queue();
    verify().ok().prints("24 matches checked");
    run("--slurm 3").ok().says("nothing to submit").prints("greedy");
    assert_eq!(slurm("squeue --noheader"), "");

    // So no bot has lost a match for being killed with its task.
    let manifest = &folder.read(&format!("{results}/league.json"));
    let seed = &serde_json::from_str::<serde_json::Value>(manifest).unwrap()["seed"];
    run(&format!("--seed {seed} --out alone")).ok();
    assert_eq!(matches(&folder, &results), matches(&folder, "alone"));
}

fn pass_settings_on() {
    let folder = Folder::new();
    folder.write("league.toml", LEAGUE.replace("sh ana.sh", "builtin:random"));
    let flags = r"--out 'a\b%j' --slurm 2 --jobs 2 --no-pin --sandbox --seed 9 -- --hold";
    let array = job(&folder.run(&format!("run league.toml {flags}")).ok());
    assert_eq!(slurm(&format!("squeue --noheader --jobs={array} --format=%c")), "2\n");
    let script = slurm(&format!("scontrol write batch_script {array} -"));
    assert!(script.contains("0009 --jobs 2 --sandbox --no-pin"), "{script}");
    folder.write("edited.toml", format!("bank = \"1s\"\n{}", folder.read("league.toml")));
    let task = r"run edited.toml --shard 1/2 --out 'a\b%j/shard-1-of-2' --seed 9 --sandbox";
    folder.run(task).refused("another clock");
    for job in slurm("squeue --noheader --format=%F").lines() {
        slurm(&format!("scontrol release {job}"));
    }
    wait_for_empty_queue();
    folder.run(r"verify 'a\b%j'").ok().prints("24 matches checked");
    assert!(folder.read(r"a\b%j/slurm/merge.log").contains("merged 24 matches"));

    // One more deal is one shard's work.
    folder.write("league.toml", folder.read("league.toml").replace("12", "13"));
    let grown = folder.run(r"run league.toml --out 'a\b%j' --slurm 2 --sandbox -- --wait");
    grown.ok().prints("Submitted shard 1 of 2");
    folder.run(r"verify 'a\b%j'").ok().prints("26 matches checked");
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
    let folder = Folder::new();
    folder.write("league.toml", LEAGUE.replace("sh ana.sh", "builtin:random"));
    for variable in ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"] {
        let output = folder.command("run league.toml --dry-run").env(variable, "1").output();
        Ran::from(output.unwrap()).ok().prints("with 1 job.");
    }
    folder.run("run league.toml --dry-run --slurm 5 --jobs 3").ok().prints("with 15 jobs");
}

#[test]
fn refuses_before_it_submits() {
    let folder = Folder::new();
    folder.write("league.toml", LEAGUE.replace("sh ana.sh", "builtin:random"));
    let run = |flags: &str| {
        let mut command = folder.command(&format!("run league.toml {flags}"));
        Ran::from(command.env("PATH", folder.path("no-programs")).output().unwrap())
    };
    run("--slurm 2").refused("--slurm needs Slurm");
    run("--slurm 0").refused("--slurm");
    run("--slurm 2 --shard 1/2").refused("cannot be used with");
    run("--slurm 2 -- --array=1-9").refused("sets sbatch's --array itself");
    run("-- --hold").refused("--slurm");
}
