//! The teacher's rules give grades, and each student learns how theirs came about.

use std::{collections::BTreeSet, fs, process::Command};

use rustix::process::Signal;
use serde_json::Value;

use super::{SMALL_GAME, contest, feedback, gradebook, rows, seeds};
use crate::{
    check::{SOUND, Script},
    scripted::until,
    support::Folder,
};

const YARDSTICKS: &str = "bots = [{ command = 'builtin:random' }, { command = 'builtin:perfect' }]";

/// This plays the last legal move, where the sound bot plays the first.
const LAST_MOVE: &str =
    r#"move=${line#*'"legal":['}; move=${move%%]*}; echo "{\"move\":${move##*,}}""#;

fn class(bots: &[(&str, Script)]) -> Folder {
    let folder = Folder::new();
    for (name, script) in bots {
        folder.write(&format!("class/{name}/bot.sh"), script.text());
    }
    folder
}

fn league(more: &str) -> String {
    format!("submissions = 'class'\nseed = 5\n{SMALL_GAME}\n{more}")
}

/// Returns the graded matches of `entry` against `yardstick`.
fn graded(folder: &Folder, entry: &str, yardstick: &str) -> Vec<Value> {
    let has = |line: &Value, name: &str| line["bots"].as_array().unwrap().contains(&name.into());
    let lines = folder.lines("out/matches.jsonl").into_iter();
    lines
        .filter(|line| line["round"].is_null() && has(line, entry) && has(line, yardstick))
        .collect()
}

#[test]
fn everyone_gets_the_same_deals_and_the_rules_give_the_points() {
    let crash = Script { turn: "exit 3", ..SOUND };
    let folder = class(&[
        ("ana", SOUND),
        ("twin", SOUND),
        ("ben", Script { turn: LAST_MOVE, ..SOUND }),
        ("crash", crash),
    ]);
    folder.write("class/empty/notes.txt", "");
    let rules = "graded_deals = 6\ngrades = [{ points = 4, max_forfeits = 0 }, { points = 0.5, top = 3 },
        { points = 2, against = 'random', score = 0.05 }, { points = 1, against = 'perfect', score = 1 }]";
    let book = contest(&folder, &league(&format!("{YARDSTICKS}\n{rules}")));

    let deals = |entry| {
        let told =
            |it: &Value| format!("{} {} {}", it["seed"], it["bot_seeds"], it["bots"][0] == entry);
        BTreeSet::from_iter(graded(&folder, entry, "random").iter().map(told))
    };
    assert!(deals("ana").len() == 12 && deals("ana") == deals("ben"));
    let grades = ["ana", "twin", "ben", "crash", "empty"].map(|name| &*book[name]["grade"]);
    assert_eq!(grades, ["6.5", "6.5", "6.5", "0", "0"]);
    assert_eq!(
        ["ana", "twin", "ben", "crash"].map(|name| &*book[name]["alike"]),
        ["1", "1", "", ""]
    );
    assert_eq!(book["ana"]["points for 100% against perfect"], "0");

    let score = |line: &Value| {
        let seat = usize::from(line["bots"][1] == "ana");
        (line["ranks"][1 - seat].as_u64().cmp(&line["ranks"][seat].as_u64()) as i64 + 1) as f64
            / 2.0
    };
    let percent = graded(&folder, "ana", "random").iter().map(score).sum::<f64>() / 12.0 * 100.0;
    let line =
        format!("2 of 2 for 5% against random: {}% in 12 matches", (percent * 10.0).floor() / 10.0);
    let text = feedback(&folder, &book["ana"]);
    assert!(
        text.contains("Grade: 6.5 of 7.5") && text.contains(&line) && !text.contains("twin"),
        "{text}"
    );
    folder.run("verify out").ok();
}

