//! `palestra analyse` and `palestra book`.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::{scripted::on_turn, support::Folder};

/// The solver reaches every position of this board.
const SMALL_BLOC: &str = "bloc --set columns=3 --set rows=4";

const LEAGUE: &str = "seed = 1\nrounds = 5\nmove_time = '60s'\n\
    [[games]]\ngame = 'bloc'\noptions = {columns = 3, rows = 4}\n\
    [[bots]]\ncommand = 'builtin:perfect --iterations 1'\n[[bots]]\ncommand = 'builtin:random'\n";

fn played(folder: &Folder, game: &str, seed: u32) -> Value {
    folder.write("log", "");
    folder.run(&format!("play {game} builtin:random builtin:random --seed {seed} --log log")).ok();
    folder.lines("log").remove(0)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[test]
fn exact_mistakes_are_the_plies_that_lower_the_movers_value() {
    let (folder, mut found) = (Folder::new(), 0);
    for (seed, game) in (1..).zip([SMALL_BLOC, SMALL_BLOC, SMALL_BLOC, "abyss"]) {
        let record = played(&folder, game, seed);
        let analysis = folder.run("analyse log --json --iterations 10").ok().json();
        let (moves, first) = (list(&record["moves"]), if game == "abyss" { 11 } else { 0 });
        assert_eq!(
            analysis["exact"],
            json!(Vec::from_iter((0..=moves.len()).map(|it| it >= first)))
        );
        let seat = |ply: usize| analysis["movers"][ply].as_u64().unwrap() as usize;
        let value = |ply: usize, seat: usize| analysis["values"][ply][seat].as_f64().unwrap();
        let loss = |ply| value(ply, seat(ply)) - value(ply + 1, seat(ply));
        assert!((first..moves.len()).all(|ply| loss(ply) >= 0.0));
        let worse = (first..moves.len()).filter(|&ply| loss(ply) > 0.0);
        let worse = Vec::from_iter(worse.map(|ply| json!([ply, seat(ply), moves[ply], loss(ply)])));
        let exact = list(&analysis["mistakes"]).iter().filter(|it| it["exact"] == true);
        let listed = exact.map(|it| json!([it["ply"], it["seat"], it["move"], it["loss"]]));
        assert_eq!(Vec::from_iter(listed), worse);
        found += worse.len();
    }
    assert!(found >= 3);
    folder
        .run("analyse log --iterations 10")
        .ok()
        .prints("turned for the last time")
        .prints("(proved). Better is");
}

#[test]
fn an_estimate_never_poses_as_a_proof() {
    let folder = Folder::new();
    for (game, flag) in [
        ("cartagena builtin:random --max-plies 30", ""),
        ("evasion", ""),
        ("abyss --max-plies 15", ""),
        (SMALL_BLOC, "--no-solvers"),
    ] {
        let seats = list(&played(&folder, game, 1)["bots"]).len() as f64;
        let analysis =
            folder.run(&format!("analyse log --json --iterations 20 {flag}")).ok().json();
        let (last, earlier) = list(&analysis["exact"]).split_last().unwrap();
        assert!(*last == true && earlier.iter().all(|it| *it == false));
        assert!(list(&analysis["mistakes"]).iter().all(|it| it["exact"] == false));
        for values in list(&analysis["values"]) {
            let sum: f64 = list(values).iter().map(|it| it.as_f64().unwrap()).sum();
            assert!((sum - seats / 2.0).abs() < 0.001, "{values}");
        }
    }
}

#[test]
fn a_folder_gets_accuracies_and_resumes() {
    let folder = Folder::new();
    folder.write("t.toml", LEAGUE);
    folder.run("run t.toml --out r").ok();
    let first = folder.run("analyse r --json").ok().json();
    let of = |bot: &str| &first["bots"][bot]["bloc"];
    assert_eq!((&of("perfect")["accuracy"], &of("perfect")["worst"]), (&json!(1.0), &json!([])));
    assert!(of("random")["accuracy"].as_f64().unwrap() < 1.0 && of("random")["matches"] == 10);

    let stored = folder.read("r/analysis.jsonl");
    assert_eq!(folder.run("analyse r --json").ok().json(), first);
    assert_eq!(folder.read("r/analysis.jsonl"), stored);
    folder.write("r/analysis.jsonl", &stored[..stored.len() - 30]);
    assert_eq!(folder.run("analyse r --json").ok().json(), first);
    let resumed = folder.read("r/analysis.jsonl");
    assert!(resumed.starts_with(&stored[..stored.len() - 30]));
    assert!(resumed.ends_with(&format!("\n{}\n", stored.lines().last().unwrap())));

    let id = of("random")["worst"][0]["match"].as_str().unwrap();
    let pages = std::fs::read_dir(folder.path("r/report/bots")).unwrap();
    let pages =
        String::from_iter(pages.map(|it| std::fs::read_to_string(it.unwrap().path()).unwrap()));
    assert!(pages.contains("accuracy 100%") && pages.contains(&format!("match {id}, ply")));
    folder.run(&format!("analyse r --match {id} --no-solvers --iterations 1")).ok();
    assert_eq!(folder.read("r/analysis.jsonl"), resumed);
    for (flag, has_analysis) in [("", true), ("--as 0", false)] {
        folder.run(&format!("replay r --match {id} --html m.html {flag}")).ok();
        assert_eq!(folder.read("m.html").contains(r#""analysis":{"#), has_analysis);
    }
}

#[test]
fn the_search_favors_no_mover_where_moves_hardly_differ() {
    let folder = Folder::new();
    folder.run("play bloc builtin:random false --seed 1 --opening-plies 3 --log log").ok();
    let analysis = folder.run("analyse log --json --iterations 500").ok().json();
    assert_eq!(analysis["mistakes"], json!([]));
    let values = Vec::from_iter(list(&analysis["values"]).iter().map(|it| it[0].as_f64().unwrap()));
    assert!(
        values.len() == 4 && values[..3].iter().all(|it| (0.4..0.6).contains(it)),
        "{values:?}"
    );
}

#[test]
fn values_count_a_forfeit_from_the_ply_on_which_it_happened() {
    let folder = Folder::new();
    let script = r#"while read -r line; do case $line in
        *'"start"'*) echo '{"ready":true}' ;; *'"turn"'*) echo '{"resign":true}' ;; esac; done"#;
    folder.write("bot.sh", script);
    // On this board the only move wins.
    let game = "bloc --set columns=2 --set rows=1";
    folder.run(&format!("play {game} 'quits=sh bot.sh' builtin:random --log r/matches.jsonl")).ok();
    let analysis = folder.run("analyse r/matches.jsonl --json").ok().json();
    assert_eq!(analysis["values"], json!([[0.0, 1.0]]));
    assert_eq!(analysis["before_forfeit"], json!([1.0, 0.0]));
    folder.run("analyse r/matches.jsonl").ok().prints("gave up a won position");
    assert_eq!(
        folder.run("analyse r --json").ok().json()["bots"]["quits"]["bloc"]["accuracy"],
        0.0
    );

    let bots = "builtin:random 'sh bot.sh' builtin:random";
    folder.run(&format!("play cartagena {bots} --seed 1 --max-plies 12 --log log")).ok();
    let left = folder.lines("log")[0]["forfeits"][0]["ply"].as_u64().unwrap() as usize;
    let analysis = folder.run("analyse log --json --iterations 20").ok().json();
    for (ply, values) in list(&analysis["values"]).iter().enumerate() {
        assert_eq!(values[1] == 0.0, ply >= left, "{analysis}");
    }
}

#[test]
fn seats_that_have_forfeited_keep_the_values_of_their_ranks() {
    let folder = Folder::new();
    let quitter = folder.bot("quitter", on_turn("exit"));
    let bots = format!("builtin:random {quitter} {quitter} builtin:random");
    folder.run(&format!("play cartagena {bots} --seed 1 --max-plies 20 --log log")).ok();
    let left = folder.lines("log")[0]["forfeits"][1]["ply"].as_u64().unwrap() as usize;
    let analysis = folder.run("analyse log --json --iterations 20").ok().json();
    for values in &list(&analysis["values"])[left..] {
        assert_eq!([&values[1], &values[2]], [0.0, 0.3333], "{analysis}");
    }
}

#[test]
fn the_search_blames_no_move_that_is_proved_to_win() {
    let folder = Folder::new();
    let bots = "'builtin:perfect --iterations 50' 'builtin:perfect --iterations 50'";
    let opening = "--moves 'a4-b4:b3 d2-d3:d3 c2-b2:b5' --move-time 60s --seed 1";
    folder.run(&format!("play bloc --set columns=4 --set rows=5 {bots} {opening} --log log")).ok();
    let analysis = folder.run("analyse log --json").ok().json();
    assert_eq!([&analysis["exact"][2], &analysis["exact"][3]], [false, true]);
    assert_eq!(analysis["values"][3], json!([1.0, 0.0]));
    assert!(list(&analysis["mistakes"]).iter().all(|mistake| mistake["ply"] != 2), "{analysis}");
}

#[test]
fn a_match_with_a_wrong_result_is_refused_even_if_its_analysis_is_stored() {
    let folder = Folder::new();
    let mut record = played(&folder, SMALL_BLOC, 1);
    folder.write("r/matches.jsonl", format!("{record}\n"));
    assert_eq!(folder.run("analyse r --json").ok().json()["bots"]["random"]["bloc"]["matches"], 1);
    record["ranks"].as_array_mut().unwrap().reverse();
    folder.write("r/matches.jsonl", format!("{record}\n"));
    folder.run("analyse r").exits(2).says("1 match is left out").says("the ranks are logged");
}

#[test]
fn a_bot_is_asked_at_every_ply() {
    let folder = Folder::new();
    let moves = played(&folder, SMALL_BLOC, 2)["moves"].clone();
    let script = r#"while read -r line; do case $line in
        *'"start"'*) echo '{"ready":true}' ;; *'"turn"'*) echo '{"resign":true}' ;; esac; done"#;
    folder.write("bot.sh", script);
    let differences =
        folder.run("analyse log --json --bot 'sh bot.sh'").ok().json()["differences"].clone();
    let expected = list(&moves).iter().enumerate();
    let expected = expected
        .map(|(ply, it)| json!({"ply": ply, "seat": ply % 2, "move": it, "bot_move": null}));
    assert_eq!(differences, json!(Vec::from_iter(expected)));
    folder.run("analyse log --bot builtin:random").ok().prints("differs at 0 of");
    folder.write("bot.sh", "exit 3");
    folder.run("analyse log --bot 'sh bot.sh'").refused("fails in seat 0");
}

