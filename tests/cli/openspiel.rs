//! OpenSpiel's games, through the real package. `.ci/openspiel` installs it.

use std::{env, process::Command, sync::Mutex, thread};

use serde_json::{Value, json};

use crate::support::{Folder, Ran, source};

const RANDOM_PAIR: &str = "builtin:random builtin:random --move-time 1min";

/// This prints each game of 2 to 8 players that loads by default and has explicit chance.
const LIST_GAMES: &str = r#"
import pyspiel
for kind in pyspiel.registered_games():
    if kind.default_loadable and kind.chance_mode.name != "SAMPLED_STOCHASTIC":
        players = pyspiel.load_game(kind.short_name).num_players()
        if 2 <= players <= 8:
            print(kind.short_name, players)
"#;

/// Runs Palestra with OpenSpiel's virtual environment activated.
fn run(folder: &Folder, arguments: &str) -> Ran {
    let bin = source("target/openspiel/bin");
    assert!(bin.exists(), "run .ci/openspiel first");
    let path = format!("{}:{}", bin.display(), env::var("PATH").unwrap());
    folder.command(arguments).env("PATH", path).output().unwrap().into()
}

/// Plays a match, and returns its record and the messages that each of two seats was sent.
fn traced(game: &str, seed: u32) -> (Value, [Vec<Value>; 2]) {
    let play = format!("play 'openspiel:{game}' {RANDOM_PAIR} --seed {seed} --trace --json");
    let ran = run(&Folder::new(), &play).ok();
    let sent = |prefix| {
        let lines = ran.stderr.lines().filter_map(|line| line.strip_prefix(prefix));
        lines.map(|line| line.parse().unwrap()).collect()
    };
    (ran.json(), ["seat 0 <- ", "seat 1 <- "].map(sent))
}

/// Returns every move that these messages tell of. A secret one is null.
fn heard(messages: &[Value]) -> Vec<Value> {
    let plies = messages.iter().filter_map(|message| message["moves"].as_array()).flatten();
    plies.map(|ply| ply["move"].clone()).collect()
}

