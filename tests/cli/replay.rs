//! These tests cover `replay` and `verify`.

use serde_json::{Value, json};

use crate::{scripted::*, support::Folder};

#[test]
fn verify_catches_a_tampered_record() {
    let folder = Folder::new();
    let record = folder.record(PLAIN, "--log log");
    folder.run("verify log").ok().prints("1 match checked, 0 faults");
    let tampered = |change: &dyn Fn(&mut Value)| {
        let mut record = record.clone();
        change(&mut record);
        folder.write("bad", format!("{record}\n"));
        folder.run("verify bad").exits(1).prints("line 1")
    };
    tampered(&|record| record["moves"][3] = json!("a1-e5")).prints("ply 3");
    tampered(&|record| drop(record["moves"].as_array_mut().unwrap().pop()))
        .prints("moves are missing");
    tampered(&|record| record["scores"].as_array_mut().unwrap().reverse()).prints("scores");
    tampered(&|record| record["ranks"].as_array_mut().unwrap().reverse()).prints("ranks");
    tampered(&|record| record["forfeits"] = json!([{"seat": 1, "ply": 2, "kind": "timeout"}]))
        .prints("out of turn");
    tampered(&|record| record["forfeits"] = json!([{"seat": 9, "ply": 2, "kind": "timeout"}]))
        .prints("no seat 9");
}

#[test]
fn verify_names_missing_and_doubled_matches() {
    let folder = Folder::new();
    folder.league("rounds = 2", MUSKETEERS, &["ana", "ben"]);
    folder.run("run t.toml").ok();
    let log = folder.log();
    folder.write(LOG, [1, 2, 3, 3].map(|line| format!("{}\n", log[line])).concat());
    let id = |line: usize| log[line]["id"].as_str().unwrap();
    folder
        .run("verify results/t")
        .exits(1)
        .prints(&format!("missing match {}", id(0)))
        .prints(&format!("{} is logged more", id(3)));
}

#[test]
fn replay_lists_several_matches_and_shows_one() {
    let folder = Folder::new();
    folder.league("", MUSKETEERS, &["ana", "\u{1b}[2Jben"]);
    folder.run("run t.toml").ok();
    let record = &folder.log()[0];
    let id = record["id"].as_str().unwrap();
    assert_eq!(folder.run("replay results/t").ok().prints(id).stdout.lines().count(), 2);
    let shown = folder
        .run(&format!("replay results/t --match {}", &id[..8]))
        .ok()
        .prints("a b c d e")
        .stdout;
    assert_eq!(shown.matches(" plays ").count(), record["moves"].as_array().unwrap().len());
    assert!(!shown.contains('\u{1b}'));
    folder.run("replay results/t --match zz").refused("no match");
    folder.run(&format!("replay results/t --match {id} --as 2")).refused("seats 0 to 1");
}

#[test]
fn a_seats_replay_hides_the_other_hands() {
    let folder = Folder::new();
    folder.run("play cartagena builtin:random builtin:random --set max_turns=2 --log log").ok();
    let [all, first, second] =
        ["", "--as 0", "--as 1"].map(|seat| folder.run(&format!("replay log {seat}")).ok().stdout);
    assert!(all != first && all != second && first != second);
}

#[test]
fn the_messages_file_is_what_the_seat_was_sent() {
    let folder = Folder::new();
    folder.bot("inner", on_turn("[ $turns = 2 ] && sleep 0.05; move"));
    let bot = folder.bot("listener", Script { first: "tee heard | sh inner.sh; exit", ..PLAIN });
    let settings =
        "--set max_turns=8 --opening-plies 4 --move-time 10ms --bank 1min --increment 3ms";
    folder.run(&format!("play cartagena builtin:random {bot} {settings} --log log")).ok();
    folder.run("replay log --as 1 --messages sent").ok();
    assert_eq!(folder.read("sent"), folder.read("heard"));
}

#[test]
fn a_rerun_finds_the_first_difference_or_the_crash() {
    let folder = Folder::new();
    folder.record(PLAIN, "--log log");
    let rerun =
        |script| folder.run(&format!("replay log --as 0 --bot {}", folder.bot("new", script))).ok();
    rerun(PLAIN).prints("plays the same");
    rerun(on_turn(r#"[ $turns = 2 ] && { m=${line%'"]'*}; m=${m##*'"'}; }; move"#))
        .prints("first differs at ply 2");

    let crashes = on_turn("[ $turns = 3 ] && { echo boom >&2; exit 1; }; move");
    folder.record(crashes, "--log crash");
    folder
        .run("replay crash --bot 'sh bot.sh'")
        .ok()
        .prints("fails at ply 4 (crash)")
        .prints("boom");
    folder.run("replay crash --bot 'sh new.sh'").ok().prints("first differs");
}

#[test]
fn verify_catches_swapped_names_in_a_league() {
    let folder = Folder::new();
    folder.league("", MUSKETEERS, &["ana", "ben"]);
    folder.run("run t.toml").ok();
    folder.write(LOG, folder.read(LOG).replace(r#"["ana","ben"]"#, r#"["ben","ana"]"#));
    folder.run("verify results/t").exits(1).prints("not this league's").prints("1 fault");
}

#[test]
fn of_two_matches_with_one_id_the_later_is_shown() {
    let folder = Folder::new();
    folder.record(PLAIN, "--log log");
    let id = folder.record(on_turn("exit 9"), "--log log")["id"].clone();
    folder.run(&format!("replay log --match {id}")).ok().prints("code 9").says("the last");
}
