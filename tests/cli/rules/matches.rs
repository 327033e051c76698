//! What bots are told in the game of a rules program, and what they can ask.

use serde_json::{Value, json};

use super::{COUNTING, GAME, HIDDEN, Rules, folder_with, with_hook};
use crate::{
    scripted::{PLAIN, Script, forfeited, no_forfeit, on_turn},
    support::Folder,
};

/// This bot writes down each turn and the end.
const LISTENER: Script = Script {
    turn: r#"printf '%s\n' "$line" >>heard; move"#,
    end: r#"printf '%s\n' "$line" >>heard"#,
    ..PLAIN
};

fn play(folder: &Folder, script: Script, flags: &str) -> Value {
    let bot = folder.bot("bot", script);
    folder.run(&format!("play {GAME} {bot} builtin:random --json {flags}")).ok().json()
}

/// Has seat 0 ask `questions` at its first turn, and returns the answers.
fn ask(folder: &Folder, questions: &[Value], flags: &str) -> Vec<Value> {
    let ask =
        |question| format!(r#"echo '{question}'; read -r it; printf '%s\n' "$it" >>answers; "#);
    let turn = format!(
        "if [ $turns = 1 ]; then {} fi; move",
        String::from_iter(questions.iter().map(ask))
    );
    folder.write("answers", "");
    no_forfeit(&play(folder, on_turn(&turn), flags));
    folder.lines("answers")
}

#[test]
fn a_match_is_played_and_logged_with_its_rules() {
    let folder = folder_with(Rules { describe: r#","version":"2b""#, ..COUNTING });
    let record = play(&folder, LISTENER, "--set plies=3");
    assert_eq!((&record["game"], &record["options"]), (&json!("counting"), &json!({"plies": 3})));
    assert_eq!(record["rules"]["command"], "rules:sh rules.sh");
    assert_eq!(record["rules"]["version"], "2b");
    let sum = 2 + record["moves"][1].as_str().unwrap().parse::<u64>().unwrap();
    let (scores, ranks) =
        if sum % 2 == 0 { ([-0.5, -1.5], [1, 2]) } else { ([-1.5, -0.5], [2, 1]) };
    assert_eq!((&record["scores"], &record["ranks"]), (&json!(scores), &json!(ranks)));
    let heard = folder.read("heard");
    assert!(heard.contains(r#""game":"counting""#) && !heard.contains(' '), "{heard}");
}

#[test]
fn the_options_and_the_seats_are_checked() {
    let refusal = r#"[ "$plies" != 0 ] || { echo '{"error":"a game needs plies"}'; continue; }"#;
    let folder = folder_with(with_hook(refusal));
    let play = |flags| folder.run(&format!("play {GAME} builtin:random {flags}"));
    play("builtin:random --set plys=3").refused("did you mean `plies`?");
    play("builtin:random --set plies=0").refused("a game needs plies");
    play("").refused("counting is for 2 to 16 players, not 1");
    folder.run("perft 'rules:sh missing.sh' 1").refused("cannot find");
    folder.run("perft rules: 1").refused("the command is empty");
}

#[test]
fn a_move_may_be_any_text() {
    let legal = r#"[ $ply != 0 ] || rest='"to_move":0,"legal":["1 \"é\\\n\u001b"]'"#;
    let folder = folder_with(with_hook(legal));
    for bot in ["builtin:random", "'builtin:mcts --iterations 3'"] {
        let record = folder.run(&format!("play {GAME} {bot} {bot} --json --log m")).ok().json();
        no_forfeit(&record);
        assert_eq!(record["moves"][0], "1 \"é\\\n\u{1b}");
        let id = record["id"].as_str().unwrap();
        folder.run(&format!("replay m --match {id} --rules {GAME}")).ok().prints("é\\\\n\\u{1b}");
    }
}

#[test]
fn a_move_that_is_not_legal_forfeits_and_never_reaches_the_rules() {
    let folder = folder_with(with_hook(r#"[ $sum -lt 9 ] || exit"#));
    forfeited(&play(&folder, on_turn("m=9; move"), ""), "illegal", &["not one of the `legal`"]);
}

#[test]
fn a_hidden_game_shows_a_seat_only_its_view_and_its_own_moves() {
    let folder = folder_with(HIDDEN);
    play(&folder, LISTENER, "--log m");
    let heard = folder.lines("heard");
    assert!(!folder.read("heard").contains("sum"));
    assert_eq!(heard[1]["state"], json!({"ply": 2, "me": 0}));
    for message in &heard[1..] {
        assert_eq!(message["moves"], json!([{"seat": 0, "move": "1"}, {"seat": 1, "move": null}]));
    }

    let replay = |flags| folder.run(&format!("replay m --rules {GAME} {flags}")).ok();
    replay("").prints("seat 1 sees:").prints("plays 1 in secret");
    let shown = replay("--as 1").prints("(seat 0) plays a secret move").stdout;
    assert!(!shown.contains("me: 0") && shown.contains("me: 1"), "{shown}");
    replay("--as 1 --html m.html");
    let page = folder.read("m.html");
    assert!(page.contains(r#""moves":[null,""#) && !page.contains(r#""me":0"#));
    folder.run("replay m --as 1").refused("only the rules of counting can tell");
}

#[test]
fn the_dice_of_a_what_if_follow_from_its_sample_alone() {
    let folder = folder_with(COUNTING);
    let questions = [json!({"what_if": ["1", "1"], "sample": 7}), json!({"what_if": ["1", "1"]})];
    let dice = |seed| {
        let answers = ask(&folder, &questions, &format!("--seed {seed} --log {seed}.jsonl"));
        Vec::from_iter(answers.iter().map(|answer| answer["state"]["die"].as_u64().unwrap()))
    };
    let (first, second) = (dice(7), dice(8));
    assert!(first == second && first[0] != first[1] && first[0] < 1 << 53);
    let real =
        |seed| folder.run(&format!("export {seed}.jsonl --format positions --rules {GAME}")).ok();
    let die =
        |seed| serde_json::from_str::<Value>(real(seed).stdout.lines().nth(2).unwrap()).unwrap();
    assert_ne!(die(7)["view"]["die"], die(8)["view"]["die"]);
    assert_ne!(die(7)["view"]["die"], first[0]);
}

#[test]
fn a_what_if_does_not_depend_on_the_questions_before_it() {
    let folder = folder_with(Rules { describe: r#","can":["estimate"]"#, ..COUNTING });
    let line = |moves: &[&str]| json!({"what_if": moves, "estimate": true});
    let parent = json!({"what_if": ["2"], "children": true, "estimate": true});
    let questions =
        [line(&["2", "1"]), line(&["2", "1", "x"]), parent, line(&["2", "1"]), line(&["2", "2"])];
    let answers = ask(&folder, &questions, "");
    assert_eq!(answers[0], answers[3]);
    assert_eq!(answers[0]["values"], json!([3.0, -3.0]));
    assert_eq!(answers[1]["error"], "move 2, `x`: it is not one of the `legal` moves");
    for (child, alone) in answers[2]["children"].as_array().unwrap().iter().zip(&answers[3..]) {
        for field in ["state", "to_move", "legal", "scores", "values"] {
            assert_eq!(child[field], alone[field]);
        }
    }
}

#[test]
fn a_hidden_game_needs_a_guess_to_look_ahead() {
    let folder = folder_with(HIDDEN);
    let error = &ask(&folder, &[json!({"what_if": []})], "")[0]["error"];
    assert!(error.as_str().unwrap().contains("cannot `guess`"), "{error}");
    let play = |bot| folder.run(&format!("play {GAME} {bot} builtin:random --json"));
    play("builtin:mcts").refused("do not list `guess`");

    folder.rules(Rules { describe: r#","hidden":true,"can":["guess"]"#, ..HIDDEN });
    assert_eq!(
        ask(&folder, &[json!({"what_if": ["1"]})], "")[0]["state"],
        json!({"ply": 1, "me": 0})
    );
    no_forfeit(&play("'builtin:mcts --iterations 5'").ok().json());
    play("builtin:greedy").refused("do not list `estimate`");
}

#[test]
fn the_built_in_searches_find_the_better_move() {
    let folder = folder_with(Rules { describe: r#","can":["estimate"]"#, ..COUNTING });
    for seed in 0..4 {
        let bots = "builtin:greedy 'builtin:mcts --iterations 20' --move-time 1m";
        let record = folder.run(&format!("play {GAME} {bots} --seed {seed} --json")).ok().json();
        // The estimate likes a high sum, and whoever moves last can pick the winner.
        assert_eq!([&record["moves"][0], &record["moves"][2]], ["2", "2"]);
        assert_eq!(record["ranks"], json!([2, 1]));
    }
}

#[test]
fn only_a_bots_own_what_ifs_are_on_its_clock() {
    let folder = folder_with(with_hook("[ $type != play ] || sleep 1"));
    let flags = "--set plies=2 --move-time 500ms";
    no_forfeit(&play(&folder, PLAIN, flags));
    let asker = on_turn(r#"echo '{"what_if":["1"]}'; read -r it; move"#);
    forfeited(&play(&folder, asker, flags), "timeout", &["`what_if`s are on its clock"]);
}

#[test]
fn max_plies_ends_a_game_as_a_draw() {
    let folder = folder_with(COUNTING);
    let record = play(&folder, PLAIN, "--set plies=99 --max-plies 5 --log m");
    assert_eq!(record["moves"].as_array().unwrap().len(), 5);
    assert_eq!((&record["scores"], &record["ranks"]), (&json!([0, 0]), &json!([1, 1])));
    folder.run(&format!("verify m --rules {GAME}")).ok();
    // A game that ends by itself at the last ply keeps its result.
    assert_ne!(play(&folder, PLAIN, "--max-plies 4")["ranks"], json!([1, 1]));
    folder
        .run("play bloc builtin:random builtin:random --max-plies 2")
        .ok()
        .prints("limit of 2 plies");
}

#[test]
fn the_other_commands_take_a_rules_program() {
    let folder = folder_with(Rules { describe: r#","can":["draw"]"#, ..COUNTING });
    assert_eq!(folder.run(&format!("perft {GAME} 3 --moves 2")).ok().stdout, "8\n");
    assert_eq!(folder.run(&format!("perft {GAME} 5")).ok().stdout, "0\n");
    folder.run(&format!("games {GAME}")).ok().prints("2 to 16").prints("plies=4");
    let bot = folder.bot("bot", PLAIN);
    folder.run(&format!("check {bot} --game {GAME} --players 3")).ok().prints("3 matches");
    folder.run(&format!("play {GAME} {bot} {bot}")).ok().prints("a picture\\u{1b}[2J");
    let test = format!("sprt {GAME} {bot} builtin:random --players 3 --max-matches 12");
    folder.run(&test).exits(3).says("results/sprt-counting-");
}
