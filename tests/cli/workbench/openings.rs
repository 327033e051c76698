//! Books, `play --moves` and `same_deals`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::{
    scripted::{PLAIN, Script, essence},
    support::Folder,
};

const BOOK: &str = "\u{feff}# A book, as Notepad saves it.\r\nc3-c4 c2-c3\r\n\r\nc3-c2 # it's short\r\n  c3-b3\r\nc3-d3";
const GAME: &str = "game = \"musketeers\"\nopenings = \"book.txt\"";
const CARDS: &str = "game = \"cartagena\"\noptions = { max_turns = 2 }";

/// Returns the book's line of each deal, in the order of the log.
fn lines(log: &[Value]) -> Vec<u64> {
    log.iter().step_by(2).map(|record| record["opening_line"].as_u64().unwrap()).collect()
}

#[test]
fn every_line_is_used_before_any_is_used_again_in_every_format() {
    for settings in [
        "rounds = 2",
        "format = \"swiss\"\nrounds = 4",
        "format = \"knockout\"\nrounds = 3",
        "format = \"ladder\"\nuntil_error = 300",
    ] {
        let folder = Folder::new();
        folder.write("book.txt", BOOK);
        folder.league(settings, &format!("{GAME}\nopening_plies = 1"), &["a", "b", "c", "d"]);
        folder.run("run t.toml --jobs 1").ok();
        let log = folder.log();
        assert!(log.len() >= 16);
        for pass in lines(&log).chunks_exact(4) {
            assert_eq!(BTreeSet::from_iter(pass), [&2, &4, &5, &6].into(), "{settings}");
        }
        for record in log.iter().filter(|record| record["opening_line"] == 2) {
            assert_eq!(
                [&record["moves"][0], &record["moves"][1], &record["opening_plies"]],
                [&json!("c3-c4"), &json!("c2-c3"), &json!(3)]
            );
        }
        folder.run("verify results/t").ok();
    }
}

#[test]
fn shards_use_the_lines_that_one_run_does_and_a_changed_book_is_refused() {
    let folder = Folder::new();
    folder.write("book.txt", BOOK);
    folder.league("seed = 3\nrounds = 3", GAME, &["a", "b", "c"]);
    for command in [
        "run t.toml",
        "run t.toml --shard 1/2 --out s1",
        "run t.toml --shard 2/2 --out s2",
        "merge s1 s2 --out all",
    ] {
        folder.run(command).ok();
    }
    assert_eq!(essence(&folder.lines("all/matches.jsonl")), essence(&folder.log()));
    folder.append("book.txt", "\n# A comment changes nothing.");
    folder.run("run t.toml").ok();
    folder.append("book.txt", "\nc3-c4");
    folder.run("run t.toml").refused("other `openings` for musketeers");
}

#[test]
fn a_bad_line_is_refused_with_its_number_before_any_match() {
    let folder = Folder::new();
    let test =
        "sprt bloc builtin:random builtin:random --set columns=2 --set rows=1 --openings book.txt";
    for (book, cause) in [
        ("# only this", "has no openings"),
        ("seed=1\n\na1-c9", "book.txt, line 3: move 1, `a1-c9`"),
        ("seed=x", "line 1: a seed is"),
        ("'a1", "line 1: a quote is not closed"),
    ] {
        folder.write("book.txt", book);
        folder.run(test).refused(cause);
    }
    let record = folder.run("play musketeers builtin:random builtin:random --json").ok().json();
    let moves = record["moves"].as_array().unwrap().iter().map(|text| text.as_str().unwrap());
    folder.write("book.txt", Vec::from_iter(moves).join(" "));
    folder.league("", GAME, &["a", "b"]);
    folder.run("run t.toml").refused("line 1: the game is over after these moves");
    assert!(!folder.path("results").exists());
}

#[test]
fn a_line_may_bring_its_cards() {
    let folder = Folder::new();
    let play = |flags: &str| {
        folder.run(&format!("play cartagena builtin:random builtin:random --json {flags}"))
    };
    let record = play("--seed 7").ok().json();
    let moves = record["moves"].as_array().unwrap()[..8].to_vec();
    let line = Vec::from_iter(moves.iter().map(|text| text.as_str().unwrap())).join(" ");
    let again = play(&format!("--moves 'seed=7 {line}'")).ok().json();
    assert_eq!((&again["seed"], &again["opening_plies"]), (&record["seed"], &json!(8)));
    assert_eq!(again["moves"].as_array().unwrap()[..8], moves);
    assert_ne!(again["id"], record["id"]);
    play(&format!("--seed 8 --moves '{line}'")).refused("--moves: move");

    folder.write("book.txt", &line);
    folder.league("rounds = 2", "game = \"cartagena\"\nopenings = \"book.txt\"", &["a", "b"]);
    folder.run("run t.toml").refused("begin the line with seed=");
    folder.write("book.txt", format!("seed={} {line}", record["seed"].as_str().unwrap()));
    folder.run("run t.toml").ok();
    assert!(folder.log().iter().all(|it| it["seed"] == record["seed"]));
    folder.run("verify results/t").ok();
}

#[test]
fn all_tables_get_the_same_deals_and_no_process_sees_one_twice() {
    for (settings, game) in [("same_deals = true", ""), ("", "openings = \"book.txt\"")] {
        let folder = Folder::new();
        folder.write("book.txt", "seed=1\nseed=2");
        let script = Script { turn: r#"echo "{\"move\":\"$m\",\"info\":$$}""#, ..PLAIN };
        for name in ["a", "b", "c"] {
            folder.bot(name, script);
        }
        // The second game comes between the deals of the first.
        let games = format!("{CARDS}\n{game}\n[[games]]\ngame = \"evasion\"");
        folder.league(&format!("rounds = 2\n{settings}"), &games, &["a", "b", "c"]);
        folder.run("run t.toml --jobs 1").ok();
        folder.run("verify results/t").ok();

        let mut processes = BTreeMap::<_, Vec<_>>::new();
        for record in folder.log().iter().filter(|record| record["game"] == "cartagena") {
            let pids = BTreeSet::from_iter(
                record["info"].as_object().unwrap().values().map(Value::as_u64),
            );
            processes.entry(record["seed"].to_string()).or_default().extend(pids);
        }
        assert_eq!(processes.len(), 2);
        for pids in processes.values() {
            assert_eq!((pids.len(), BTreeSet::from_iter(pids).len()), (12, 12));
        }
    }
}
