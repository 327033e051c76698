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

/// A league of 100 matches between two quick bots.
struct League {
    folder: Folder,
    log: Vec<Value>,
    /// For each request from the first turn of match 99 on, how the referee handed over the core.
    handovers: Vec<String>,
    /// The number of answers that the referee read without a wait.
    answers_at_once: usize,
}

/// Plays a league in which `a` is seat 0 of match 99, where each bot runs its shell code.
fn play(a: &str, b: &str) -> League {
    let folder = Folder::new();
    let bot = |name, code| format!("{{ name = '{name}', command = {} }}", json!([*QUICK, code]));
    let bots = format!("bots = [{}, {}]", bot("a", a), bot("b", b));
    folder.write("t.toml", format!("rounds = 50\ngames = [{{ {MUSKETEERS} }}]\n{bots}"));
    // A pipe would wake this test at every line, and the test could then take the bots' core.
    let stderr = fs::File::create(folder.path("trace")).unwrap();
    let output = folder.command("-vv run t.toml --jobs 1").stderr(stderr).output();
    Ran::from(output.unwrap()).ok();

    let (log, trace) = (folder.log(), folder.read("trace"));
    let starts = 2 * 99;
    let turns: usize =
        log[..98].iter().map(|record| record["moves"].as_array().unwrap().len()).sum();
    let handovers = trace.lines().filter_map(|line| line.split_once("handover: "));
    let handovers = handovers.skip(starts + turns).map(|(_, name)| name.to_owned()).collect();
    League { folder, log, handovers, answers_at_once: trace.matches("answered at once").count() }
}

/// Plays that league until the first turn of match 99 takes the quick path. On a busy machine,
/// the referee rightly leaves that path, so it can take several tries.
fn play_on_quick_path(a: &str, b: &str) -> League {
    let took_it = |league: &League| league.handovers[0] == "Quick" && league.answers_at_once > 0;
    (0..100).map(|_| play(a, b)).find(took_it).expect("the quick path never ran")
}

#[test]
#[ignore = "needs a core that is idle now and then"]
fn stderr_is_filed_under_the_match_that_it_was_written_in() {
    let League { folder, log, .. } = play_on_quick_path(":", ":");
    for (number, record) in (1..).zip(log) {
        let (id, plies) =
            (record["id"].as_str().unwrap(), record["moves"].as_array().unwrap().len());
        for seat in [0, 1] {
            let kept = folder.read(&format!("results/t/debug/{id}-seat{seat}.txt"));
            assert_eq!(kept, format!("{number}\n").repeat((plies + 1 - seat) / 2));
        }
    }
}

#[test]
#[ignore = "needs a core that is idle now and then"]
fn a_fault_on_the_quick_path_is_seen_all_the_same() {
    let faults = [
        ("kill -9 $PPID", "crash", "SIGKILL"),
        ("sleep 600", "timeout", "did not answer `turn`"),
        ("yes >&2", "timeout", "did not answer `turn`"),
        ("cat /dev/zero", "malformed", "1 MiB"),
    ];
    for (code, kind, cause) in faults {
        let mut log = play_on_quick_path(code, ":").log;
        forfeited(&log.remove(98), kind, &[cause]);
        log.iter().for_each(no_forfeit);
    }
}

#[test]
#[ignore = "needs a core that is idle now and then"]
fn sixteen_requests_begin_with_a_pause_after_a_slow_move() {
    // Seat 1 runs its code in the next request, so the count begins again there.
    let handovers = play_on_quick_path("sleep 0.01", "sleep 0.01").handovers;
    assert_eq!(handovers[2..18], ["PauseOthers"; 16]);
}

#[test]
#[ignore = "needs a core that is idle now and then"]
#[cfg(all(target_os = "linux", not(feature = "unstable-portable")))]
fn the_waiting_bot_is_stopped_once_a_quick_one_stops_to_think() {
    let look = "sleep 0.3; for pid in $(cat pids); do cat /proc/$pid/stat; done >seen";
    let League { folder, log, .. } = play_on_quick_path(look, ":");
    log.iter().for_each(no_forfeit);
    let seen = folder.read("seen");
    assert_eq!((seen.lines().count(), seen.matches(") T ").count()), (2, 1), "{seen}");
}
