//! The clock follows its rules, and neither an opponent nor the machine can run it down for a bot.

use std::collections::HashSet;

use serde_json::json;

use crate::{scripted::*, support::Folder};

#[test]
fn overtime_comes_off_the_bank_and_the_increment_goes_on() {
    let folder = Folder::new();
    let script = on_turn("t=${line##*:}; echo ${t%?} >>told; [ $turns = 1 ] && sleep 0.3; move");
    let record = folder.record(script, "--move-time 100ms --bank 1min --increment 7ms");
    let told: Vec<u64> = folder.read("told").lines().map(|line| line.parse().unwrap()).collect();
    let first_us = record["times_us"][0].as_u64().unwrap();
    assert!(first_us >= 300_000);
    let after = 100 + (60_000_000 - (first_us - 100_000) + 7000) / 1000;
    assert!(told.windows(2).any(|pair| pair == [60_100, after]), "{told:?}");
    assert_eq!(
        record["times_us"].as_array().unwrap().len(),
        record["moves"].as_array().unwrap().len()
    );
}

#[test]
fn a_clock_with_only_an_increment_has_time_for_the_first_move() {
    let folder = Folder::new();
    let tell = r#"echo "$line" >>told"#;
    let (start, turn) = (format!("{tell}; ready"), format!("{tell}; move"));
    let script = Script { start: &start, ..on_turn(&turn) };
    let record = folder.record(script, "--move-time 0s --increment 1min --margin 0s");
    no_forfeit(&record);
    let told = folder.lines("told");
    let first_us = record["times_us"][0].as_u64().unwrap();
    assert_eq!(told[0]["clock"]["bank_ms"], 60_000);
    assert_eq!(told[1]["time_ms"], 60_000);
    assert_eq!(told[2]["time_ms"], (120_000_000 - first_us) / 1000);
}

/// Writes a `what_if` of nearly 1 MiB, which keeps the referee busy past its next alarm.
fn write_large_what_if(folder: &Folder) {
    folder.write("what_if", format!("{}\n", json!({"what_if": vec!["x"; 250_000]})));
}

#[test]
fn large_what_ifs_do_not_excuse_a_late_bot() {
    let folder = Folder::new();
    write_large_what_if(&folder);
    let search = on_turn("echo >>tries; while :; do cat what_if; read -r answer; done");
    forfeited(&folder.record(search, "--move-time 500ms"), "timeout", &["`what_if`s"]);
    assert_eq!(folder.read("tries").len(), 1);
}

#[test]
fn the_margin_is_a_grace() {
    let folder = Folder::new();
    let tardy = on_turn("[ $turns = 1 ] && sleep 0.4; move");
    no_forfeit(&folder.record(tardy, "--move-time 50ms --margin 1min"));
    forfeited(&folder.record(tardy, "--move-time 50ms"), "timeout", &["50ms"]);
}

/// This suspends the referee for longer than a move may take. The test's bot runs it, because
/// only the bot knows exactly when its clock is running.
const SUSPEND: &str = "kill -STOP $(cat referee); sleep 1.3; kill -CONT $(cat referee)";

/// With this as its first code, a bot does not get ready before `spawn_league` has returned.
const AWAIT_PID: &str = "until [ -s referee ]; do sleep 0.01; done";

/// Runs t.toml, and writes the process id of the run to the file `referee`.
fn spawn_league(folder: &Folder) -> Background {
    let run = folder.spawn("run t.toml --jobs 1");
    folder.write("referee", run.id().to_string());
    run
}

/// Writes a league in which the bot `a` runs `SUSPEND` in those of its matches that the shell
/// pattern `numbers` picks. In every match, it adds its process id to the file `pids`.
fn write_suspended_league(folder: &Folder, game: &str, numbers: &str) {
    let turn = format!(
        "[ $turns = 1 ] && echo $$ >>pids && case $(grep -c . pids) in {numbers}) {SUSPEND};; esac
        move"
    );
    folder.bot("a", Script { first: AWAIT_PID, ..on_turn(&turn) });
    folder.league("", game, &["a", "b"]);
}

#[test]
fn a_suspended_match_is_played_again_by_a_process_that_has_not_seen_its_cards() {
    let folder = Folder::new();
    write_suspended_league(&folder, "game = \"cartagena\"\noptions = { max_turns = 4 }", "2");
    spawn_league(&folder).wait().ok();
    assert_eq!(folder.logged(), 2);
    folder.log().iter().for_each(no_forfeit);
    let pids = folder.lines("pids");
    assert_eq!((pids.len(), pids.iter().collect::<HashSet<_>>().len()), (3, 3));
}

