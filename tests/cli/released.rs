//! What the first release stored must open, verify and resume in every later one.
//!
//! The folders in tests/fixtures/released/stored are never written again. When a test here fails,
//! the code has broken users' results, and it is the code that must change.

use std::{env, fs, path::Path};

use serde_json::{Value, json};

use crate::support::{Folder, Ran, source};

/// Copies the fixtures to a scratch folder, with the stored folders where `run` looks for them.
fn released() -> Folder {
    fn copy(from: &Path, to: &Path) {
        if from.is_dir() {
            fs::create_dir_all(to).unwrap();
            for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
                copy(&entry.path(), &to.join(entry.file_name()));
            }
        } else {
            fs::copy(from, to).unwrap();
        }
    }
    let folder = Folder::new();
    copy(&source("tests/fixtures/released"), &folder.path(""));
    fs::rename(folder.path("stored"), folder.path("results")).unwrap();
    folder
}

/// Runs the binary with the fixtures' own programs on `PATH`.
fn run(folder: &Folder, arguments: &str) -> Ran {
    let path = format!("{}:{}", folder.path("bots/bin").display(), env::var("PATH").unwrap());
    folder.command(arguments).env("PATH", path).output().unwrap().into()
}

/// Returns what may never change in each match of a folder, in order of id.
fn matches(folder: &Folder, dir: &str) -> Vec<Value> {
    let fields = "id game options opening_plies clock deal seed round leg bots bot_seeds \
        fingerprints moves scores ranks";
    let lasting_part = |line: &Value| -> Value {
        fields.split(' ').map(|field| (field, line[field].clone())).collect()
    };
    let mut lines = folder.lines(&format!("{dir}/matches.jsonl"));
    lines.sort_by_key(|line| line["id"].to_string());
    lines.iter().map(lasting_part).collect()
}

fn manifest(folder: &Folder, dir: &str) -> Value {
    serde_json::from_str(&folder.read(&format!("{dir}/league.json"))).unwrap()
}

/// Returns the place and the name of each placing in a folder's league.json.
fn placings(folder: &Folder, dir: &str) -> Vec<Value> {
    let manifest = manifest(folder, dir);
    let games = manifest["placings"].as_array().unwrap().iter();
    let placings = games.flat_map(|game| game.as_array().unwrap());
    placings.map(|placing| json!([placing["place"], placing["name"]])).collect()
}

/// Checks that the stored folder `name` opens, and that `command`, which wrote it and exits with
/// `code`, adds nothing to it and plays the same matches again once they are cut from its log.
fn opens_and_resumes(name: &str, command: &str, code: i32) -> Folder {
    let (folder, dir) = (released(), format!("results/{name}"));
    let log = format!("{dir}/matches.jsonl");
    let (stored_log, stored) = (folder.read(&log), matches(&folder, &dir));
    let stored_placings = placings(&folder, &dir);
    let verify = || {
        let verdict = format!("{} matches checked, 0 faults", stored.len());
        run(&folder, &format!("verify {dir}")).ok().prints(&verdict);
    };

    verify();
    let ratings = run(&folder, &format!("ratings {dir} --format json")).ok().json();
    let tables = ratings["tables"].as_array().unwrap().iter();
    let rated: u64 = tables.map(|table| table["matches"].as_u64().unwrap()).sum();
    assert_eq!(rated, stored.len() as u64);
    run(&folder, &format!("replay {dir} --match {}", stored[0]["id"])).ok();
    run(&folder, command).exits(code);
    assert_eq!(folder.read(&log), stored_log);

    // The first line stays, and so do the lines that cannot be played again because their bot is
    // withdrawn. Then comes a torn line, as after a power cut.
    let withdrawn = manifest(&folder, &dir)["withdrawn"][0]["name"].as_str().map(Value::from);
    let stays = |(index, line): &(usize, &str)| {
        *index == 0 || withdrawn.as_ref().is_some_and(|name| line.contains(&name.to_string()))
    };
    let kept = stored_log.split_inclusive('\n').enumerate().filter(stays).map(|(_, line)| line);
    folder.write(&log, String::from_iter(kept) + &stored_log[..20]);
    run(&folder, command).exits(code).says("resuming");
    assert_eq!(matches(&folder, &dir), stored);
    assert_eq!(placings(&folder, &dir), stored_placings);
    verify();
    folder
}

/// Does the same for the folder that `run NAME.toml` wrote.
fn league_resumes(name: &str) -> Folder {
    opens_and_resumes(name, &format!("run {name}.toml"), 0)
}

