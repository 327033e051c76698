//! Writes real pages, and has the scripts in tests/browser use them in Chromium and in Firefox.

use std::{fs, process::Command};

use serde_json::json;
use shell_words::quote;

use super::{MARKUP, league, live::gated, write_log};
use crate::{
    check::SOUND,
    formats::{BLOC, borrowed},
    scripted::*,
    support::{BINARY, Folder, Ran, source},
};

const BROWSERS: [&str; 2] = ["chromium", "firefox"];

/// Writes a random bot that copies what it is sent into the file that is its argument.
fn write_spy(folder: &Folder) {
    folder.write("spy.sh", format!("tee \"$1\" | {} bot random", quote(BINARY)));
}

fn browse(script: &str, folder: &Folder, arguments: &[&str]) {
    BROWSERS.iter().for_each(|browser| browse_in(browser, script, folder, arguments));
}

fn browse_in(browser: &str, script: &str, folder: &Folder, arguments: &[&str]) {
    let mut node = Command::new("node");
    node.arg(source("tests/browser").join(script)).arg(folder.path("")).arg(MARKUP);
    let ran = Ran::from(node.args(arguments).env("PALESTRA_BROWSER", browser).output().unwrap());
    print!("{}", ran.ok().stdout);
}

#[test]
#[ignore = "needs Chromium, Firefox and Node"]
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
#[ignore = "needs Chromium, Firefox, Node and Python"]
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
#[ignore = "needs Chromium, Firefox and Node"]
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

#[test]
#[ignore = "needs Chromium, Firefox and Node"]
fn a_students_feedback_works_in_a_browser() {
    let folder = Folder::new();
    folder.write("class/ana/bot.sh", SOUND.text());
    let league = "submissions = 'class'\nsandbox = false\nseed = 5\nmove_time = '60s'\n\
        games = [{game = 'bloc', options = {columns = 3, rows = 4}}]\n\
        bots = [{command = 'builtin:perfect'}]\ngraded_deals = 4\n\
        grades = [{points = 2, max_forfeits = 0}, {points = 1, against = 'perfect', score = 1}]";
    folder.write("t.toml", league);
    folder.run("run t.toml --out out").ok();
    browse("feedback.mjs", &folder, &[]);
}

/// Plays a knockout and a Swiss among bots whose names begin alike. The winner is mcts-1000.
fn play_events(folder: &Folder) {
    let names = [
        "assignment3-search-bot-final-1",
        "assignment3-search-bot-final-2",
        "alphabeta-depth-3",
        "mcts-1000",
        "alphabeta-depth-4",
        "mcts-100",
    ];
    for (name, turns) in names.into_iter().zip([1, 2, 3, 6, 4, 5]) {
        folder.bot(name, on_turn(&format!("if [ $turns -ge {turns} ]; then exit; else move; fi")));
    }
    folder.league("format = 'knockout'\nrounds = 2\nmove_time = '10s'", BLOC, &names);
    folder.run("run t.toml --out ko").ok();
    let games = format!("{BLOC}\n[[games]]\n{BLOC}");
    folder.league("format = 'swiss'\nrounds = 3\nmove_time = '10s'", &games, &names[..5]);
    folder.run("run t.toml --out swiss").ok();
    folder.league("format = 'knockout'\nmove_time = '10s'", &games, &names[..2]);
    folder.run("run t.toml --out two-games").ok();
    for size in [16, 32] {
        let names = Vec::from_iter((1..=size).map(|number| format!("nimble-otter-{number}")));
        names.iter().for_each(|name| drop(folder.bot(name, on_turn("move"))));
        let small = "game = 'bloc'\noptions = {columns = 2, rows = 1}";
        folder.league("format = 'knockout'\nmove_time = '10s'", small, &borrowed(&names));
        folder.run(&format!("run t.toml --out ko-{size}")).ok();
    }
}

/// Writes a log in which mcts wins two upsets against `strong`, and loses three against `weak`.
fn write_upsets(folder: &Folder) {
    let wins = [
        ("strong", "mcts", 600),
        ("mcts", "weak", 600),
        ("mcts", "strong", 2),
        ("weak", "mcts", 3),
        ("strong", "weak", 9),
    ];
    let log = wins.into_iter().flat_map(|(winner, loser, matches)| {
        (0..matches).map(move |number| match number % 2 {
            0 => json!({"game": "go", "bots": [winner, loser], "ranks": [1, 2]}),
            _ => json!({"game": "go", "bots": [loser, winner], "ranks": [2, 1]}),
        })
    });
    write_log(folder, "upsets/matches.jsonl", log);
    folder.run("report upsets").ok();
}

#[test]
#[ignore = "needs Chromium, Firefox and Node"]
fn a_contest_can_be_followed_in_a_browser() {
    let folder = Folder::new();
    play_events(&folder);
    write_upsets(&folder);

    for name in ["ana", "ben"] {
        folder.bot(name, on_start("echo thinking >&2; ready"));
    }
    folder.league("seed = 1\nmove_time = '10s'", "game = 'evasion'", &["ana", "ben"]);
    folder.run("run t.toml --out cards").ok();
    folder.run("report cards --debug").ok();

    let crasher = folder.bot("crasher", on_start("exit 1"));
    folder.write("class/unbuilt/notes.txt", "");
    let settings = "rounds = 8\nmove_time = '10s'\nsubmissions = 'class'\nsandbox = false";
    folder.league(settings, MUSKETEERS, &["ana", "ben", "crasher"]);
    folder.run("run t.toml --out faults").ok();

    let quitter = folder.bot("quitter", on_turn("if [ $turns = 4 ]; then exit; else move; fi"));
    let play = |name: &str, arguments: &str| {
        folder.run(&format!("play {arguments} --seed 3 --move-time 10s --log {name}.jsonl")).ok();
        folder.run(&format!("replay {name}.jsonl --html {name}.html")).ok();
    };
    let random = "builtin:random builtin:random";
    play("crashes", &format!("musketeers {crasher} {crasher}"));
    folder.run("replay crashes.jsonl").ok().prints("every bot forfeits");
    play("forfeit", &format!("cartagena {quitter} {random} --set max_turns=12"));
    play("bloc", &format!("bloc {random} --set columns=12 --set rows=12"));
    for game in ["musketeers", "abyss", "cartagena", "evasion"] {
        play(game, &format!("{game} {random}"));
    }
    browse("contest.mjs", &folder, &[]);
}

#[test]
#[ignore = "needs Chromium, Firefox and Node"]
fn a_live_report_updates_in_a_browser() {
    for browser in BROWSERS {
        let folder = gated("format = 'knockout'", 4);
        let running = folder.spawn("run t.toml --out out --live --jobs 1");
        until(|| folder.path("out/report/index.html").exists());
        browse_in(browser, "live.mjs", &folder, &[]);
        running.wait().ok();
    }
}
