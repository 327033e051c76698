//! The same command goes on, and never mixes results that do not belong together.

use std::fs;

use crate::{
    scripted::*,
    support::{Folder, source},
};

fn played(settings: &str, bots: &[&str]) -> Folder {
    let folder = Folder::new();
    folder.bot("ana", PLAIN);
    folder.league(settings, MUSKETEERS, bots);
    folder.run("run t.toml").ok();
    folder
}

#[test]
fn a_line_that_was_pasted_in_twice_counts_once_in_the_tables_and_the_report() {
    let folder = Folder::new();
    folder.league("", MUSKETEERS, &["a", "b"]);
    folder.run("run t.toml").ok();
    let listed = folder.read("results/t/report/matches.js");
    folder.write(LOG, folder.read(LOG).repeat(2));
    let ran = folder.run("run t.toml --format json").ok().says("2 lines are copies");
    assert_eq!(ran.json()["tables"][0]["matches"], 2);
    assert_eq!(folder.read("results/t/report/matches.js"), listed);
}

#[test]
fn more_rounds_and_more_bots_add_only_their_matches() {
    let folder = played("rounds = 2", &["ana", "ben"]);
    let before = folder.read(LOG);
    folder.league("rounds = 3", MUSKETEERS, &["cleo", "ben", "ana"]);
    folder.run("run t.toml").ok();
    assert!(folder.read(LOG).starts_with(&before));
    folder.run("verify results/t").ok().prints("18 matches");
}

#[test]
fn a_torn_last_line_is_cut_off_and_played_again() {
    let folder = played("rounds = 2", &["ana", "ben"]);
    let (whole, text) = (essence(&folder.log()), folder.read(LOG));
    folder.write(LOG, &text[..text.len() - 50]);
    folder.run("run t.toml").ok().says("torn");
    assert_eq!(essence(&folder.log()), whole);
}

