//! These tests cover gauntlets, Swiss, knockouts, sampled tables and `until_error`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::{scripted::*, support::Folder};

/// Bot N resigns at its Nth turn, so the highest number always wins.
pub fn graded(count: usize) -> (Folder, Vec<String>) {
    let folder = Folder::new();
    let bots: Vec<_> = (1..=count).map(|number| format!("b{number}")).collect();
    for (index, name) in bots.iter().enumerate() {
        let turn =
            format!("if [ $turns -gt {index} ]; then echo '{{\"resign\":true}}'; else move; fi");
        folder.bot(name, on_turn(&turn));
    }
    (folder, bots)
}

pub const BLOC: &str = "game = \"bloc\"\noptions = { columns = 6, rows = 6 }";

pub fn borrowed(bots: &[String]) -> Vec<&str> {
    bots.iter().map(String::as_str).collect()
}

fn placings(folder: &Folder) -> Vec<(u64, String)> {
    let manifest: Value = serde_json::from_str(&folder.read("results/t/league.json")).unwrap();
    let placing =
        |row: &Value| (row["place"].as_u64().unwrap(), row["name"].as_str().unwrap().to_owned());
    manifest["placings"][0].as_array().unwrap().iter().map(placing).collect()
}

/// Drops the later half of the log, and checks that the same command plays just that again.
fn resumes(folder: &Folder) {
    let (whole, text) = (essence(&folder.log()), folder.read(LOG));
    folder.write(LOG, text.split_inclusive('\n').take(whole.len() / 2 + 1).collect::<String>());
    folder.run("verify results/t").exits(1).prints("missing match");
    folder.run("run t.toml").ok();
    assert_eq!(essence(&folder.log()), whole);
    folder.run("verify results/t").ok();
}

fn matches_by_bot(log: &[Value]) -> BTreeMap<&str, usize> {
    let mut counts = BTreeMap::new();
    log.iter().flat_map(names).for_each(|name| *counts.entry(name).or_default() += 1);
    counts
}

#[test]
fn a_gauntlet_seats_its_challengers_with_all_the_others() {
    let folder = Folder::new();
    folder.league("format = \"gauntlet\"", THREE_SEATS, &["new", "a", "b", "c"]);
    folder.run("run t.toml").ok();
    assert_eq!(
        Vec::from_iter(matches_by_bot(&folder.log())),
        [("a", 6), ("b", 6), ("c", 6), ("new", 9)]
    );
    resumes(&folder);

    folder.league(
        "format = \"gauntlet\"\nchallengers = [\"a\", \"b\"]",
        MUSKETEERS,
        &["a", "b", "c"],
    );
    folder.run("run t.toml --out two").ok();
    assert_eq!(
        Vec::from_iter(matches_by_bot(&folder.lines("two/matches.jsonl"))),
        [("a", 2), ("b", 2), ("c", 4)]
    );
}

#[test]
fn a_swiss_has_no_repeats_and_fair_byes() {
    let (folder, bots) = graded(7);
    folder.league("format = \"swiss\"\nrounds = 4\nseed = 3", BLOC, &borrowed(&bots));
    folder.run("run t.toml").ok().prints("swiss placings");
    let log = folder.log();
    assert_eq!(log.iter().map(names).collect::<BTreeSet<_>>().len(), 4 * 3 * 2);
    assert!(matches_by_bot(&log).values().all(|matches| [6, 8].contains(matches)));
    assert_eq!(placings(&folder)[0], (1, "b7".into()));
    resumes(&folder);
}

#[test]
fn a_swiss_seats_three() {
    let folder = Folder::new();
    let bots: Vec<_> = (0..10).map(|number| number.to_string()).collect();
    folder.league("format = \"swiss\"\nrounds = 2", THREE_SEATS, &borrowed(&bots));
    folder.run("run t.toml").ok();
    let log = folder.log();
    let pairs: BTreeSet<_> = log.iter().map(|record| names(record)[..2].to_vec()).collect();
    assert_eq!((log.len(), pairs.len()), (18, 18));
    resumes(&folder);
}

#[test]
fn a_knockout_gives_byes_to_the_best_seeds() {
    let (folder, bots) = graded(6);
    folder.league("format = \"knockout\"\nrounds = 2", BLOC, &borrowed(&bots));
    folder.run("run t.toml").ok().prints("won the final 4–0 against b5");
    let log = folder.log();
    assert_eq!(log.len(), 5 * 4);
    let first_round: BTreeSet<_> =
        log.iter().filter(|record| record["round"] == 1).flat_map(names).collect();
    assert_eq!(Vec::from_iter(first_round), ["b3", "b4", "b5", "b6"]);
    assert_eq!(
        placings(&folder).iter().map(|(place, _)| *place).collect::<Vec<_>>(),
        [1, 2, 3, 3, 5, 5]
    );
    resumes(&folder);
}

#[test]
fn a_tie_that_stays_level_goes_to_the_better_seed() {
    let folder = Folder::new();
    folder.league("format = \"knockout\"", MUSKETEERS, &["z", "a"]);
    folder.run("run t.toml").ok().prints("11–11 (by seed)");
    assert_eq!(placings(&folder)[0], (1, "z".into()));
}

#[test]
fn sampled_tables_give_every_bot_as_many_matches() {
    let folder = Folder::new();
    let bots: Vec<_> = (0..12).map(|number| number.to_string()).collect();
    folder.league("tables = 8\nrounds = 2", THREE_SEATS, &borrowed(&bots));
    folder.run("run t.toml --dry-run").ok().prints("48 matches");
    folder.run("run t.toml").ok();
    assert_eq!(matches_by_bot(&folder.log()).into_values().collect::<Vec<_>>(), [12; 12]);
    resumes(&folder);
}

#[test]
fn until_error_stops_once_the_bars_are_small() {
    let folder = Folder::new();
    folder.league("until_error = 70\nrounds = 5000\nseed = 1", MUSKETEERS, &["a"]);
    folder.write("t.toml", folder.read("t.toml") + "[[bots]]\ncommand = \"builtin:greedy\"");
    let tables = folder.run("run t.toml --format json").ok().says("until_error").json();
    assert!(tables["tables"][0]["bots"][0]["error"].as_f64().unwrap() <= 70.0);
    let logged = folder.logged();
    assert!((33..1000).contains(&logged), "{logged}");
    folder.run("run t.toml").ok();
    assert_eq!(folder.logged(), logged);
    resumes(&folder);
}

#[test]
fn a_gauntlet_plays_without_a_challenger_that_is_set_aside_but_not_without_all() {
    let folder = Folder::new();
    folder.write("class/broken/bot.toml", "build = 'false'\ncommand = './bot'");
    folder.write("class/empty/notes.txt", "");
    folder.bot("class/sound/bot", PLAIN);
    let gauntlet = |challengers: &str, out: &str| {
        let class = "submissions = 'class'\nsandbox = false";
        let settings =
            format!("format = 'gauntlet'\nrounds = 3\nchallengers = {challengers}\n{class}");
        folder.league(&settings, MUSKETEERS, &["a", "b", "c"]);
        folder.run(&format!("run t.toml --out {out}"))
    };
    gauntlet("['broken', 'empty', 'sound']", "some").ok();
    folder.run("verify some").ok().prints("18 matches checked, 0 faults");
    gauntlet("['broken']", "none").refused("no challenger can play").says("the build failed");
    gauntlet("['empty']", "none").refused("no challenger can play").says("it has no bot");
}
