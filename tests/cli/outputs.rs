//! Nothing that is stored is lost or overwritten, and a closed pipe does not change an exit code.

use std::{
    fs::{self, File},
    io,
    os::unix::fs::symlink,
};

use crate::{
    scripted::*,
    support::{Folder, Ran},
};

const PLAY: &str = "play bloc builtin:random builtin:random";

#[test]
fn a_closed_stdout_leaves_the_exit_code_as_it_is() {
    let folder = Folder::new();
    folder.league("", MUSKETEERS, &["a", "b"]);
    let with_closed_stdout = |arguments: &str| {
        let (_, writer) = io::pipe().unwrap();
        Ran::from(folder.command(arguments).stdout(writer).output().unwrap())
    };
    with_closed_stdout("run t.toml").ok();
    for command in ["verify", "ratings", "replay", "export --format csv"] {
        with_closed_stdout(&format!("{command} results/t")).ok();
    }
    folder.write(LOG, folder.read(LOG).lines().next().unwrap());
    with_closed_stdout("verify results/t").exits(1);
    with_closed_stdout("check true --game bloc").exits(1);
    with_closed_stdout("sprt musketeers builtin:random builtin:greedy --elo1 90 --seed 1").exits(1);
}

#[test]
fn no_output_lands_on_an_input() {
    let folder = Folder::new();
    folder.run(&format!("{PLAY} --log m.jsonl")).ok();
    let bot = folder.bot("bot", Script { first: ". ./core.sh", ..PLAIN });
    folder.write("core.sh", "");
    folder.run(&format!("replay m.jsonl --as 0 --bot {bot} --messages core.sh")).refused("core.sh");
    folder.write("rows.json", "4\n");
    folder.write("settings.json", "{\"rows\": 4}\n");
    let stored = || ["m.jsonl", "bot.sh", "rows.json", "settings.json"].map(|it| folder.read(it));
    let before = stored();

    symlink("m.jsonl", folder.path("soft")).unwrap();
    fs::hard_link(folder.path("m.jsonl"), folder.path("hard")).unwrap();
    for name in ["m.jsonl", "./m.jsonl", "soft", "hard", "new/../m.jsonl"] {
        folder.run(&format!("replay m.jsonl --as 0 --messages {name}")).refused("would destroy");
        folder.run(&format!("replay m.jsonl --html {name}")).refused("would destroy");
    }
    folder.run(&format!("replay m.jsonl --as 0 --bot {bot} --messages bot.sh")).refused("bot.sh");
    for name in ["bot.sh", "rows.json", "settings.json"] {
        folder.run(&format!("{PLAY} --set rows=@rows.json --log {name}")).refused("a match log");
    }
    for command in ["ratings", "verify", "replay", "export --format csv"] {
        let log = File::options().append(true).open(folder.path("m.jsonl")).unwrap();
        let output = folder.command(&format!("{command} m.jsonl")).stdout(log).output().unwrap();
        Ran::from(output).refused("this same file");
    }
    assert_eq!(stored(), before);
}

#[test]
fn an_output_may_go_into_a_new_folder() {
    let folder = Folder::new();
    folder.run(&format!("{PLAY} --log a/b/m.jsonl")).ok();
    folder.run("replay a/b/m.jsonl --html c/m.html").ok();
    folder.run("replay a/b/m.jsonl --as 0 --messages d/in.jsonl").ok();
    assert!(folder.read("c/m.html").contains("<html"));
    assert_eq!(folder.lines("d/in.jsonl")[0]["type"], "start");
}

/// Plays a league of six matches, in whose third a bot runs the shell code `meddling` once.
fn league_with_meddling(meddling: &str) -> (Folder, Ran) {
    let folder = Folder::new();
    // The log holds back a line that comes within 2 ms of the last, so no match may be that quick.
    let once = format!("sleep 0.01; if [ $matches = 3 ] && mkdir done; then {meddling}; fi; ready");
    folder.bot("ana", on_start(&once));
    folder.league("rounds = 3", MUSKETEERS, &["ana", "ben"]);
    let ran = folder.run("run t.toml --jobs 1");
    (folder, ran)
}

#[test]
fn a_run_stops_when_its_log_is_replaced_or_rewritten_and_then_resumes() {
    let replace = format!("cp {LOG} copy; mv copy {LOG}");
    let rewrite = format!("head -n 1 {LOG} >copy; cat copy >{LOG}");
    for (meddling, lines_left) in [(replace, 2), (rewrite, 1), (format!("rm {LOG}"), 0)] {
        let (folder, ran) = league_with_meddling(&meddling);
        ran.refused("changed, replaced or removed results/t/matches.jsonl");
        assert_eq!(folder.logged(), lines_left);
        assert!(!folder.path("results/t/ratings.md").exists());
        folder.run("run t.toml").ok();
        folder.run("verify results/t").ok().prints("6 matches");
    }
}

#[test]
fn a_run_writes_nothing_more_once_it_has_lost_its_folder() {
    let (folder, ran) = league_with_meddling("mv results/t moved");
    ran.refused("nothing more is written");
    assert!(!folder.path("results/t").exists());
    assert_eq!(folder.lines("moved/matches.jsonl").len(), 2);

    let (folder, ran) = league_with_meddling("rm results/t/.lock");
    ran.refused(".lock");
    assert!(!folder.path("results/t/ratings.md").exists());
}

#[test]
fn a_forecast_of_thousands_of_years_is_not_capped() {
    let folder = Folder::new();
    folder.league("rounds = 4294967295", MUSKETEERS, &["a", "b"]);
    let forecast = folder.run("run t.toml --dry-run --jobs 1").ok().stdout;
    let years = forecast.split("About ").nth(1).unwrap().split(" years").next().unwrap();
    // These are 8.6 billion matches of 20 to 60 seconds each.
    assert!((5_000..17_000).contains(&years.parse::<u64>().unwrap()), "{forecast}");
}

#[test]
fn an_ambiguous_match_id_is_called_so() {
    let folder = Folder::new();
    folder.league("rounds = 9", MUSKETEERS, &["a", "b"]);
    folder.run("run t.toml").ok();
    // Of 18 ids in hex, at least two begin with the same digit.
    let mut firsts =
        Vec::from_iter(folder.log().iter().map(|it| it["id"].as_str().unwrap()[..1].to_owned()));
    firsts.sort();
    let shared = &firsts.windows(2).find(|pair| pair[0] == pair[1]).unwrap()[0];
    folder.run(&format!("replay results/t --match {shared}")).ok().says("is ambiguous");
    folder.run(&format!("replay results/t --match {shared} --html m.html")).refused("is ambiguous");
}

#[test]
fn entries_called_target_and_venv_play_and_a_real_venv_is_named() {
    let folder = Folder::new();
    folder.bot("class/target/target/bot", PLAIN);
    folder.bot("class/venv/bot", PLAIN);
    folder.league("submissions = 'class'\nsandbox = false", MUSKETEERS, &["ben"]);
    folder.run("run t.toml --dry-run").ok().prints("among 3 bots");
    folder.write("class/venv/pyvenv.cfg", "");
    folder.run("run t.toml --dry-run").ok().prints("among 2 bots").says("venv holds what a tool");
    folder.run("run t.toml --out class").refused("mixed with the entries");
}
