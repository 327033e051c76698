//! These tests cover `run --shard` and `merge`.

mod redo;

use std::{collections::BTreeMap, fs};

use serde_json::{Value, json};

use crate::{
    scripted::until,
    support::{BINARY, Folder, Ran},
};

/// This league has 36 matches of Musketeers in 18 deals, and 18 of Cartagena in 6.
const LEAGUE: &str = r#"
seed = 7
rounds = 6
move_time = "20s"
games = [
    { game = "musketeers", opening_plies = 2 },
    { game = "cartagena", players = 3, options = { max_turns = 6 } },
]
bots = [
    { name = "ana", command = "builtin:random" },
    { name = "ben", command = "builtin:greedy" },
    { name = "cy", command = "builtin:random" },
]
"#;

/// Returns each match by its id, without its times. Panics if a match is logged twice.
pub fn matches(folder: &Folder, dir: &str) -> BTreeMap<String, Value> {
    let mut matches = BTreeMap::new();
    for mut line in folder.lines(&format!("{dir}/matches.jsonl")) {
        let fields = line.as_object_mut().unwrap();
        fields.retain(|key, _| !key.ends_with("_us") && key != "started_at");
        let repeat = matches.insert(line["id"].as_str().unwrap().to_owned(), line);
        assert_eq!(repeat, None);
    }
    matches
}

/// Returns a folder where the shards of `league` have been played into s1, s2 and so on.
fn sharded(league: &str, count: u32) -> Folder {
    let folder = Folder::new();
    folder.write("league.toml", league);
    for number in 1..=count {
        folder.run(&format!("run league.toml --shard {number}/{count} --out s{number}")).ok();
    }
    folder
}

/// Writes a league of two bots. The bot `ana` runs `script` first, and has the extra `keys`.
fn with_script(folder: &Folder, settings: &str, script: &str, keys: &str) {
    folder.write("ana/bot.sh", format!("{script}\nexec '{BINARY}' bot random\n"));
    let league = format!(
        "seed = 7\nrounds = 2\nmove_time = '60s'\nstart_time = '60s'\n{settings}\n\
         [[games]]\ngame = 'bloc'\n[[bots]]\ncommand = 'builtin:random'\n\
         [[bots]]\nname = 'ana'\ndir = 'ana'\ncommand = 'sh bot.sh'\n{keys}"
    );
    folder.write("league.toml", league);
}

#[test]
fn merged_shards_equal_one_machines_league() {
    let folder = sharded(LEAGUE, 3);
    folder.run("run league.toml --out whole").ok();
    let merged = folder.run("merge s3 s1 s2 s1 --out all").ok().prints("ben").says("54 matches");
    assert!(!merged.stderr.contains("shard"), "{}", merged.stderr);
    assert_eq!(matches(&folder, "all"), matches(&folder, "whole"));
    assert_eq!(folder.read("all/league.json"), folder.read("whole/league.json"));
    let elo = |dir: &str| {
        let ratings: Value = serde_json::from_str(&folder.read(dir)).unwrap();
        let bots = ratings["tables"][1]["bots"].as_array().unwrap().iter();
        Vec::from_iter(bots.map(|bot| json!([bot["name"], bot["elo"], bot["error"]])))
    };
    assert_eq!(elo("all/ratings.json"), elo("whole/ratings.json"));
    folder.run("verify all s1 s2 s3").ok();

    for shard in ["s1", "s2", "s3"] {
        let matches = matches(&folder, shard);
        let pairs = matches.values().filter(|line| line["game"] == "musketeers").count();
        assert_eq!((pairs, matches.len()), (12, 18));
        for line in matches.values() {
            let deal = matches.values().filter(|other| other["deal"] == line["deal"]);
            assert_eq!(deal.count(), line["bots"].as_array().unwrap().len());
        }
    }

    // The same matches with other times, in another order, change nothing.
    let log = folder.read("all/matches.jsonl");
    folder.run("merge whole s2 --out all").ok().says("(0 new)");
    folder.run("run league.toml --out all").ok();
    folder.run("merge s2 s3 s1 --out again").ok();
    assert_eq!(folder.read("all/matches.jsonl"), log);
    assert_eq!(folder.read("again/matches.jsonl"), log);
}

#[test]
fn names_missing_and_unfinished_shards() {
    let folder = sharded(LEAGUE, 4);
    let whole = folder.read("s3/matches.jsonl");
    folder.write("s3/matches.jsonl", &whole[..whole.len() - 20]);
    folder
        .run("merge s3 s1 --out all")
        .ok()
        .prints("ben")
        .says("shards 2/4 and 4/4 are missing")
        .says("shard 3/4 is unfinished")
        .says("incomplete league");
    folder.run("verify all").exits(1).prints("missing match");

    // What an earlier merge brought stays, and is not missed.
    let ran = folder.run("merge s2 --out all").ok().says("shards 3/4 and 4/4 are missing");
    assert!(!ran.stderr.contains("1/4"), "{}", ran.stderr);
    let before = folder.read("all/matches.jsonl");
    folder.run("run league.toml --out all").ok();
    assert!(folder.read("all/matches.jsonl").starts_with(&before));
    folder.run("verify all").ok().prints("54 matches");

    folder.run("run league.toml --shard 3/4 --out s3").ok().says("resuming");
    assert_eq!(folder.lines("s3/matches.jsonl").len(), whole.lines().count());
}

