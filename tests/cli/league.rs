//! These tests cover round robins: who plays, where they sit, and what is written.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::{
    scripted::*,
    support::{Folder, source},
};

fn by_deal(log: &[Value]) -> BTreeMap<&str, Vec<&Value>> {
    let mut deals = BTreeMap::<_, Vec<_>>::new();
    log.iter()
        .for_each(|record| deals.entry(record["deal"].as_str().unwrap()).or_default().push(record));
    deals
}

#[test]
fn the_demo_plays_all_five_games() {
    let folder = Folder::new();
    let demo = std::fs::read_to_string(source("tournaments/demo.toml")).unwrap();
    let one_round = demo.lines().filter(|line| !line.starts_with("rounds"));
    folder.write(
        "t.toml",
        one_round.collect::<Vec<_>>().join("\n").replace("iterations 100", "iterations 2"),
    );
    folder.run("run t.toml").ok().prints("Evasión").prints("Overall");
    let log = folder.log();
    log.iter().for_each(no_forfeit);
    assert_eq!(
        log.iter().map(|record| record["game"].to_string()).collect::<BTreeSet<_>>().len(),
        5
    );
    for (ending, start) in [("json", "{"), ("csv", "game,"), ("md", "## ")] {
        assert!(folder.read(&format!("results/t/ratings.{ending}")).starts_with(start));
    }
    folder.run("verify results/t").ok();
}

#[test]
fn every_shipped_file_passes_a_dry_run_or_lacks_only_a_runtime() {
    for entry in std::fs::read_dir(source("tournaments")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|ending| ending == "toml") {
            let ran = Folder::new().run(&format!("run '{}' --dry-run", path.display()));
            let lacks =
                ["on PATH", "sandbox = false"].iter().any(|cause| ran.stderr.contains(cause));
            assert!(lacks || ran.ok().stdout.contains(" bots"));
        }
    }
}

#[test]
fn a_seed_gives_the_same_matches_at_any_number_of_jobs() {
    let folder = Folder::new();
    let games = format!("{THREE_SEATS}\n[[games]]\ngame = \"evasion\"\nopening_plies = 3");
    folder.league("seed = \"c0ffee\"\nrounds = 2", &games, &["a", "b", "c", "d"]);
    let logs = ["1", "2", "7 --no-pin"].map(|jobs| {
        folder.run(&format!("run t.toml --out {} --jobs {jobs}", &jobs[..1])).ok();
        essence(&folder.lines(&format!("{}/matches.jsonl", &jobs[..1])))
    });
    assert_eq!(logs[0].len(), 2 * (4 * 3 + 6 * 2));
    assert!(logs[0] == logs[1] && logs[0] == logs[2]);
}

#[test]
fn a_deal_is_played_in_every_rotation_and_rounds_vary_the_order() {
    let folder = Folder::new();
    let game = "game = \"cartagena\"\nplayers = 4\nopening_plies = 3\noptions = { max_turns = 5 }";
    folder.league("rounds = 6", game, &["a", "b", "c", "d"]);
    folder.run("run t.toml --dry-run").ok().prints("24 matches");
    assert!(!folder.path("results").exists());
    folder.run("run t.toml").ok();
    let log = folder.log();
    assert_eq!(log.iter().map(names).collect::<BTreeSet<_>>().len(), 24);
    for matches in by_deal(&log).values() {
        let opening = |record: &Value| {
            (record["seed"].clone(), record["moves"].as_array().unwrap()[..3].to_vec())
        };
        assert!(matches.iter().all(|record| opening(record) == opening(matches[0])));
        let circle = names(matches[0]).concat().repeat(2);
        assert!(
            matches.len() == 4
                && matches.iter().all(|record| circle.contains(&names(record).concat()))
        );
    }
}

#[test]
fn matches_start_round_by_round() {
    let folder = Folder::new();
    folder.league(
        "rounds = 3",
        &format!("{MUSKETEERS}\n[[games]]\n{THREE_SEATS}"),
        &["a", "b", "c"],
    );
    folder.run("run t.toml --jobs 1").ok();
    assert!(folder.log().iter().map(|record| record["round"].as_u64()).is_sorted());
}

#[test]
fn processes_are_reused_unless_restart_is_set() {
    for (settings, starts) in [("", 1), ("restart = true", 6)] {
        let folder = Folder::new();
        folder.bot("ana", Script { first: "echo >>starts", ..PLAIN });
        folder.league(&format!("rounds = 3\n{settings}"), MUSKETEERS, &["ana", "ben"]);
        folder.run("run t.toml --jobs 1").ok();
        assert_eq!(folder.read("starts").len(), starts);
    }
}

#[test]
fn play_takes_a_logged_seed_and_gives_that_deal() {
    let folder = Folder::new();
    folder.league("", "game = \"evasion\"\nopening_plies = 2", &["a", "b"]);
    folder.run("run t.toml").ok();
    let logged = &folder.log()[0];
    let again = format!(
        "play evasion builtin:random builtin:random --opening-plies 2 --json --seed {}",
        logged["seed"]
    );
    let again = folder.run(&again).ok().json();
    assert_eq!((&again["moves"], &again["deal"]), (&logged["moves"], &logged["deal"]));
    assert_eq!(names(&again), ["random", "random#2"]);
}

#[test]
fn abyss_without_an_opening_gets_a_hint() {
    let folder = Folder::new();
    folder.league("", "game = \"abyss\"", &["a", "b"]);
    folder.run("run t.toml").ok().says("opening_plies = 12");
}

#[test]
fn a_build_runs_once_and_its_failure_is_named() {
    let folder = Folder::new();
    folder.bot("source", PLAIN);
    let with_build = |build: &str| {
        folder.league("rounds = 2\nrestart = true", MUSKETEERS, &["a"]);
        let bot = format!(
            "[[bots]]\nname = \"b\"\ncommand = \"sh built.sh\"\nbuild = [\"sh\", \"-c\", \"{build}\"]"
        );
        folder.write("t.toml", folder.read("t.toml") + &bot);
        folder.run("run t.toml")
    };
    with_build("echo no semicolon >&2; exit 1").refused("the build failed").says("no semicolon");
    with_build("echo >>builds; cp source.sh built.sh").ok();
    assert_eq!(folder.read("builds"), "\n");
    folder.log().iter().for_each(no_forfeit);
}
