//! Tests `report`, the site that `run` writes, and `replay --html`.

mod browser;
mod live;

use std::fs;

use serde_json::{Value, json};

use crate::support::{Folder, Ran};

const MARKUP: &str = "</script><img src=x onerror=alert(1)><b>'\"&";

/// This bot plays the first legal move, and sends its argument as `info`.
const CHATTY: &str = r#"
while read -r line; do
    case $line in
    '{"type":"start"'*) echo '{"ready":true}' ;;
    '{"type":"turn"'*)
        move=${line#*'"legal":["'}
        printf '{"move":"%s","info":%s}\n' "${move%%'"'*}" "$1" ;;
    esac
done"#;

/// This bot prints a secret to stderr, and sends HTML as its move.
const CHEAT: &str = r#"
while read -r line; do
    case $line in
    '{"type":"start"'*) echo 'my private thought' >&2; echo '{"ready":true}' ;;
    '{"type":"turn"'*) echo '{"move":"<b>x</b>"}' ;;
    esac
done"#;

const SEED: &str = "5eed5eed5eed5eed5eed5eed5eed5eed";

/// Plays twelve matches of Musketeers among three bots into the folder `out`.
fn league() -> Folder {
    let folder = Folder::new();
    folder.write("chatty.sh", CHATTY);
    folder.write("private-path/cheat.sh", CHEAT);
    let (name, info) = (json!(MARKUP), json!(json!(MARKUP).to_string()));
    let file = format!(
        r#"seed = "{SEED}"
        rounds = 2
        move_time = "10s"
        games = [{{ game = "musketeers" }}]
        bots = [
            {{ name = {name}, command = ["sh", "chatty.sh", {info}] }},
            {{ name = "../random", command = "builtin:random" }},
            {{ name = "cheat", command = "sh private-path/cheat.sh" }},
        ]"#
    );
    folder.write("league.toml", file);
    folder.run("run league.toml --out out --jobs 1").ok();
    folder
}

fn write_log(folder: &Folder, name: &str, lines: impl IntoIterator<Item = Value>) {
    folder.write(name, String::from_iter(lines.into_iter().map(|line| format!("{line}\n"))));
}

/// Returns the contents of the files in a folder.
fn files(folder: &Folder, name: &str) -> Vec<String> {
    let paths = fs::read_dir(folder.path(name)).unwrap().map(|file| file.unwrap().path());
    paths.filter(|path| path.is_file()).map(|path| fs::read_to_string(path).unwrap()).collect()
}

fn whole_site(folder: &Folder) -> String {
    ["", "bots", "replays", "matches"]
        .map(|part| files(folder, &format!("out/report/{part}")).concat())
        .concat()
}

