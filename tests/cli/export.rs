//! These tests cover `palestra export`.

use std::{collections::BTreeSet, fs};

use serde_json::json;

use crate::{
    ratings::{game, log, with},
    support::{Folder, Ran},
};

fn results() -> Folder {
    let forfeited = json!({"id": "m1", "game": "bloc", "options": {"columns": 6, "rows": 7},
        "round": 3, "deal": "d1", "bots": ["ana", "=ben"], "scores": null, "ranks": [2, 1],
        "forfeits": [{"seat": 0, "ply": 4, "kind": "timeout"}], "think_us": [9, 8], "cpu_us": [7, 6]});
    let three = with(game(&["a", "b", "c"], &[1, 1, 3]), json!({"scores": [5, 5, 2]}));
    let folder = Folder::new();
    let lines = [forfeited.clone(), game(&["a", "b"], &[1, 1]), three, forfeited];
    folder.write("results/matches.jsonl", log(&lines));
    folder
}

#[test]
fn csv_has_a_row_for_each_seat_of_each_match() {
    let expected = r#"id,game,players,options,round,deal,seat,role,bot,rank,score,result,forfeit,forfeit_ply,think_us,cpu_us
"m1","bloc",2,"columns=6 rows=7",3,"d1",0,"white","ana",2,,"loss","timeout",4,9,7
"m1","bloc",2,"columns=6 rows=7",3,"d1",1,"black","'=ben",1,,"win",,,8,6
,"test",2,,,,0,"seat 0","a",1,,"draw",,,,
,"test",2,,,,1,"seat 1","b",1,,"draw",,,,
,"test",3,,,,0,"seat 0","a",1,5,"draw",,,,
,"test",3,,,,1,"seat 1","b",1,5,"draw",,,,
,"test",3,,,,2,"seat 2","c",3,2,"loss",,,,
"#;
    assert_eq!(results().run("export results --format csv").ok().stdout, expected);
}

#[test]
fn no_name_becomes_a_formula_where_semicolons_separate_cells() {
    let folder = Folder::new();
    let names = ["x;=1+1;", "y; @A1", "z;\"=2\";", "a;b,\"c\""];
    folder.write("log.jsonl", log(&[game(&names, &[1, 2, 3, 4])]));
    for command in ["export", "ratings"] {
        let text = folder.run(&format!("{command} log.jsonl --format csv")).ok().stdout;
        let cells = |separator: u8| -> Vec<String> {
            let mut builder = csv::ReaderBuilder::new();
            let reader = builder.delimiter(separator).flexible(true).from_reader(text.as_bytes());
            reader.into_deserialize::<Vec<String>>().flat_map(Result::unwrap).collect()
        };
        let is_formula = |cell: &String| cell.trim_start().starts_with(['=', '+', '-', '@']);
        assert!(!cells(b';').iter().any(is_formula), "{text}");
        for name in ["x;'=1+1;", names[3]] {
            assert!(cells(b',').contains(&name.to_owned()), "{text}");
        }
    }
}

#[test]
fn pgn_has_the_two_seat_matches() {
    let ran = results().run("export results --format pgn").ok();
    let ran = ran.says("left out 1 match of more than two seats").says("`--game`");
    let results = Vec::from_iter(ran.stdout.lines().filter(|line| line.starts_with("[Result")));
    assert_eq!(results, [r#"[Result "0-1"]"#, r#"[Result "1/2-1/2"]"#]);
}

#[test]
fn nothing_is_exported_onto_the_log_that_is_read() {
    let folder = results();
    let before = folder.read("results/matches.jsonl");
    fs::hard_link(folder.path("results/matches.jsonl"), folder.path("hard")).unwrap();
    std::os::unix::fs::symlink("results", folder.path("soft")).unwrap();
    for input in ["results", "results/matches.jsonl", "hard", "soft"] {
        let log = fs::File::options().append(true).open(folder.path("results/matches.jsonl"));
        let mut command = folder.command(&format!("export {input} --format csv"));
        Ran::from(command.stdout(log.unwrap()).output().unwrap()).refused("this same file");
    }
    assert_eq!(folder.read("results/matches.jsonl"), before);
}

#[test]
fn one_game_can_be_chosen() {
    let expected = r#"[Event "Bloc"]
[Site "?"]
[Date "????.??.??"]
[Round "3"]
[White "ana"]
[Black "=ben"]
[Result "0-1"]

0-1

"#;
    assert_eq!(results().run("export results --format pgn --game BLOC").ok().stdout, expected);
    results().run("export results --format pgn --game go").refused("are of bloc and test");
}

#[test]
fn ordo_and_bayeselo_can_tell_all_names_apart() {
    let (longest, accents) = ("x".repeat(63), "é".repeat(300));
    let (first, second) = (format!("{longest}1"), format!("{longest}2"));
    let names =
        [&longest, &first, &second, &accents, "a\"]]\\", "a\"]\\", "]", "[White ", "b\n", "b\\n"];
    let folder = Folder::new();
    folder.write("log.jsonl", log(&names.map(|name| game(&[name, "c"], &[1, 2]))));
    let ran = folder.run("export log.jsonl --format pgn").ok();
    let ran = ran.prints(&format!("[White \"{longest}\"]")).says(&format!("calls `{first}` `xx"));

    // Ordo finds a tag anywhere in a line, and reads up to the line's first `"]`.
    let lines = Vec::from_iter(ran.stdout.lines().filter(|line| line.starts_with("[White \"")));
    for line in &lines {
        assert_eq!((line.rfind("[White \""), line.find("\"]")), (Some(0), Some(line.len() - 2)));
    }
    // BayesElo undoes the escapes, and keeps 63 bytes.
    let unescaped = |line: &&str| serde_json::from_str::<String>(&line[7..line.len() - 1]).unwrap();
    let written = BTreeSet::from_iter(lines.iter().map(unescaped));
    assert_eq!(written.len(), names.len());
    assert!(written.iter().all(|name| name.len() <= 63), "{written:?}");
}

#[test]
fn names_that_look_like_numbers_are_quoted_and_one_game_has_one_spelling() {
    let folder = Folder::new();
    let line =
        |game| format!("{{\"game\":\"{game}\",\"bots\":[\"0012\",\"nan\"],\"ranks\":[1,2]}}\n");
    folder.write("m.jsonl", line("Chess") + &line("chess "));
    let export =
        folder.run("export m.jsonl --format csv").ok().prints(",\"0012\",").prints(",\"nan\",");
    assert_eq!(export.stdout.matches("\"Chess\"").count(), 4);
    folder.run("ratings m.jsonl --format csv").ok().prints(",\"0012\",").prints(",true,");
}