#[test]
fn a_round_robin_resumes() {
    league_resumes("round-robin");
}

#[test]
fn a_round_robin_of_sampled_tables_resumes() {
    league_resumes("tables");
}

#[test]
fn a_league_that_reached_its_error_goal_resumes() {
    league_resumes("until-error");
}

#[test]
fn a_gauntlet_resumes() {
    league_resumes("gauntlet");
}

#[test]
fn a_swiss_resumes() {
    league_resumes("swiss");
}

#[test]
fn a_knockout_resumes() {
    league_resumes("knockout");
}

#[test]
fn a_class_resumes() {
    let folder = league_resumes("class");
    assert!(folder.read("results/class/gradebook.csv").contains("set aside"));
    folder.write("class/ana/notes/plan.txt", "another plan");
    run(&folder, "run class.toml").refused("--redo ana");
}

#[test]
#[ignore = "needs Landlock"]
fn a_sandboxed_class_resumes() {
    opens_and_resumes(
        "class-sandboxed",
        "run class.toml --sandbox --out results/class-sandboxed",
        0,
    );
}

#[test]
fn a_folder_with_a_redone_and_a_withdrawn_bot_resumes() {
    let folder = league_resumes("redone");
    let replaced = folder.read("results/redone/replaced-1.jsonl");
    run(&folder, "run redone.toml --redo cy").ok().says("replaced-2.jsonl");
    assert_eq!(folder.read("results/redone/replaced-1.jsonl"), replaced);
}

#[test]
fn shards_resume_and_merge_into_the_stored_league() {
    let folder = opens_and_resumes("shards-shard-2-of-2", "run shards.toml --shard 2/2", 0);
    let shards = "results/shards-shard-1-of-2 results/shards-shard-2-of-2";
    run(&folder, &format!("merge {shards} --out results/shards")).ok().says("(0 new)");
    run(&folder, &format!("merge {shards} --out again")).ok();
    assert_eq!(matches(&folder, "again"), matches(&folder, "results/shards"));
}

#[test]
fn an_sprt_finds_its_folder_and_resumes() {
    let command = "sprt bloc builtin:greedy builtin:random --set rows=4 --set columns=3 \
        --seed 7 --move-time 1m --max-matches 8";
    opens_and_resumes("sprt-bloc-f7fbeba9", command, 3);
}

#[test]
fn an_sprt_of_three_seats_resumes() {
    let command = "sprt cartagena 'sh bots/first.sh' builtin:random --players 3 --set max_turns=3 \
        --seed 7 --move-time 1m --max-matches 12 --out results/sprt-three-seats";
    opens_and_resumes("sprt-three-seats", command, 3);
}

#[test]
fn every_kind_of_bot_keeps_its_fingerprint() {
    league_resumes("fingerprints");
}

#[test]
fn a_stored_fingerprint_still_shows_a_change() {
    let folder = released();
    let files = [
        ("module", "bots/module/bot.sh"),
        ("listed", "bots/listed/data/b.txt"),
        ("built", "bots/built/build.sh"),
        ("checked", "bots/first.sh"),
        ("folder", "bots/folder/inner/book.txt"),
        ("on-path", "bots/bin/on-path"),
        ("java", "bots/Bot.class"),
        ("program", "bots/weights.txt"),
    ];
    for (bot, file) in files {
        let original = folder.read(file);
        folder.write(file, format!("{original}# changed\n"));
        run(&folder, "run fingerprints.toml").refused(&format!("--redo {bot}"));
        folder.write(file, original);
    }
}

/// A match's id hashes the JSON text of its game's options, defaults included. So a new default,
/// or a dependency that turns on serde_json's `preserve_order`, would give every match a new id.
#[test]
fn every_game_keeps_its_match_ids() {
    let golden = [
        ["musketeers", "5b79c13d2837a071"],
        ["bloc", "6bac41f880b10c94"],
        ["abyss", "eb6b0157dacdcdcb"],
        ["cartagena", "ab1863d7527f9cf9"],
        ["cartagena", "bec2745e9dce4241"],
        ["evasion", "899201610a612165"],
        ["evasion", "2321db53ebfc9623"],
    ];
    let folder = league_resumes("games");
    run(&folder, "run games.toml --jobs 1 --out fresh").ok();
    let lines = folder.lines("fresh/matches.jsonl");
    let first_rotations = lines.iter().filter(|line| line["bots"][0] == "random");
    let ids = first_rotations.map(|line| ["game", "id"].map(|key| line[key].as_str().unwrap()));
    assert_eq!(Vec::from_iter(ids), golden);
}