#[test]
fn a_match_that_is_suspended_three_times_is_left_for_a_resume() {
    let folder = Folder::new();
    write_suspended_league(&folder, MUSKETEERS, "1|2|3");
    spawn_league(&folder).wait().refused("1 match was left unplayed");
    assert_eq!(folder.logged(), 1);
    folder.run("run t.toml").ok();
    assert_eq!(folder.logged(), 2);
    folder.log().iter().for_each(no_forfeit);
}

#[cfg(all(target_os = "linux", not(feature = "unstable-portable")))]
mod linux {
    use std::{
        sync::atomic::{AtomicBool, Ordering::Relaxed},
        thread,
        time::Duration,
    };

    use rustix::{
        process::Signal,
        thread::{CpuSet, sched_getaffinity, sched_setaffinity},
    };

    use super::*;

    const BURN: &str = "while :; do :; done";

    /// Runs `work` with a busy thread on each core.
    fn under_load<T>(work: impl FnOnce() -> T) -> T {
        struct Done<'a>(&'a AtomicBool);
        impl Drop for Done<'_> {
            fn drop(&mut self) {
                self.0.store(true, Relaxed);
            }
        }
        let (allowed, done) = (sched_getaffinity(None).unwrap(), &AtomicBool::new(false));
        thread::scope(|scope| {
            for core in (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)) {
                scope.spawn(move || {
                    let mut only = CpuSet::new();
                    only.set(core);
                    sched_setaffinity(None, &only).unwrap();
                    while !done.load(Relaxed) {}
                });
            }
            let _done = Done(done);
            work()
        })
    }

    #[test]
    fn a_bots_own_children_are_no_excuse() {
        let busy = format!("for i in 1 2 3 4 5 6 7 8; do {BURN} & done; wait");
        let record = Folder::new().record(on_turn(&busy), "--move-time 200ms");
        forfeited(&record, "timeout", &["did not answer `turn` within 200ms"]);
        assert!(record["cpu_us"][0].as_u64().unwrap() > 20_000, "{}", record["cpu_us"]);
    }

    #[test]
    fn ctrl_z_stops_the_bots_too_and_costs_a_pondering_one_nothing() {
        let folder = Folder::new();
        let first = format!("{AWAIT_PID}; {BURN} & echo $! >pids");
        let turn = "[ -e go ] || { : >asked; kill -TSTP $(cat referee); }
            until [ -e go ]; do sleep 0.05; done; move";
        folder.bot("a", Script { first: &first, ..on_turn(turn) });
        folder.league("", MUSKETEERS, &["a", "b"]);
        let run = spawn_league(&folder);
        let is_stopped = |file| {
            folder.read(&format!("/proc/{}/stat", folder.read(file).trim())).contains(") T ")
        };
        until(|| folder.path("asked").exists() && is_stopped("referee") && is_stopped("pids"));
        thread::sleep(Duration::from_millis(1300));
        folder.write("go", "");
        run.signal(Signal::CONT);
        run.wait().ok();
        assert_eq!(folder.logged(), 2);
        folder.log().iter().for_each(no_forfeit);
    }

    #[test]
    fn a_waiting_bot_is_stopped_while_the_other_thinks() {
        let folder = Folder::new();
        let burner = folder.bot(
            "burner",
            Script { first: &format!("setsid sh -c '{BURN}' & echo $! >pids"), ..PLAIN },
        );
        let ticks = "$(cut -d ' ' -f 14,15 /proc/$(cat pids)/stat)";
        let think = format!(
            "[ $turns = 1 ] && {{ sleep 0.5; a={ticks}; sleep 0.3; echo \"$a/{ticks}\" >seen; }}; move"
        );
        let thinker = folder.bot("thinker", on_turn(&think));
        folder.run(&format!("play musketeers {burner} {thinker} --move-time 1min")).ok();
        let seen = folder.read("seen");
        let (before, after) = seen.trim().split_once('/').unwrap();
        assert_eq!(before, after);
        assert!(!folder.has_survivors());
    }

    #[test]
    #[ignore = "needs every core for a while"]
    fn punctual_bots_lose_none_of_ten_thousand_matches_on_a_busy_machine() {
        let folder = Folder::new();
        folder.league("rounds = 5000\nmove_time = \"20ms\"", MUSKETEERS, &["a", "b"]);
        under_load(|| folder.run("run t.toml").ok());
        assert_eq!(folder.logged(), 10_000);
        folder.log().iter().for_each(no_forfeit);
    }
}
