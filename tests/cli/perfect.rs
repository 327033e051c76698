//! `builtin:perfect` keeps what it has proved, and `builtin:mcts` says what it found.

use std::{fs, os::unix::fs::FileExt};

use serde_json::{Value, json};

use crate::support::{Folder, Ran};

fn run(folder: &Folder, arguments: &str) -> Ran {
    folder.command(arguments).env("PALESTRA_CACHE", "cache").output().unwrap().into()
}

fn write_league(folder: &Folder, settings: &str, game: &str) {
    let league = format!(
        "seed = 1\nrounds = 4\nmove_time = '60s'\n{settings}\n[[games]]\n{game}\n\
         [[bots]]\ncommand = 'builtin:perfect --iterations 20'\n\
         [[bots]]\ncommand = 'builtin:mcts --iterations 100'\n"
    );
    folder.write("t.toml", league);
}

/// Returns the `info` of each of the moves of `perfect`, and its result from 0 to 1.
fn claims(line: &Value) -> (Vec<&Value>, f64) {
    assert_eq!(line["forfeits"], json!([]));
    let seat = usize::from(line["bots"][1] == "perfect");
    let movers = line["movers"].as_array().unwrap().iter().enumerate();
    let infos =
        movers.filter(|(_, it)| **it == seat).map(|(ply, _)| &line["info"][ply.to_string()]);
    let rank = |seat: usize| line["ranks"][seat].as_f64().unwrap();
    (infos.filter(|it| !it.is_null()).collect(), 0.5 + 0.5 * (rank(1 - seat) - rank(seat)))
}

/// Checks that once a value is proved, neither a later one nor the result is lower.
fn assert_keeps_its_claims(line: &Value) {
    let (infos, result) = claims(line);
    let proved = Vec::from_iter(infos.iter().skip_while(|info| info["exact"] == false));
    assert!(!proved.is_empty() && proved.iter().all(|info| info["exact"] == true), "{line}");
    let values = proved.iter().map(|info| info["value"].as_f64().unwrap());
    assert!(values.chain([result]).is_sorted(), "{line}");
}

#[test]
fn it_solves_abyss_and_late_bloc_with_no_table() {
    for game in ["game = 'abyss'\nopening_plies = 12", "game = 'bloc'\noptions = {rows = 4}"] {
        let folder = Folder::new();
        write_league(&folder, "", game);
        run(&folder, "run t.toml").ok();
        let lines = folder.lines("results/t/matches.jsonl");
        assert_eq!(lines.len(), 8);
        lines.iter().for_each(assert_keeps_its_claims);
        assert!(!folder.path("cache").exists());
    }
}

#[test]
fn without_a_solver_it_plays_as_mcts_does_and_claims_no_proof() {
    let folder = Folder::new();
    let [perfect, mcts] = ["perfect", "mcts"].map(|name| {
        let bots = format!("'a=builtin:{name} --iterations 30' builtin:random");
        run(&folder, &format!("play evasion {bots} --seed 1 --move-time 60s --json")).ok().json()
    });
    assert_eq!(perfect["moves"], mcts["moves"]);
    let value = mcts["info"]["0"]["value"].as_f64().unwrap();
    assert!((0.0..=1.0).contains(&value));
    assert_eq!(mcts["info"]["0"], json!({"value": value, "iterations": 30}));
    assert_eq!(perfect["info"]["0"], json!({"value": value, "iterations": 30, "exact": false}));
}

#[test]
fn a_cache_that_cannot_be_written_is_no_forfeit() {
    let folder = Folder::new();
    folder.write("cache", "");
    run(&folder, "play musketeers builtin:perfect builtin:random").refused("PALESTRA_CACHE");
}

#[test]
#[ignore = "needs Landlock, 400 MiB and a minute"]
fn the_table_of_musketeers_is_built_off_the_clock_checked_and_shared() {
    let folder = Folder::new();
    write_league(&folder, "sandbox = true\nmemory = '64MiB'", "game = 'musketeers'");
    run(&folder, "run t.toml").ok().says("solving Three Musketeers");
    for line in folder.lines("results/t/matches.jsonl") {
        assert_keeps_its_claims(&line);
        let has_guards = line["bots"][1] == "perfect";
        assert_eq!(claims(&line).0[0], &json!({"value": f64::from(has_guards), "exact": true}));
    }
    let play = "play musketeers builtin:random builtin:perfect";
    assert!(!run(&folder, play).ok().stderr.contains("solving"));

    let table = fs::File::options().write(true).open(folder.path("cache/musketeers-1.table"));
    table.unwrap().write_all_at(b"damage", 99_000_000).unwrap();
    run(&folder, play).ok().says("solving Three Musketeers");
    assert_eq!(fs::read_dir(folder.path("cache")).unwrap().count(), 1);
}
