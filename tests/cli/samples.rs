//! The sample bots play, in the open and in the sandbox.

use std::{collections::BTreeMap, fs, process::Command};

use serde_json::{Value, json};

use crate::support::{Folder, Ran, source};

/// Copies the sample bots, so that builds leave the source tree alone.
fn copied() -> Folder {
    let folder = Folder::new();
    let mut copy = Command::new("cp");
    copy.arg("-R").arg(source("sample-bots")).arg(folder.path(""));
    assert!(copy.status().unwrap().success());
    folder
}

/// Plays tournaments/`name` with more `settings` and `games`, and returns its moves by match.
fn play(folder: &Folder, name: &str, settings: &str, games: &str) -> BTreeMap<String, Value> {
    let file = fs::read_to_string(source(&format!("tournaments/{name}.toml"))).unwrap();
    folder.write("tournaments/t.toml", format!("seed = 1\n{settings}\n{file}\n{games}"));
    folder.run("run tournaments/t.toml --out out").ok();
    let by_id = |record: Value| {
        assert_eq!(record["forfeits"], json!([]), "{} in {}", record["bots"], record["game"]);
        (record["id"].to_string(), record["moves"].clone())
    };
    folder.lines("out/matches.jsonl").into_iter().map(by_id).collect()
}

#[test]
#[ignore = "needs Python, Node, Java, cc, c++, Go, jq and Landlock"]
fn every_language_plays_every_game_alike_in_the_open_and_in_the_sandbox() {
    // The first turns of this game are lines of over 64 KiB.
    let long_lines = "[[games]]\ngame = 'bloc'\noptions = { columns = 26, rows = 26 }";
    let clock = "move_time = '30s'\nstart_time = '60s'";
    let open = play(&copied(), "languages", clock, long_lines);
    assert_eq!(open.len(), 6 * 8 * 7);
    // One process serves many matches in the open, and only one in the sandbox.
    let sandboxed = play(&copied(), "languages", &format!("{clock}\nsandbox = true"), "");
    assert_eq!(sandboxed.len(), 5 * 8 * 7);
    assert!(sandboxed.iter().all(|(id, moves)| open[id] == *moves));
}

#[test]
#[ignore = "needs Python, Node, Java, cc, c++, Go and jq"]
fn every_language_takes_any_move_any_state_any_order_of_keys_and_unknown_messages() {
    let folder = copied();
    let messages = [
        r#"{"options":{"seed":1,"type":"turn"},"seed":271828,"type":"start"}"#,
        r#"{"type":"news","text":"a \"legal\":[ \\","more":{}}"#,
        r#"{"state":{"legal":["no"],"ply":9,"a":[],"b":null,"c":-1.5e3},"legal":["1r@-1:0"],"ply":4,"type":"turn"}"#,
    ];
    // In a game of a rules program, a move is any string and the state is any JSON.
    let odd_moves = ["", "say \"hi\"", "\\", "a,b:]}[{", " ♠ é 🂡\u{2028}", "\n\t\0"];
    let large =
        json!({"type": "end", "legal": vec!["\"♠\\"; 50_000], "text": "]\"".repeat(500_000)});
    let states = [large, json!(null), json!("legal"), json!(-1.5), json!([[], {}]), json!(true)];
    let mut text = messages.join("\n") + "\n";
    let mut expected = vec![json!({"ready": true}), json!({"ply": 4, "move": "1r@-1:0"})];
    for (odd_move, state) in odd_moves.into_iter().zip(states) {
        let moves = json!([{"seat": 1, "move": null}]);
        let turn =
            json!({"type": "turn", "ply": 5, "moves": moves, "state": state, "legal": [odd_move]});
        text += &format!("{turn}\n");
        expected.push(json!({"ply": 5, "move": odd_move}));
    }
    folder.write("messages", text);
    // The table in the README has each bot's one-line way to run.
    let readme = folder.read("sample-bots/README.md");
    let rows = readme.lines().filter(|line| line.starts_with("| [") && !line.contains("searcher"));
    let mut languages = 0;
    for row in rows {
        let (dir, line) = (row.split(['[', '/']).nth(1).unwrap(), row.split('`').nth(1).unwrap());
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(folder.path(&format!("sample-bots/{dir}")));
        // A bot must speak UTF-8 even where that is not the default.
        shell.env("LC_ALL", "C").env("PYTHONIOENCODING", "latin-1");
        let output =
            shell.stdin(fs::File::open(folder.path("messages")).unwrap()).output().unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
        let replies = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
        let replies: Vec<Value> = replies.map(Result::unwrap).collect();
        assert_eq!(replies, expected, "{line}");
        languages += 1;
    }
    assert_eq!(languages, 8);
}

#[test]
#[ignore = "needs Python"]
fn the_python_tournament_runs() {
    let folder = copied();
    let file = fs::read_to_string(source("tournaments/python.toml")).unwrap();
    folder
        .write("tournaments/python.toml", file.replace("rounds = 3", "rounds = 1\nmargin = '1m'"));
    folder.run("run tournaments/python.toml --out out").ok().prints("searcher");
    assert!(folder.lines("out/matches.jsonl").iter().all(|record| record["forfeits"] == json!([])));
}

#[test]
#[ignore = "needs Python"]
fn check_knows_the_python_starter_without_its_flush() {
    let folder = copied();
    let starter = folder.read("sample-bots/python/bot.py");
    folder.write("bot.py", starter.replace(", flush=True", ""));
    let mut check = folder.command("check 'python3 bot.py' --start-time 2s");
    let ran = Ran::from(check.env_remove("PYTHONUNBUFFERED").output().unwrap());
    ran.exits(1).prints("only once its input was closed").prints("flush=True");
}

#[test]
fn the_searcher_is_under_80_lines() {
    let text = fs::read_to_string(source("sample-bots/python/searcher.py")).unwrap();
    assert!(text.lines().count() < 80);
}

#[test]
#[ignore = "needs Python"]
fn the_searcher_beats_greedy() {
    let folder = copied();
    let file = fs::read(source("tournaments/searcher.toml")).unwrap();
    folder.write("tournaments/searcher.toml", file);
    folder.run("run tournaments/searcher.toml --out out").ok();
    let ratings: Value = serde_json::from_str(&folder.read("out/ratings.json")).unwrap();
    for index in 0..3 {
        let best = &ratings["tables"][index]["bots"][0];
        assert_eq!((&best["name"], &best["forfeits"]), (&json!("searcher"), &json!(0)));
        assert!(best["score"].as_f64().unwrap() >= 0.7, "{best}");
    }
}