#[test]
fn refuses_shards_of_another_tournament() {
    let folder = sharded(LEAGUE, 2);
    folder.run("merge s1 s2 --out all").ok();
    let log = folder.read("all/matches.jsonl");
    let changes = [
        ("seed = 7", "seed = 8", "another seed"),
        ("20s", "21s", "another clock"),
        ("opening_plies = 2", "opening_plies = 3", "opening_plies = "),
        ("\"cy\"", "\"di\"", "the bot `"),
        ("builtin:greedy", "builtin:random", "another build of `ben`"),
    ];
    for (index, (old, new, cause)) in changes.into_iter().enumerate() {
        folder.write("other.toml", LEAGUE.replace(old, new));
        folder.run(&format!("run other.toml --shard 2/20 --out o{index}")).ok();
        folder.run(&format!("merge s1 o{index} --out mixed")).refused(cause);
        folder.run(&format!("merge o{index} --out all")).refused(cause).says("another --out");
    }
    assert!(!folder.path("mixed").exists());
    assert_eq!(folder.read("all/matches.jsonl"), log);
}

#[test]
fn a_damaged_shard_leaves_the_merged_folder_alone() {
    let folder = sharded(LEAGUE, 2);
    folder.run("merge s1 --out all").ok();
    let log = folder.read("all/matches.jsonl");
    folder.write("s2/matches.jsonl", folder.read("s2/matches.jsonl") + "nonsense\n");
    folder.run("merge s2 --out all").refused("matches.jsonl, line 28");
    folder.run("merge s1 nowhere --out all").refused("nowhere is not a folder");
    folder.run("merge . --out all").refused("no league.json");
    assert_eq!(folder.read("all/matches.jsonl"), log);
}

#[test]
fn a_merge_writes_to_none_of_its_inputs() {
    let folder = sharded(LEAGUE, 2);
    folder.run("merge s1 --out all").ok();
    folder.run("run league.toml --shard 99/99 --out empty").ok();
    std::os::unix::fs::symlink("s1", folder.path("link")).unwrap();
    let stored = || {
        let files = ["league.json", "matches.jsonl"];
        ["s1", "all", "empty"].map(|dir| files.map(|file| folder.read(&format!("{dir}/{file}"))))
    };
    let before = stored();
    for arguments in ["s1 s2 --out s1", "s1 s2 --out link", "empty s2 --out empty"] {
        folder.run(&format!("merge {arguments}")).refused("is a shard");
    }
    folder.run("merge s2 --out s1").refused("s1 is a shard");
    folder.run("merge s2 --out empty").refused("empty is a shard");
    let log = fs::File::options().append(true).open(folder.path("s1/matches.jsonl")).unwrap();
    Ran::from(folder.command("merge s1 s2 --out all").stdout(log).output().unwrap())
        .refused("this same file");
    assert_eq!(stored(), before);

    // A pattern such as `league*` names the merged folder too, which only gains matches.
    assert!(folder.read("all/ratings.md").contains("incomplete"));
    folder.run("ratings all").ok().prints("incomplete");
    folder.run("report all").ok();
    assert!(folder.read("all/report/index.html").contains("incomplete"));
    folder.run("merge all s2 --out ./all").ok();
    folder.run("verify all").ok();
    assert!(!folder.read("all/ratings.md").contains("incomplete"));
}

#[test]
fn a_merge_gives_up_on_a_folder_that_stays_in_use() {
    let folder = sharded(LEAGUE, 1);
    let lock = fs::File::open(folder.write("all/.lock", "")).unwrap();
    lock.lock().unwrap();
    folder.run("merge s1 --out all").refused("another run is using all");
    folder.run("merge s1 --out all --wait 100ms").refused("another run is using all");
}

#[test]
fn the_merged_league_grows_and_never_shrinks() {
    let folder = sharded(LEAGUE, 2);
    folder.run("merge s1 s2 --out all").ok();
    folder.write("league.toml", LEAGUE.replace("rounds = 6", "rounds = 7"));
    folder.run("run league.toml --shard 1/2 --out s1").ok();
    folder.run("merge s1 s2 --out all").refused("s1 was played with more rounds");
    folder.run("run league.toml --shard 2/2 --out s2").ok();
    folder.run("merge s1 s2 --out all").ok().says("63 matches (9 new)");

    folder.write("league.toml", LEAGUE.replace("rounds = 6", "rounds = 8"));
    folder.run("run league.toml --out all").ok();
    let manifest = folder.read("all/league.json");
    folder.run("merge s1 s2 --out all").ok().says("72 matches (0 new)");
    assert_eq!(folder.read("all/league.json"), manifest);
}

