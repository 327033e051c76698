//! A ladder plays where the ratings need it, and follows its bots as they change.

use std::collections::HashMap;

use rustix::process::Signal;
use serde_json::Value;

use crate::{
    scripted::{LOG, MUSKETEERS, PLAIN, THREE_SEATS, essence, names, on_turn, until},
    support::Folder,
};

const BLOC: &str = "game = \"bloc\"\noptions = { columns = 4, rows = 4 }\nopening_plies = 3";

fn table(folder: &Folder) -> HashMap<String, Value> {
    let bots =
        folder.run("ratings results/t --format json").ok().json()["tables"][0]["bots"].take();
    bots.as_array()
        .unwrap()
        .iter()
        .map(|bot| (bot["name"].as_str().unwrap().into(), bot.clone()))
        .collect()
}

fn has_played(folder: &Folder, name: &str) -> bool {
    std::fs::read_to_string(folder.path(LOG)).is_ok_and(|log| log.contains(&format!("\"{name}\"")))
}

#[test]
fn it_stops_at_its_goal_and_spends_its_next_matches_on_a_newcomer() {
    for (game, seats) in [(BLOC, 2), (THREE_SEATS, 3)] {
        let (folder, settings) = (Folder::new(), "format = \"ladder\"\nuntil_error = 60\nseed = 1");
        folder.league(settings, game, &["a", "b", "c", "d"]);
        folder.run("run t.toml").ok().says("within `until_error`");
        let first = folder.logged();
        folder.run("run t.toml").ok();
        assert_eq!(folder.logged(), first);

        folder.league(settings, game, &["a", "b", "c", "d", "new"]);
        folder.run("run t.toml").ok();
        let log = folder.log();
        let with_newcomer = log[first..].iter().filter(|it| names(it).contains(&"new")).count();
        assert!(3 * with_newcomer > 2 * (log.len() - first) && log.len() % seats == 0);
        assert!(table(&folder).values().all(|bot| bot["error"].as_f64().unwrap() <= 60.0));
        folder.run("verify results/t").ok();
    }
}

#[test]
fn a_half_played_deal_is_finished_first() {
    let folder = Folder::new();
    folder.league("format = \"ladder\"\nuntil_error = 200", BLOC, &["a", "b", "c"]);
    folder.run("run t.toml").ok();
    let (log, text) = (folder.log(), folder.read(LOG));
    folder.write(LOG, text.split_once('\n').unwrap().1);
    folder.run("run t.toml").ok();
    assert_eq!(essence(&folder.log()), essence(&log));
}

#[test]
fn a_changed_bot_is_a_new_version_and_the_old_one_is_retired() {
    let folder = Folder::new();
    folder.league("format = \"ladder\"\nuntil_error = 150", BLOC, &["b", "c"]);
    folder.append("t.toml", "[[bots]]\nname = \"a\"\ncommand = \"sh a.sh\"\n");
    let play_as = |turn| {
        folder.bot("a", on_turn(turn));
        folder.run("run t.toml").ok()
    };
    play_as("move");
    let first = table(&folder)["a"]["matches"].clone();
    play_as(": changed; move").says("plays as a@2").prints("a (retired)");
    let bots = table(&folder);
    assert_eq!((&bots["a"]["matches"], &bots["a"]["retired"]), (&first, &true.into()));
    assert!(bots["a@2"].get("retired").is_none());
    let page = folder.read("results/t/report/index.html");
    assert!(page.contains("Strength by version") && page.contains(">retired<"));

    play_as("move").prints("a@2 (retired)");
    folder.run("rename t.toml a z").ok();
    folder.run("run t.toml").ok().prints("z@2 (retired)");
    assert_eq!(table(&folder).len(), 4);
    folder.run("verify results/t").ok();
}

#[test]
fn it_notices_bots_that_come_change_and_go_while_it_runs() {
    let folder = Folder::new();
    let settings = "format = \"ladder\"\nsubmissions = \"class\"\nsandbox = false";
    let hand_in = |name: &str, turn| {
        folder.write(&format!("class/{name}/bot.toml"), "command = \"sh bot.sh\"");
        folder.bot(&format!("class/{name}/bot"), on_turn(turn));
    };
    hand_in("early", "move");
    folder.bot("a", on_turn("sleep 0.01; move"));
    folder.league(settings, BLOC, &["a", "b"]);
    let run = folder.spawn("run t.toml --jobs 1");
    until(|| has_played(&folder, "early"));
    hand_in("late", "move");
    hand_in("early", ": again; move");
    until(|| has_played(&folder, "late") && has_played(&folder, "early@2"));
    folder.append("a.sh", "# edited\n");
    until(|| has_played(&folder, "a@2"));
    folder.league(settings, BLOC, &["a", "c"]);
    until(|| has_played(&folder, "c"));
    run.signal(Signal::INT);
    run.wait().exits(130).prints("b (retired)").prints("early (retired)").prints("a (retired)");
    folder.run("verify results/t").ok();
    let grades = folder.read("results/t/gradebook.csv");
    assert!(grades.contains("\nearly,played,") && !grades.contains('@'), "{grades}");
}

#[test]
fn it_waits_for_a_broken_file_to_be_mended() {
    let folder = Folder::new();
    folder.bot("a", on_turn("sleep 0.01; move"));
    folder.league("format = \"ladder\"", BLOC, &["a", "b"]);
    let mut run = folder.spawn("run t.toml --jobs 1");
    until(|| folder.logged() > 0);
    folder.append("t.toml", "[[bots");
    run.wait_until_it_says("to be mended");
    folder.league("format = \"ladder\"", BLOC, &["a", "b", "c"]);
    until(|| has_played(&folder, "c"));
}

#[test]
fn it_ends_and_warns_when_all_its_bots_are_replaced() {
    let (folder, settings) = (Folder::new(), "format = \"ladder\"\nuntil_error = 150");
    folder.league(settings, BLOC, &["a", "b", "c"]);
    folder.run("run t.toml").ok();
    folder.league(settings, BLOC, &["d", "e"]);
    folder.run("run t.toml").ok().says("keep one bot as it is").says("within `until_error`");
}

#[test]
fn results_that_can_show_no_more_do_not_keep_it_going() {
    let folder = Folder::new();
    folder.bot("a", PLAIN);
    folder.bot("b", PLAIN);
    folder.league("format = \"ladder\"\nuntil_error = 5", MUSKETEERS, &["a", "b"]);
    folder.run("run t.toml").ok().says("more deals would not help");
}

#[test]
fn it_stops_at_its_time_limit_and_refuses_the_keys_of_other_formats() {
    let folder = Folder::new();
    let run = |more: &str, flags: &str| {
        folder.league(&format!("format = \"ladder\"\n{more}"), BLOC, &["a", "b"]);
        folder.run(&format!("run t.toml {flags}"))
    };
    run("time_limit = \"300ms\"", "").ok().says("the time limit is reached");
    run("rounds = 3", "").refused("a ladder has no `rounds`");
    run("same_deals = true", "").refused("`same_deals` needs format");
    run("seed = 1", "--shard 1/2").refused("cannot be split");
    run("", "--dry-run").ok().prints("A ladder of 2 bots");
}
