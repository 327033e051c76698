//! Bots that are quick enough for the referee's shortcuts lose nothing by them, and gain nothing.

use std::{fs, process::Command, sync::LazyLock};

use serde_json::{Value, json};

use crate::{
    scripted::*,
    support::{Folder, Ran, source},
};

static QUICK: LazyLock<String> = LazyLock::new(|| {
    let program = format!("{}/quick", env!("CARGO_TARGET_TMPDIR"));
    fs::create_dir_all(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let mut rustc = Command::new("rustc");
    rustc.args(["-O", "--edition=2024", "-o", &program]).arg(source("tests/fixtures/quick.rs"));
    Ran::from(rustc.output().unwrap()).ok();
    program
});

/// The log of 100 matches between two quick bots. `a` is seat 0 in the 99th, where each runs its
/// shell code.
fn play(folder: &Folder, a: &str, b: &str) -> Vec<Value> {
    let bot = |name, code| format!("{{ name = '{name}', command = {} }}", json!([*QUICK, code]));
    let bots = format!("bots = [{}, {}]", bot("a", a), bot("b", b));
    folder.write("t.toml", format!("rounds = 50\ngames = [{{ {MUSKETEERS} }}]\n{bots}"));
    folder.run("run t.toml --jobs 1").ok();
    folder.log()
}

#[test]
fn stderr_is_filed_under_the_match_that_it_was_written_in() {
    let folder = Folder::new();
    for (number, record) in (1..).zip(play(&folder, ":", ":")) {
        let (id, plies) =
            (record["id"].as_str().unwrap(), record["moves"].as_array().unwrap().len());
        for seat in [0, 1] {
            let kept = folder.read(&format!("results/t/debug/{id}-seat{seat}.txt"));
            assert_eq!(kept, format!("{number}\n").repeat((plies + 1 - seat) / 2));
        }
    }
}

#[test]
fn a_late_fault_is_seen_all_the_same() {
    let faults = [
        ("kill -9 $PPID", "crash"),
        ("sleep 600", "timeout"),
        ("yes >&2", "timeout"),
        ("cat /dev/zero", "malformed"),
    ];
    for (code, kind) in faults {
        let mut log = play(&Folder::new(), code, ":");
        forfeited(&log.remove(98), kind, &[]);
        log.iter().for_each(no_forfeit);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_waiting_bot_is_stopped_once_a_quick_one_stops_to_think() {
    let folder = Folder::new();
    let log = play(&folder, "echo $PPID >pids", "sleep 0.3; cat /proc/$(cat pids)/stat >seen");
    log.iter().for_each(no_forfeit);
    assert!(folder.read("seen").contains(") T "));
}
