//! `palestra new` writes something that runs.

use std::{env, fs, path::Path, process::Command};

use crate::support::{BINARY, Folder, Ran, source};

/// Types the commands that `new` prints, and then looks at the league that they played.
fn follow_the_advice(starter: &str) {
    let folder = Folder::new();
    let advice = folder.run(&format!("new {starter} \"Zoë's bot\"")).ok().stdout;
    let steps: Vec<&str> = advice.lines().filter_map(|line| line.strip_prefix("  ")).collect();
    assert!(steps.len() >= 4, "{advice}");
    let file = "Zoë's bot/tournament.toml";
    folder.write(file, folder.read(file).replace("rounds = 5", "rounds = 1"));
    type_in(&folder, &steps.join("\n")).ok().prints("0 faults");

    let matches = folder.lines("Zoë's bot/results/tournament/matches.jsonl");
    assert_eq!(matches.len(), 5 * 6);
    assert!(matches.iter().all(|record| record["forfeits"] == serde_json::json!([])));
}

/// Runs shell commands with `palestra` on the path.
fn type_in(folder: &Folder, commands: &str) -> Ran {
    let bin = Path::new(BINARY).parent().unwrap().display();
    let mut shell = Command::new("sh");
    shell.args(["-ec", commands]).env("PATH", format!("{bin}:{}", env::var("PATH").unwrap()));
    shell.current_dir(folder.path("")).output().unwrap().into()
}

#[test]
fn the_rust_starter_runs_at_once() {
    follow_the_advice("Rust");
}

#[test]
#[ignore = "needs Python, Node, Java, cc, c++, Go and jq"]
fn the_other_starters_run_at_once() {
    ["python", "js", "java", "c", "c++", "go", "shell"].into_iter().for_each(follow_the_advice);
}

#[test]
fn nothing_is_overwritten() {
    for (mine, other) in [("bot.py", "tournament.toml"), ("tournament.toml", "bot.py")] {
        let folder = Folder::new();
        folder.write(mine, "my work");
        folder.run("new python .").refused(&format!("{mine} exists already"));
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
    assert!(matches.iter().all(|record| record["forfeits"] == serde_json::json!([])));

    let bots = "'python3 my-bot/bot.py' builtin:random";
    folder
        .run(&format!("sprt bloc {bots} --elo1 100 --seed 1 --move-time 1min"))
        .ok()
        .prints("accepted");
}