#[test]
#[ignore = "needs OpenSpiel"]
fn every_game_passes_the_check_and_plays_a_match_that_verifies() {
    let mut python = Command::new(source("target/openspiel/bin/python3"));
    let list = Ran::from(python.args(["-c", LIST_GAMES]).output().unwrap()).ok().stdout;
    assert_eq!(list.lines().count(), 96);

    let (waiting, failed) = (Mutex::new(list.lines()), Mutex::new(Vec::new()));
    let next = || waiting.lock().unwrap().next();
    let work = || {
        while let Some((name, players)) = next().and_then(|line| line.split_once(' ')) {
            let (folder, game) = (Folder::new(), format!("openspiel:{name}"));
            let bots = "builtin:random ".repeat(players.parse().unwrap());
            let steps = [
                format!("check-game {game} --players {players} --matches 1"),
                format!("play {game} {bots} --move-time 1min --seed 1 --json --log m.jsonl"),
                format!("verify m.jsonl --rules {game}"),
            ];
            match steps.iter().map(|step| run(&folder, step)).find(|ran| ran.code != Some(0)) {
                Some(ran) => failed.lock().unwrap().push((name, ran)),
                None => assert_eq!(folder.lines("m.jsonl")[0]["forfeits"], json!([]), "{name}"),
            }
        }
    };
    thread::scope(|scope| {
        (0..thread::available_parallelism().unwrap().get()).for_each(|_| drop(scope.spawn(work)));
    });

    let failed = failed.into_inner().unwrap();
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
#[ignore = "needs OpenSpiel"]
fn perft_gives_the_published_counts() {
    for (game, count) in [("tic_tac_toe 6", "54720"), ("chess 3", "8902")] {
        assert_eq!(
            run(&Folder::new(), &format!("perft openspiel:{game}")).ok().stdout.trim(),
            count
        );
    }
}

/// With three cards, two deals that give seat 0 the same card can give seat 1 different ones.
#[test]
#[ignore = "needs OpenSpiel"]
fn a_seat_sees_its_own_card_and_not_the_other() {
    let deals = Vec::from_iter((0..8).map(|seed| {
        let (record, sent) = traced("kuhn_poker", seed);
        assert_eq!(json!(heard(&sent[1])), record["moves"], "a bet is no secret");
        let known = |seat: usize| sent[seat][1]["state"]["information_state"].as_str().unwrap();
        let card = |seat| known(seat).chars().next().unwrap();
        ([card(0), card(1)], sent[0][1]["state"].clone())
    }));
    let mut differ_in_secret = 0;
    for (cards, view) in &deals {
        for (other_cards, other_view) in &deals {
            assert_eq!(view == other_view, cards[0] == other_cards[0]);
            differ_in_secret += usize::from(view == other_view && cards != other_cards);
        }
    }
    assert!(differ_in_secret > 0);
}

#[test]
#[ignore = "needs OpenSpiel"]
fn unseen_and_simultaneous_moves_are_secret() {
    let (record, sent) = traced("phantom_ttt", 1);
    for (mark, messages) in ["x", "o"].into_iter().zip(&sent) {
        let moves = record["moves"].as_array().unwrap().iter();
        let own = moves.map(|it| it.as_str().filter(|text| text.starts_with(mark)));
        assert_eq!(json!(heard(messages)), json!(Vec::from_iter(own)));
    }

    let matches = [1, 2, 3, 4].map(|seed| traced("matrix_rps", seed));
    assert!(matches.iter().any(|(record, _)| record["moves"][0] != matches[0].0["moves"][0]));
    for (record, [_, second]) in &matches {
        assert_eq!(heard(&second[..2]), [Value::Null]);
        assert_eq!(second[1]["state"], matches[0].1[1][1]["state"]);
        assert_eq!(second[2]["state"]["last_moves"], record["moves"]);
    }
}

/// The adapter tells these phases apart by OpenSpiel's texts, which a new version may change.
#[test]
#[ignore = "needs OpenSpiel"]
fn only_the_moves_of_a_hidden_phase_are_secret() {
    for (game, seats, secret) in [
        ("battleship", 2, 0..10),
        ("cribbage", 2, 0..2),
        ("euchre", 4, 1..2),
        ("hearts", 4, 0..12),
        ("sheriff", 2, 0..1),
        ("skat", 3, 1..3),
        ("trade_comm", 2, 2..4),
    ] {
        let (folder, bots) = (Folder::new(), "builtin:random ".repeat(seats));
        let settings = "--seed 1 --max-plies 14 --move-time 1min --log m.jsonl";
        run(&folder, &format!("play openspiel:{game} {bots} {settings}")).ok();
        run(&folder, &format!("replay m.jsonl --rules openspiel:{game} --html m.html")).ok();
        let plies = format!(r#""secret":{}"#, json!(Vec::from_iter(secret)));
        assert!(folder.read("m.html").contains(&plies), "{game}");
    }
}

#[test]
#[ignore = "needs OpenSpiel"]
fn a_hand_of_many_dice_is_guessed_without_luck() {
    let check = "check-game 'openspiel:liars_dice(numdice=12)' --matches 3";
    run(&Folder::new(), check).ok();
    let (_, sent) = traced("liars_dice(numdice=2)", 1);
    let history = sent[1][1]["state"]["history"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(history.iter().map(Value::is_null)),
        [true, true, false, false, false]
    );
}

/// Stored matches replay only as long as the dice follow from the seed in the same way.
#[test]
#[ignore = "needs OpenSpiel"]
fn the_dice_of_a_seed_never_change() {
    let (_, sent) = traced("pig(winscore=10)", 1);
    let history = json!([1, 1, 1, 1, 0, 2, 0, 0, 1, 1, 0, 5, 1, 0, 0, 0, 2, 0, 1, 1]);
    assert_eq!(sent[0].last().unwrap()["state"]["history"], history);
}

#[test]
#[ignore = "needs OpenSpiel"]
fn a_log_holds_the_parameters() {
    let folder = Folder::new();
    run(&folder, &format!("play 'openspiel:go(board_size=5)' {RANDOM_PAIR} --log m.jsonl")).ok();
    for game in ["go", "go(board_size=5)", "go(board_size=9,komi=0.5)"] {
        run(&folder, &format!("verify m.jsonl --rules 'openspiel:{game}'")).ok().prints("0 faults");
        run(&folder, &format!("replay m.jsonl --rules 'openspiel:{game}'")).ok().prints(" ABCDE\n");
    }
    run(&folder, "verify m.jsonl --rules openspiel:chess").refused("'openspiel:go(board_size=5)'");
}

#[test]
#[ignore = "needs OpenSpiel"]
fn a_starter_plays_a_league_against_the_search() {
    let folder = Folder::new();
    run(&folder, "new searcher bot --game openspiel:kuhn_poker").ok();
    run(&folder, "run bot/tournament.toml").ok().prints("mcts");
    let matches = folder.lines("bot/results/tournament/matches.jsonl");
    assert!(matches.len() == 30 && matches.iter().all(|record| record["forfeits"] == json!([])));
    run(&folder, "verify bot/results/tournament --rules openspiel:kuhn_poker").ok();
}

#[test]
#[ignore = "needs OpenSpiel"]
fn a_game_that_cannot_be_played_is_refused_with_the_reason() {
    for (game, reason) in [
        ("ches", "checkers or chess"),
        ("go(size=9)", "board_size=19"),
        ("go(board_size=9", "write it like"),
        ("blackjack", "only one player"),
        ("tarok", "could not be replayed"),
        ("mfg_garnet", "mean field"),
    ] {
        run(&Folder::new(), &format!("play 'openspiel:{game}' {RANDOM_PAIR}")).refused(reason);
    }
}

#[test]
#[ignore = "needs Python"]
fn without_the_package_the_message_says_how_to_install_it() {
    let folder = Folder::new();
    let mut python = Command::new("python3");
    python.args(["-m", "venv", "--without-pip"]).arg(folder.path("bare"));
    Ran::from(python.output().unwrap()).ok();
    let mut perft = folder.command("perft openspiel:chess 1");
    let ran = Ran::from(perft.env("PATH", folder.path("bare/bin")).output().unwrap());
    ran.refused("bare/bin/python3 cannot load OpenSpiel").says("pip install open_spiel");
}
