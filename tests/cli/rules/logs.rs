//! The commands that read the logs of a rules program's matches.

use std::fs;

use super::{COUNTING, GAME, GAME_KEY, Rules, folder_with, with_hook};
use crate::support::Folder;

const ADVICE: &str = "--rules 'rules:sh rules.sh'";

/// Plays a league whose rules leave a file behind whenever they deal.
fn played() -> Folder {
    let folder = folder_with(with_hook(": >ran"));
    folder.league("", GAME_KEY, &["a", "b"]);
    folder.run("run t.toml").ok();
    fs::remove_file(folder.path("ran")).unwrap();
    folder
}

fn replays(folder: &Folder) -> String {
    let files = fs::read_dir(folder.path("results/t/report/replays")).unwrap();
    files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

#[test]
fn a_command_from_a_log_is_never_run() {
    let folder = played();
    assert!(replays(&folder).contains(r#""sum":0"#));
    let id = folder.log()[0]["id"].as_str().unwrap().to_owned();
    let replay = format!("replay results/t --match {id}");
    folder.run(&replay).ok().prints("ply 3: ").prints("wins after 4 plies").says(ADVICE);
    folder.run(&format!("{replay} --html m.html")).ok().says(ADVICE);
    folder.run("verify results/t").exits(2).prints("2 matches were not checked").says(ADVICE);
    folder.run("export results/t --format positions").refused("need its rules").says(ADVICE);
    folder.run("export results/t --format csv").ok().prints("counting").prints("-0.5");
    folder.run("ratings results/t").ok();
    folder.run("merge results/t --out merged").ok().says(ADVICE);
    folder.run("report results/t").ok().says(&format!("palestra report results/t {ADVICE}"));
    let bare = replays(&folder);
    assert!(bare.contains("only the moves") && !bare.contains("sum") && !bare.contains("rules.sh"));
    assert!(!folder.path("ran").exists());

    folder.run(&format!("{replay} --rules {GAME}")).ok().prints("sum: 0");
    folder.run(&format!("report results/t --rules {GAME}")).ok();
    assert!(replays(&folder).contains(r#""sum":0"#) && folder.path("ran").exists());
}

#[test]
fn a_false_result_is_found() {
    let folder = played();
    let mut record = folder.log().remove(0);
    record["scores"] = [9, 9].into();
    folder.write("scores", format!("{record}\n"));
    folder.write("edited/matches.jsonl", format!("{record}\n"));
    folder.run(&format!("report edited --rules {GAME}")).refused("palestra check-game");
    folder.run("verify scores").exits(1).prints("the ranks are logged as");
    record["ranks"] = [1, 1].into();
    folder.write("both", format!("{record}\n"));
    folder.run(&format!("verify both --rules {GAME}")).exits(1).prints("but the moves give");
    let export = folder.run(&format!("export both --format positions --rules {GAME}"));
    assert_eq!(export.refused("but the moves give").stdout, "");
}

#[test]
fn other_rules_than_the_logged_ones_are_noticed() {
    let folder = played();
    let verify = || folder.run(&format!("verify results/t --rules {GAME}"));
    folder.rules(COUNTING);
    verify().ok().says("was played with other rules");
    folder.run(&format!("play {GAME} a=builtin:random b=builtin:random --log more")).ok();
    folder.run("ratings results/t more").ok().says("different versions of the game's rules");
    folder.rules(with_hook("[ $ply = 0 ] || exit"));
    verify().refused("the rules failed");
    folder.run(&format!("report results/t --rules {GAME}")).refused("the rules failed");
}

#[test]
fn a_replay_does_not_write_over_the_rules() {
    let folder = played();
    let (id, rules) = (folder.log()[0]["id"].as_str().unwrap().to_owned(), folder.read("rules.sh"));
    for flag in ["--messages", "--html"] {
        let replay = format!("replay results/t --match {id} --as 0 --rules {GAME} {flag} rules.sh");
        folder.run(&replay).refused("would destroy");
    }
    assert_eq!(folder.read("rules.sh"), rules);
}

#[test]
fn the_roles_name_the_seats() {
    let roles = format!(
        r#","roles":{}"#,
        serde_json::json!(Vec::from_iter(('a'..='p').map(|c| format!("team {c}"))))
    );
    let folder = folder_with(Rules { describe: &roles, ..COUNTING });
    folder
        .run(&format!("play {GAME} builtin:random builtin:random --log m"))
        .ok()
        .prints("seat 1, team b");
    assert_eq!(
        folder.run("ratings m --format json").ok().json()["tables"][0]["seats"][1]["name"],
        "team b"
    );
}
