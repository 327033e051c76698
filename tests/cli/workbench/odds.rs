//! A bot's own clock and parameters.

use serde_json::json;

use crate::{
    scripted::{MUSKETEERS, PLAIN, Script, names, on_turn},
    support::Folder,
};

#[test]
fn a_bot_with_odds_is_told_its_clock_and_held_to_it() {
    let folder = Folder::new();
    let slow =
        on_turn(r#"[ $turns != 1 ] || sleep 0.6; echo "{\"move\":\"$m\",\"info\":${line##*:}""#);
    folder.bot("plain", slow);
    folder.bot("favored", slow);
    folder.league("move_time = \"200ms\"", MUSKETEERS, &["plain", "favored"]);
    folder.append("t.toml", "move_time = \"1m\"\nbank = \"2s\"\n");
    folder.run("run t.toml").ok().prints("favored had 1m a move, a bank of 2s");
    for record in folder.log() {
        let seat = names(&record).iter().position(|&name| name == "favored").unwrap();
        assert_eq!(
            (&record["clocks"][seat]["move_ms"], &record["clocks"][1 - seat]),
            (&json!(60_000), &record["clock"])
        );
        assert_eq!(record["forfeits"][0]["seat"], 1 - seat);
        assert!(seat == 1 || record["info"]["0"] == 62_000);
    }
    assert!(folder.read("results/t/report/index.html").contains(">1m a move"));
    assert!(folder.read("results/t/ratings.csv").contains("\"1m a move"));

    folder.write("t.toml", folder.read("t.toml").replace("\"1m\"", "\"0s\""));
    folder.run("run t.toml").refused("its `move_time`, `bank` or `increment`");
    folder.write("t.toml", folder.read("t.toml").replace("\"2s\"", "\"0s\""));
    folder.run("run t.toml").refused("bot `favored` has no time to move");
}

#[test]
fn params_come_in_start_and_in_the_command_and_in_a_replay() {
    let folder = Folder::new();
    folder.bot(
        "ana",
        Script { start: r#"printf '%s\n' "$line" >start; echo "$1" >argument; ready"#, ..PLAIN },
    );
    folder.league("", MUSKETEERS, &["ben"]);
    let ana = "[[bots]]\ncommand = \"sh ana.sh {style}-{depth}-{other}\"\nparams = { depth = 3, style = \"a b\" }\n";
    folder.append("t.toml", ana);
    folder.run("run t.toml --jobs 1").ok();
    assert_eq!(folder.lines("start")[0]["params"], json!({"depth": 3, "style": "a b"}));
    assert_eq!(folder.read("argument"), "a b-3-{other}\n");

    let record = folder.log().pop().unwrap();
    let (id, seat) = (record["id"].as_str().unwrap(), &folder.lines("start")[0]["seat"]);
    folder.run(&format!("replay results/t --match {id} --as {seat} --messages again")).ok();
    assert!(folder.read("again").starts_with(&folder.read("start")));
    folder.write("a b-3-{other}", "a file that the command names");
    folder.run("run t.toml").refused("its files");
    folder.write("t.toml", folder.read("t.toml").replace("depth = 3", "depth = 4"));
    folder.run("run t.toml").refused("its `params`");
}

#[test]
fn each_side_of_a_test_has_its_own_odds_and_params() {
    let folder = Folder::new();
    let test = |flags: &str| {
        let bots = "'builtin:mcts --iterations {n}' 'builtin:mcts --iterations {n}'";
        let ran = folder
            .run(&format!("sprt musketeers {bots} --max-matches 2 --json --old-param n=1 {flags}"));
        ran.exits(3).json()["results"].as_str().unwrap().to_owned()
    };
    let dirs = ["--new-param n=2", "--new-param n=3", "--new-param n=2 --old-bank 3s"].map(test);
    assert!(dirs[0] != dirs[1] && dirs[0] != dirs[2]);
    let record = folder.lines(&format!("{}/matches.jsonl", dirs[2])).remove(0);
    let old = names(&record).iter().position(|&name| name == "mcts#2").unwrap();
    assert_eq!(
        (&record["params"][old], &record["params"][1 - old]),
        (&json!({"n": 1}), &json!({"n": 2}))
    );
    assert_eq!(
        (&record["clocks"][old]["bank_ms"], &record["clocks"][1 - old]["bank_ms"]),
        (&json!(3000), &json!(0))
    );
    folder
        .run(&format!("ratings {}", dirs.join(" ")))
        .ok()
        .says("different odds")
        .says("Different builds");
}
