//! The lines between the referee and a bot match the transcripts and the schemas, and give no
//! hidden card away.

use std::{collections::HashSet, fs, io::Write, process::Stdio};

use serde_json::{Value, json};

use crate::{
    scripted::*,
    support::{Folder, Ran, source},
};

/// This bot asks about its first legal move and about nonsense, sends `info`, and then resigns.
const TALKER: Script = on_turn(
    r#"case $turns in
    1) echo "{\"ply\":$ply,\"what_if\":[\"$m\"]}"; read -r line; move ;;
    2) echo "{\"ply\":$ply,\"what_if\":[\"nonsense\"]}"; read -r line
       echo "{\"ply\":$ply,\"move\":\"$m\",\"info\":{\"depth\":1}}" ;;
    *) echo '{"resign":true}' ;;
    esac"#,
);

#[track_caller]
fn check_schema(name: &str, value: &Value) {
    let schema = fs::read_to_string(source(&format!("protocol/schemas/{name}.json"))).unwrap();
    jsonschema::validate(&serde_json::from_str(&schema).unwrap(), value)
        .unwrap_or_else(|error| panic!("{name}: {error}"));
}

#[track_caller]
fn check_transcript(name: &str, lines: &str) {
    let path = source(&format!("protocol/transcripts/{name}.txt"));
    if std::env::var_os("PALESTRA_UPDATE").is_some() {
        fs::write(&path, lines).unwrap();
    }
    let stored = fs::read_to_string(path).unwrap();
    assert_eq!(lines, stored, "PALESTRA_UPDATE=1 rewrites the transcripts");
}

/// Returns the lines to and from seat 0, as `--trace` shows them.
fn traced(ran: &Ran) -> String {
    ran.stderr.split_inclusive('\n').filter_map(|line| line.strip_prefix("seat 0 ")).collect()
}

#[test]
fn the_referee_keeps_to_the_transcripts_and_they_to_the_schemas() {
    let folder = Folder::new();
    let (talker, plain) = (folder.bot("talker", TALKER), folder.bot("plain", PLAIN));
    for (game, options) in [
        ("musketeers", ""),
        ("bloc", "--set columns=3 --set rows=3"),
        ("abyss", "--opening-plies 12"),
        ("cartagena", ""),
        ("evasion", ""),
    ] {
        let lines = traced(
            &folder.run(&format!("play {game} {talker} {plain} {options} --seed 1 --trace")).ok(),
        );
        check_transcript(game, &lines);

        for line in lines.lines() {
            let message: Value = serde_json::from_str(&line[3..]).unwrap();
            check_schema(if line.starts_with("<-") { "request" } else { "reply" }, &message);
            for part in ["state", "options"].into_iter().filter(|part| message.get(part).is_some())
            {
                check_schema(&format!("{game}.{part}"), &message[part]);
            }
        }
    }
}

/// The match has every kind of request: `greedy` needs `guess` and `estimate`, and `play` draws.
#[test]
#[ignore = "needs Python"]
fn the_card_game_keeps_to_its_transcript_and_that_to_the_schemas() {
    let folder = Folder::new();
    folder.run("new card-game .").ok();
    let play = "play 'rules:python3 rules.py' builtin:random builtin:greedy --set cards=2";
    let ran = folder.run(&format!("{play} --seed 1 --move-time 1min -vv")).ok();
    let lines = ran.stderr.split_inclusive('\n');
    let lines = String::from_iter(lines.filter_map(|line| line.strip_prefix("debug: rules ")));
    check_transcript("rules", &lines);

    let messages: Vec<Value> = lines.lines().map(|line| line[3..].parse().unwrap()).collect();
    for exchange in messages.chunks(2) {
        check_schema("rules-request", &exchange[0]);
        let describes = exchange[0]["type"] == "describe";
        check_schema(if describes { "rules-description" } else { "rules-answer" }, &exchange[1]);
    }
    let kinds = HashSet::<_>::from_iter(messages.iter().filter_map(|it| it["type"].as_str()));
    assert_eq!(kinds, ["describe", "new", "play", "guess", "estimate", "draw"].into());
}

#[test]
fn a_seat_hears_every_ply_once_and_never_a_hidden_hand() {
    let folder = Folder::new();
    let ran = folder.run("play cartagena builtin:random builtin:greedy builtin:random --set max_turns=20 --trace --json").ok();
    let messages: Vec<Value> =
        traced(&ran).lines().filter_map(|line| line.strip_prefix("<- ")?.parse().ok()).collect();
    let heard = messages[1..].iter().flat_map(|message| message["moves"].as_array().unwrap());
    assert_eq!(json!(heard.map(|ply| &ply["move"]).collect::<Vec<_>>()), ran.json()["moves"]);
    assert!(messages[1..].iter().all(|message| message["state"]["hands"][1].is_null()));
    assert_eq!(messages[0]["seed"], ran.json()["bot_seeds"][0]);
    assert_eq!(messages.last().unwrap()["ranks"], ran.json()["ranks"]);
}

