//! These tests check which cores a match gets.
#![cfg(all(target_os = "linux", not(feature = "unstable-portable")))]

use std::process::Command;

use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

use crate::{
    scripted::*,
    support::{BINARY, Folder, Ran},
};

/// This shell code adds a line such as `0-1` to the file that is named after it.
const TELL_CORES: &str = "grep Cpus_allowed_list /proc/self/status | cut -f 2 >>";

fn allowed() -> Vec<usize> {
    let set = sched_getaffinity(None).unwrap();
    (0..CpuSet::MAX_CPU).filter(|&core| set.is_set(core)).collect()
}

/// Keeps this test's thread, and all that it starts, on `cores`.
fn allow_only(cores: &[usize]) {
    let mut set = CpuSet::new();
    cores.iter().for_each(|&core| set.set(core));
    sched_setaffinity(None, &set).unwrap();
}

#[test]
fn no_bot_leaves_the_affinity_mask_however_many_jobs_there_are() {
    let core = *allowed().last().unwrap();
    allow_only(&[core]);
    let folder = Folder::new();
    folder.bot("tells", on_start(&format!("{TELL_CORES}cores; ready")));
    folder.league("rounds = 6", MUSKETEERS, &["tells", "other"]);
    folder.run("run t.toml --jobs 3").ok();
    assert_eq!(folder.read("cores"), format!("{core}\n").repeat(12));
}

#[test]
#[ignore = "needs Landlock, two cores, and a network namespace to keep out the other tests' claims"]
fn sandboxed_bots_that_share_a_keeper_each_get_their_own_number_of_cores() {
    let folder = Folder::new();
    for (name, cores) in [("one", 1), ("two", 2)] {
        folder.bot(name, on_start(&format!("[ $(nproc) = {cores} ] || exit 1; ready")));
    }
    folder.league("sandbox = true\nrounds = 3", MUSKETEERS, &["one", "two"]);
    folder.write("t.toml", folder.read("t.toml") + "cores = 2");
    let mut run = Command::new("unshare");
    run.args(["--net", "--map-root-user", BINARY, "run", "t.toml"]);
    Ran::from(run.current_dir(folder.path("")).output().unwrap()).ok();
    folder.log().iter().for_each(no_forfeit);
}

#[test]
fn no_pin_leaves_a_bot_every_core_and_too_many_cores_are_refused() {
    let folder = Folder::new();
    folder.record(Script { first: "nproc >cores", ..PLAIN }, "--no-pin");
    assert_eq!(folder.read("cores").trim(), allowed().len().to_string());
    folder.run("play bloc builtin:random builtin:random --cores 4000").refused("4000 cores");
}

#[test]
#[ignore = "needs two cores, and a network namespace to keep out the other tests' claims"]
fn runs_on_one_machine_take_a_core_each_and_the_one_too_many_takes_none() {
    let cores = &allowed()[..2];
    allow_only(cores);
    let folder = Folder::new();
    let first = format!("{TELL_CORES}cores; until [ $(wc -l <cores) = 3 ]; do sleep 0.02; done");
    let bot = folder.bot("tells", Script { first: &first, ..PLAIN });
    let play = format!("\"$0\" play musketeers {bot} builtin:random --start-time 1min &");
    let mut shell = Command::new("unshare");
    shell.args(["--net", "--map-root-user", "sh", "-c", &(play.repeat(3) + "wait"), BINARY]);
    Ran::from(shell.current_dir(folder.path("")).output().unwrap()).ok();

    let told = folder.read("cores");
    let (mut pinned, free): (Vec<_>, Vec<_>) =
        told.lines().partition(|it| !it.contains(['-', ',']));
    pinned.sort_by_key(|core| core.parse::<usize>().unwrap());
    assert_eq!(pinned, Vec::from_iter(cores.iter().map(usize::to_string)), "{told}");
    assert_eq!(free.len(), 1);
}
