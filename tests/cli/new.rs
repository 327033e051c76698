//! `palestra new` writes something that runs.

use std::{env, fs, path::Path, process::Command};

use serde_json::{Value, json};

use crate::support::{BINARY, Folder, Ran, source};

/// Types the commands that `new` prints, and returns the league that they played.
fn follow_the_advice(folder: &Folder, starter: &str, verdict: &str) -> Vec<Value> {
    let advice = folder.run(&format!("new {starter} \"Zoë's bot\"")).ok().stdout;
    let steps: Vec<&str> = advice.lines().filter_map(|line| line.strip_prefix("  ")).collect();
    assert!(steps.len() >= 4, "{advice}");
    let file = "Zoë's bot/tournament.toml";
    folder.write(file, folder.read(file).replace("rounds = 5", "rounds = 1"));
    type_in(folder, &steps.join("\n")).ok().prints(verdict);

    let matches = folder.lines("Zoë's bot/results/tournament/matches.jsonl");
    assert!(matches.iter().all(|record| record["forfeits"] == json!([])));
    matches
}

fn plays_the_five_games(starter: &str) {
    assert_eq!(follow_the_advice(&Folder::new(), starter, "0 faults").len(), 5 * 6);
}

/// Runs shell commands with `palestra` on the path.
fn type_in(folder: &Folder, commands: &str) -> Ran {
    let bin = Path::new(BINARY).parent().unwrap().display();
    let mut shell = Command::new("sh");
    shell.args(["-ec", commands]).env("PATH", format!("{bin}:{}", env::var("PATH").unwrap()));
    shell.env_remove("PYTHONUNBUFFERED").current_dir(folder.path("")).output().unwrap().into()
}

#[test]
fn the_rust_starter_runs_at_once() {
    plays_the_five_games("Rust");
}

#[test]
#[ignore = "needs Python, Node, Java, cc, c++, Go and jq"]
fn the_other_starters_run_at_once() {
    ["python", "js", "java", "c", "c++", "go", "shell"].into_iter().for_each(plays_the_five_games);
}

#[test]
#[ignore = "needs Python"]
fn the_game_starters_run_at_once() {
    for (starter, game) in [("game", "connect-four"), ("card-game", "tricks")] {
        let matches = follow_the_advice(&Folder::new(), starter, &format!("ok     {game} for 2"));
        assert!(matches.len() == 6 && matches.iter().all(|record| record["game"] == game));
    }
}

/// This game has four seats and one ply. It hides everything, and the file `$1` has its description.
const ONE_PLY: &str = r#"#!/bin/sh
while read -r line; do
    case $line in
    *'"describe"'*) cat "${1#--about=}" || exit ;;
    *'"new"'*) echo '{"state":0,"views":[0,0,0,0],"to_move":0,"legal":["a"]}' ;;
    *) echo '{"state":1,"views":[1,1,1,1],"scores":[1,0,0,0]}' ;;
    esac
done"#;

fn folder_with_one_ply() -> Folder {
    let folder = Folder::new();
    folder.write("my rules/one.sh", ONE_PLY);
    let about = json!({"name": "one", "min_players": 4, "max_players": 4, "hidden": true});
    folder.write("about.json", format!("{about}\n"));
    folder
}

#[test]
fn a_bot_for_a_rules_program_finds_it_and_has_enough_opponents() {
    let starter = r#"rust --game "rules:sh 'my rules/one.sh' --about=about.json""#;
    let matches = follow_the_advice(&folder_with_one_ply(), starter, "0 faults");
    assert!(matches.len() == 4 && matches.iter().all(|record| record["game"] == "one"));
}

#[test]
fn the_paths_of_a_rules_program_start_from_the_new_folder() {
    let folder = folder_with_one_ply();
    // Another test's child may still have the file open for writing, so a copy of it is run.
    let script = "cd 'my rules'; cp one.sh copy; mv copy one.sh; chmod +x one.sh; ln -s ../far/away link; mkdir -p ../far/away";
    let new = "for dir in . a/b .. link; do palestra new c $dir --game 'rules:./one.sh ../about.json'; done";
    type_in(&folder, &format!("{script}; {new}")).ok();
    for (dir, command) in [
        ("my rules", "./one.sh ../about.json"),
        ("my rules/a/b", "../../one.sh ../../../about.json"),
        (".", "'my rules/one.sh' 'my rules/../about.json'"),
        ("far/away", "'../../my rules/one.sh' '../../my rules/../about.json'"),
    ] {
        let file = folder.read(&format!("{dir}/tournament.toml"));
        assert!(file.contains(&format!("rules:{command}")), "{file}");
    }
}

