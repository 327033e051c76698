//! Progress as JSON, several anchors, the means of `info`, and the time of day.

use std::{fs, time::SystemTime};

use serde_json::{Value, json};

use crate::{
    scripted::{MUSKETEERS, on_turn},
    support::Folder,
};

#[test]
fn progress_as_json_ends_with_the_final_count() {
    let folder = Folder::new();
    folder.league("rounds = 3", MUSKETEERS, &["a", "b"]);
    let last = |command: &str| {
        let ran = folder.run(&format!("{command} --progress json"));
        serde_json::from_str::<Value>(
            ran.stderr.lines().rfind(|line| line.starts_with('{')).unwrap(),
        )
        .unwrap()
    };
    let league = last("run t.toml");
    assert_eq!(
        [&league["type"], &league["matches"], &league["total_matches"]],
        [&json!("progress"), &json!(6), &json!(6)]
    );
    let test = last("sprt bloc builtin:random builtin:random --max-matches 4");
    assert!(test["matches"] == 4 && test["llr"].is_f64());
    assert_eq!(
        last("tune bloc 'builtin:mcts --iterations {x}' --param x=2:1:3 --deals 3")["deals"],
        3
    );
}

#[test]
fn several_anchors_fix_their_mean_or_each_its_pool() {
    let folder = Folder::new();
    let draw = |a, b| format!("{}\n", json!({"game": "g", "bots": [a, b], "ranks": [1, 1]}));
    folder.write("log", [draw("a", "b"), draw("b", "a"), draw("c", "d"), draw("d", "c")].concat());
    let rate = |anchors: &str| folder.run(&format!("ratings log --format json {anchors}"));
    let elos = |table: &Value| {
        Value::from_iter(
            table["tables"][0]["bots"].as_array().unwrap().iter().map(|it| it["elo"].clone()),
        )
    };
    assert_eq!(
        elos(&rate("--anchor a=100 --anchor c=500").ok().json()),
        json!([100.0, 100.0, 500.0, 500.0])
    );
    let one_pool = rate("--anchor a=100 --anchor b=300").ok().says("a is at 200 and not 100");
    assert_eq!(elos(&one_pool.json()), json!([200.0, 200.0, 0.0, 0.0]));
    rate("--anchor a=1 --anchor a=2").refused("anchored twice");
}

#[test]
fn a_bots_page_has_the_means_of_its_own_info_and_the_log_has_the_time() {
    let (folder, before) = (Folder::new(), SystemTime::now());
    for (name, depth) in [("ana", "2.5"), ("ben", "7")] {
        let turn =
            format!(r#"echo "{{\"move\":\"$m\",\"info\":{{\"<b>depth\":{depth},\"pv\":\"x\"}}}}""#);
        folder.bot(name, on_turn(&turn));
    }
    folder.league("", MUSKETEERS, &["ana", "ben"]);
    folder.run("run t.toml").ok();
    for page in fs::read_dir(folder.path("results/t/report/bots")).unwrap() {
        let page = fs::read_to_string(page.unwrap().path()).unwrap();
        let mean = if page.contains("<h1>ana") { "2.50" } else { "7.00" };
        assert!(
            page.contains(&format!("depth</span></th><td>{mean}<"))
                && !page.contains("<b>")
                && !page.contains(">pv<")
        );
    }
    let started =
        humantime::parse_rfc3339(folder.log()[0]["started_at"].as_str().unwrap()).unwrap();
    assert!(before <= started && started <= SystemTime::now());
}
