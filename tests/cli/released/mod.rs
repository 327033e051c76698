//! What a release stored must open, verify and resume in every later one.
//!
//! The fixtures of these tests are never written again. When a test here fails, the code has broken
//! users' results, and it is the code that must change.

mod first;
mod second;

use std::{env, fs, path::Path};

use serde_json::{Value, json};

use crate::support::{Folder, Ran, source};

/// Copies one release's fixtures to a scratch folder, with the stored folders where `run` looks for
/// them.
fn copy_of(fixtures: &str) -> Folder {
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
    copy(&source(fixtures), &folder.path(""));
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
        fingerprints moves scores ranks opening_line max_plies clocks params rules";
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
fn opens_and_resumes(folder: Folder, name: &str, command: &str, code: i32) -> Folder {
    let dir = format!("results/{name}");
    let log = format!("{dir}/matches.jsonl");
    let (stored_log, stored) = (folder.read(&log), matches(&folder, &dir));
    let stored_placings = placings(&folder, &dir);
    let rules = stored[0]["rules"]["command"].as_str().map(|game| format!("--rules '{game}'"));
    let rules = rules.unwrap_or_default();
    let verify = || {
        let verdict = format!("{} matches checked, 0 faults", stored.len());
        run(&folder, &format!("verify {dir} {rules}")).ok().prints(&verdict);
    };

    verify();
    let ratings = run(&folder, &format!("ratings {dir} --format json")).ok().json();
    let tables = ratings["tables"].as_array().unwrap().iter();
    let rated: u64 = tables.map(|table| table["matches"].as_u64().unwrap()).sum();
    assert_eq!(rated, stored.len() as u64);
    run(&folder, &format!("replay {dir} {rules} --match {}", stored[0]["id"])).ok();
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
