//! Runs a test beside a real one-node Slurm of its own.

use std::{env, process::Command, thread};

use crate::{
    scripted::until,
    support::{Folder, Ran, source},
};

/// This variable is set for the copy of a test that runs beside the cluster.
const INSIDE: &str = "PALESTRA_TEST_CLUSTER";

/// Starts a cluster in new namespaces, and starts the calling test again there to run `test`.
pub fn on_a_cluster(test: fn()) {
    if env::var_os(INSIDE).is_some() {
        until(|| {
            let sinfo = Command::new("sinfo").args(["--noheader", "--format=%t"]).output();
            sinfo.unwrap().stdout == b"idle\n"
        });
        return test();
    }
    let cluster = Folder::new();
    let output = Command::new("unshare")
        .args(["--net", "--uts", "--pid", "--mount-proc", "--kill-child", "sh"])
        .arg(source("tests/cli/slurm/cluster.sh"))
        .arg(env::current_exe().unwrap())
        // The test harness names each thread after its test.
        .args(["--ignored", "--exact", thread::current().name().unwrap()])
        .env(INSIDE, "1")
        .current_dir(cluster.path(""))
        .output();
    Ran::from(output.unwrap()).ok().prints("1 passed");
}

/// Runs one of Slurm's commands, and returns what it prints.
pub fn slurm(line: &str) -> String {
    let words = shell_words::split(line).unwrap();
    Ran::from(Command::new(&words[0]).args(&words[1..]).output().unwrap()).ok().stdout
}

pub fn wait_for_empty_queue() {
    until(|| slurm("squeue --noheader").is_empty());
}

/// Lets every job that was submitted with `--hold` start.
pub fn release_all() {
    for job in slurm("squeue --noheader --format=%F --sort=-i").lines() {
        slurm(&format!("scontrol release {job}"));
    }
}

/// Returns the ids of the jobs that `run --slurm` says it has submitted, in order.
pub fn jobs(ran: &Ran) -> Vec<String> {
    let id = |after: &str| after.chars().take_while(char::is_ascii_digit).collect();
    ran.stdout.split("as job ").skip(1).map(id).collect()
}
