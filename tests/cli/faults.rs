//! Each way for a bot to fail is told apart, and costs that bot alone.

use serde_json::json;

use crate::{scripted::*, support::Folder};

/// This clock is so long that a test which waits it out has failed to notice a fault.
const PATIENT: &str = "--move-time 10min";
const HASTY: &str = "--move-time 100ms";

#[test]
fn a_crash_gives_its_code_and_the_end_of_its_stderr() {
    let record = Folder::new().record(on_turn("echo 'line 12: oops' >&2; exit 3"), PATIENT);
    forfeited(&record, "crash", &["code 3", "line 12: oops"]);
    assert_eq!((&record["scores"], &record["ranks"]), (&json!(null), &json!([2, 1])));
    forfeited(&Folder::new().record(on_turn("kill -SEGV $$"), PATIENT), "crash", &["SIGSEGV"]);
}

#[test]
fn a_death_out_of_turn_counts_at_the_next_request() {
    let record = Folder::new().record(on_turn("move; exit 0"), PATIENT);
    forfeited(&record, "crash", &["code 0"]);
    assert_eq!(record["forfeits"][0]["ply"], 2);
}

#[test]
fn a_closed_stdout_is_a_crash() {
    let record = Folder::new().record(on_turn("exec >&-; sleep 600"), PATIENT);
    forfeited(&record, "crash", &["closed its stdout"]);
}

#[test]
#[cfg(all(target_os = "linux", not(feature = "unstable-portable")))]
fn children_neither_hide_a_death_nor_outlive_it() {
    let folder = Folder::new();
    let leave = "sleep 600 & echo $! >>pids; (setsid sleep 600 & echo $! >>pids)";
    let record = folder.record(Script { first: leave, ..on_turn("exit 1") }, PATIENT);
    forfeited(&record, "crash", &["code 1"]);
    no_forfeit(&folder.record(Script { first: leave, ..PLAIN }, PATIENT));
    assert!(!folder.has_survivors());
}

#[test]
fn a_bot_that_ignores_the_end_of_input_is_killed() {
    let folder = Folder::new();
    no_forfeit(
        &folder.record(Script { end: "echo $$ >pids; trap '' TERM; exec sleep 600", ..PLAIN }, ""),
    );
    assert!(!folder.has_survivors());
}

#[test]
fn a_flood_of_stderr_keeps_its_end() {
    let folder = Folder::new();
    let flood =
        r#"head -c 3000000 /dev/urandom >&2; printf '\n{"move":"a1-a1"}\n\033[31mTRACE\n' >&2"#;
    folder.bot("noisy", on_turn(&format!("[ $turns = 1 ] && {{ {flood}; }}; move")));
    folder.league("move_time = \"1min\"", MUSKETEERS, &["noisy", "calm"]);
    folder.run("run t.toml").ok();
    for record in folder.log() {
        no_forfeit(&record);
        let seat = names(&record).iter().position(|&name| name == "noisy").unwrap();
        let kept = folder
            .read(&format!("results/t/debug/{}-seat{seat}.txt", record["id"].as_str().unwrap()));
        assert!(kept.len() < 100_000 && kept.ends_with("\\u{1b}[31mTRACE\n"), "{}", kept.len());
    }
}

#[test]
fn endless_output_is_bounded() {
    forfeited(&Folder::new().record(on_turn("cat /dev/zero"), PATIENT), "malformed", &["1 MiB"]);
    forfeited(&Folder::new().record(on_turn("exec yes thinking"), HASTY), "timeout", &["thinking"]);
    forfeited(
        &Folder::new().record(on_turn("yes >&2"), HASTY),
        "timeout",
        &["did not answer `turn`"],
    );
}

