//! Checks the figures of `palestra ratings`, and what it says about them.
//!
//! The expected limits come from a separate program that maximizes the same likelihood with SciPy,
//! and so finds the exact profile.

mod formats;
mod logs;
mod sweeps;

use serde_json::{Value, json};

use crate::support::{Folder, Ran};

pub fn game(bots: &[&str], ranks: &[u32]) -> Value {
    json!({"game": "test", "bots": bots, "ranks": ranks})
}

pub fn with(mut line: Value, fields: Value) -> Value {
    line.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    line
}

pub fn log(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// Returns matches with the first bot in seat 0. `results` counts its wins, draws and losses.
fn series(bots: [&str; 2], results: [usize; 3]) -> Vec<Value> {
    let ranks = [[1, 2], [1, 1], [2, 1]].into_iter().zip(results);
    ranks.flat_map(|(ranks, times)| vec![game(&bots, &ranks); times]).collect()
}

const REFERENCE_ERRORS: [f64; 3] = [48.31, 46.28, 49.25];

fn reference_league() -> Vec<Value> {
    [
        series(["A", "B"], [12, 5, 3]),
        series(["B", "A"], [8, 6, 6]),
        series(["A", "C"], [15, 3, 2]),
        series(["C", "A"], [5, 4, 11]),
        series(["B", "C"], [11, 6, 3]),
        series(["C", "B"], [7, 5, 8]),
    ]
    .concat()
}

/// Returns a league in which each of `size` bots wins and loses against the next three.
fn ring(size: usize) -> Vec<Value> {
    let name = |bot: usize| format!("student-{:04}", bot % size);
    let pairs = (0..size).flat_map(|bot| (1..4).map(move |step| (name(bot), name(bot + step))));
    pairs.zip(0..).flat_map(|((a, b), n)| series([&a, &b], [1 + n % 7, n % 2, 1])).collect()
}

fn rate(lines: &[Value], flags: &str) -> Ran {
    let folder = Folder::new();
    folder.write("log.jsonl", log(lines));
    folder.run(&format!("ratings log.jsonl {flags}"))
}

fn table(lines: &[Value]) -> Value {
    rate(lines, "--format json").ok().json()["tables"][0].take()
}

fn column(table: &Value, list: &str, field: &str) -> Value {
    table[list].as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

fn bots(table: &Value, field: &str) -> Value {
    column(table, "bots", field)
}

#[track_caller]
fn assert_near(found: &Value, expected: &[f64], tolerance: f64) {
    let found: Vec<f64> = serde_json::from_value(found.clone()).unwrap();
    let near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

#[test]
fn the_reference_league() {
    let table = table(&reference_league());
    assert_eq!(bots(&table, "name"), json!(["A", "B", "C"]));
    assert_near(&bots(&table, "elo"), &[82.7944, 6.3805, -89.1749], 2e-4);
    assert_near(&bots(&table, "elo_low"), &[34.16, -39.93, -138.12], 0.1);
    assert_near(&bots(&table, "elo_high"), &[130.78, 52.63, -39.62], 0.1);
    assert_near(&bots(&table, "error"), &REFERENCE_ERRORS, 0.1);
    // In a round robin, the fit expects each bot to score what it did, but for the virtual draws.
    assert_near(&bots(&table, "expected_score"), &[0.6625, 0.5125, 0.325], 0.003);
    assert_near(&table["seat_elo"], &[81.5611, 0.0], 2e-4);
    assert_near(&column(&table, "seats", "error"), &[58.62, 0.0], 0.1);
    let counts = ["matches", "wins", "draws", "losses", "pool"].map(|key| &table["bots"][0][key]);
    assert_eq!(counts, [80, 44, 18, 18, 0]);
    assert_eq!(table["bots"][0]["seat_scores"], json!([0.775, 0.55]));
    assert_eq!(table["crosstable"][0][1], json!({"wins": 18, "draws": 11, "losses": 11}));
    assert_eq!(table["crosstable"][2][0], json!({"wins": 7, "draws": 7, "losses": 26}));
    assert_eq!(bots(&table, "rank_range"), json!([[1, 2], [1, 2], [3, 3]]));
    // The interval of A − B just reaches below 0, so the chance is just under 97.5%.
    assert_near(&json!([table["bots"][0]["stronger_than_next"]]), &[0.968], 1e-3);
    let summary = "A leads, but it is too close to call against B. Over both seats, its expected \
        score against B is 60%.";
    assert_eq!(table["summary"], summary);
    assert_eq!(table["warnings"], json!([]));
}

#[test]
fn a_sweep_gives_each_bot_one_limit() {
    let deal = |n: u32| {
        [game(&["A", "B"], &[1, 2]), game(&["B", "A"], &[2, 1])]
            .map(|g| with(g, json!({"deal": n})))
    };
    let table = table(&Vec::from_iter((0..5).flat_map(deal)));
    assert_near(&bots(&table, "elo"), &[290.2544, -290.2544], 2e-4);
    let [winner, loser] = [&table["bots"][0], &table["bots"][1]];
    // SciPy gives 46.64. The allowance for having only five deals then widens the interval.
    assert_near(&json!([winner["elo_low"], loser["elo_high"]]), &[37.51, -37.51], 0.1);
    assert_eq!(json!([winner["elo_high"], loser["elo_low"]]), json!([null, null]));
    assert_near(&bots(&table, "error"), &[252.74, 252.74], 0.1);
    assert_eq!(bots(&table, "unbounded"), json!([true, true]));
    assert_eq!(column(&table, "warnings", "kind"), json!(["sweep"]));
}

/// Returns a class in which greedy won 29 of its 30 matches, and crasher lost all 30.
fn lopsided_class() -> Vec<Value> {
    let sweep = |a, b| [series([a, b], [5, 0, 0]), series([b, a], [0, 0, 5])].concat();
    [
        ["greedy", "first", "last"].map(|bot| sweep(bot, "crasher")).concat(),
        sweep("greedy", "first"),
        series(["first", "last"], [5, 0, 0]),
        series(["last", "first"], [5, 0, 0]),
        series(["greedy", "last"], [5, 0, 0]),
        series(["last", "greedy"], [1, 0, 4]),
    ]
    .concat()
}

#[test]
fn a_near_sweep_is_not_too_close_to_call() {
    let table = table(&lopsided_class());
    assert_eq!(bots(&table, "name"), json!(["greedy", "last", "first", "crasher"]));
    assert_eq!(bots(&table, "rank_range"), json!([[1, 1], [2, 3], [2, 3], [4, 4]]));
    assert_near(&bots(&table, "elo"), &[627.30, 0.0, -53.22, -891.17], 0.02);
    // Greedy never lost from seat 0, so its lead can grow with the advantage of that seat.
    assert_eq!(table["bots"][0]["elo_high"], Value::Null);
    assert_eq!(table["bots"][3]["elo_low"], Value::Null);
    for format in ["table", "markdown"] {
        let ran = rate(&lopsided_class(), &format!("--format {format}")).ok();
        ran.prints("greedy is clearly first").prints("at most -").says("crasher lost every match");
    }
}

#[test]
fn unequal_seats_lead_with_the_expected_score() {
    // The new bot wins 84 of 152 matches, and the first seat 142.
    let lines = [series(["new", "old"], [75, 0, 1]), series(["old", "new"], [67, 0, 9])].concat();
    let table = table(&lines);
    assert_near(&bots(&table, "expected_score"), &[84.0 / 152.0, 68.0 / 152.0], 0.003);
    assert_near(&bots(&table, "elo"), &[89.98, -89.98], 0.01);
    let summary = "new is clearly first. Over both seats, its expected score against old is 55%. \
        That score is worth about 36 Elo, as `sprt` counts it. The gap in the table is 180 Elo, because \
        the table takes out the advantage of the seats.";
    assert_eq!(table["summary"], summary);
}

#[test]
fn only_the_bots_beyond_a_sweep_are_marked() {
    let low = [series(["C", "D"], [2, 0, 0]), series(["D", "E"], [2, 0, 1])].concat();
    let table = table(&[reference_league(), low].concat());
    assert_eq!(bots(&table, "unbounded"), json!([false, false, false, true, true]));
}

#[test]
fn a_seat_that_always_wins_is_named() {
    let lines = [series(["A", "B"], [5, 0, 0]), series(["B", "A"], [5, 0, 0])].concat();
    rate(&lines, "").ok().prints("Every match was won by seat 0").prints("A shares the lead");
}

#[test]
fn bots_that_never_met_are_in_pools_of_their_own() {
    let lines = [series(["X", "Y"], [9, 0, 1]), series(["Y", "X"], [1, 0, 9]), reference_league()];
    let table = table(&lines.concat());
    assert_eq!(bots(&table, "name"), json!(["A", "B", "C", "X", "Y"]));
    assert_eq!(bots(&table, "pool"), json!([0, 0, 0, 1, 1]));
    assert_eq!(table["bots"][3]["elo"], -table["bots"][4]["elo"].as_f64().unwrap());
    assert_eq!(table["bots"][2]["stronger_than_next"], Value::Null);
    assert_eq!(column(&table, "warnings", "kind"), json!(["pools"]));
}

#[test]
fn an_anchor_moves_the_scale() {
    let league = reference_league();
    let table = &rate(&league, "--format json --anchor B=1500").ok().json()["tables"][0];
    assert_near(&bots(table, "elo"), &[1576.4139, 1500.0, 1404.4446], 2e-4);
    assert_near(&bots(table, "error"), &[80.8, 0.0, 82.48], 0.1);
    rate(&league, "--anchor b=0").refused("did you mean `B`?");
    rate(&league, "--anchor B").refused("NAME=ELO");
    rate(&league, "--anchor B=nan").refused("must be a number");
}

#[test]
fn repeats_move_the_ratings_and_do_not_narrow_the_bars() {
    let played = |(line, n): (Value, u32)| with(line, json!({"moves": [n.to_string()]}));
    let once = Vec::from_iter(reference_league().into_iter().zip(0..).map(played));
    let tenfold = vec![once.clone(); 10].concat();
    let repeated = table(&tenfold);
    assert_eq!([&repeated["matches"], &repeated["repeats"]], [1200, 1080]);
    // With ten times the matches the virtual draws hardly count, which leaves Ordo's ratings.
    assert_near(&bots(&repeated, "elo"), &[83.7275, 6.4528, -90.1803], 0.11);
    assert_near(&bots(&repeated, "error"), &REFERENCE_ERRORS, 0.1);
    rate(&tenfold, "--format json").says("opening_plies");

    for fields in [json!({"moves": []}), json!({"forfeits": [{"seat": 1, "kind": "crash"}]})] {
        let lines = Vec::from_iter(tenfold.iter().map(|line| with(line.clone(), fields.clone())));
        assert_eq!(table(&lines)["repeats"], 0);
    }
}

#[test]
fn the_order_of_the_lines_does_not_matter() {
    let line = |n: usize| {
        let bots = [n % 7, (n / 7 + 1) % 7, (n * n + 2) % 7].map(|bot| format!("bot{bot}"));
        let game = ["one", "two"][n % 2];
        let ranks = [1 + n % 3, 1 + n % 5 % 3, 2];
        json!({"game": game, "bots": bots, "ranks": ranks, "deal": n / 5, "moves": [n % 4]})
    };
    let lines = Vec::from_iter((0..1009).map(line));
    let shuffled = Vec::from_iter((0..1009).map(|n| line(n * 383 % 1009)));
    let ran = rate(&lines, "--format json").ok().says("repeat");
    assert_eq!(ran.stdout, rate(&shuffled, "--format json").stdout);
}

#[test]
fn many_seats_and_one_bot_in_two() {
    let lines = [
        game(&["a", "b", "c", "d", "e", "f", "a"], &[1, 2, 3, 4, 5, 6, 7]),
        game(&["a", "b", "c", "d", "e", "f", "g"], &[1, 1, 3, 4, 5, 6, 7]),
    ];
    let table = table(&lines);
    let a = table["bots"].as_array().unwrap().iter().find(|bot| bot["name"] == "a").unwrap();
    assert_eq!(["matches", "wins", "draws", "losses"].map(|key| &a[key]), [3, 1, 1, 1]);
    assert_eq!(table["seat_elo"].as_array().unwrap().len(), 7);
    rate(&series(["a", "a"], [3, 0, 1]), "").ok().prints("a has played only itself");
}

#[test]
fn forfeits_and_time_are_counted() {
    let lost = |forfeit: Value, us: u64| {
        let fields = json!({"forfeits": [forfeit], "think_us": [us, 10], "cpu_us": [7, 5]});
        with(game(&["a", "b"], &[1, 2]), fields)
    };
    let lines = [
        lost(json!({"seat": 1, "ply": 3, "kind": "timeout", "detail": ""}), 1000),
        lost(json!({"seat": 1, "ply": null, "kind": "timeout", "benched": true}), 2000),
        lost(json!({"seat": 1, "kind": "asleep"}), 6000),
        game(&["a", "b"], &[1, 2]),
    ];
    let table = table(&lines);
    assert_eq!(bots(&table, "forfeits"), json!([0, 3]));
    assert_eq!(bots(&table, "forfeit_kinds"), json!([{}, {"timeout": 2, "asleep": 1}]));
    assert_eq!(bots(&table, "think_us"), json!([3000, 10]));
    assert_eq!(bots(&table, "cpu_us"), json!([7, 5]));
    rate(&lines, "").prints("b 2 timeout and 1 asleep").prints("3.0ms");
}

#[test]
fn mixed_clocks_and_builds_are_warned_of() {
    let line = |move_ms: u64, build: &str| {
        let fields = json!({"clock": {"move_ms": move_ms}, "fingerprints": ["x", build]});
        with(game(&["a", "b"], &[1, 1]), fields)
    };
    let swapped = with(line(100, "y"), json!({"bots": ["b", "a"], "fingerprints": ["y", "x"]}));
    assert_eq!(table(&[line(100, "y"), line(100, "y"), swapped])["warnings"], json!([]));
    rate(&[line(100, "y"), line(2000, "y")], "").ok().says("100ms a move; 2s a move");
    rate(&[line(100, "y"), line(100, "z")], "").ok().says("under one name: b.");
}

#[test]
fn several_games_get_an_overall_table() {
    let other = |line| with(line, json!({"options": {"size": 9}}));
    let second = [reference_league(), series(["C", "D"], [3, 0, 2])].concat();
    let lines = [reference_league(), second.into_iter().map(other).collect()].concat();
    let standings = rate(&lines, "--format json").ok().json();
    assert_eq!(column(&standings, "tables", "title"), json!(["test", "test, size=9"]));
    let overall = &standings["overall"];
    assert_eq!(bots(overall, "matches"), json!([160, 160, 165]));
    // Having the same evidence twice keeps the ratings, and narrows the intervals by √2.
    assert_near(&bots(overall, "elo"), &[82.8, 6.4, -89.2], 0.5);
    assert_near(&bots(overall, "error"), &REFERENCE_ERRORS.map(|e| e / 2_f64.sqrt()), 0.5);
    assert_eq!(column(overall, "warnings", "kind"), json!(["left_out"]));
    assert_eq!(rate(&reference_league(), "--format json").json()["overall"], Value::Null);
}