#[test]
fn a_log_saved_by_an_editor_is_resumed() {
    let folder = played("", &["ana", "ben"]);
    let text = format!("\u{feff}{}", folder.read(LOG).replace('\n', "\r\n\r\n"));
    folder.write(LOG, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    folder.league("rounds = 2", MUSKETEERS, &["ana", "ben"]);
    folder.run("run t.toml").ok();
    folder.run("verify results/t").ok().prints("4 matches");
}

#[test]
fn a_damaged_line_stops_a_resume() {
    let folder = played("", &["ana", "ben"]);
    let damaged = folder.read(LOG).replacen("\"ranks\"", "ranks", 1);
    folder.write(LOG, &damaged);
    folder.run("run t.toml").refused("line 1");
    assert_eq!(folder.read(LOG), damaged);
}

#[test]
fn other_settings_are_refused() {
    let folder = played("seed = 1", &["ana", "ben"]);
    let before = folder.read(LOG);
    for (settings, game, cause) in [
        ("seed = 2", MUSKETEERS, "another seed"),
        ("move_time = \"2s\"", MUSKETEERS, "another clock"),
        ("restart = true", MUSKETEERS, "restart = false"),
        ("format = \"swiss\"", MUSKETEERS, "round-robin"),
        ("processes = 9", MUSKETEERS, "limits"),
        ("", "game = \"musketeers\"\nopening_plies = 2", "opening_plies = 0"),
        ("", "game = \"bloc\"", "musketeers"),
    ] {
        folder.league(settings, game, &["ana", "ben"]);
        folder.run("run t.toml").refused(cause);
    }
    assert_eq!(folder.read(LOG), before);
}

#[test]
fn a_new_bot_is_refused_where_it_would_change_the_schedule() {
    for settings in ["format = \"swiss\"", "format = \"knockout\"", "tables = 2"] {
        let folder = played(settings, &["ana", "ben", "cleo"]);
        folder.league(settings, MUSKETEERS, &["ana", "ben", "cleo", "dev"]);
        folder.run("run t.toml").refused("another list of bots");
    }
}

#[test]
fn redo_replaces_one_bots_matches_and_keeps_the_old_lines() {
    let folder = played("", &["ana", "ben", "cleo"]);
    let (theirs, others): (Vec<_>, Vec<_>) =
        folder.log().into_iter().partition(|record| names(record).contains(&"ana"));
    folder.write("__pycache__/ana.pyc", "a cache is no change");
    folder.run("run t.toml").ok();

    folder.bot("ana", on_turn("echo '{\"resign\":true}'"));
    folder.run("run t.toml").refused("--redo ana");
    folder.run("run t.toml --redo anna").refused("did you mean `ana`");
    folder.run("run t.toml --redo ana").ok();
    assert_eq!(folder.lines("results/t/replaced-1.jsonl"), theirs);
    let log = folder.log();
    assert_eq!(log[..2], others);
    assert!(
        log.len() == 6 && log[2..].iter().all(|record| record["forfeits"][0]["kind"] == "resign")
    );
}

#[test]
fn a_removed_bot_is_named_and_remembered() {
    let folder = played("", &["ana", "ben", "cleo"]);
    folder.league("", MUSKETEERS, &["ben", "cleo"]);
    folder.run("run t.toml").ok().says("ana no longer plays");
    folder.bot("ana", on_turn("move # changed"));
    folder.league("", MUSKETEERS, &["ana", "ben", "cleo"]);
    folder.run("run t.toml").refused("`ana` has changed");
}

/// The fixture was written by the first release, and is never regenerated.
#[test]
fn a_folder_of_format_1_verifies_and_resumes() {
    let folder = Folder::new();
    for file in ["league.toml", "resigns.sh", "stored/league.json", "stored/matches.jsonl"] {
        folder.write(file, fs::read(source("tests/fixtures/format-1").join(file)).unwrap());
    }
    let before = folder.read("stored/matches.jsonl");
    folder.run("verify stored").ok().prints("0 faults");
    folder.run("run league.toml --out stored").ok();
    assert_eq!(folder.read("stored/matches.jsonl"), before);
}

#[test]
fn a_change_in_a_folder_that_a_bot_runs_is_seen() {
    let folder = Folder::new();
    folder.bot("ana/main", PLAIN);
    folder.league("", MUSKETEERS, &["ben"]);
    let bot = "[[bots]]\nname = \"ana\"\ncommand = \"sh -c 'sh $0/main.sh' ana\"";
    folder.write("t.toml", folder.read("t.toml") + bot);
    folder.run("run t.toml").ok();
    folder.write("ana/module", "new");
    folder.run("run t.toml").refused("--redo ana");
}

#[test]
fn a_swiss_may_grow_but_not_lose_rounds_that_were_played() {
    let bots = ["ana", "ben", "cleo", "dev"];
    let folder = played("format = 'swiss'\nrounds = 2", &bots);
    let before = folder.read("results/t/league.json");
    folder.league("format = 'swiss'\nrounds = 1", MUSKETEERS, &bots);
    folder.run("run t.toml").refused("was played with rounds = 2");
    assert_eq!(folder.read("results/t/league.json"), before);
    folder.league("format = 'swiss'\nrounds = 3", MUSKETEERS, &bots);
    folder.run("run t.toml").ok();
    folder.run("verify results/t").ok().prints("12 matches");
}

#[test]
fn a_second_result_for_one_match_is_moved_aside() {
    let folder = played("", &["ana", "ben"]);
    let (before, mut second) = (folder.read(LOG), folder.log().remove(0));
    second["think_us"] = serde_json::json!([1, 1]);
    folder.write(LOG, format!("{before}{second}\n"));
    folder.run("run t.toml").ok().says("more than one result");
    assert_eq!(folder.read(LOG), before);
    assert_eq!(folder.lines("results/t/replaced-1.jsonl"), [second]);
}
