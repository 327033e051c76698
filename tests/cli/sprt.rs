//! These tests cover the `sprt` command. Its mathematics has unit tests in src/rating.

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
fn a_bot_that_cannot_start_voids_the_test_now_and_on_resume() {
    let folder = Folder::new();
    let old = folder.bot("old", on_start("[ -e mended ] || exit; ready"));
    let test = format!("sprt musketeers builtin:greedy {old} {WIDE} --jobs 1");
    assert_eq!(folder.run(&test).refused("void: old is benched").stdout, "");
    folder.run(&format!("{test} --max-matches 2 --out short")).refused("void: old does not get");
    folder.write("mended", "");
    folder.run(&test).refused("--fresh");
    let summary = folder.run(&format!("{test} --fresh --max-matches 4")).exits(3).json();
    assert_eq!((&summary["matches"], &summary["forfeits"]["old"]), (&4.into(), &0.into()));
    let results = summary["results"].as_str().unwrap();
    assert_eq!(folder.lines(&format!("{results}/replaced-1.jsonl")).len(), 6);
}

#[test]
fn other_forfeits_are_reported_and_can_be_limited() {
    let folder = Folder::new();
    let old = folder.bot("old", on_turn("[ $turns = 2 ] && exit; move"));
    let test = format!("sprt musketeers builtin:random {old} {WIDE} --jobs 1");
    let summary = folder.run(&test).ok().says("count as losses").json();
    assert_eq!(summary["forfeits"]["old"], summary["matches"]);
    folder.run(&format!("{test} --max-forfeits 3")).refused("over --max-forfeits 3");
    folder.run(&format!("{test} --max-forfeits 3 --out limited")).refused("4 matches were");
    assert_eq!(folder.lines("limited/matches.jsonl").len(), 4);
}

#[test]
fn a_stored_verdict_says_that_it_played_nothing_and_fresh_plays_again() {
    let folder = Folder::new();
    let test = format!("sprt musketeers {STRONG} builtin:random {WIDE}");
    assert!(!folder.run(&test).ok().stderr.contains("no new match"));
    folder.run(&test).ok().says("no new match was played");
    assert!(!folder.run(&format!("{test} --fresh")).ok().stderr.contains("no new match"));

    folder.league("", MUSKETEERS, &["a", "b"]);
    folder.run("run t.toml").ok();
    folder.run(&format!("{test} --fresh --out results/t")).refused("holds a round-robin");
}

#[test]
fn a_change_in_a_neighbour_or_in_a_listed_file_starts_a_test_of_its_own() {
    let folder = Folder::new();
    let bot = folder.bot("new", Script { first: ". ./core.sh", ..PLAIN });
    for name in ["core.sh", "notes.sh", "weights.bin", "results/ignored"] {
        folder.write(name, "");
    }
    let starts_afresh = |flags: &str, changed: &str| {
        let test = format!("sprt musketeers {bot} builtin:random --max-matches 2 --json {flags}");
        let before = folder.run(&test).exits(3).json()["results"].clone();
        folder.write(changed, folder.read(changed) + "\n");
        before != folder.run(&test).exits(3).json()["results"]
    };
    assert!(starts_afresh("", "core.sh") && starts_afresh("", "notes.sh"));
    assert!(!starts_afresh("", "weights.bin"));
    let listed = "--files weights.bin";
    assert!(starts_afresh(listed, "weights.bin") && starts_afresh(listed, "core.sh"));
    assert!(!starts_afresh(listed, "notes.sh"));
    assert!(!starts_afresh("--files .", "results/ignored"));
}

#[test]
fn a_new_file_beside_a_bot_or_its_own_log_does_not_end_a_test() {
    let folder = Folder::new();
    folder.bot("new", on_start("echo >>$1; ready"));
    folder.write("own.log", "");
    let test = "sprt musketeers 'sh new.sh own.log' builtin:random --max-matches 2";
    folder.run(test).refused("own.log was changed");
    folder.run(&format!("{test} --files new.sh")).exits(3).says("own.log is not in --files");

    let test =
        format!("sprt musketeers {} builtin:random --max-matches 2", folder.bot("new", PLAIN));
    folder.run(&test).exits(3);
    folder.write("plot.sh", "");
    folder.run(&test).exits(3).says("holds 2 matches");
    folder.write("plot.sh", "echo");
    folder.run(&test).exits(3).says("a new test starts").says("plot.sh");
}
