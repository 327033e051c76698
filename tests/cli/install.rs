//! Tests the files that are built into the binary, and the commands that help to set it up.
//! `.ci/install` tests the installation itself.

use std::{fs, io};

use serde_json::Value;

use crate::{
    scripted::until,
    support::{Folder, Ran, source},
};

#[test]
fn the_demo_plays_in_an_empty_folder() {
    let folder = Folder::new();
    let demo = folder.spawn("demo");
    // The whole demo is too long for a test, so this waits for one match.
    let log = folder.path("results/demo/matches.jsonl");
    until(|| fs::read(&log).is_ok_and(|log| log.contains(&b'\n')));
    drop(demo);
    folder.run("ratings results/demo").ok().prints("Elo");
    let manifest: Value = serde_json::from_str(&folder.read("results/demo/league.json")).unwrap();
    assert_eq!(manifest["plan"]["games"].as_array().unwrap().len(), 5);
}

#[test]
fn completions_offer_the_commands_that_help_shows() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        folder.run(&format!("completions {shell}")).ok().prints("merge").prints("slurm");
    }
    let fish = folder.run("completions fish").stdout;
    assert!(fish.contains(r#"-a "merge""#) && !fish.contains(r#"-a "keep""#));
    folder.run("completions cmd").refused("possible values");
}

#[test]
fn a_closed_pipe_ends_them_quietly() {
    for arguments in ["completions bash", "schema"] {
        let (_, writer) = io::pipe().unwrap();
        let ran = Ran::from(Folder::new().command(arguments).stdout(writer).output().unwrap());
        assert_eq!(ran.ok().stderr, "");
    }
}

#[test]
fn prints_the_kept_schema() {
    let ran = Folder::new().run("schema").ok();
    assert_eq!(ran.stdout, fs::read_to_string(source("tournaments/schema.json")).unwrap());
    assert!(ran.json()["properties"]["move_time"].is_object());
}

#[test]
fn the_examples_in_help_are_well_formed() {
    let folder = Folder::new();
    let help = folder.run("--help").ok().stdout;
    let examples = Vec::from_iter(help.lines().filter_map(|line| line.strip_prefix("  palestra ")));
    assert!(!examples.is_empty());
    for example in examples {
        folder.run(&format!("{} --help", example.split('#').next().unwrap())).ok();
    }
}