#[test]
fn an_edited_log_is_refused() {
    let folder = Folder::new();
    let mut record = played(&folder, SMALL_BLOC, 1);
    record["moves"][1] = json!("a1-a1");
    folder.write("log", format!("{record}\n"));
    folder.run("analyse log").refused("ply 1, `a1-a1`, is illegal");
}

#[test]
#[ignore = "needs Python"]
fn the_game_of_a_rules_program_is_analysed_and_gets_a_book() {
    let (folder, game) = (Folder::new(), "'rules:python3 rules.py'");
    folder.run("new card-game .").ok();
    let record = played(&folder, game, 1);
    folder.run("analyse log").refused("needs --rules");
    let analysis =
        folder.run(&format!("analyse log --json --iterations 20 --rules {game}")).ok().json();
    assert_eq!(list(&analysis["values"]).len(), list(&record["moves"]).len() + 1);
    let book = folder.run(&format!(
        "book {game} --set cards=3 --plies 1 --count 1 --candidates 10 --iterations 6 --seed 1"
    ));
    book.ok().prints("\nseed=");
}

#[test]
fn a_book_has_only_openings_that_leave_a_choice_that_matters() {
    let folder = Folder::new();
    let book =
        folder.run(&format!("book {SMALL_BLOC} --plies 2 --count 3 --iterations 8 --seed 1"));
    let book = book.ok().stdout;
    assert_eq!(book.lines().count(), 4);
    for line in book.lines().skip(1) {
        // The stronger player can win from both seats only if the seat that should win can go wrong.
        let has_mistake = |seed| {
            folder.write("log", "");
            let bots = "builtin:random builtin:random";
            folder
                .run(&format!("play {SMALL_BLOC} {bots} --moves '{line}' --seed {seed} --log log"))
                .ok();
            let analysis = folder.run("analyse log --json").ok().json();
            list(&analysis["mistakes"]).iter().any(|it| it["ply"].as_u64() >= Some(2))
        };
        assert!((0..20).any(has_mistake), "{line}");
    }
}

#[test]
fn a_book_is_distinct_repeatable_and_playable() {
    let folder = Folder::new();
    let command =
        "book bloc --set columns=4 --set rows=4 --plies 2 --count 8 --iterations 20 --seed 1";
    let book = folder.run(command).ok().stdout;
    assert_eq!(folder.run(command).ok().stdout, book);
    let lines = HashSet::<&str>::from_iter(book.lines().skip(1));
    assert!(lines.len() == 8 && lines.iter().all(|line| line.split(' ').count() == 2));
    folder.write("book.txt", book);
    folder.write(
        "t.toml",
        LEAGUE.replace("options = {columns = 3", "openings = 'book.txt'\noptions = {columns = 4"),
    );
    folder.run("run t.toml --dry-run").ok();
    // On this board, the moves never change who wins.
    folder.run("book bloc --set columns=2 --set rows=2 --plies 1").refused("no opening of 1 ply");
    folder.run("book bloc --count 100000").refused("at most 1000000");
}
