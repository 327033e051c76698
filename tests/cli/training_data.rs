//! What a learning or searching bot gets from the engines: children, positions and messages.

use std::{fs::File, process::Command};

use serde_json::{Value, json};

use crate::{
    scripted::{PLAIN, Script, no_forfeit, on_turn},
    support::{Folder, Ran, source},
};

#[test]
fn children_are_the_answers_to_single_what_ifs_in_every_game() {
    let turn = r#"if [ $turns = 1 ]; then
        echo '{"what_if":[],"children":true,"sample":5}'; read -r it; printf '%s\n' "$it" >answers
        for text in $(printf %s "${line##*'"legal":['}" | sed 's/].*//; s/,/ /g'); do
          echo "{\"what_if\":[$text],\"sample\":5}"; read -r it; printf '%s\n' "$it" >>answers
        done; fi; echo '{"resign":true}'"#;
    for game in ["musketeers", "bloc", "abyss", "cartagena", "evasion"] {
        let folder = Folder::new();
        let bot = folder.bot("bot", on_turn(turn));
        folder.run(&format!("play {game} {bot} builtin:random --seed 1 --move-time 1m")).ok();
        let answers = folder.lines("answers");
        let single = answers[1..].iter().zip(answers[0]["legal"].as_array().unwrap());
        let expected = Vec::from_iter(single.map(|(answer, text)| {
            let mut child = answer.as_object().unwrap().clone();
            child.remove("type");
            child.insert("move".into(), text.clone());
            child
        }));
        assert!(expected.len() > 1);
        assert_eq!(answers[0]["children"], json!(expected), "{game}");
    }
}

#[test]
fn positions_are_the_turns_that_the_bots_were_sent() {
    let folder = Folder::new();
    let turn = r#"printf '%s\n' "$line" >>heard; echo "{\"move\":\"$m\",\"info\":$ply}""#;
    let (bot, quitter) = (folder.bot("bot", on_turn(turn)), folder.bot("quitter", on_turn("exit")));
    let flags = "--set max_turns=12 --opening-plies 1 --log m --json";
    let record =
        folder.run(&format!("play cartagena {bot} {quitter} builtin:random {flags}")).ok().json();
    folder.write("positions", folder.run("export m m --format positions").ok().stdout);
    let positions = folder.lines("positions");
    let column = |field| Value::from_iter(positions.iter().map(|line| line[field].clone()));
    assert_eq!(column("move"), record["moves"]);
    assert!(positions.iter().all(|line| line["ranks"] == record["ranks"]));
    assert_eq!(positions[0]["chosen_by"], "opening");
    assert_eq!(positions.iter().rfind(|line| line["seat"] == 1).unwrap()["chosen_by"], "referee");

    let own = Vec::from_iter(positions[1..].iter().filter(|line| line["bot"] == "bot"));
    let heard = folder.lines("heard");
    assert_eq!(own.len(), heard.len());
    for (line, turn) in own.into_iter().zip(heard) {
        assert_eq!(
            [&line["view"], &line["legal"], &line["info"]],
            [&turn["state"], &turn["legal"], &turn["ply"]]
        );
        assert_eq!(line["chosen_by"], "bot");
    }
}

#[test]
fn messages_hold_the_answers_to_what_ifs_or_say_why_not() {
    let folder = Folder::new();
    let turn =
        r#"echo "{\"what_if\":[\"$m\"]}"; read -r it; printf '%s\n' "$line" "$it" >>heard; move"#;
    let bot = folder.bot("bot", Script { turn, ..PLAIN });
    no_forfeit(
        &folder.run(&format!("play musketeers {bot} builtin:random --log m --json")).ok().json(),
    );
    let heard = folder.read("heard");
    folder.run("replay m --as 0 --messages bare").ok().says("add --bot");
    assert_eq!(folder.run("replay m --as 1 --messages other").ok().stderr, "");
    let recorded = folder.run(&format!("replay m --as 0 --messages full --bot {bot}")).ok();
    assert_eq!(recorded.prints("plays the same").stderr, "");
    assert!(folder.read("full").contains(&heard) && !folder.read("bare").contains("what_if"));
}

#[test]
#[ignore = "needs Python"]
fn the_searcher_answers_every_turn_of_its_messages_with_or_without_the_answers() {
    let (folder, searcher) = (Folder::new(), source("sample-bots/python/searcher.py"));
    let bot = format!("'python3 {}' ", searcher.display());
    let play = format!("play musketeers {bot} builtin:random --move-time 1m --log m --json");
    let moves = folder.run(&play).ok().json()["moves"].as_array().unwrap().clone();
    let answers = |flags: &str| {
        folder.run(&format!("replay m --as 0 --messages input {flags}")).ok();
        let input = File::open(folder.path("input")).unwrap();
        let ran = Ran::from(Command::new("python3").arg(&searcher).stdin(input).output().unwrap());
        folder.write("output", ran.ok().stdout);
        Vec::from_iter(folder.lines("output").iter().filter_map(|line| line.get("move").cloned()))
    };
    let own = Vec::from_iter(moves.into_iter().step_by(2));
    assert_eq!(answers("").len(), own.len());
    assert_eq!(answers(&format!("--bot {bot}")), own);
}
