//! Leagues in the game of a rules program.

use std::fs;

use super::{COUNTING, GAME, GAME_KEY, Rules, folder_with};
use crate::scripted::{LOG, PLAIN, Script, essence, on_turn};

#[test]
fn sixteen_seats_are_played_resumed_and_verified() {
    let folder = folder_with(COUNTING);
    let names = Vec::from_iter((0..16).map(|number| format!("bot{number}")));
    let names = Vec::from_iter(names.iter().map(String::as_str));
    folder.league("format = \"swiss\"\nrounds = 2", &format!("{GAME_KEY}\nplayers = 16"), &names);
    let tables = folder.run("run t.toml").ok().stdout;
    let (whole, text) = (essence(&folder.log()), folder.read(LOG));
    assert_eq!(whole.len(), 32);
    let placings = |text: &str| text.split("placings").nth(1).unwrap().to_owned();

    folder.write(LOG, String::from_iter(text.split_inclusive('\n').take(20)));
    assert_eq!(placings(&folder.run("run t.toml").ok().stdout), placings(&tables));
    assert_eq!(essence(&folder.log()), whole);
    folder
        .run(&format!("verify results/t --rules {GAME}"))
        .ok()
        .prints("32 matches checked, 0 faults");
}

#[test]
fn every_format_plays_it_with_an_opening() {
    for format in ["round-robin", "gauntlet", "swiss", "knockout"] {
        let folder = folder_with(COUNTING);
        let game = format!("{GAME_KEY}\nopening_plies = 1");
        folder.league(&format!("format = \"{format}\""), &game, &["a", "b", "c"]);
        folder.run("run t.toml").ok().prints("counting");
        folder.run(&format!("verify results/t --rules {GAME}")).ok();
    }
}

#[test]
fn shards_merge_into_the_league_that_one_run_plays() {
    let folder = folder_with(COUNTING);
    folder.league("seed = 5\nrounds = 2", GAME_KEY, &["a", "b", "c"]);
    folder.run("run t.toml").ok();
    for shard in 1..=2 {
        folder.run(&format!("run t.toml --shard {shard}/2 --out s{shard}")).ok();
    }
    let merged = folder.run(&format!("merge s1 s2 --out all --rules {GAME}")).ok();
    assert!(!merged.stderr.contains("never runs a command"));
    assert_eq!(essence(&folder.lines("all/matches.jsonl")), essence(&folder.log()));

    folder.rules(Rules { hook: ": changed", ..COUNTING });
    folder.run("run t.toml --shard 2/2 --out other").ok();
    folder.run("merge s1 other --out mixed").refused("other rules for counting");
}