#[test]
fn a_bot_for_one_engine_plays_only_that() {
    let folder = Folder::new();
    folder.run("new c . --game abyss").ok().prints("--game abyss");
    let file = folder.read("tournament.toml");
    assert!(
        file.ends_with("greedy\"\n\n[[games]]\ngame = \"abyss\"\nopening_plies = 12\n"),
        "{file}"
    );
}

#[test]
fn a_game_that_would_not_work_is_refused_and_nothing_is_written() {
    let folder = folder_with_one_ply();
    folder.write("only-here.sh", "exec sh 'my rules/one.sh' about.json");
    for (arguments, cause) in [
        ("c bot --game chess", "rules:COMMAND"),
        ("c bot --game 'rules:sh missing.sh'", "cannot find"),
        ("c bot --game 'rules:sh only-here.sh'", "would start the rules in bot, where they fail"),
        ("alphabeta bot --game openspiel:chess", "only Palestra's own games"),
        ("game bot --game bloc", "--game is for a bot"),
    ] {
        folder.run(&format!("new {arguments}")).refused(cause);
        assert_eq!(fs::read_dir(folder.path("bot")).into_iter().flatten().count(), 0);
    }
}

#[test]
fn nothing_is_overwritten() {
    let files =
        [("bot.py", "rules.py"), ("rules.py", "tournament.toml"), ("tournament.toml", "bot.py")];
    for (mine, other) in files {
        let folder = Folder::new();
        folder.write(mine, "my work");
        folder.run("new game .").refused(&format!("{mine} exists already"));
        assert_eq!(folder.read(mine), "my work");
        assert!(!folder.path(other).exists());
    }
}

#[test]
fn a_wrong_language_or_folder_is_refused() {
    let folder = Folder::new();
    folder.run("new cobol bot").refused("python, javascript");
    folder.write("file", "");
    folder.run("new c file").refused("cannot make the folder file");
}

/// The guide's `sh` blocks are typed in, and each `python` block replaces the `choose` in bot.py.
#[test]
#[ignore = "needs Python"]
fn the_guide_works_word_for_word() {
    let guide = fs::read_to_string(source("docs/first-bot.md")).unwrap();
    let folder = Folder::new();
    let mut typed = String::new();
    for block in guide.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", commands) => typed += commands,
            ("python", code) => {
                folder.write(&format!("edit{}", typed.len()), code);
                let keep =
                    "sed '/^def choose/,$d' bot.py; cat ../edit$1; sed -n '/^def send/,$p' bot.py";
                typed += &format!("set {}; ({keep}) >edited; mv edited bot.py\n", typed.len());
            }
            _ => {}
        }
    }
    type_in(&folder, &typed).ok().prints("0 faults");
    assert!(folder.read("my-bot/bot.py").contains("what_if"));
    let matches = folder.lines("my-bot/results/tournament/matches.jsonl");
    assert!(matches.iter().all(|record| record["forfeits"] == json!([])));

    let bots = "'python3 my-bot/bot.py' builtin:random";
    folder
        .run(&format!("sprt bloc {bots} --elo1 100 --seed 1 --move-time 1min"))
        .ok()
        .prints("accepted");
}

/// The page's `sh` blocks are typed in. A `python` block is rules.py, and a `toml` one class.toml.
#[test]
#[ignore = "needs Python and Landlock"]
fn the_page_on_ones_own_game_works_word_for_word() {
    let page = fs::read_to_string(source("docs/own-game.md")).unwrap();
    let typed = |block: &str| match block.split_once('\n').unwrap() {
        ("python", code) => format!("cat >rules.py <<'END'\n{code}END\n"),
        ("toml", file) => format!("cat >class.toml <<'END'\n{file}END\n"),
        (_, commands) => commands.into(),
    };
    let folder = Folder::new();
    let typed = String::from_iter(page.split("```").skip(1).step_by(2).map(typed));
    type_in(&folder, &typed).ok().prints("ok     pig for 6");

    let matches = folder.lines("my-game/results/class/matches.jsonl");
    assert_eq!(matches.len(), 30);
    assert!(matches.iter().all(|record| record["forfeits"] == json!([])));
    let replays = fs::read_dir(folder.path("my-game/results/class/report/replays")).unwrap();
    let replays = replays.map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
    assert_eq!(replays.filter(|replay| replay.contains(r#""goal":50"#)).count(), 30);
}
