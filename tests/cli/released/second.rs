//! The second release added rules programs, books, seeding, grades, ladders, snapshots, tuning and
//! analyses.

use serde_json::Value;

use super::{copy_of, matches, opens_and_resumes, run};
use crate::support::Folder;

/// The stored test and the stored tuning were both run with these flags.
const FLAGS: &str =
    "--seed 7 --jobs 1 --move-time 1m --set rows=4 --set columns=3 --opening-plies 1";

fn released() -> Folder {
    copy_of("tests/fixtures/released-2")
}

/// Checks the folder that `run NAME.toml` wrote.
fn league_resumes(name: &str) -> Folder {
    opens_and_resumes(released(), name, &format!("run {name}.toml"), 0)
}

#[test]
fn a_league_of_a_rules_program_resumes() {
    let folder = league_resumes("rules");
    folder.write("rules.sh", folder.read("rules.sh") + "# changed\n");
    run(&folder, "run rules.toml").refused("other rules for counting");
}

#[test]
fn a_league_with_a_book_odds_and_the_same_deals_resumes() {
    league_resumes("book");
}

#[test]
fn a_knockout_that_a_league_seeded_resumes() {
    league_resumes("final");
}

#[test]
fn a_graded_download_resumes_with_its_aliases_and_grades() {
    let folder = opens_and_resumes(released(), "class", "run class.toml --more-deals 1", 0);
    let stored = released();
    for file in ["aliases.json", "class/grades-moodle.csv", "class/grades-canvas.csv"] {
        let path = format!("results/{file}");
        assert_eq!(folder.read(&path), stored.read(&path), "{file}");
    }
}

/// A ladder does not promise the same matches twice, so its log is not cut here.
#[test]
fn a_ladder_keeps_its_versions_and_goes_on() {
    let folder = released();
    let stored = matches(&folder, "results/ladder");
    run(&folder, "run ladder.toml").ok().prints("ben@2");
    assert_eq!(matches(&folder, "results/ladder"), stored);

    let ladder = folder.read("ladder.toml").replace("until_error = 250", "until_error = 100");
    folder.write("ladder.toml", ladder.replace("depth = 2", "depth = 1"));
    run(&folder, "run ladder.toml").ok();
    let all = matches(&folder, "results/ladder");
    assert!(all.len() > stored.len() && stored.iter().all(|line| all.contains(line)));
    for line in all.iter().filter(|line| !stored.contains(line)) {
        let bots = line["bots"].as_array().unwrap();
        assert!(bots.contains(&"ben".into()), "the first version should be back in {line}");
    }
    run(&folder, "verify results/ladder").ok();
}

#[test]
fn a_renamed_snapshot_resumes() {
    league_resumes("versions");
}

#[test]
fn an_sprt_of_snapshots_finds_its_folder_and_resumes() {
    let command = format!(
        "sprt bloc 'sh bot.sh' builtin:random --new-dir bot --new-param depth=2 \
        --old-move-time 2m {FLAGS} --max-matches 8"
    );
    opens_and_resumes(released(), "sprt-bloc-f15cfc93", &command, 3);
}

#[test]
fn a_tuning_finds_its_folder_and_resumes_to_the_same_values() {
    let command = format!(
        "tune bloc 'builtin:mcts --iterations {{iterations}}' --param iterations=5:1:20 {FLAGS} \
        --deals 6 --json"
    );
    let folder = opens_and_resumes(released(), "tune-bloc-cbc87c41", &command, 0);
    let stored: Value = serde_json::from_str(&folder.read("tuned.json")).unwrap();
    let tuned = run(&folder, &command).ok().json();
    assert_eq!([&tuned["params"], &tuned["path"]], [&stored["params"], &stored["path"]]);
}

#[test]
fn a_stored_analysis_is_not_made_again() {
    let folder = released();
    let stored = folder.read("results/final/analysis.jsonl");
    run(&folder, "analyse results/final").ok().prints("accuracy");
    assert_eq!(folder.read("results/final/analysis.jsonl"), stored);
}
