//! Tests `run --live`, and what a report says of an unfinished league.

use std::fs;

use rustix::process::Signal;

use super::files;
use crate::{
    formats::{BLOC, borrowed},
    scripted::*,
    support::Folder,
};

const PAGE: &str = "out/report/index.html";

/// Writes a league that plays only as many matches as the file `allowed` says. Bot N resigns at its
/// Nth turn, so the highest number always wins.
pub fn gated(settings: &str, bots: usize) -> Folder {
    let folder = Folder::new();
    let wait = "if [ $ply = 0 ]; then echo >>begun; \
        until [ $(wc -l <begun) -le 0$(cat allowed) ]; do sleep 0.05; done; fi";
    let names = Vec::from_iter((1..=bots).map(|number| format!("b{number}")));
    for (name, number) in names.iter().zip(1..) {
        let resign = r#"echo '{"resign":true}'"#;
        let turn = format!("{wait}; if [ $turns -ge {number} ]; then {resign}; else move; fi");
        folder.bot(name, on_turn(&turn));
    }
    folder.write("allowed", "0");
    folder.league(&format!("{settings}\nmove_time = '10m'"), BLOC, &borrowed(&names));
    folder
}

fn until_the_page_says(folder: &Folder, text: &str) {
    until(|| fs::read_to_string(folder.path(PAGE)).is_ok_and(|page| page.contains(text)));
}

#[test]
fn follows_a_league_through_an_interruption_to_the_usual_report() {
    let folder = gated("rounds = 2", 2);
    let running = folder.spawn("run t.toml --out out --live --jobs 1");
    until_the_page_says(&folder, "unfinished: 0 of 4 matches played");
    folder.write("allowed", "2");
    until_the_page_says(&folder, "unfinished: 2 of 4 matches played");
    until(|| files(&folder, "out/report/replays").len() == 2);
    folder.run("report out --replay-budget 0").ok().says("the report is left as it is");
    assert_eq!(files(&folder, "out/report/replays").len(), 2);
    assert!(folder.read(PAGE).contains(">Live<"));
    running.signal(Signal::TERM);
    running.wait().exits(130);
    assert!(folder.read(PAGE).contains(">Unfinished<"));

    folder.write("allowed", "99");
    folder.run("run t.toml --out out --live").ok().says("the report is live");
    for name in ["matches.jsonl", "league.json"] {
        folder.write(&format!("plain/{name}"), folder.read(&format!("out/{name}")));
    }
    folder.run("report plain").ok();
    assert!(!folder.read(PAGE).contains("nfinished"));
    for part in ["", "bots", "replays"] {
        let [mut live, mut plain] =
            ["out", "plain"].map(|dir| files(&folder, &format!("{dir}/report/{part}")));
        live.sort();
        plain.sort();
        assert!(live == plain, "{part}");
    }
}

#[test]
fn a_reader_never_meets_half_a_site() {
    let folder = Folder::new();
    folder.league("rounds = 300", MUSKETEERS, &["a", "b"]);
    folder.run("run t.toml --out out").ok();
    // The files are listed first, since a listing may miss a file that is being replaced.
    let listed = |part| fs::read_dir(folder.path("out/report").join(part)).unwrap();
    let paths =
        Vec::from_iter(listed("bots").chain(listed("replays")).map(|it| it.unwrap().path()));
    let read_all = || Vec::from_iter(paths.iter().map(|path| fs::read(path).unwrap()));
    let whole = read_all();
    assert!(listed("replays").count() > 0);
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| (0..3).for_each(|_| drop(folder.run("report out").ok())));
        while !writer.is_finished() {
            assert!(folder.read(PAGE).trim_end().ends_with("</html>"));
            assert!(folder.read("out/report/matches.js").ends_with("]);\n"));
            assert!(read_all() == whole);
        }
    });
}

#[test]
fn a_report_that_cannot_be_refreshed_does_not_stop_the_league() {
    let folder = gated("", 2);
    let mut running = folder.spawn("run t.toml --out out --live --jobs 1");
    running.wait_until_it_says("the report is live");
    fs::remove_dir(folder.path("out/report/replays")).unwrap();
    folder.write("allowed", "1");
    running.wait_until_it_says("the live report may fall behind");
    folder.write("allowed", "2");
    until_the_page_says(&folder, "Every match has a replay");
}

#[test]
fn any_report_says_that_its_league_is_unfinished() {
    let folder = Folder::new();
    let cut_to = |matches| {
        let log = folder.read("out/matches.jsonl");
        folder
            .write("out/matches.jsonl", String::from_iter(log.split_inclusive('\n').take(matches)));
        folder.run("report out").ok();
        folder.read(PAGE)
    };
    folder.league("", MUSKETEERS, &["a", "b", "c"]);
    folder.run("run t.toml --out out").ok();
    // The matches of a bot that has left are no part of what is still to play.
    folder.league("", MUSKETEERS, &["a", "b", "d"]);
    folder.run("run t.toml --out out").ok();
    assert!(!folder.read(PAGE).contains("unfinished"));
    assert!(cut_to(7).contains("unfinished: 3 of 6 matches played"));

    fs::remove_dir_all(folder.path("out")).unwrap();
    folder.league("format = 'knockout'", MUSKETEERS, &["a", "b", "c"]);
    folder.run("run t.toml --out out").ok();
    assert!(folder.path("out/report/show.html").exists());
    assert!(cut_to(1).contains("unfinished: 0 of 2 ties decided"));
    assert!(!folder.path("out/report/show.html").exists());
}

#[test]
fn a_ladder_can_be_live_but_a_cluster_cannot() {
    let folder = gated("format = 'ladder'", 2);
    folder.run("run t.toml --live --slurm 2").refused("--live");
    let _running = folder.spawn("run t.toml --out out --live --jobs 1");
    folder.write("allowed", "2");
    until_the_page_says(&folder, "2 bots · 2 matches");
    assert!(folder.read(PAGE).contains("has no set end"));
}

#[test]
fn a_report_reads_the_log_only_once_it_is_its_turn_to_write() {
    let folder = Folder::new();
    folder.league("", MUSKETEERS, &["a", "b"]);
    folder.run("run t.toml --out out").ok();
    let log = folder.read("out/matches.jsonl");
    folder.write("out/matches.jsonl", log.split_inclusive('\n').next().unwrap());

    let other_command = fs::File::open(folder.path("out")).unwrap();
    other_command.lock().unwrap();
    let mut report = folder.spawn("report out");
    report.wait_until_it_says("waiting for another command");
    folder.write("out/matches.jsonl", log);
    other_command.unlock().unwrap();
    report.wait().ok();
    assert!(folder.read("out/ratings.md").contains("2 matches"));
}