#[test]
fn shards_may_outnumber_the_deals_and_keep_their_debug_output() {
    let folder = Folder::new();
    with_script(&folder, "restart = true", "echo thinking >&2", "");
    for number in 1..=3 {
        folder.run(&format!("run league.toml --shard {number}/3")).ok();
    }
    let shards = (1..=3).map(|number| format!("results/league-shard-{number}-of-3 "));
    folder.run(&format!("merge {} --out all", String::from_iter(shards))).ok();
    folder.run("verify all").ok().prints("4 matches");
    for (id, line) in matches(&folder, "all") {
        let seat = usize::from(line["bots"][1] == "ana");
        assert_eq!(folder.read(&format!("all/debug/{id}-seat{seat}.txt")), "thinking\n");
    }
}

#[test]
fn shards_that_ran_out_of_time_merge_into_a_sound_league() {
    let folder = Folder::new();
    with_script(&folder, "time_limit = '1s'", "sleep 1", "");
    folder.write("league.toml", folder.read("league.toml").replace("rounds = 2", "rounds = 9"));
    folder.run("run league.toml --shard 1/2 --out s1 --jobs 1").ok();
    folder.run("run league.toml --shard 2/2 --out s2 --jobs 1").ok();
    folder.run("merge s1 s2 --out all").ok().says("shards 1/2 and 2/2 stopped at the time limit");
    folder.run("verify all").ok();
}

#[test]
fn refuses_what_cannot_be_split() {
    let folder = Folder::new();
    folder.write("league.toml", LEAGUE.replace("seed = 7", ""));
    folder.run("run league.toml --shard 1/2").refused("need a seed");
    folder.run("run league.toml --shard 0/2").refused("K from 1 to N");
    folder.run("run league.toml --shard 1/10001").refused("limit of 10000");
    folder.write("swiss.toml", format!("format = 'swiss'{LEAGUE}"));
    folder.run("run swiss.toml --shard 1/2").refused("depends on earlier results");
    folder.run("run swiss.toml --slurm 2").refused("depends on earlier results");
    folder.run("run swiss.toml --out swiss").ok();
    folder.run("merge swiss --out all").refused("cannot be merged");
}

#[test]
fn a_bot_in_play_is_not_built_again() {
    let folder = Folder::new();
    // The first process holds its shard in play until the gate opens.
    let gate = "if mkdir first; then while [ ! -e gate ]; do sleep 0.05; done; fi";
    with_script(&folder, "", gate, "build = 'sh build.sh'");
    folder.write("ana/build.sh", "echo built >> builds");
    let first = folder.spawn("run league.toml --shard 1/2 --out s1");
    until(|| folder.path("ana/first").exists());

    folder.run("run league.toml --shard 2/2 --out s2").ok().says("not built again");
    folder.write("ana/build.sh", "echo changed >> builds");
    folder.run("run league.toml --out other").refused("playing an earlier build");
    folder.write("ana/gate", "");
    first.wait().ok();
    folder.run("merge s1 s2 --out all").ok();

    // A lock that lasts only a moment longer than its run is waited for.
    let mut files = fs::read_dir(folder.path("ana")).unwrap().map(|file| file.unwrap().path());
    let lock = files.find(|path| path.to_string_lossy().contains(".palestra-build-"));
    let lock = fs::File::open(lock.unwrap()).unwrap();
    lock.lock_shared().unwrap();
    let other = folder.spawn("run league.toml --out other");
    std::thread::sleep(std::time::Duration::from_millis(200));
    lock.unlock().unwrap();
    other.wait().ok();
    assert_eq!(fs::read_to_string(folder.path("ana/builds")).unwrap(), "built\nchanged\n");
}

#[test]
#[ignore = "needs Landlock"]
fn a_sandboxed_bot_cannot_read_another_shards_seed() {
    let folder = Folder::new();
    let script = "cat ../s1/league.json ../note >&2";
    with_script(&folder, "sandbox = true", script, &format!("read = ['..', '{BINARY}']"));
    folder.write("note", "in the open");
    folder.run("run league.toml --shard 1/2 --out s1").ok();
    folder.run("run league.toml --shard 2/2 --out s2").ok();
    let debug = fs::read_dir(folder.path("s2/debug")).unwrap().next().unwrap().unwrap();
    let debug = fs::read_to_string(debug.path()).unwrap();
    assert!(debug.contains("in the open") && !debug.contains("seed"), "{debug}");
}
