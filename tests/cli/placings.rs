//! Tests the placings in the rating files, and knockouts that are seeded from a league.

use serde_json::{Value, json};

use crate::{
    formats::{BLOC, borrowed, graded},
    scripted::*,
    support::Folder,
};

fn json_file(folder: &Folder, name: &str) -> Value {
    serde_json::from_str(&folder.read(name)).unwrap()
}

fn entrants(folder: &Folder, dir: &str) -> Value {
    let manifest = json_file(folder, &format!("{dir}/league.json"));
    manifest["bots"].as_array().unwrap().iter().map(|bot| bot["name"].clone()).collect()
}

#[test]
fn every_rating_file_has_the_placings_of_a_finished_event_only() {
    let (folder, bots) = graded(3);
    folder.league("format = 'knockout'", BLOC, &borrowed(&bots));
    folder.run("run t.toml").ok();
    let result = "won the final 2–0 against b1";
    let event = &json_file(&folder, "results/t/ratings.json")["placings"][0];
    assert_eq!(event["bots"][0], json!({"place": 1, "name": "b3", "result": result}));
    assert_eq!(event["table"], 0);
    assert!(folder.read("results/t/ratings.csv").contains(&format!(",1,\"{result}\"")));
    assert!(folder.read("results/t/ratings.md").contains(&format!("| 1 | b3 | {result} |")));
    folder.run("ratings results/t").ok().prints(result);

    // The league.json still names a champion.
    folder.write(LOG, String::from_iter(folder.read(LOG).split_inclusive('\n').take(3)));
    folder.run("report results/t").ok();
    for ending in ["json", "csv", "md"] {
        assert!(!folder.read(&format!("results/t/ratings.{ending}")).contains("the final"));
    }
}

#[test]
fn two_events_of_one_game_have_different_titles() {
    let (folder, bots) = graded(2);
    let games = [BLOC, BLOC, &format!("{BLOC}\nopening_plies = 2")].join("\n[[games]]\n");
    folder.league("format = 'swiss'", &games, &borrowed(&bots));
    let ran =
        folder.run("run t.toml").ok().prints("Bloc, rows=6, 0 opening plies, event 1: the swiss");
    ran.prints("Bloc, rows=6, 0 opening plies, event 2: the")
        .prints("Bloc, rows=6, 2 opening plies: the swiss");
    assert!(folder.read("results/t/ratings.csv").contains(",\"1 / 1 / 1\","));
}

#[test]
fn a_knockout_takes_the_top_of_a_league() {
    let (folder, bots) = graded(5);
    let bots = borrowed(&bots);
    folder.league("", BLOC, &bots);
    folder.run("run t.toml --out league").ok();
    let keys = "format = 'knockout'\nseeding = 'league'";

    folder.league(&format!("{keys}\ntop = 3"), BLOC, &bots);
    folder.run("run t.toml --dry-run").ok().prints("seed 2: b4").prints("among 3 bots");
    folder.run("run t.toml").ok().prints("won the final 2–0 against b4").says("show.html");
    assert_eq!(entrants(&folder, "results/t"), json!(["b5", "b4", "b3"]));
    folder.run("run t.toml").ok().says("resuming");
    folder.run("verify results/t").ok();

    folder.league(keys, BLOC, &["b1", "b2", "new", "b5"]);
    folder.run("run t.toml --out all").ok().says("for b4 and b3").says("leaves out new");
    assert_eq!(entrants(&folder, "all"), json!(["b5", "b2", "b1"]));
}

#[test]
fn a_class_is_seeded_by_the_placings_of_its_swiss() {
    let folder = Folder::new();
    for (name, turns) in [("ana", 0), ("ben", 2), ("cy", 1), ("dee", 3)] {
        let turn = format!("if [ $turns -gt {turns} ]; then exit; else move; fi");
        folder.bot(name, on_turn(&turn));
        folder.write(&format!("class/{name}/bot.sh"), folder.read(&format!("{name}.sh")));
        folder.write(&format!("class/{name}/bot.toml"), "command = 'sh bot.sh'");
    }
    let class =
        format!("submissions = 'class'\nsandbox = false\nmove_time = '10s'\n[[games]]\n{BLOC}");
    folder.write("swiss.toml", format!("format = 'swiss'\nrounds = 3\n{class}"));
    let keys = "format = 'knockout'\nseeding = 'results/swiss'\ntop = 3";
    folder.write("final.toml", format!("{keys}\n{class}"));
    folder.run("run swiss.toml").ok();
    folder.run("run final.toml").ok();
    assert_eq!(entrants(&folder, "results/final"), json!(["dee", "ben", "cy"]));

    folder.write("class/dee/bot.toml", "command = 'sh bot.sh'\nbuild = 'false'");
    folder.run("run final.toml").refused("the seeds dee, ben and cy, which its `seeding`");
    folder.run("run final.toml --out other").ok().says("so the knockout takes ana");
    assert_eq!(entrants(&folder, "other"), json!(["ben", "cy", "ana"]));

    let grades = "grades = [{ points = 1, top = 1 }]";
    folder.write("final.toml", format!("{keys}\n{grades}\n{class}"));
    folder.run("run final.toml --out graded").refused("remove the [[grades]]");
}

