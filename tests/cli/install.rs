//! What the binary carries with it, and what helps to set it up. `.ci/install` tests installing.

use std::{fs, io, process::Stdio};

use crate::{
    shards::wait_until,
    support::{Folder, Ran, source},
};

#[test]
fn the_demo_plays_in_an_empty_folder() {
    let folder = Folder::new();
    let mut demo = folder.command("demo").stderr(Stdio::null()).spawn().unwrap();
    // The whole of it is too long for an unoptimized build, and its first round has every game.
    wait_until("every game is played", || {
        let log = fs::read_to_string(folder.path("results/demo/matches.jsonl")).unwrap_or_default();
        ["musketeers", "bloc", "abyss", "cartagena", "evasion"]
            .iter()
            .all(|game| log.contains(game))
    });
    demo.kill().unwrap();
    demo.wait().unwrap();
    folder.run("ratings results/demo").ok().prints("mcts");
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
