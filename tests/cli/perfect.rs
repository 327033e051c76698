//! `builtin:perfect` keeps what it has proved, and `builtin:mcts` says what it found.

use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::fs::FileExt,
    process::Stdio,
};

use palestra_games::{
    Game, Musketeers,
    unstable::{GameKind, Outcome, Rng, solver},
};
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
fn it_claims_no_proof_where_max_plies_could_cut_the_match_short() {
    let folder = Folder::new();
    for (limit, is_exact) in [(10, false), (11, true)] {
        let game = format!("bloc --set columns=3 --set rows=4 --max-plies {limit}");
        let play = format!("play {game} builtin:perfect builtin:random --json --log {limit}");
        assert_eq!(run(&folder, &play).ok().json()["info"]["0"]["exact"], is_exact);
        let analysis = run(&folder, &format!("analyse {limit} --json --iterations 5")).ok().json();
        assert_eq!(analysis["exact"][0], is_exact);
    }
}

#[test]
fn a_cache_that_cannot_be_written_is_no_forfeit() {
    let folder = Folder::new();
    folder.write("cache", "");
    run(&folder, "play musketeers builtin:perfect builtin:random").refused("PALESTRA_CACHE");
}

/// Checks along random matches that each position is worth as much as its best move.
fn assert_consistent(table: fs::File) {
    let read = Box::new(move |offset| {
        let mut byte = [0];
        table.read_exact_at(&mut byte, offset as u64).ok().map(|()| byte[0])
    });
    let mut solver = solver(GameKind::Musketeers, "{}", Some(read)).unwrap();
    let (mut rng, mut moves) = (Rng::new(1.into()), Vec::new());
    for _ in 0..300 {
        let mut game = Musketeers::new(&Default::default(), 2, 0.into()).unwrap();
        while let Some(seat) = game.to_move() {
            let state = serde_json::to_vec(&game.view(seat)).unwrap();
            let (own, _) = solver.judge(&state, seat, None).unwrap();
            game.legal_moves(&mut moves);
            let later = moves.iter().map(|choice| -> Outcome {
                let (_, other) = solver.judge(&state, seat, Some(&choice.to_string())).unwrap();
                other.map_or(own, |(_, reached)| reached)
            });
            assert_eq!(later.max(), Some(own), "{game:?}");
            game.play(moves[rng.below(moves.len())]).unwrap();
        }
    }
}

/// This is one test, because the table takes long to build.
#[test]
#[ignore = "needs Landlock, 400 MiB and a minute"]
fn the_table_of_musketeers_is_built_off_the_clock_consistent_checked_and_shared() {
    let folder = Folder::new();
    let table = folder.write("cache/musketeers-1.table", "cut short");
    write_league(&folder, "sandbox = true\nmemory = '64MiB'", "game = 'musketeers'");
    run(&folder, "run t.toml").ok().says("solving Three Musketeers");
    assert_eq!(fs::read_dir(folder.path("cache")).unwrap().count(), 1);
    assert_consistent(fs::File::open(&table).unwrap());
    for line in folder.lines("results/t/matches.jsonl") {
        assert_keeps_its_claims(&line);
        let has_guards = line["bots"][1] == "perfect";
        assert_eq!(claims(&line).0[0], &json!({"value": f64::from(has_guards), "exact": true}));
    }
    let play = "play musketeers builtin:random builtin:perfect";
    assert!(!run(&folder, play).ok().stderr.contains("solving"));

    fs::File::options()
        .write(true)
        .open(table)
        .unwrap()
        .write_all_at(b"damage", 99_000_000)
        .unwrap();
    let mut command = folder.command(play);
    command.env("PALESTRA_CACHE", "cache").stdout(Stdio::null()).stderr(Stdio::piped());
    let mut palestra = command.spawn().unwrap();
    let mut lines = BufReader::new(palestra.stderr.take().unwrap()).lines();
    let builds_again = lines.any(|line| line.unwrap().contains("solving Three Musketeers"));
    palestra.kill().and_then(|()| palestra.wait()).unwrap();
    assert!(builds_again);
}
