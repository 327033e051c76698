//! A rules program takes the blame for its own bugs.

use std::process::Command;

use super::{GAME, GAME_KEY, HIDDEN, Rules, folder_with, with_hook};
use crate::{
    scripted::on_turn,
    support::{Folder, Ran},
};

/// Runs a league whose rules do `fault` at the third ply, and checks that nothing is logged.
fn run_with(fault: &str) -> (Folder, Ran) {
    let hook = format!("if [ $ply = 3 ]; then {fault}; fi");
    let folder = folder_with(with_hook(&hook));
    folder.league("", GAME_KEY, &["a", "b"]);
    let ran = folder.run("run t.toml").refused("the rules failed, and no bot is blamed");
    assert_eq!(folder.logged(), 0);
    (folder, ran)
}

/// Runs the command at the end of an error, from another folder unless it belongs in this one.
fn reproduce(folder: &Folder, ran: &Ran) -> Ran {
    let command = ran.stderr.split("to see it again, run:").nth(1).unwrap();
    Command::new("sh").args(["-c", command]).current_dir(folder.path("")).output().unwrap().into()
}

#[test]
fn a_wrong_answer_stops_the_run_with_a_command_that_shows_it_again() {
    let cases = [
        ("echo 'out of cards' >&2; exit 3", "exited with code 3 before it answered `play`"),
        ("echo \"{'state': 1}\"; continue", "printed a Python dict"),
        (r#"echo '{"error":"no such card"}'; continue"#, "no such card"),
        (r#"rest='"to_move":0,"legal":[]'"#, "no legal move"),
        (r#"rest='"scores":[1,NaN]'"#, "Infinity or NaN"),
        (r#"rest='"scores":[1,2,3]'"#, "3 items for 2 seats"),
        ("echo null; continue", "is a `return` missing?"),
        ("yes note", "over 10000 lines"),
        ("yes | tr -d '\\n'", "a line of over 8 MiB"),
    ];
    for (fault, cause) in cases {
        let (folder, ran) = run_with(fault);
        reproduce(&folder, &ran.says(cause)).exits(1).prints(cause);
    }
    run_with(cases[0].0).1.says("out of cards");
}

#[test]
fn a_program_that_hangs_is_stopped() {
    let (folder, ran) = run_with("echo $$ >>pids; sleep 600");
    ran.says("did not answer `play` within 10s");
    assert!(!folder.has_survivors());
}

#[test]
fn an_extra_answer_is_never_taken_for_the_next_one() {
    // The pause lets the next request go out before the extra line comes.
    let extra =
        r#"echo '{"state":{"ply":3,"sum":3,"plies":4,"players":2},"to_move":1,"legal":["1"]}'"#;
    for pause in ["", "; sleep 0.2"] {
        let (folder, ran) = run_with(&format!("{extra}{pause}"));
        let cause = "more lines of JSON than it got requests";
        reproduce(&folder, &ran.says(cause)).exits(1).prints(cause);
    }
}

#[test]
fn answers_that_do_not_follow_from_their_requests_stop_a_run_before_a_bot_is_blamed() {
    let folder = folder_with(with_hook("count=$((count + 1)) die=$count"));
    folder.bot("a", on_turn("exit"));
    for bots in [["a", "b"], ["b", "c"]] {
        folder.league("", GAME_KEY, &bots);
        let ran = folder.run("run t.toml").refused("different answers to the same request");
        reproduce(&folder, &ran).exits(1).prints("different answers");
        assert_eq!(folder.logged(), 0);
    }
}

#[test]
fn scores_that_come_too_early_are_noticed() {
    let play = |hook| {
        folder_with(with_hook(hook)).run(&format!("play {GAME} builtin:random builtin:random"))
    };
    play(r#"extra=',"scores":[0,0]'"#).refused("before its first move");
    play(r#"[ $ply != 2 ] || extra=',"scores":[0,0]'"#).ok().says("`scores` together with `legal`");
}

#[test]
fn a_bug_in_draw_leaves_the_tables_and_the_report_but_fails_the_run() {
    let folder = folder_with(Rules { describe: r#","can":["draw"]"#, hook: ":" });
    folder.write("rules.sh", folder.read("rules.sh").replace("draw) ", "draw) exit 4; "));
    folder.league("", GAME_KEY, &["a", "b"]);
    folder.run("run t.toml").refused("before it answered `draw`").prints("counting");
    assert!(folder.path("results/t/report/index.html").exists());
}

#[test]
fn a_what_if_ends_when_the_askers_time_does() {
    let folder = folder_with(with_hook("[ $type != play ] || { echo >>asked; sleep 0.1; }"));
    let question = serde_json::json!({"what_if": vec!["1"; 90]});
    let bot = folder.bot("bot", on_turn(&format!("echo '{question}'; read -r it; move")));
    let flags = "--set plies=99 --move-time 200ms";
    folder.run(&format!("play {GAME} {bot} builtin:random {flags}")).ok().prints("(timeout)");
    assert!(folder.read("asked").len() < 30);
}

#[test]
fn notes_crlf_and_a_byte_order_mark_do_no_harm() {
    let hook = r#"echo "ply $ply"; [ $ply = 0 ] || printf '\357\273\277{"state":0,"scores":[1,0]}\r\nmore\n'; [ $ply = 0 ] || continue"#;
    let folder = folder_with(with_hook(hook));
    folder.run(&format!("play {GAME} builtin:random builtin:random -v")).ok().says("rules: ply 0");
}

#[test]
fn a_bug_that_a_what_if_meets_is_not_the_askers_fault() {
    let hook = format!("[ $type != guess ] || ply=2; {}", HIDDEN.hook);
    let folder = folder_with(Rules { describe: r#","hidden":true,"can":["guess"]"#, hook: &hook });
    folder.bot("a", on_turn(r#"echo '{"what_if":[]}'; read -r it; move"#));
    folder.league("", GAME_KEY, &["a", "b"]);
    let ran = folder.run("run t.toml").refused("a guess that does not fit the view");
    reproduce(&folder, &ran).exits(1).prints("does not fit the view");
    assert_eq!(folder.logged(), 0);
}

#[test]
fn a_long_request_is_kept_in_a_file() {
    let hook = r#"[ $type = new ] || exit 7; die="\"$(printf %03000d 0)\"""#;
    let folder = folder_with(with_hook(hook));
    let mut command = folder.command(&format!("play {GAME} builtin:random builtin:random"));
    let ran =
        Ran::from(command.env("TMPDIR", folder.path("")).output().unwrap()).refused("--request @");
    reproduce(&folder, &ran).exits(1).prints("exited with code 7");
}
