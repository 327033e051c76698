//! The `sprt` command. Its mathematics is tested where that is.

use crate::{scripted::*, support::Folder};

const STRONG: &str = "new=builtin:greedy";
const WIDE: &str = "--elo0 0 --elo1 60 --seed 1 --json";

#[test]
fn the_verdict_is_the_exit_code() {
    let folder = Folder::new();
    let gain = folder.run(&format!("sprt musketeers {STRONG} builtin:random {WIDE}")).ok().json();
    assert_eq!(gain["verdict"], "accepted");
    assert!(gain["llr"].as_f64().unwrap() > 2.94 && gain["elo"].as_f64().unwrap() > 0.0);
    let loss =
        folder.run(&format!("sprt musketeers builtin:random {STRONG} {WIDE}")).exits(1).json();
    assert_eq!(loss["verdict"], "rejected");
    folder.run(&format!("verify {}", gain["results"])).ok();
}

#[test]
fn a_capped_test_is_undecided_and_resumes_to_the_same_end() {
    let folder = Folder::new();
    let test = format!("sprt musketeers {STRONG} builtin:random {WIDE}");
    let capped = folder.run(&format!("{test} --max-matches 6")).exits(3).json();
    assert_eq!((&capped["verdict"], &capped["matches"]), (&"undecided".into(), &6.into()));
    let resumed = folder.run(&format!("{test} --jobs 3")).ok().says("holds 6 matches").json();
    let straight = folder.run(&format!("{test} --jobs 1 --out straight")).ok().json();
    assert_eq!((&resumed["llr"], &resumed["deals"]), (&straight["llr"], &straight["deals"]));
}

#[test]
fn a_changed_build_starts_a_test_of_its_own() {
    let folder = Folder::new();
    let results = [PLAIN, on_turn("move # again")].map(|script| {
        let test = format!(
            "sprt musketeers {} builtin:random --max-matches 2 --json",
            folder.bot("new", script)
        );
        folder.run(&test).exits(3).json()["results"].clone()
    });
    assert_ne!(results[0], results[1]);
}

#[test]
fn with_three_seats_new_and_old_face_the_same_deal_seat_and_opponents() {
    let folder = Folder::new();
    let bots = "new=builtin:greedy old=builtin:random --players 3 --set max_turns=30";
    folder.run(&format!("sprt cartagena {bots} {WIDE} --out out")).ok();
    let log = folder.lines("out/matches.jsonl");
    let situations = |tested: &str| {
        let played = log.iter().filter(|record| names(record).contains(&tested));
        let situation = |record| {
            let seats: Vec<_> =
                names(record).into_iter().map(|name| (name != tested).then_some(name)).collect();
            (record["deal"].to_string(), seats)
        };
        let mut situations: Vec<_> = played.map(situation).collect();
        situations.sort();
        situations
    };
    assert_eq!(situations("new").len() * 2, log.len());
    assert_eq!(situations("new"), situations("old"));
}

#[test]
fn nonsense_is_refused() {
    let folder = Folder::new();
    let test = "sprt bloc builtin:random builtin:random";
    folder.run(&format!("{test} --elo0 5 --elo1 0")).refused("elo");
    folder.run(&format!("{test} --opponent builtin:greedy")).refused("--players 2");
    folder.run(&format!("{test} --players 3")).refused("2 players");
}

#[test]
fn bots_that_always_play_alike_get_a_warning() {
    let folder = Folder::new();
    let bot = folder.bot("same", PLAIN);
    folder
        .run(&format!("sprt musketeers {bot} {bot} --max-matches 8"))
        .exits(3)
        .says("--opening-plies");
}

#[test]
fn a_verdict_that_rests_on_forfeits_says_so() {
    let folder = Folder::new();
    let old = folder.bot("old", on_start("exit"));
    let test = folder.run(&format!("sprt musketeers builtin:random {old} {WIDE} --jobs 1"));
    let summary = test.ok().says("count as losses").json();
    assert_eq!(summary["forfeits"]["old"], summary["matches"]);
}
