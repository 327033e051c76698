//! These tests merge shards after `--redo` has replaced some of their matches.

use std::fs;

use super::{matches, with_script};
use crate::support::Folder;

fn play_shard(folder: &Folder, number: u32, flags: &str) {
    folder.run(&format!("run league.toml --shard {number}/2 --out s{number} {flags}")).ok();
}

/// Returns a folder with two shards merged into `all`. The bot `ana` has printed "old".
fn merged() -> Folder {
    let folder = Folder::new();
    with_script(&folder, "restart = true", "echo old >&2", "");
    (1..=2).for_each(|number| play_shard(&folder, number, ""));
    folder.run("merge s1 s2 --out all").ok();
    assert_eq!(debug_files(&folder), ["old\n"; 4]);
    folder
}

fn debug_files(folder: &Folder) -> Vec<String> {
    let paths = fs::read_dir(folder.path("all/debug")).unwrap().map(|file| file.unwrap().path());
    paths.filter(|path| path.is_file()).map(|path| fs::read_to_string(path).unwrap()).collect()
}

fn shard_logs(folder: &Folder) -> [String; 2] {
    ["s1", "s2"].map(|dir| folder.read(&format!("{dir}/matches.jsonl")))
}

#[test]
fn redone_matches_replace_their_old_copies_in_every_folder() {
    let folder = merged();
    play_shard(&folder, 2, "--redo ana");
    let [first, second] = shard_logs(&folder);
    folder.run("merge all s2 --out other").ok();
    folder.run("merge s1 s2 --out all").ok().says("4 matches (2 new)");
    for dir in ["other", "all"] {
        assert_eq!(folder.read(&format!("{dir}/matches.jsonl")), format!("{first}{second}"));
    }
}

#[test]
fn a_new_build_is_merged_once_no_match_of_the_old_one_remains() {
    let folder = merged();
    let before = folder.read("all/matches.jsonl");
    with_script(&folder, "restart = true", "echo new >&2", "");
    play_shard(&folder, 1, "--redo ana");
    folder.run("merge s1 s2 --out all").refused("another build of `ana`");
    folder.run("merge s1 --out all").refused("another build of `ana`");
    assert_eq!(folder.read("all/matches.jsonl"), before);
    assert_eq!(debug_files(&folder), ["old\n"; 4]);

    play_shard(&folder, 2, "--redo ana");
    folder.run("merge s1 s2 --out all").ok().says("4 matches (4 new)");
    assert_eq!(debug_files(&folder), ["new\n"; 4]);
    folder.run("run league.toml --out whole").ok();
    assert_eq!(matches(&folder, "all"), matches(&folder, "whole"));
    folder.run("run league.toml --out all").ok();
    assert_eq!(folder.read("all/matches.jsonl"), shard_logs(&folder).concat());
}

#[test]
fn the_old_builds_debug_output_does_not_outlive_it() {
    let folder = merged();
    with_script(&folder, "restart = true", "", "");
    (1..=2).for_each(|number| play_shard(&folder, number, "--redo ana"));
    folder.run("merge s1 s2 --out all").ok();
    assert_eq!(debug_files(&folder), [""; 0]);
}