#[test]
fn only_a_close_call_gets_more_deals() {
    let folder = class(&[("ana", SOUND), ("crash", Script { turn: "exit 3", ..SOUND })]);
    let rules = "graded_deals = 3\ngrades = [{ points = 1, against = 'random', score = 0.5 }]";
    folder.write("t.toml", league(&format!("{YARDSTICKS}\n{rules}")));
    folder.run("run t.toml --out out --more-deals 4").refused("run without it first");
    folder.run("run t.toml --out out").ok().says("1 entry scored within chance of a goal");
    assert_eq!(
        gradebook(&folder, "name")["ana"]["flags"],
        "within chance of the goal: 50% against random"
    );
    for flags in ["--more-deals 4", "--more-deals 4", ""] {
        folder.run(&format!("run t.toml --out out {flags}")).ok();
        assert_eq!(["ana", "crash"].map(|name| graded(&folder, name, "random").len()), [14, 6]);
        assert!(folder.read("out/feedback/ana.txt").contains("in 14 matches"));
    }
}

#[test]
fn an_entry_meets_copies_of_the_yardstick_at_a_larger_table_also_in_shards() {
    let folder = class(&[("ana", SOUND), ("ben", SOUND)]);
    let file = "submissions = 'class'\nsandbox = false\nseed = 1\nmove_time = '10s'\ngraded_deals = 2\nmax_plies = 12
        games = [{ game = 'cartagena', players = 3 }]\nbots = [{ command = 'builtin:random' }]
        grades = [{ points = 1, against = 'random', score = 0.5 }]";
    folder.write("t.toml", file);
    folder.run("run t.toml --shard 1/2 --out one").ok();
    assert!(rows(&folder, "one/gradebook.csv").iter().all(|row| row["grade"].is_empty()));
    folder.run("run t.toml --shard 2/2 --out two").ok();
    folder.run("merge one two --out out").ok();
    assert_eq!(graded(&folder, "ana", "random").len(), 6);
    assert!(gradebook(&folder, "name").values().all(|row| row["grade"] == "1"));
}

#[test]
fn missing_matches_give_no_grade_and_report_refreshes_it() {
    let folder = class(&[("ana", SOUND)]);
    let rules = "graded_deals = 2\ngrades = [{ points = 1, against = 'random', score = 0.5 }]";
    contest(&folder, &league(&format!("{YARDSTICKS}\n{rules}")));
    assert!(folder.path("out/grades-blackboard.csv").exists());
    assert!(!folder.read("out/report/index.html").contains("unfinished"));
    let lost = graded(&folder, "ana", "random")[0]["id"].to_string();
    let log = folder.read("out/matches.jsonl");
    folder.write(
        "out/matches.jsonl",
        String::from_iter(log.split_inclusive('\n').filter(|it| !it.contains(&lost))),
    );
    folder.run("report out").ok().says("1 student has no grade");
    assert!(folder.read("out/report/index.html").contains("unfinished: 9 of 10 matches"));
    assert_eq!(gradebook(&folder, "name")["ana"]["grade"], "");
    assert!(!folder.path("out/grades-blackboard.csv").exists());
}