#[test]
fn a_search_that_overruns_is_blamed_on_its_what_ifs() {
    let ask = r#"echo '{"what_if":[]}'"#;
    let searches = [
        format!("while :; do {ask}; read -r answer; done"),
        format!("while :; do {ask}; done"),
        format!(r#"{ask}; read -r answer; printf '{{"what_if":["'; sleep 600"#),
    ];
    for search in searches {
        let record = Folder::new().record(on_turn(&search), "--move-time 500ms");
        forfeited(&record, "timeout", &["`what_if`s are on its clock", "flush"]);
    }
}

/// The answers to its `what_if`s fill the bot's stdin, so its resignation must not count.
#[test]
fn a_bot_that_never_reads_times_out_on_the_write() {
    let folder = Folder::new();
    let first = r#"ready; yes '{"what_if":[]}' | head -n 50; echo '{"resign":true}'; sleep 600"#;
    let bot = folder.bot("bot", Script { first, ..PLAIN });
    let flags = "--set columns=26 --set rows=26 --move-time 2s --json";
    let record = folder.run(&format!("play bloc {bot} builtin:random {flags}")).ok().json();
    forfeited(&record, "timeout", &["does not read its stdin"]);
}

#[test]
fn a_bot_that_does_not_flush_is_told_how() {
    let folder = Folder::new();
    folder.bot("inner", PLAIN);
    let buffered = Script { first: "sh inner.sh | tail; exit", ..PLAIN };
    let record = folder.record(buffered, "--start-time 300ms");
    forfeited(&record, "timeout", &["flush"]);
    assert_eq!(record["forfeits"][0]["ply"], json!(null));
    forfeited(&folder.record(on_turn("echo $m"), HASTY), "timeout", &["flush", "it printed:\n"]);
    forfeited(
        &folder.record(on_turn("printf thinking; move"), HASTY),
        "timeout",
        &["begins its line"],
    );
    forfeited(&folder.record(on_turn("printf '{\"move\":\"x\"}'"), HASTY), "timeout", &["newline"]);
}

#[test]
fn a_bot_that_has_moved_is_told_of_its_clock_and_not_to_flush() {
    let stuck = on_turn("[ $turns = 2 ] && sleep 600; move");
    let record = Folder::new().record(stuck, "--move-time 0s --bank 500ms");
    let detail = forfeited(&record, "timeout", &["its bank ran out", "raise `bank`"]);
    assert!(!detail.contains("flush"), "{detail}");
    let record = Folder::new().record(stuck, "--move-time 500ms");
    let detail = forfeited(&record, "timeout", &["`time_ms`", "raise `move_time`"]);
    assert!(!detail.contains("flush") && !detail.contains("bank"), "{detail}");
}

#[test]
fn an_illegal_move_names_its_rule() {
    let record = Folder::new().record(on_turn("m=a1-a3; move"), PATIENT);
    let detail = forfeited(&record, "illegal", &["`a1-a3`", "one cell"]);
    assert!(!detail.contains("twice"));
}

#[test]
fn malformed_replies_are_named() {
    let folder = Folder::new();
    forfeited(
        &folder.record(on_turn("echo \"{'move': '$m'}\""), PATIENT),
        "malformed",
        &["json.dumps"],
    );
    forfeited(&folder.record(on_turn("ready"), PATIENT), "malformed", &["`turn`"]);
    forfeited(
        &folder.record(on_turn("printf '{\"move\":\"\\377\"}\\n'"), PATIENT),
        "malformed",
        &["not JSON"],
    );
}

#[test]
fn a_second_answer_is_harmless_if_it_names_its_ply() {
    let folder = Folder::new();
    folder.bot("twice", on_turn("move; move"));
    folder.league("rounds = 3", MUSKETEERS, &["twice", "once"]);
    folder.run("run t.toml --jobs 1").ok();
    folder.log().iter().for_each(no_forfeit);
    let unnumbered = r#"echo "{\"move\":\"$m\"}"; echo "{\"move\":\"$m\"}""#;
    forfeited(&folder.record(on_turn(unnumbered), PATIENT), "illegal", &["answered twice"]);
}

#[test]
fn a_slow_start_is_under_start_time_alone() {
    let folder = Folder::new();
    let slow = Script { first: "sleep 0.6", ..PLAIN };
    no_forfeit(&folder.record(slow, "--move-time 300ms"));
    forfeited(&folder.record(slow, "--start-time 50ms"), "timeout", &["`start_time`"]);
}

#[test]
#[cfg(all(target_os = "linux", not(feature = "unstable-portable")))]
fn memory_is_its_own_kind_of_forfeit() {
    let folder = Folder::new();
    // With no newline in its input, `tail` keeps all of it.
    let hoard = "head -c 300000000 /dev/zero | tail -n 1 >/dev/null; move";
    forfeited(
        &folder.record(on_turn(hoard), "--memory 40MiB --move-time 10min"),
        "memory",
        &["40.0 MiB"],
    );
    no_forfeit(&folder.record(PLAIN, "--memory 40MiB"));
}

#[test]
#[cfg(all(target_os = "linux", not(feature = "unstable-portable")))]
fn too_many_processes_cost_that_bot_alone() {
    let folder = Folder::new();
    folder.bot("forker", on_turn("for i in $(seq 60); do sleep 600 & echo $! >>pids; done; wait"));
    folder.league("processes = 20\nmove_time = \"10min\"", MUSKETEERS, &["forker", "other"]);
    folder.run("run t.toml").ok();
    let log = folder.log();
    forfeited(
        log.iter().find(|record| names(record)[0] == "forker").unwrap(),
        "processes",
        &["20"],
    );
    assert!(!folder.has_survivors());
}

#[test]
fn a_bot_that_always_fails_is_named_once_and_benched() {
    let folder = Folder::new();
    folder.bot("broken", Script { first: "echo >>starts; exit 7", ..PLAIN });
    folder.league("rounds = 40", MUSKETEERS, &["broken", "other"]);
    let ran = folder.run("run t.toml --jobs 1").ok().says("broken is benched");
    assert_eq!(ran.stderr.matches("code 7").count(), 1);
    let log = folder.log();
    assert_eq!(log.len(), 80);
    assert!(log.iter().all(|record| record["forfeits"][0]["kind"] == "crash"));
    assert_eq!(log.iter().filter(|record| record["forfeits"][0]["benched"] == true).count(), 75);
    assert_eq!(folder.read("starts").len(), 5);
    folder.run("verify results/t").ok();
}

#[test]
fn a_bot_that_makes_moves_is_never_benched() {
    let folder = Folder::new();
    folder.bot("frail", on_turn("echo >>turns; [ $turns = 2 ] && exit 5; move"));
    folder.league("rounds = 20\nmove_time = \"10min\"", MUSKETEERS, &["frail", "other"]);
    folder.run("run t.toml --jobs 1").ok();
    assert_eq!((folder.logged(), folder.read("turns").len()), (40, 80));
    for record in folder.log() {
        let forfeit = &record["forfeits"][0];
        assert!(forfeit["detail"].as_str().unwrap().contains("code 5"), "{forfeit}");
        assert!(forfeit["benched"].is_null(), "{forfeit}");
    }
}

#[test]
fn forfeits_rank_last_and_the_referee_plays_on_for_them() {
    let folder = Folder::new();
    let early = folder.bot("early", on_turn("echo '{\"resign\":true}'"));
    let late = folder.bot("late", on_turn("[ $turns = 5 ] && exit; move"));
    let absent = folder.bot("absent", on_start("exit"));
    let play = |bots: String| {
        folder
            .run(&format!("play cartagena {bots} --set max_turns=40 --json --log log"))
            .ok()
            .json()
    };

    let record = play(format!("{late} builtin:random {early} builtin:random {absent}"));
    assert_eq!([0, 2, 4].map(|seat| record["ranks"][seat].clone()), [3, 4, 5]);
    assert_eq!(record["scores"].as_array().unwrap().len(), 5);
    let record = play(format!("{absent} builtin:random {absent}"));
    assert_eq!((&record["ranks"], &record["scores"]), (&json!([2, 1, 2]), &json!(null)));
    folder.run("verify log").ok();
}

#[test]
fn a_reused_process_that_has_ended_is_started_again() {
    let folder = Folder::new();
    folder.bot("once", Script { end: "exit", ..PLAIN });
    folder.league("rounds = 3", MUSKETEERS, &["once", "other"]);
    folder.run("run t.toml --jobs 1").ok();
    assert_eq!(folder.logged(), 6);
    folder.log().iter().for_each(no_forfeit);
}

#[test]
fn a_reused_process_that_is_still_busy_with_end_is_started_again() {
    let folder = Folder::new();
    folder.bot("busy", Script { first: "echo >>starts", end: "sleep 600", ..PLAIN });
    folder.league("start_time = \"1s\"", MUSKETEERS, &["busy", "other"]);
    folder.run("run t.toml --jobs 1").ok();
    assert_eq!((folder.logged(), folder.read("starts").len()), (2, 2));
    folder.log().iter().for_each(no_forfeit);
    let ran = folder.run("check 'sh busy.sh' --game musketeers --start-time 1s");
    ran.prints("after `end` it was not ready for the next match within `start_time`");
}

#[test]
fn a_program_that_the_kernel_refuses_costs_that_bot_alone() {
    let folder = Folder::new();
    folder.league("", MUSKETEERS, &["other"]);
    let bot = format!("[[bots]]\nname = \"long\"\ncommand = \"sh -c '{}'\"", "x".repeat(1_000_000));
    folder.write("t.toml", folder.read("t.toml") + &bot);
    folder.run("run t.toml").ok().says("long forfeits").says("could not be started");
}
