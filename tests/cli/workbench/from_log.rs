//! `sprt --from` tests matches that were played elsewhere.

use serde_json::json;

use crate::support::Folder;

#[test]
fn the_log_of_a_test_gives_that_tests_verdict() {
    let folder = Folder::new();
    for (dir, game) in [("two", "musketeers"), ("three", "cartagena --players 3 --set max_turns=9")]
    {
        let bounds = "--elo1 150 --json";
        let played = folder
            .run(&format!(
                "sprt {game} builtin:greedy builtin:random --seed 1 --out {dir} {bounds}"
            ))
            .ok()
            .json();
        assert_eq!(
            folder.run(&format!("sprt --from {dir} greedy random {bounds}")).ok().json(),
            played
        );
        assert_eq!(folder.run(&format!("sprt --from {dir} {bounds}")).ok().json(), played);
        folder.run(&format!("sprt --from {dir} random greedy {bounds}")).exits(1);
    }
    folder.write("both", folder.read("two/matches.jsonl") + &folder.read("three/matches.jsonl"));
    folder.run("sprt --from both greedy random").refused("name one GAME");
    folder.run("sprt --from both").refused("name NEW and OLD");
    folder
        .run("sprt --from both musketeers greedy randm")
        .refused("its bots are greedy and random");
    folder.run("sprt musketeers greedy random --from both --elo1 150").ok();
    folder.run("sprt --from both --old-bank 1s").refused("cannot be used with");
}

#[test]
fn another_programs_matches_are_paired_by_their_seats() {
    let folder = Folder::new();
    let line = |bots: [&str; 2], ranks: [u8; 2]| {
        format!("{}\n", json!({"game": "chess", "bots": bots, "ranks": ranks}))
    };
    let (first, second) = (["new", "old"], ["old", "new"]);
    let log = [
        line(first, [1, 2]),
        line(first, [1, 1]),
        line(second, [2, 1]),
        line(second, [1, 2]),
        line(first, [1, 2]),
    ];
    folder.write("log", log.concat());
    let summary =
        folder.run("sprt --from log new old --json").exits(3).says("left out 1 match").json();
    assert_eq!(
        (&summary["new"], &summary["pentanomial"]),
        (&json!("new"), &json!([0, 1, 0, 0, 1]))
    );
}

#[test]
fn a_void_test_is_void_in_its_log_too() {
    let folder = Folder::new();
    folder.write("broken.sh", "exit 1");
    let bounds = "--elo1 200 --alpha 0.25";
    let test = "sprt bloc builtin:random 'sh broken.sh' --opening-plies 2 --jobs 1 --out t";
    folder.run(&format!("{test} {bounds}")).refused("the test is void");
    folder.run(&format!("sprt --from t {bounds}")).refused("the test is void: broken");
}

#[test]
fn only_the_tested_bots_matches_can_void_a_test() {
    let folder = Folder::new();
    let line = |bots: [&str; 2], has_crashed: bool| {
        let crash = json!({"seat": 1, "ply": 30, "kind": "crash"});
        let forfeits = Vec::from_iter(has_crashed.then_some(crash));
        format!("{}\n", json!({"game": "go", "bots": bots, "ranks": [1, 2], "forfeits": forfeits}))
    };
    let tested = line(["new", "old"], true) + &line(["old", "new"], false);
    folder.write("log", tested + &line(["new", "other"], true));
    folder.run("sprt --from log new old --max-forfeits 1").exits(3);
    folder.run("sprt --from log new old --max-forfeits 0").refused("over --max-forfeits 0");
}