/// This bot plays the first legal move, and gives its process id as `info`.
const SIGNS_MOVES: Script = on_turn(r#"echo "{\"move\":\"$m\",\"info\":$$}""#);

/// Counts the processes that played the log's matches, and checks that none played a deal twice.
#[track_caller]
fn count_processes_that_saw_no_deal_twice(log: &[Value]) -> usize {
    let (mut processes, mut sightings) = (HashSet::new(), HashSet::new());
    for record in log {
        let seated: HashSet<_> = record["info"].as_object().unwrap().values().collect();
        assert_eq!(seated.len(), names(record).len());
        for process in seated {
            assert!(sightings.insert((process, &record["seed"])), "{process} saw a deal twice");
            processes.insert(process);
        }
    }
    processes.len()
}

#[test]
fn no_process_plays_a_deal_with_hidden_cards_twice() {
    let two_seats = "game = \"cartagena\"\noptions = { max_turns = 4 }";
    let play = |settings: &str, game, bots: &[&str]| {
        let folder = Folder::new();
        bots.iter().for_each(|name| drop(folder.bot(name, SIGNS_MOVES)));
        folder.league(&format!("move_time = \"1min\"\n{settings}"), game, bots);
        folder.run("run t.toml --jobs 1").ok();
        count_processes_that_saw_no_deal_twice(&folder.log())
    };
    // One process for each bot and rotation serves every deal.
    assert_eq!(play("rounds = 5", two_seats, &["a", "b"]), 4);
    // These nine processes are more than a job keeps idle.
    play("rounds = 3", THREE_SEATS, &["a", "b", "c"]);
    play("rounds = 3\ntables = 2", two_seats, &["a", "b", "c"]);
    play("rounds = 2\nformat = \"swiss\"", two_seats, &["a", "b", "c", "d"]);
    play("format = \"knockout\"", two_seats, &["a", "b"]);
}

#[test]
fn stray_output_is_debug_output_and_info_is_logged() {
    let folder = Folder::new();
    let chatty = r#"echo thinking; echo '{"depth":3}'
        printf '\357\273\277{"move":"%s","info":%s}\r\n' $m $(if [ $turns = 1 ]; then echo '[1,2]'; else printf '"%2000s"' | tr ' ' x; fi)"#;
    let ran = folder.run(&format!(
        "play musketeers {} builtin:random --json",
        folder.bot("chatty", on_turn(chatty))
    ));
    let record = ran.ok().says("thinking").says("{\"depth\":3}").says("over 1 KiB").json();
    no_forfeit(&record);
    assert_eq!(record["info"], json!({"0": [1, 2]}));
}

/// Two deals that give seat 0 the same hand have different stocks, and must answer alike.
#[test]
fn what_if_depends_on_the_askers_view_alone() {
    let folder = Folder::new();
    let deal = |seed: u128| {
        use palestra::games::{Evasion, Game};
        let game = Evasion::new(&Default::default(), 2, seed.into()).unwrap();
        [0, 1].map(|seat| serde_json::to_string(&game.view(seat)).unwrap())
    };
    let mut seen = std::collections::HashMap::new();
    let (first, second) =
        (0..).find_map(|seed| Some((seen.insert(deal(seed)[0].clone(), seed)?, seed))).unwrap();
    assert_ne!(deal(first)[1], deal(second)[1]);

    // The bot follows the first legal move for ten plies, through the other's hand and a new draw.
    let asks = r#"for sample in 0 1; do moves="\"$m\""; for i in 1 2 3 4 5 6 7 8 9 10; do
            echo "{\"what_if\":[$moves],\"sample\":$sample}"; read -r line; echo "$line" >>answers
            next=${line##*'"legal":["'}; moves="$moves,\"${next%%'"'*}\""
        done; done; echo '{"resign":true}'"#;
    let asker = folder.bot("asker", on_turn(asks));
    let [one, other] = [first, second].map(|seed| {
        folder.write("answers", "");
        folder
            .run(&format!("play evasion {asker} builtin:random --move-time 1min --seed {seed}"))
            .ok();
        folder.lines("answers")
    });
    assert_eq!(one, other);
    assert!(one.len() == 20 && one.iter().all(|answer| answer["error"].is_null()));
    assert_ne!(one[..10], one[10..], "another sample is another guess");
}

#[test]
fn a_person_plays_at_the_terminal_and_may_try_again() {
    let folder = Folder::new();
    let mut command = folder.command(
        "play musketeers builtin:human builtin:random --move-time 1ms --margin 1min --json",
    );
    let mut play = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    play.stdin.take().unwrap().write_all(b"a1-a3\nC3-C4\nresign\n").unwrap();
    let record =
        Ran::from(play.wait_with_output().unwrap()).ok().says("one cell").says("G G").json();
    forfeited(&record, "resign", &[]);
    assert_eq!(record["moves"][0], "c3-c4");
}
