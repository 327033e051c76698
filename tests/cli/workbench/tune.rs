//! `tune` moves parameters toward the values that win.

use std::{collections::BTreeSet, fs};

use serde_json::Value;

use crate::{
    scripted::{PLAIN, Script},
    support::Folder,
};

/// This bot resigns at its turn number `$n`, so a higher `n` is better. It notes its process.
fn patient<'a>(read_n: &'a str) -> Script<'a> {
    Script {
        first: "echo $$ >>pids",
        start: read_n,
        turn: r#"if [ $turns -ge $n ]; then echo '{"resign":true}'; else move; fi"#,
        ..PLAIN
    }
}

const FROM_START: &str = r#"n=${line#*'"n":'}; n=${n%%[!0-9]*}; ready"#;

fn best(summary: &Value) -> u64 {
    summary["params"]["n"].as_u64().unwrap()
}

#[test]
fn params_in_start_need_no_restart_and_a_resume_finds_the_same_result() {
    let folder = Folder::new();
    let bot = folder.bot("bot", patient(FROM_START));
    let tune = format!(
        "tune bloc {bot} --param n=2:1:6 --param x=0:-1:1.0 --deals 80 --jobs 1 --seed 1 --out t"
    );
    let summary = folder.run(&format!("{tune} --json")).ok().json();
    assert!(best(&summary) >= 5 && summary["params"]["x"].is_f64(), "{summary}");
    assert_eq!((&summary["path"]["n"][0], &summary["deals"]), (&2.0.into(), &80.into()));
    assert_eq!(folder.read("pids").lines().count(), 2);
    folder.run("verify t").ok().prints("160 matches checked");

    let log = folder.read("t/matches.jsonl");
    folder.write("t/matches.jsonl", String::from_iter(log.split_inclusive('\n').take(61)));
    assert_eq!(folder.run(&format!("{tune} --json")).ok().json(), summary);
    let shown = folder
        .run(&tune)
        .ok()
        .prints(&format!("n = {} (from 2)", best(&summary)))
        .prints("▁")
        .stdout;
    folder.run(&tune.replace("80", "90")).refused("--deals");

    let check = shown.lines().last().unwrap().strip_prefix("palestra ").unwrap();
    assert!(check.contains("--jobs 1") && !check.contains("--seed"));
    folder
        .run(&format!("{check} --elo1 100"))
        .ok()
        .prints("accepted: the gain of tuned over start");
}

#[test]
fn params_in_the_command_work_for_more_seats() {
    let folder = Folder::new();
    folder.bot("bot", patient("n=$1; ready"));
    let summary = folder
        .run(
            "tune cartagena 'sh bot.sh {n}' --param n=1:1:12 --players 3 --deals 40 --out t --json",
        )
        .ok()
        .json();
    assert!(best(&summary) >= 5, "{summary}");
    let values =
        folder.lines("t/matches.jsonl").into_iter().map(|it| it["params"][0]["n"].as_u64());
    assert!(BTreeSet::from_iter(values).len() > 4);
}

#[test]
fn a_tuning_that_could_mean_nothing_is_refused() {
    let folder = Folder::new();
    let bot = folder.bot("bot", Script { turn: "exit", ..PLAIN });
    let tune = |flags: &str| folder.run(&format!("tune bloc {bot} --deals 20 {flags}"));
    tune("--param n=9:1:6").refused("START must be");
    tune("--param n=2:1:6 --param n=2:1:6").refused("given twice");
    tune("--param n=2:1:6 --spread 2").refused("--spread");
    assert!(fs::read_dir(folder.path("results")).is_err());
    tune("--param n=2:1:6").refused("void");
}

#[test]
fn parameters_that_reach_no_bot_are_noticed() {
    let folder = Folder::new();
    let tune = |bot: &str| folder.run(&format!("tune bloc {bot} --param n=2:1:6 --deals 3"));
    tune("builtin:mcts").refused("reads no `params`");
    tune(&folder.bot("bot", PLAIN)).ok().says("nothing was learned");
}