#[test]
fn changed_rules_are_refused_on_resume() {
    let folder = folder_with(COUNTING);
    folder.write("words.txt", "one");
    let league = |more: &str| {
        folder.league("", &format!("{GAME_KEY}\nfiles = [\"words.txt\"]\n{more}"), &["a", "b"])
    };
    league("");
    folder.run("run t.toml").ok();
    let log = folder.read(LOG);

    folder.write("words.txt", "two");
    folder.run("run t.toml").refused("other rules for counting (their files have changed)");
    folder.write("words.txt", "one");
    folder.rules(Rules { describe: r#","version":2"#, ..COUNTING });
    folder.run("run t.toml").refused("their `version` was null");
    folder.rules(COUNTING);
    league("max_plies = 3");
    folder.run("run t.toml").refused("max_plies = 10000 for counting");

    // Another script beside the rules is no part of them.
    league("");
    folder.write("notes.sh", ":");
    folder.run("run t.toml").ok();
    assert_eq!(folder.read(LOG), log);
}

#[test]
fn rules_that_change_during_a_run_stop_it() {
    let folder = folder_with(COUNTING);
    folder.bot("a", on_turn("echo '# edited' >>rules.sh; move"));
    folder.league("", GAME_KEY, &["a", "b"]);
    folder.run("run t.toml").refused("the rules of counting").says("was changed during the run");
    assert_eq!(folder.logged(), 0);
}

#[test]
fn two_programs_of_one_name_cannot_share_a_table() {
    let folder = folder_with(COUNTING);
    folder.write("other.sh", folder.read("rules.sh"));
    folder.league("", &format!("{GAME_KEY}\n[[games]]\ngame = \"rules:sh other.sh\""), &["a", "b"]);
    folder.run("run t.toml").refused("two rules programs are named `counting`");
}

#[test]
fn the_program_runs_in_the_folder_of_the_tournament_file() {
    let folder = folder_with(COUNTING);
    folder.league("", GAME_KEY, &["a", "b"]);
    fs::create_dir(folder.path("sub")).unwrap();
    for name in ["rules.sh", "t.toml"] {
        fs::rename(folder.path(name), folder.path(&format!("sub/{name}"))).unwrap();
    }
    folder.run("run sub/t.toml --dry-run").ok().prints("2 matches");
    folder.run("run sub/t.toml").ok();
    let verified = folder.run("verify sub/results/t --rules 'rules:sh sub/rules.sh'").ok();
    assert_eq!(verified.stderr, "");
}

#[test]
#[ignore = "needs Landlock"]
fn a_sandboxed_bot_reads_neither_the_rules_nor_their_folder_nor_their_memory() {
    let folder = folder_with(Rules { hook: "die=$$", ..COUNTING });
    let dir = folder.write("secret.txt", "the word").with_file_name("");
    let turn = format!(
        r#"pid=${{line#*'"die":'}}; pid=${{pid%%[!0-9]*}}
        for file in {dir}rules.sh {dir}secret.txt /proc/$pid/environ /proc/$pid/mem; do
          if (: <$file) 2>/dev/null; then echo "read $file"; else echo refused; fi
        done; move"#,
        dir = dir.display()
    );
    for bot in ["beside", "own/bot"] {
        let bot = folder.bot(bot, Script { turn: &turn, ..PLAIN });
        let play = |flags| folder.run(&format!("play {GAME} {bot} builtin:random {flags}")).ok();
        play("").says("secret.txt").says("environ");
        let sandboxed = play("--sandbox").says("refused");
        assert!(!sandboxed.stderr.contains("read /"), "{}", sandboxed.stderr);
    }
}

#[test]
fn a_new_file_in_a_listed_folder_stops_the_run() {
    let folder = folder_with(COUNTING);
    folder.write("cards/ace", "");
    folder.bot("a", on_turn("touch cards/king; move"));
    folder.league("", &format!("{GAME_KEY}\nfiles = [\"cards\"]"), &["a", "b"]);
    folder.run("run t.toml").refused("cards was changed during the run");
    assert_eq!(folder.logged(), 0);
}

#[test]
fn changed_data_is_warned_of_and_its_analysis_is_not_kept() {
    let folder = folder_with(COUNTING);
    folder.write("words.txt", "one");
    folder.league("", &format!("{GAME_KEY}\nfiles = [\"words.txt\"]"), &["a", "b"]);
    let (warning, rules) = ("was played with other rules", "--rules 'rules:sh rules.sh'");
    assert!(!folder.run("run t.toml").ok().stderr.contains(warning));
    let analyse = || {
        let ran = folder.run(&format!("analyse results/t --iterations 2 {rules}")).ok();
        (ran.stderr.contains(warning), folder.lines("results/t/analysis.jsonl").len())
    };
    folder.write("words.txt", "two");
    folder.run(&format!("verify results/t {rules}")).ok().says(warning);
    let (has_warned, with_other_rules) = analyse();
    assert!(has_warned);
    folder.write("words.txt", "one");
    let (has_warned, in_all) = analyse();
    assert!(!has_warned && in_all > with_other_rules);
    assert_eq!(analyse(), (false, in_all));
    std::fs::remove_file(folder.path("words.txt")).unwrap();
    folder.run(&format!("verify results/t {rules}")).ok().says("words.txt is not in this folder");
}