fn held_replay(page: &str) -> Value {
    let (_, json) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(json.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn run_writes_a_site_in_which_names_stay_text() {
    let folder = league();
    assert!(folder.read("out/report/index.html").contains("Every match has a replay."));
    assert_eq!(files(&folder, "out/report/replays").len(), 12);
    let bots = files(&folder, "out/report/bots");
    assert_eq!(bots.len(), 3);
    for page in bots.iter().chain([&folder.read("out/report/index.html")]) {
        assert!(
            page.contains("onerror=alert(1)") && !page.contains("<img") && !page.contains("<b>")
        );
    }
}

#[test]
fn keeps_seeds_commands_and_debug_output_private() {
    let folder = league();
    let mut log = folder.lines("out/matches.jsonl");
    for forfeit in log.iter_mut().flat_map(|line| line["forfeits"].as_array_mut().unwrap()) {
        forfeit["detail"] = json!("the cause\na quoted trace");
    }
    write_log(&folder, "out/matches.jsonl", log.clone());
    let private = ["my private thought", "private-path", "a quoted trace"];

    folder.run("report out --debug").ok();
    let site = whole_site(&folder);
    assert_eq!(private.map(|text| site.contains(text)), [true; 3]);
    assert!(!site.contains(SEED) && !site.contains(log[0]["seed"].as_str().unwrap()));

    folder.run("report out").ok();
    let site = whole_site(&folder);
    assert_eq!(private.map(|text| site.contains(text)), [false; 3]);
    assert!(site.contains("the cause"));
}

#[test]
fn spends_the_budget_on_pairings_then_forfeits_then_upsets() {
    let folder = Folder::new();
    folder.run("play musketeers builtin:random builtin:random --seed 1 --log one.jsonl").ok();
    let played = folder.lines("one.jsonl").remove(0);
    let line = |id: String, bots: [&str; 2], forfeits: Value| {
        let mut line = played.clone();
        let fields =
            json!({ "id": id, "deal": id, "bots": bots, "ranks": [1, 2], "forfeits": forfeits });
        line.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        line
    };
    let mut log = vec![line("pairing".into(), ["ana", "ben"], json!([]))];
    // For a loss to be an upset, ana must win from both seats.
    for round in 0..20 {
        for (bots, ranks) in [(["ana", "ben"], [1, 2]), (["ben", "ana"], [2, 1])] {
            let mut win = line(format!("win{round}{}", bots[0]), bots, json!([]));
            win["ranks"] = json!(ranks);
            log.push(win);
        }
    }
    log.push(line("upset".into(), ["ben", "ana"], json!([])));
    log.push(line("forfeit".into(), ["ana", "ben"], json!([{ "seat": 1, "kind": "crash" }])));
    log.push(line("newcomer".into(), ["ana", "cy"], json!([])));
    write_log(&folder, "out/matches.jsonl", log);

    folder.run("report out").ok();
    let all = files(&folder, "out/report/replays");
    let order = ["pairing", "newcomer", "forfeit", "upset"];
    let mut chosen = Vec::from_iter(order.map(|id| {
        all.iter().find(|replay| replay.contains(&format!("Match {id} "))).unwrap().clone()
    }));
    while chosen.len() >= 2 {
        let budget = chosen.concat().len();
        folder.run(&format!("report out --replay-budget {budget}")).ok();
        let embedded = files(&folder, "out/report/replays");
        assert!(embedded.len() == chosen.len() && chosen.iter().all(|one| embedded.contains(one)));
        chosen.pop();
    }
    assert!(folder.read("out/report/index.html").contains("2 matches have a replay"));
}

#[test]
fn the_choice_of_replays_ends_at_the_fourth_that_is_too_large() {
    let folder = Folder::new();
    for game in ["evasion", "musketeers"] {
        folder.run(&format!("play {game} builtin:random builtin:random --seed 1 --log two")).ok();
    }
    let [large, small] = folder.lines("two").try_into().unwrap();
    let log = [&large, &small, &large, &large, &large, &small, &large, &small];
    let numbered = log.into_iter().zip(0..).map(|(line, number)| {
        let (mut line, id) = (line.clone(), json!(format!("m{number}")));
        (line["id"], line["deal"]) = (id.clone(), id);
        line
    });
    write_log(&folder, "out/matches.jsonl", numbered);
    for cores in ["1", "4"] {
        let mut report = folder.command("report out --replay-budget 50KB");
        Ran::from(report.env("SLURM_CPUS_PER_TASK", cores).output().unwrap()).ok();
        let replays = files(&folder, "out/report/replays").concat();
        let chosen = (0..8).filter(|number| replays.contains(&format!("Match m{number} ")));
        assert_eq!(Vec::from_iter(chosen), [0, 1, 5]);
        assert!(replays.len() < 40_000, "the last match would fit");
    }
}

#[test]
fn rates_a_foreign_log_and_removes_only_its_own_stale_files() {
    let folder = Folder::new();
    let line = |bots| json!({ "game": "chess", "bots": bots, "ranks": [1, 2] });
    write_log(&folder, "out/matches.jsonl", [line(["ana", "ben"]), line(["Ana", "cy"])]);
    folder.run("report out").ok().prints("out/report/index.html");
    assert_eq!(files(&folder, "out/report/bots").len(), 4);
    assert!(folder.read("out/ratings.md").contains("cy"));

    folder.write("out/report/CNAME", "mine");
    folder.write("out/report/bots/about.html", "mine");
    write_log(&folder, "out/matches.jsonl", [line(["ana", "ben"])]);
    assert_eq!(folder.run("report out").ok().stderr, "");
    assert_eq!(files(&folder, "out/report/bots").len(), 3);
    assert_eq!(
        folder.read("out/report/CNAME") + &folder.read("out/report/bots/about.html"),
        "minemine"
    );
    assert!(!folder.read("out/ratings.md").contains("cy"));
}

#[test]
fn survives_a_match_that_does_not_replay() {
    let folder = league();
    let mut log = folder.lines("out/matches.jsonl");
    log[4]["moves"] = json!(["a1-a1"]);
    write_log(&folder, "out/matches.jsonl", log);
    folder.run("report out").ok().says("line 5").says("`a1-a1`");
    assert_eq!(files(&folder, "out/report/replays").len(), 11);
}

#[test]
fn a_large_field_gets_small_pages() {
    let folder = Folder::new();
    let pairs = (0..210).flat_map(|a| (0..a).map(move |b| [format!("b{b}"), format!("b{a}")]));
    write_log(
        &folder,
        "out/matches.jsonl",
        pairs.map(|bots| json!({ "game": "go", "bots": bots, "ranks": [1, 2] })),
    );
    folder.run("report out").ok();
    let page = folder.read("out/report/index.html");
    assert!(page.contains("the first 50 bots of 210"));
    assert_eq!(page.matches("class=\"heat-").count(), 50 * 49);
    for page in files(&folder, "out/report/bots") {
        assert!((10..=20).contains(&page.matches("opponent=").count()));
    }
}

#[test]
fn caps_the_list_and_says_so() {
    let folder = Folder::new();
    let line = "{\"game\":\"go\",\"bots\":[\"a\",\"b\"],\"ranks\":[1,2]}\n";
    folder.write("out/matches.jsonl", line.repeat(100_001));
    folder.run("report out").ok();
    assert!(
        folder
            .read("out/report/index.html")
            .contains("Of 100,001 matches, the list holds the first 100,000")
    );
    assert_eq!(files(&folder, "out/report/matches").concat().matches("\n[").count(), 100_000);
}

#[test]
fn names_what_is_wrong_with_its_input() {
    let folder = Folder::new();
    folder.run("report nowhere").refused("nowhere");
    folder.write("out/matches.jsonl", "");
    folder.run("report out/matches.jsonl").refused("give the folder");
    folder.run("report out --replay-budget lots").refused("--replay-budget");
    folder.run("report out").ok();
    folder.write("out/matches.jsonl", "{}\n");
    folder.run("report out").refused("line 1");
    assert!(folder.read("out/report/index.html").contains("No match has been played yet."));
}

#[test]
fn one_seats_page_holds_only_what_that_seat_knew() {
    let folder = Folder::new();
    folder.write("chatty.sh", CHATTY);
    folder
        .run("play evasion 'sh chatty.sh 100' 'sh chatty.sh 101' --move-time 10s --log m.jsonl")
        .ok();
    folder.run("replay m.jsonl --html other.jsonl").refused("named like a log");
    folder.run("replay m.jsonl --html all.html").ok();
    folder.run("replay m.jsonl --as 1 --html one.html").ok();
    let (all, one) = (held_replay(&folder.read("all.html")), held_replay(&folder.read("one.html")));
    assert!(all["frames"].to_string().contains("hands") && !one.to_string().contains("hands"));
    assert_eq!(one["frames"][0][0]["hand"], all["frames"][0][0]["hands"][1]);
    let info = one["info"].as_object().unwrap();
    assert!(!info.is_empty() && info.values().all(|said| said == "101"));
    assert!(
        !folder.read("one.html").contains(folder.lines("m.jsonl")[0]["seed"].as_str().unwrap())
    );
}
