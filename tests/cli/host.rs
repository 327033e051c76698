//! Whatever happens to the machine, no finished match is lost or doubled and no bot is blamed.

use std::{
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use rustix::process::Signal;

use crate::{
    scripted::*,
    support::{BINARY, Folder, Ran},
};

/// This bot does not move until the file `go` exists.
const WAITS: Script = on_turn("echo $$ >>pids; until [ -e go ]; do sleep 0.02; done; move");

/// Runs the league under a shell's `ulimit`.
fn limited(folder: &Folder, limit: &str) -> Ran {
    let script = format!("ulimit {limit} && exec \"$0\" run t.toml");
    Command::new("sh")
        .args(["-c", &script, BINARY])
        .current_dir(folder.path(""))
        .output()
        .unwrap()
        .into()
}

#[test]
fn a_hundred_kills_lose_and_double_nothing() {
    let folder = Folder::new();
    folder.league("seed = 5\nrounds = 1000000", MUSKETEERS, &["a", "b", "c"]);
    let mut kept = String::new();
    for kill in 0..100_u64 {
        let (before, run) = (folder.logged(), folder.spawn("run t.toml --jobs 2"));
        // A third of the kills land in the start-up or the resume, and the others land in play.
        if kill % 3 != 0 {
            until(|| folder.logged() > before);
        }
        thread::sleep(Duration::from_micros(kill * 7919 % 5000));
        run.signal(Signal::KILL);
        let killed = run.wait();
        assert_eq!(killed.code, None, "{}", killed.stderr);
        let log = std::fs::read_to_string(folder.path(LOG)).unwrap_or_default();
        assert!(log.starts_with(&kept));
        kept = log[..log.rfind('\n').map_or(0, |end| end + 1)].to_owned();
    }
    folder.league(
        &format!("seed = 5\nrounds = {}", folder.logged() / 6 + 10),
        MUSKETEERS,
        &["a", "b", "c"],
    );
    folder.run("run t.toml").ok();
    folder.run("run t.toml --out clean").ok();
    assert_eq!(essence(&folder.log()), essence(&folder.lines("clean/matches.jsonl")));
}

#[test]
#[cfg(all(target_os = "linux", not(feature = "unstable-portable")))]
fn no_bot_outlives_a_killed_referee() {
    let folder = Folder::new();
    let first = "(setsid sleep 600 & echo $! >>pids); echo $$ >>pids; trap '' HUP TERM";
    folder.bot("stubborn", Script { first, ..on_turn(": >asked; sleep 600") });
    folder.league("move_time = \"10min\"", MUSKETEERS, &["stubborn", "other"]);
    let run = folder.spawn("run t.toml");
    until(|| folder.path("asked").exists());
    run.signal(Signal::KILL);
    until(|| !folder.has_survivors());
}

#[test]
fn the_first_ctrl_c_lets_the_match_finish() {
    let folder = Folder::new();
    folder.bot("waits", WAITS);
    folder.league("rounds = 3\nmove_time = \"10min\"", MUSKETEERS, &["waits", "other"]);
    let mut run = folder.spawn("run t.toml --jobs 1");
    until(|| folder.path("pids").exists());
    run.signal(Signal::INT);
    run.wait_until_it_says("again to stop now");
    folder.write("go", "");
    run.wait().exits(130);
    assert_eq!(folder.logged(), 1);
    folder.run("run t.toml").ok();
    assert_eq!(folder.logged(), 6);
}

#[test]
fn the_second_ctrl_c_stops_now_and_nobody_loses() {
    let folder = Folder::new();
    folder.bot("waits", WAITS);
    folder.league("move_time = \"10min\"", MUSKETEERS, &["waits", "other"]);
    let mut run = folder.spawn("run t.toml");
    until(|| folder.path("pids").exists());
    run.signal(Signal::INT);
    // Two signals that come close together would be delivered as one.
    run.wait_until_it_says("again to stop now");
    run.signal(Signal::INT);
    run.wait().exits(130);
    assert_eq!(folder.logged(), 0);
    assert!(!folder.has_survivors());
}

#[test]
fn a_second_run_on_a_folder_is_refused() {
    let folder = Folder::new();
    folder.bot("waits", WAITS);
    folder.league("move_time = \"10min\"", MUSKETEERS, &["waits", "other"]);
    let run = folder.spawn("run t.toml");
    until(|| folder.path("pids").exists());
    folder.run("run t.toml").refused("another run");
    folder.write("go", "");
    run.wait().ok();
}

/// A child that the killed run was starting holds that run's locks until its `exec`.
#[test]
fn a_lock_that_outlasts_a_killed_run_is_waited_for() {
    let folder = Folder::new();
    folder.league("", MUSKETEERS, &["a", "b"]);
    folder.run("run t.toml --out out").ok();
    for locked in ["out/.lock", "out/report"] {
        std::fs::remove_file(folder.path("out/report/index.html")).unwrap();
        let starting_child = std::fs::File::open(folder.path(locked)).unwrap();
        starting_child.lock().unwrap();
        let run = folder.spawn("run t.toml --out out");
        thread::sleep(Duration::from_millis(200));
        starting_child.unlock().unwrap();
        run.wait().ok();
        assert!(folder.path("out/report/index.html").exists(), "{locked}");
    }
}

#[test]
fn a_full_disk_is_a_clear_stop() {
    let folder = Folder::new();
    folder.league("rounds = 40", MUSKETEERS, &["a", "b"]);
    limited(&folder, "-f 20").refused("cannot write results/t/matches.jsonl");
    assert!((1..80).contains(&folder.log().len()));
    folder.run("run t.toml").ok();
    folder.run("verify results/t").ok().prints("80 matches");
}

#[test]
fn a_folder_that_cannot_be_written_is_refused() {
    let folder = Folder::new();
    folder.league("", MUSKETEERS, &["a", "b"]);
    folder.run("run t.toml --out t.toml/results").refused("cannot write to t.toml/results");
}

#[test]
fn too_few_descriptors_blame_no_bot() {
    let folder = Folder::new();
    folder.league("rounds = 4", MUSKETEERS, &["a", "b"]);
    for limit in [20, 24, 28, 32, 36] {
        let ran = limited(&folder, &format!("-n {limit}"));
        assert!(ran.code == Some(0) || ran.refused("open files").stdout.is_empty());
    }
    folder.run("run t.toml").ok();
    assert_eq!(folder.logged(), 8);
    folder.log().iter().for_each(no_forfeit);
}

#[test]
fn ten_million_rounds_start_at_once() {
    let folder = Folder::new();
    folder.league("rounds = 10000000\ntime_limit = \"500ms\"", MUSKETEERS, &["a", "b", "c"]);
    folder.run("run t.toml --dry-run").ok().prints("60000000 matches");
    folder.run("run t.toml").ok().says("time limit");
    assert!(folder.logged().is_multiple_of(2), "only whole deals");
    folder.run("verify results/t").ok();
}

#[test]
fn a_reader_that_leaves_ends_the_command_quietly() {
    let folder = Folder::new();
    folder.run("play evasion builtin:random builtin:random --log log").ok();
    let mut replay =
        folder.command("replay log").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(replay.stdout.take());
    assert_eq!(Ran::from(replay.wait_with_output().unwrap()).ok().stderr, "");
}
