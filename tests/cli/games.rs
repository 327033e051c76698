//! Tests `games` and `perft`, and the `--set` flag that they share with other commands.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Folder, source};

fn standard_deck() -> Value {
    serde_json::from_slice(&fs::read(source("crates/games/src/evasion/standard-1.json")).unwrap())
        .unwrap()
}

#[test]
fn games_lists_players_and_defaults() {
    let ran = Folder::new().run("games").ok().prints("The Three Musketeers");
    ran.prints("2 to 5").prints("columns=6 rows=7").prints("deck=standard-1");
}

#[test]
fn games_prints_a_page_by_name_or_title() {
    let page = fs::read_to_string(source("protocol/games/evasion.md")).unwrap();
    assert_eq!(Folder::new().run("games Evasión").ok().stdout, page);
    Folder::new().run("games blok").refused("did you mean `bloc`?");
}

#[test]
fn perft_prints_the_count_alone() {
    let count = |arguments| Folder::new().run(arguments).ok().stdout;
    assert_eq!(count("perft musketeers 0"), "1\n");
    assert_eq!(count("perft musketeers 1 --moves c3-c4"), "3\n");
    assert_eq!(count("perft bloc 4 --set columns=3 --set 'rows = 3'"), "2096\n");
    assert_eq!(count("perft evasion 1 --seed 9"), "32\n");
    assert_eq!(count("perft cartagena 4 --players 5 --set mode=Tortuga --set max_turns=1"), "0\n");
}

#[test]
fn perft_names_what_is_wrong() {
    for (arguments, cause) in [
        ("bloc 1 --moves 'a2-a1:b1 a2-a3'", "`a2-a3` at ply 1: a player moves one of their own"),
        ("bloc 1 --moves e2e4", "a move is written like `a2-a1` or `a2-a1:b1`"),
        ("bloc 1 --players 3", "bloc is for 2 players, not 3"),
        ("bloc 1 --set rows", "--set takes KEY=VALUE"),
        ("bloc 1 --set rows=3 --set rows=4", "`rows` is set twice"),
        ("bloc 1 --set rows=many", r#"`rows` must be a whole number from 1 to 26, not "many""#),
        ("evasion 1 --set deck=@missing.json", "cannot read missing.json"),
    ] {
        Folder::new().run(&format!("perft {arguments}")).refused(cause);
    }
}

#[test]
fn a_bad_deck_file_is_refused_with_its_cause() {
    let folder = Folder::new();
    folder.write("deck.json", "[{roads: 1}]");
    folder.run("perft evasion 1 --set deck=@deck.json").refused("deck.json is not JSON");
    let mut deck = standard_deck();
    deck[30]["roads"] = json!([[0, 1]]);
    folder.write("deck.json", deck.to_string());
    folder.run("perft evasion 1 --set deck=@deck.json").refused("card 30: port 2 is on no road");
}

#[test]
fn a_match_with_a_deck_of_ones_own_replays_without_the_file() {
    let folder = Folder::new();
    let mut deck = standard_deck();
    for card in deck.as_array_mut().unwrap() {
        card["roads"] = json!([[7, 6, 5, 4, 3, 2, 1, 0]]);
    }
    let text = format!("\u{feff}{deck:#}").replace('\n', "\r\n");
    let file = folder
        .write("deck.json", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let bots = "builtin:greedy builtin:random";
    folder
        .run(&format!("play evasion {bots} --set deck=@deck.json --move-time 10s --log log"))
        .ok();
    fs::remove_file(file).unwrap();
    folder.run("verify log").ok();
    let logged = &folder.lines("log")[0];
    assert_eq!(logged["options"]["deck"][54]["roads"], json!([[0, 1, 2, 3, 4, 5, 6, 7]]));
    assert_eq!(logged["moves"].as_array().unwrap().len(), 66);
}
