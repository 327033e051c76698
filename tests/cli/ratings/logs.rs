//! Checks logs as they really come: given twice, saved another way, damaged or too large.

use std::{io::Write, process::Stdio};

use super::*;

fn league_with_ids() -> Vec<Value> {
    let identified = |(line, n): (Value, u32)| with(line, json!({"id": format!("é{n}")}));
    reference_league().into_iter().zip(0..).map(identified).collect()
}

#[test]
fn a_match_counts_once() {
    let folder = Folder::new();
    let lines = league_with_ids();
    folder.write("results/matches.jsonl", log(&lines));
    folder.write("bare.jsonl", log(&reference_league()));
    let respelled = |line: &Value| {
        let id = line["id"].to_string().replace('é', "\\u00e9");
        let (bots, ranks) = (&line["bots"], &line["ranks"]);
        format!("{{ \"ranks\": {ranks}, \"id\": {id}, \"bots\": {bots}, \"game\": \"test\" }}\n")
    };
    folder.write("copy.jsonl", String::from_iter(lines.iter().map(respelled)));
    let once = folder.run("ratings results").ok().stdout;
    for paths in ["results results/matches.jsonl", "copy.jsonl results", "bare.jsonl ./bare.jsonl"]
    {
        assert_eq!(folder.run(&format!("ratings {paths}")).ok().says("once").stdout, once);
    }
}

#[test]
fn a_late_copy_is_found_in_a_file_and_in_a_pipe() {
    let line = |id: u32| with(game(&["a", "b"], &[1, 1]), json!({"id": id}));
    let text = log(&Vec::from_iter((0..5000).chain([0, 2500, 4999, 5000, 5000]).map(line)));
    let folder = Folder::new();
    folder.write("log.jsonl", &text);
    folder.run("ratings log.jsonl").ok().prints("5001 matches").says("4 lines are copies");

    folder.write("start.jsonl", log(&[line(7), line(6000)]));
    let mut command = folder.command("ratings start.jsonl /dev/stdin");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let ran = Ran::from(child.wait_with_output().unwrap());
    ran.ok().prints("5002 matches").says("5 lines are copies");
}

#[test]
fn lines_that_share_only_an_id_both_count() {
    let line = |time: u32| with(game(&["a", "b"], &[1, 2]), json!({"id": "x", "times_us": [time]}));
    assert_eq!(table(&[line(1), line(2), line(1)])["matches"], 2);
}

#[test]
fn the_way_a_log_was_saved_does_not_matter() {
    let folder = Folder::new();
    let clean = log(&league_with_ids());
    let windows = format!("\u{feff}\r\n{}", clean.replace('\n', "\r\n\r\n"));
    let expected = rate(&league_with_ids(), "").ok().stdout;
    for bytes in [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
        clean.trim_end().into(),
        clean.replace("[1,2]", "[1.0,2.0]").replace("[1,1]", "[1.5,1.5]").into_bytes(),
        clean
            .replace("}\n", ",\"clock\":\"10+0.1\",\"cpu_us\":0,\"forfeits\":null}\n")
            .into_bytes(),
    ] {
        folder.write("log.jsonl", bytes);
        assert_eq!(folder.run("ratings log.jsonl").ok().stdout, expected);
    }
}

#[test]
fn a_game_may_be_spelled_loosely_and_a_bot_may_not() {
    let line = |name: &str, bot: &str| with(game(&[bot, "b"], &[1, 1]), json!({"game": name}));
    let table = table(&[line("evasion", "ana"), line("Evasión", "Ana "), line(" EVASION", "ana")]);
    assert_eq!([&table["game"], &table["matches"]], [&json!("evasion"), &json!(3)]);
    assert_eq!(column(&table, "seats", "name"), json!(["fugitives", "police"]));
    assert_eq!(column(&table, "warnings", "kind"), json!(["sweep", "lookalikes"]));
}

#[test]
fn an_accent_may_be_a_character_of_its_own() {
    let line = |name: &str, bot: &str| with(game(&[bot, "b"], &[1, 1]), json!({"game": name}));
    let lines = [line("Parchís", "José"), line("PARCHI\u{301}S", "Jose\u{301}")];
    let table = table(&lines);
    assert_eq!([&table["game"], &table["matches"]], [&json!("Parchís"), &json!(2)]);
    assert_eq!(column(&table, "warnings", "kind"), json!(["sweep", "lookalikes", "spellings"]));
}

#[test]
fn a_torn_last_line_is_left_out_and_an_empty_log_has_no_tables() {
    let folder = Folder::new();
    folder.write("torn.jsonl", log(&reference_league()) + r#"{"game":"te"#);
    folder.run("ratings torn.jsonl").ok().says("line 121").prints("120 matches");
    assert_eq!(rate(&[], "--format json").ok().json()["tables"], json!([]));
    folder.run("ratings absent").refused("cannot read absent");
}

#[test]
fn nonsense_is_refused_with_its_line() {
    let good = game(&["a", "b"], &[1, 2]);
    let bad = |fields| with(good.clone(), fields).to_string();
    let folder = Folder::new();
    for (line, cause) in [
        (r#"{"game":"te"#.to_owned(), "not a match record"),
        (r#"{"game":"test","bots":["a","b"]}"#.to_owned(), "missing field `ranks`"),
        ("[1]".to_owned(), "not a JSON object"),
        (bad(json!({"format": 2})), "newer"),
        (bad(json!({"ranks": [1, 2, 3]})), "2 bots but 3 ranks"),
        (bad(json!({"ranks": [1, 0]})), "not scores"),
        (bad(json!({"bots": ["a"], "ranks": [1]})), "1 bot; a match has 2 to 64"),
        (bad(json!({"bots": vec!["a"; 65], "ranks": vec![1; 65]})), "65 bots"),
        (bad(json!({"bots": ["a", ""]})), "empty name"),
        (bad(json!({"forfeits": [{"seat": 2, "kind": "crash"}]})), "seat 2"),
        (bad(json!({"options": [1]})), "`options`"),
    ] {
        folder.write("log.jsonl", format!("{good}\n{line}\n{good}\n"));
        folder.run("ratings log.jsonl").refused("log.jsonl, line 2").says(cause);
    }
}

#[test]
fn too_many_bots_or_tables_are_refused() {
    let crowd = Vec::from_iter((0..2000).map(|n| game(&["host", &n.to_string()], &[1, 2])));
    rate(&crowd, "").refused("line 2000: over the limit of 2000 bots");
    let variant = |n: u32| with(game(&["a", "b"], &[1, 2]), json!({"options": {"seed": n}}));
    rate(&Vec::from_iter((0..1001).map(variant)), "").refused("limit of 1000 tables");
}
