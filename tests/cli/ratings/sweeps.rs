//! Checks expected scores and one-sided limits in the outputs of `run` and `sprt`.

use std::collections::BTreeMap;

use crate::{scripted::on_turn, support::Folder};

#[test]
fn the_gradebook_feedback_and_site_give_a_crasher_only_an_upper_limit() {
    let folder = Folder::new();
    folder.write("class/crasher/bot.sh", "exit 1");
    let tournament = "submissions = 'class'\nsandbox = false\nrounds = 5\nmove_time = '10s'
        games = [{ game = 'musketeers' }]\nbots = [{ command = 'builtin:random' }]";
    folder.write("t.toml", tournament);
    folder.run("run t.toml --out out").ok().prints("at most -38");

    let mut gradebook = csv::Reader::from_path(folder.path("out/gradebook.csv")).unwrap();
    let row: BTreeMap<String, String> = gradebook.deserialize().next().unwrap().unwrap();
    assert_eq!([&row["elo_low"][..], &row["elo_high"][..5]], ["", "-37.5"]);
    assert_eq!(row["expected_score"], "0.0342");
    let feedback = folder.read("out/feedback/crasher.txt");
    assert!(
        feedback.contains("expected score 3%, Elo -290 (95% interval: at most -38)"),
        "{feedback}"
    );
    let page = folder.read("out/report/index.html");
    assert!(page.contains(">at most -38<") && page.contains(">at least 38<"), "{page}");
}

#[test]
fn the_gradebook_gives_no_error_for_the_zero_of_the_scale() {
    let folder = Folder::new();
    folder.write("class/worst/bot.sh", "exit 1");
    folder.bot("class/middle/bot", on_turn("exit"));
    let tournament = "submissions = 'class'\nsandbox = false\nrounds = 2\nmove_time = '10s'
        games = [{ game = 'musketeers' }]
        bots = [{ command = 'builtin:random' }]";
    folder.write("t.toml", tournament);
    folder.run("run t.toml --out out").ok().prints("zero of the scale");

    let mut gradebook = csv::Reader::from_path(folder.path("out/gradebook.csv")).unwrap();
    for row in gradebook.deserialize::<BTreeMap<String, String>>().map(Result::unwrap) {
        let is_zero = row["name"] == "middle";
        assert_eq!(
            [&row["error"], &row["elo_high"]].map(String::is_empty),
            [is_zero; 2],
            "{row:?}"
        );
    }
}

#[test]
fn sprt_starts_from_the_expected_score() {
    let folder = Folder::new();
    let test = "sprt musketeers new=builtin:greedy old=builtin:random --elo1 80 --seed 1";
    let found = folder.run(&format!("{test} --json")).ok().json();
    let number = |field: &str| found[field].as_f64().unwrap();
    let counts: [f64; 5] = serde_json::from_value(found["pentanomial"].clone()).unwrap();
    let points: f64 = (0..).zip(counts).map(|(quarters, count)| count * f64::from(quarters)).sum();
    assert!((number("expected_score") - points / 4.0 / number("deals")).abs() < 1e-9);
    for (score, elo) in [("score_low", "elo_low"), ("expected_score", "elo")] {
        let score_of_elo = 1.0 / (1.0 + 10_f64.powf(-number(elo) / 400.0));
        assert!((number(score) - score_of_elo).abs() < 1e-9, "{found}");
    }
    let percent = 100.0 * number("expected_score");
    folder.run(test).ok().prints(&format!("expected score of new against old is {percent:.1}%"));
}

#[test]
fn a_swept_sprt_gives_one_limit_in_elo() {
    let folder = Folder::new();
    let old = folder.bot("old", on_turn("[ $turns = 2 ] && exit; move"));
    let test = format!("sprt musketeers builtin:random {old} --elo1 60 --seed 1 --jobs 1");
    folder.run(&test).ok().prints("%).\nThat is at least ").prints(" Elo.\n");
}
