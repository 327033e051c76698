//! The first release stored every format but the ladder, a class of folders, shards and `sprt`.

use super::{copy_of, matches, opens_and_resumes, run};
use crate::support::Folder;

fn released() -> Folder {
    copy_of("tests/fixtures/released")
}

/// Checks the folder that `run NAME.toml` wrote.
fn league_resumes(name: &str) -> Folder {
    opens_and_resumes(released(), name, &format!("run {name}.toml"), 0)
}

#[test]
fn a_round_robin_resumes() {
    league_resumes("round-robin");
}

#[test]
fn a_round_robin_of_sampled_tables_resumes() {
    league_resumes("tables");
}

#[test]
fn a_league_that_reached_its_error_goal_resumes() {
    league_resumes("until-error");
}

#[test]
fn a_gauntlet_resumes() {
    league_resumes("gauntlet");
}

#[test]
fn a_swiss_resumes() {
    league_resumes("swiss");
}

#[test]
fn a_knockout_resumes() {
    league_resumes("knockout");
}

#[test]
fn a_class_resumes() {
    let folder = league_resumes("class");
    assert!(folder.read("results/class/gradebook.csv").contains("set aside"));
    folder.write("class/ana/notes/plan.txt", "another plan");
    run(&folder, "run class.toml").refused("--redo ana");
}

#[test]
#[ignore = "needs Landlock"]
fn a_sandboxed_class_resumes() {
    opens_and_resumes(
        released(),
        "class-sandboxed",
        "run class.toml --sandbox --out results/class-sandboxed",
        0,
    );
}

#[test]
fn a_folder_with_a_redone_and_a_withdrawn_bot_resumes() {
    let folder = league_resumes("redone");
    let replaced = folder.read("results/redone/replaced-1.jsonl");
    run(&folder, "run redone.toml --redo cy").ok().says("replaced-2.jsonl");
    assert_eq!(folder.read("results/redone/replaced-1.jsonl"), replaced);
}

#[test]
fn shards_resume_and_merge_into_the_stored_league() {
    let folder =
        opens_and_resumes(released(), "shards-shard-2-of-2", "run shards.toml --shard 2/2", 0);
    let shards = "results/shards-shard-1-of-2 results/shards-shard-2-of-2";
    run(&folder, &format!("merge {shards} --out results/shards")).ok().says("(0 new)");
    run(&folder, &format!("merge {shards} --out again")).ok();
    assert_eq!(matches(&folder, "again"), matches(&folder, "results/shards"));
}

#[test]
fn an_sprt_finds_its_folder_and_resumes() {
    let command = "sprt bloc builtin:greedy builtin:random --set rows=4 --set columns=3 \
        --seed 7 --move-time 1m --max-matches 8";
    opens_and_resumes(released(), "sprt-bloc-f7fbeba9", command, 3);
}

#[test]
fn an_sprt_of_three_seats_resumes() {
    let command = "sprt cartagena 'sh bots/first.sh' builtin:random --players 3 --set max_turns=3 \
        --seed 7 --move-time 1m --max-matches 12 --out results/sprt-three-seats";
    opens_and_resumes(released(), "sprt-three-seats", command, 3);
}

#[test]
fn every_kind_of_bot_keeps_its_fingerprint() {
    league_resumes("fingerprints");
}

#[test]
fn a_stored_fingerprint_still_shows_a_change() {
    let folder = released();
    let files = [
        ("module", "bots/module/bot.sh"),
        ("listed", "bots/listed/data/b.txt"),
        ("built", "bots/built/build.sh"),
        ("checked", "bots/first.sh"),
        ("folder", "bots/folder/inner/book.txt"),
        ("on-path", "bots/bin/on-path"),
        ("java", "bots/Bot.class"),
        ("program", "bots/weights.txt"),
    ];
    for (bot, file) in files {
        let original = folder.read(file);
        folder.write(file, format!("{original}# changed\n"));
        run(&folder, "run fingerprints.toml").refused(&format!("--redo {bot}"));
        folder.write(file, original);
    }
}

/// A match's id hashes the JSON text of its game's options, defaults included. So a new default,
/// or a dependency that turns on serde_json's `preserve_order`, would give every match a new id.
#[test]
fn every_game_keeps_its_match_ids() {
    let golden = [
        ["musketeers", "5b79c13d2837a071"],
        ["bloc", "6bac41f880b10c94"],
        ["abyss", "eb6b0157dacdcdcb"],
        ["cartagena", "ab1863d7527f9cf9"],
        ["cartagena", "bec2745e9dce4241"],
        ["evasion", "899201610a612165"],
        ["evasion", "2321db53ebfc9623"],
    ];
    let folder = league_resumes("games");
    run(&folder, "run games.toml --jobs 1 --out fresh").ok();
    let lines = folder.lines("fresh/matches.jsonl");
    let first_rotations = lines.iter().filter(|line| line["bots"][0] == "random");
    let ids = first_rotations.map(|line| ["game", "id"].map(|key| line[key].as_str().unwrap()));
    assert_eq!(Vec::from_iter(ids), golden);
}