#[test]
fn a_knockout_seeds_by_its_placings_and_then_by_the_ratings() {
    let (folder, bots) = graded(8);
    let bots = borrowed(&bots);
    folder.league("format = 'knockout'", &format!("{BLOC}\n[[games]]\n{BLOC}"), &bots);
    folder.run("run t.toml --out first").ok();
    folder.league("format = 'knockout'\nseeding = 'first/matches.jsonl'", BLOC, &bots);
    folder.run("run t.toml").ok();

    let ratings = json_file(&folder, "first/ratings.json");
    let find = |rows: &Value, name: &str, key: &str| {
        rows.as_array().unwrap().iter().find(|row| row["name"] == name).unwrap()[key].as_u64()
    };
    let order = |name: &Value| {
        let (name, ratings) = (name.as_str().unwrap(), &ratings);
        let place = find(&ratings["placings"][0]["bots"], name, "place");
        (place, find(&ratings["tables"][0]["bots"], name, "rank"))
    };
    let seeds = entrants(&folder, "results/t");
    assert!(seeds[0] == "b8" && seeds.as_array().unwrap().is_sorted_by_key(order), "{seeds}");
}

#[test]
fn a_ladder_seeds_at_any_time_but_a_league_that_ran_out_of_time_does_not() {
    let (folder, bots) = graded(2);
    let bots = borrowed(&bots);
    for (format, out) in [("rounds = 1000000", "league"), ("format = 'ladder'", "ladder")] {
        folder.league(&format!("{format}\ntime_limit = '1s'"), BLOC, &bots);
        folder.run(&format!("run t.toml --out {out}")).ok();
    }
    folder.league("format = 'knockout'\nseeding = 'league'", BLOC, &bots);
    folder.run("run t.toml").refused("unfinished");
    folder.league("format = 'knockout'\nseeding = 'ladder'", BLOC, &bots);
    folder.run("run t.toml").ok();
    assert_eq!(entrants(&folder, "results/t"), json!(["b2", "b1"]));
}

#[test]
fn refuses_a_seeding_that_cannot_be_trusted() {
    let folder = Folder::new();
    let bots = ["a", "b", "c"];
    folder.league("", MUSKETEERS, &bots);
    folder.run("run t.toml --out league").ok();
    let refuses = |keys: &str, cause: &str| {
        folder.league(keys, MUSKETEERS, &bots);
        folder.run("run t.toml").refused(cause);
    };
    refuses("seeding = 'league'", "`seeding` needs format = \"knockout\"");
    refuses("format = 'knockout'\ntop = 2", "`top` needs `seeding`");
    refuses("format = 'knockout'\nseeding = 'nowhere'", "cannot take the `seeding` from");
    refuses("format = 'knockout'\nseeding = 't.toml'", "name that league's results folder");
    let keys = "format = 'knockout'\nseeding = 'league'";
    refuses(&format!("{keys}\ntop = 1"), "at least 2");
    refuses(&format!("{keys}\ntop = 4"), "it ranks 3 bots of this file, and the knockout needs 4");
    let log = folder.read("league/matches.jsonl");
    folder.write("league/matches.jsonl", log.split_once('\n').unwrap().1);
    refuses(keys, "unfinished");
    refuses("format = 'knockout'\nseeding = 'league/matches.jsonl'", "unfinished");

    let line = |bots| format!("{}\n", json!({"game": "go", "bots": bots, "ranks": [1, 2]}));
    folder.write("apart.jsonl", line(["a", "b"]) + &line(["c", "d"]));
    refuses("format = 'knockout'\nseeding = 'apart.jsonl'", "never played each other");
}