#[test]
fn a_page_shows_losses_from_the_own_seat_with_their_mistakes() {
    let tell = r#"echo "{\"move\":\"$move\",\"info\":\"benjamin's plan\"}""#;
    let folder = class(&[("<b>ana", SOUND), ("benjamin", Script { turn: tell, ..SOUND })]);
    let file = "submissions = 'class'\nsandbox = false\nseed = 2\nrounds = 4\nmove_time = '10s'
        games = [{ game = 'bloc', options = { columns = 4, rows = 4 }, opening_plies = 2 }]
        grades = [{ points = 1, top = 1 }]";
    let page = folder.read(&format!("out/{}", contest(&folder, file)["<b>ana"]["page"]));
    assert!(!page.contains("benjamin") && !page.contains("<b>ana") && !page.contains(" src="));
    let scripts = page.split(r#"<script type="application/json">"#).skip(1);
    let replays = Vec::from_iter(
        scripts.map(|it| serde_json::from_str::<Value>(it.split("</").next().unwrap()).unwrap()),
    );
    assert_eq!(replays.len(), 3);
    let mut mistakes = 0;
    for replay in replays {
        let own = &replay["seats"][replay["only_seat"].as_u64().unwrap() as usize];
        assert_eq!((&own["name"], &own["rank"]), (&"<b>ana".into(), &2.into()));
        for mistake in replay["analysis"]["mistakes"].as_array().unwrap() {
            assert_eq!(mistake["seat"], replay["only_seat"]);
            mistakes += 1;
        }
    }
    assert!(mistakes > 0);
}

#[test]
fn a_bot_that_never_moves_has_failed_and_wins_nothing() {
    let illegal = Script { turn: r#"echo '{"move":"z"}'"#, ..SOUND };
    let folder = class(&[
        ("dead", Script { start: "exit 1", ..SOUND }),
        ("mute", Script { turn: "exit 1", ..SOUND }),
        ("odd", illegal),
        ("ana", SOUND),
    ]);
    let book = contest(&folder, &league(""));
    for name in ["dead", "mute", "odd"] {
        let told = ["status", "wins", "draws", "score", "place"].map(|column| &*book[name][column]);
        assert_eq!(told, ["failed", "0", "0", "0", ""], "{name}");
    }
    assert!(feedback(&folder, &book["odd"]).contains("Fix: Play one of the turn's `legal` moves"));
}

#[test]
fn a_removed_entry_loses_its_feedback_and_its_rank() {
    let folder =
        class(&[("ana", SOUND), ("crash", Script { start: "exit 1", ..SOUND }), ("gone", SOUND)]);
    assert_eq!(contest(&folder, &league(""))["crash"]["rank"], "3");
    folder.write("out/feedback/my notes.txt", "Ask Ana.");
    fs::remove_dir_all(folder.path("class/gone")).unwrap();
    let book = contest(&folder, &league(""));
    assert!(
        book["crash"]["rank"] == "2" && feedback(&folder, &book["ana"]).contains("rank 1 of 2")
    );
    let kept = ["gone.txt", "gone.html", "my notes.txt"]
        .map(|it| folder.path(&format!("out/feedback/{it}")).exists());
    assert_eq!(kept, [false, false, true]);
    assert!(!folder.run("run t.toml --out out --redo-changed").ok().stdout.contains("gone"));
}

#[test]
fn a_knockouts_gradebook_follows_the_placings() {
    let last = || Script { turn: LAST_MOVE, ..SOUND };
    let folder = class(&[("a", SOUND), ("b", last()), ("c", SOUND), ("d", last()), ("e", SOUND)]);
    let book = contest(&folder, &league("format = 'knockout'\ngrades = [{ points = 1, top = 1 }]"));
    let manifest: Value = serde_json::from_str(&folder.read("out/league.json")).unwrap();
    for placing in manifest["placings"][0].as_array().unwrap() {
        let (row, place) = (&book[placing["name"].as_str().unwrap()], placing["place"].to_string());
        assert_eq!(
            (&row["rank"], &row["place"], row["grade"] == "1"),
            (&place, &place, place == "1")
        );
    }
}

#[test]
fn bad_rules_and_an_empty_field_are_refused_with_their_cause() {
    let folder = class(&[("ana", SOUND)]);
    for (more, cause) in [
        ("grades = [{ points = 1 }]", "needs one goal"),
        ("grades = [{ points = 1, top = 1, max_forfeits = 0 }]", "needs one goal"),
        ("grades = [{ points = nan, top = 1 }]", "`points` is a number above 0"),
        ("grades = [{ points = 1, against = 'randon', score = 0.5 }]", "did you mean `random`"),
        ("grades = [{ points = 1, against = 'ana', score = 0.5 }]", "no [[bots]] table"),
        ("grades = [{ points = 1, against = 'random', score = 60 }]", "such as 0.6"),
        ("grades = [{ points = 1, top = 1, game = 'abyss' }]", "no game of this file"),
        ("graded_deals = 5", "this needs [[grades]]"),
        ("environment = '.'", "holds the tournament file"),
    ] {
        folder.write("t.toml", league(&format!("{YARDSTICKS}\n{more}")));
        folder.run("run t.toml").refused(cause);
    }
    folder.write("class/ana/bot.toml", "");
    folder.write(
        "t.toml",
        league(&format!("{YARDSTICKS}\nformat = 'gauntlet'\nchallengers = ['ana']")),
    );
    folder.run("run t.toml").refused("every entry is set aside");
}

#[test]
#[ignore = "needs LibreOffice"]
fn the_workbook_keeps_ids_names_and_numbers_in_a_german_spreadsheet() {
    let folder = class(&[("José", SOUND), ("=1+1 <&_x0041_", Script { turn: LAST_MOVE, ..SOUND })]);
    folder.write("roster.csv", "id,name\n0012345,José\n");
    let book = contest(&folder, &league(&format!("roster = 'roster.csv'\n{YARDSTICKS}")));
    // These options ask for UTF-8 with `;`, and for quotes around text alone.
    let mut office = Command::new("soffice");
    office.args([
        "--headless",
        "--convert-to",
        "csv:Text - txt - csv (StarCalc):59,34,76,1,,1031,true",
        "out/gradebook.xlsx",
    ]);
    office.current_dir(folder.path("")).env("HOME", folder.path("")).env("LC_ALL", "de_DE.UTF-8");
    assert!(office.output().unwrap().status.success());
    let (text, elo) = (folder.read("gradebook.csv"), book["José"]["elo"].replace('.', ","));
    assert!(text.contains(r#";"0012345";"José";"#) && text.contains(&format!(";{elo};")), "{text}");
    assert!(text.contains("\n\"=1+1 <&_x0041_\";"), "{text}");
}

#[test]
fn extra_deals_part_no_twins_and_outlast_a_merge_and_a_renaming() {
    let folder = class(&[("ana", SOUND)]);
    let rules = "graded_deals = 2\ngrades = [{ points = 1, against = 'random', score = 0.5 }, { points = 1, top = 1 }]
        [[bots]]\ncommand = 'builtin:random'\n";
    folder.write("t.toml", league(rules));
    folder.run("run t.toml --shard 1/1 --out shard").ok();
    for command in
        ["merge shard --out out", "run t.toml --out out --more-deals 9", "merge shard --out out"]
    {
        folder.run(command).ok();
    }
    assert!(folder.read("out/feedback/ana.txt").contains("in 22 matches"));
    folder.write("class/twin/bot.sh", SOUND.text());
    folder.run("rename t.toml random chance").ok();
    folder.run("run t.toml --out out").ok();
    assert!(gradebook(&folder, "name").values().all(|row| row["place"] == "1"));
}

#[test]
fn extra_deals_change_no_seed() {
    let folder = class(&[("ana", SOUND)]);
    let rules = "graded_deals = 2\ngrades = [{ points = 1, against = 'random', score = 0.5 }]";
    contest(&folder, &league(&format!("{rules}\nbots = [{{ command = 'builtin:random' }}]")));
    folder.run("run t.toml --out out --more-deals 9").ok();
    for twin in ["ben", "cy"] {
        folder.write(&format!("class/{twin}/bot.sh"), SOUND.text());
    }
    folder.run("run t.toml --out out").ok();
    folder.write("final.toml", league("format = 'knockout'\nseeding = 'out'\ntop = 2"));
    assert_eq!(seeds(&folder), ["ana", "ben"]);
    folder.run("run final.toml --dry-run").ok().says("cy is level with ben");
}

#[test]
fn a_run_that_is_killed_leaves_no_outdated_grade_to_import() {
    let folder = class(&[("ana", Script { turn: "exit 3", ..SOUND }), ("ben", SOUND)]);
    let book = contest(&folder, &league("grades = [{ points = 1, max_forfeits = 0 }]"));
    assert_eq!(book["ana"]["grade"], "0");
    let mark = folder.path("playing");
    let waits = format!("touch '{}'; sleep 600", mark.display());
    folder.write("class/ana/bot.sh", Script { turn: &waits, ..SOUND }.text());
    let run = folder.spawn("run t.toml --out out --redo-changed");
    until(|| mark.exists());
    run.signal(Signal::KILL);
    assert_eq!(gradebook(&folder, "name")["ana"]["grade"], "");
}
