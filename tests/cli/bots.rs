//! Tests the built-in bots through the protocol.

use std::fs::File;

use serde_json::{Value, json};

use crate::support::{Folder, Ran, source};

/// Runs `palestra bot` with `arguments` on these lines.
fn talk(arguments: &str, lines: &[Value]) -> Ran {
    let folder = Folder::new();
    let input =
        folder.write("input", lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    let mut command = folder.command(&format!("bot {arguments}"));
    command.stdin(File::open(input).unwrap()).output().unwrap().into()
}

fn start(seed: u32) -> Value {
    json!({"type": "start", "protocol": 1, "game": "musketeers", "options": {}, "players": 2,
        "seat": 0, "seed": seed, "clock": {"move_ms": 20, "bank_ms": 0, "increment_ms": 0}})
}

fn turn(board: [&str; 5], legal: &[&str]) -> Value {
    json!({"type": "turn", "game": "musketeers", "seat": 0, "ply": 4, "moves": [],
        "state": {"board": board}, "legal": legal, "time_ms": 20})
}

fn opening() -> Value {
    let legal = ["a1-a2", "a1-b1", "c3-c4", "c3-d3", "c3-c2", "c3-b3", "e5-e4", "e5-d5"];
    turn(["GGGGM", "GGGGG", "GGMGG", "GGGGG", "MGGGG"], &legal)
}

/// Returns the share of the points that `strong` takes from `weak` in each game, with the seats
/// rotated.
fn shares(strong: &str, weak: &str, rounds: u32) -> Vec<(&'static str, f64)> {
    let games = ["musketeers", "bloc", "abyss", "cartagena", "evasion"];
    let mut file = format!("seed = 1\nrounds = {rounds}\nmove_time = '30s'\n");
    for game in games {
        let opening = if game == "abyss" { 12 } else { 0 };
        file += &format!("[[games]]\ngame = '{game}'\nopening_plies = {opening}\n");
    }
    for (name, bot) in [("strong", strong), ("weak", weak)] {
        file += &format!("[[bots]]\nname = '{name}'\ncommand = 'builtin:{bot}'\n");
    }
    let folder = Folder::new();
    folder.write("league.toml", file);
    folder.run("run league.toml --out out").ok();
    let matches = folder.lines("out/matches.jsonl");
    assert!(matches.iter().all(|played| played["scores"].is_array()), "a bot forfeited");
    let points = |played: &Value| {
        let seat = usize::from(played["bots"][1] == "strong");
        let rank = |seat: usize| played["ranks"][seat].as_f64().unwrap();
        (1.0 + rank(1 - seat) - rank(seat)) / 2.0
    };
    let share = |game| {
        let total: f64 = matches.iter().filter(|played| played["game"] == game).map(points).sum();
        (game, total / f64::from(2 * rounds))
    };
    games.map(share).into()
}

#[test]
fn greedy_clearly_beats_random_in_every_game() {
    let shares = shares("greedy", "random", 60);
    assert!(shares.iter().all(|&(_, share)| share > 0.65), "{shares:?}");
}

#[test]
fn even_a_short_search_beats_random_in_every_game() {
    let shares = shares("mcts --iterations 400", "random", 10);
    assert!(shares.iter().all(|&(_, share)| share >= 0.8), "{shares:?}");
}

#[test]
fn greedy_players_bring_a_crew_home_at_any_table() {
    for (players, mode) in (2..=5).flat_map(|players| [(players, "jamaica"), (players, "tortuga")])
    {
        let bots = "builtin:greedy ".repeat(players);
        let settings = format!("--set mode={mode} --set max_turns=150 --seed 1 --move-time 30s");
        let played = Folder::new().run(&format!("play cartagena {bots} {settings} --json")).ok();
        assert!(played.json()["scores"].as_array().unwrap().contains(&json!(1000)));
    }
}

#[test]
fn a_reused_bot_plays_as_a_fresh_one_and_by_its_seed() {
    for bot in ["random", "greedy", "mcts --iterations 20"] {
        let game = |seed| [vec![start(seed)], vec![opening(); 12]].concat();
        let fresh = |seed| talk(bot, &game(seed)).ok().stdout;
        assert_eq!(talk(bot, &[game(1), game(2)].concat()).ok().stdout, fresh(1) + &fresh(2));
        assert_ne!(fresh(1), fresh(2));
    }
}

#[test]
fn thinking_bots_avoid_a_loss_and_ignore_what_they_do_not_know() {
    let trap = turn(["M.G.M", "..MG.", ".....", ".....", "....."], &["c4-c5", "c4-d4"]);
    let lines = [start(1), json!({"type": "news", "ply": "x"}), trap, json!({"type": "end"})];
    for bot in ["greedy", "mcts --iterations 50"] {
        let answers = talk(bot, &lines).ok().stdout;
        assert!(
            answers.starts_with("{\"ready\":true}\n{\"ply\":4,\"move\":\"c4-d4\""),
            "{answers}"
        );
        assert_eq!(answers.lines().count(), 2);
    }
}

#[test]
fn a_search_by_time_stops_at_the_clock_or_the_cap() {
    talk("mcts", &[start(1), opening()]).ok().prints("move");
    let mut unhurried = opening();
    unhurried["time_ms"] = u64::MAX.into();
    talk("mcts --time 5ms", &[start(1), unhurried]).ok().prints("move");
}

#[test]
fn bad_arguments_and_messages_are_refused_with_their_cause() {
    talk("greedy --iterations 5", &[]).refused("--iterations");
    talk("mcts --iterations 0", &[]).refused("--iterations");
    talk("mcts --iterations 5 --time 1s", &[]).refused("cannot be used with");
    talk("random", &[opening()]).refused("a `turn` came before any `start`");
    talk("random", &[start(1), json!({"type": "turn"})]).refused("cannot read `turn`");
    let two = turn(["M...M", "G....", ".....", ".....", "....."], &["a5-a4"]);
    talk("greedy", &[start(1), two]).refused("`state` is no position with seat 0 to move");
}

#[test]
fn the_measuring_tournaments_are_ready_to_run() {
    for name in ["ladder", "self-play"] {
        let folder = Folder::new();
        let file = source(&format!("tournaments/{name}.toml"));
        let ran: Ran = folder.command("run --dry-run").arg(file).output().unwrap().into();
        ran.ok().prints("matches");
    }
}
