//! Writes real pages, and has the scripts in tests/browser use them in Chromium.

use std::{fs, process::Command};

use serde_json::json;
use shell_words::quote;

use super::{MARKUP, league};
use crate::support::{BINARY, Folder, Ran, source};

/// Writes a random bot that copies what it is sent into the file that is its argument.
fn write_spy(folder: &Folder) {
    folder.write("spy.sh", format!("tee \"$1\" | {} bot random", quote(BINARY)));
}

fn browse(script: &str, folder: &Folder, arguments: &[&str]) {
    let mut node = Command::new("node");
    node.arg(source("tests/browser").join(script)).arg(folder.path("")).arg(MARKUP);
    Ran::from(node.args(arguments).output().unwrap()).ok();
}

#[test]
#[ignore = "needs Chromium and Node"]
fn the_pages_work_in_a_browser() {
    let folder = league();
    folder.write("bare/matches.jsonl", folder.read("out/matches.jsonl"));
    folder.run("report bare --replay-budget 0").ok();

    write_spy(&folder);
    let games = [
        ("musketeers", ""),
        ("bloc", ""),
        ("abyss", ""),
        ("cartagena", "builtin:greedy --set max_turns=20"),
        (
            "cartagena-open",
            "--set mode=tortuga --set segments=4 --set pirates=4 --set max_turns=40",
        ),
        ("evasion", ""),
    ];
    for (name, more) in games {
        let game = name.trim_end_matches("-open");
        let bots = format!("builtin:greedy 'sh spy.sh {name}.sent' {more}");
        folder.run(&format!("play {game} {bots} --seed 3 --move-time 10s --log {name}.jsonl")).ok();
        folder.run(&format!("replay {name}.jsonl --html {name}.html")).ok();
    }
    folder.run("replay evasion.jsonl --as 1 --html evasion-as-1.html").ok();

    browse("site.mjs", &folder, &games.map(|(name, _)| name));
}

#[test]
#[ignore = "needs Chromium, Node and Python"]
fn the_games_of_rules_programs_work_in_a_browser() {
    let folder = Folder::new();
    for (starter, dir) in [("game", "four"), ("card-game", "cards")] {
        folder.run(&format!("new {starter} {dir}")).ok();
        let file = format!("{dir}/tournament.toml");
        folder.write(&file, folder.read(&file).replace("rounds = 5", "rounds = 1"));
        folder.run(&format!("run {file}")).ok();
    }
    folder.write("bare/matches.jsonl", folder.read("four/results/tournament/matches.jsonl"));
    folder.run("report bare").ok();

    write_spy(&folder);
    folder.write("odd.mjs", fs::read(source("tests/browser/odd-game.mjs")).unwrap());
    let odd = format!("rules:node odd.mjs {}", quote(MARKUP));
    let drawn = format!("{odd} draws");
    for (name, game, others) in [("two", &odd, 1), ("sixteen", &odd, 15), ("svg", &drawn, 1)] {
        let (game, others) = (quote(game), "builtin:random ".repeat(others));
        let bots = format!("'sh spy.sh {name}.sent' {others}");
        folder.run(&format!("play {game} {bots} --move-time 10s --log {name}.jsonl")).ok();
        folder.run(&format!("replay {name}.jsonl --rules {game} --html {name}.html")).ok();
    }
    let rules = format!("--rules {}", quote(&odd));
    folder.run(&format!("replay sixteen.jsonl {rules} --as 2 --html sixteen-as-2.html")).ok();
    folder.league("", &format!("game = {}", json!(drawn)), &["a", "b"]);
    folder.run("run t.toml --out results/svg").ok();

    browse("rules.mjs", &folder, &[]);
}

#[test]
#[ignore = "needs Chromium and Node"]
fn an_analysis_works_in_a_browser() {
    let folder = Folder::new();
    let league = "seed = 1\nrounds = 3\nmove_time = '60s'\n\
        games = [{game = 'bloc', options = {columns = 3, rows = 4}}]\n\
        bots = [{name = 'a', command = 'builtin:random'}, {name = 'b', command = 'builtin:random'}]";
    folder.write("t.toml", league);
    folder.run("run t.toml --out out").ok();
    folder.run("analyse out").ok();
    browse("analysis.mjs", &folder, &[]);
}
