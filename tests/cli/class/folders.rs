//! These tests cover a class whose entries lie in one folder each.

use std::{fs, os::unix::fs::symlink, process::Command};

use super::{OPEN_LEAGUE, assert_played_cleanly, contest, feedback};
use crate::{
    check::{SOUND, Script},
    support::{BINARY, Folder, Ran, source},
};

#[test]
fn a_results_folder_among_the_submissions_is_no_entry() {
    let folder = Folder::new();
    for name in ["ana", "ben"] {
        folder.write(&format!("class/{name}/bot.sh"), SOUND.text());
    }
    folder.write("t.toml", "submissions = 'class'\nsandbox = false\ngames = [{ game = 'bloc' }]");
    for _ in 0..2 {
        folder.run("run t.toml --out class/out").ok();
    }
    assert_eq!(folder.read("class/out/gradebook.csv").lines().count(), 3);
}

#[test]
fn entries_are_found_however_they_are_handed_in() {
    let folder = Folder::new();
    let (bot, junk) = (&*SOUND.text(), "exit 1");
    let files = [
        ("plain/bot.sh", bot),
        ("deep/final (2)/src/bot.sh", bot),
        ("deep/__MACOSX/bot.sh", junk),
        ("deep/final (2)/src/._bot.sh", junk),
        ("deep/helper.sh", junk),
        ("Odd Case/BOT.SH", bot),
        ("José Núñez/main.sh", bot),
        ("José Núñez/old/bot.sh", junk),
        ("only source/my bot.sh", bot),
        ("only source/report.pdf", junk),
        ("windows/bot.sh", &bot.replace('\n', "\r\n")),
        ("recipe/Bot.toml", "\u{feff}command = 'sh made.sh'\r\nbuild = ['cp', 'x', 'made.sh']\r\n"),
        ("recipe/x", bot),
        ("recipe/bot.sh", junk),
        ("random/bot.sh", bot),
        ("plain.zip", junk),
        ("roster.xlsx", junk),
        ("__MACOSX/plain/bot.sh", junk),
        (".git/bot.sh", junk),
    ];
    for (path, text) in files {
        folder.write(&format!("class/{path}"), text);
    }
    let rows = contest(&folder, OPEN_LEAGUE);
    let names =
        ["José Núñez", "Odd Case", "deep", "only source", "plain", "random#2", "recipe", "windows"];
    assert_eq!(Vec::from_iter(rows.keys()), names);
    rows.values().for_each(assert_played_cleanly);
    assert!(rows.values().all(|row| row["matches"] == "16" && !row["rank"].is_empty()));
    assert!(!folder.path("class/recipe/made.sh").exists());
}

#[test]
fn broken_entries_are_set_aside_with_their_reasons() {
    let folder = Folder::new();
    let sound = folder.write("class/sound/bot.sh", SOUND.text());
    let cases = [
        ("two/bot.sh", "", "more than one file could be its bot: bot.py, bot.sh"),
        ("versions/v1/bot.sh", "", "v1/bot.sh, v2/bot.sh"),
        ("notepad/bot.py.txt", "", "only bot.py.txt; name the bot's file"),
        ("zipped/bot.zip", "", "cannot unpack bot.zip"),
        ("rare/bot.rar", "", "hand in a .zip or a .tar.gz"),
        ("loose.py", "", "folder of its own"),
        ("greedy/bot.toml", "command = 'sh x'\nmemory = '9GiB'", "line 2: unknown key `memory`"),
        ("nosy/bot.toml", "command = 'sh x'\nread = ['/']", "unknown key `read`"),
        ("lazy/bot.toml", "command = 'builtin:greedy'", "cannot be a built-in bot"),
        ("typo/bot.toml", "command = sh bot.sh", "bot.toml, line 1"),
        ("exotic/bot.toml", "command = 'no-such-language x'", "cannot find `no-such-language`"),
        ("unbuilt/bot.toml", "command = './x'\nbuild = \"sh -c 'echo oops; exit 4'\"", "code 4"),
        ("linked/notes.txt", "", "bot.sh is a link"),
    ];
    for (path, text, _) in cases {
        folder.write(&format!("class/{path}"), text);
    }
    folder.write("class/two/bot.py", "main()");
    folder.write("class/versions/v2/bot.sh", "");
    fs::create_dir(folder.path("class/empty")).unwrap();
    symlink(&sound, folder.path("class/linked/bot.sh")).unwrap();
    symlink("sound", folder.path("class/alias")).unwrap();

    let rows = contest(&folder, OPEN_LEAGUE);
    assert_eq!(rows.len(), cases.len() + 3);
    assert_played_cleanly(&rows["sound"]);
    let more = [("empty", "", "its folder is empty"), ("alias", "", "it is a link")];
    for (path, _, reason) in cases.into_iter().chain(more) {
        let row = &rows[path.split('/').next().unwrap()];
        assert_eq!((&*row["status"], &*row["matches"], &*row["elo"]), ("set aside", "0", ""));
        assert!(row["problem"].contains(reason), "{row:?}");
        assert!(feedback(&folder, row).contains(reason), "{row:?}");
    }
    assert!(feedback(&folder, &rows["unbuilt"]).contains("\n    oops"));
}

#[test]
fn feedback_holds_only_an_entrys_own_faults_and_output() {
    let folder = Folder::new();
    let flood = "yes chatter | head -n 20000 >&2; printf 'alpha \\033[2J secret' >&2; exit 9";
    folder.write("class/alpha/bot.sh", Script { turn: flood, ..SOUND }.text());
    let talk = format!("echo beta secret >&2; {}", SOUND.start);
    folder.write("class/beta/bot.sh", Script { start: &talk, ..SOUND }.text());
    let rows = contest(&folder, OPEN_LEAGUE);

    let (alpha, beta) = (feedback(&folder, &rows["alpha"]), feedback(&folder, &rows["beta"]));
    assert!(alpha.contains("4 forfeits in musketeers by crash"), "{alpha}");
    assert!(alpha.contains("alpha \\u{1b}[2J secret") && !alpha.contains("beta"), "{alpha}");
    assert!(alpha.len() < 8000);
    assert!(beta.contains("No forfeits.") && beta.contains("beta secret"), "{beta}");
    assert!(!beta.contains("alpha"), "{beta}");
    assert!(rows["alpha"]["problem"].starts_with("exited with code 9"));
    assert_eq!((&*rows["alpha"]["forfeits"], &*rows["alpha"]["rank"]), ("4", "3"));
}

#[test]
fn odd_names_stay_text_and_get_files_of_their_own() {
    let folder = Folder::new();
    for name in ["=1+1", "1 1", "<b>Ana", "b ana", "a,\"b\"\nc"] {
        folder.write(&format!("class/{name}/bot.sh"), SOUND.text());
    }
    let rows = contest(&folder, OPEN_LEAGUE);
    assert_eq!(Vec::from_iter(rows.keys()), ["'=1+1", "1 1", "<b>Ana", "a,\"b\"\\nc", "b ana"]);
    for (name, row) in &rows {
        let heading = format!("Feedback for {}\n", name.trim_start_matches('\''));
        assert!(feedback(&folder, row).starts_with(&heading), "{row:?}");
    }
    assert_eq!(rows["b ana"]["feedback"], "feedback/b_ana-2.txt");
}

#[test]
fn a_command_that_the_system_refuses_costs_only_its_entry() {
    let folder = Folder::new();
    folder.write("class/endless/bot.toml", format!("command = 'sh {}'", "x".repeat(1_000_000)));
    folder.write("class/null/bot.toml", r#"command = ["sh", "\u0000"]"#);
    let rows = contest(&folder, OPEN_LEAGUE);
    assert!(["endless", "null"].iter().all(|&name| rows[name]["forfeits"] == "4"), "{rows:?}");
}

#[test]
fn a_mended_entry_joins_on_the_next_run() {
    let folder = Folder::new();
    folder.write("class/early/bot.sh", SOUND.text());
    folder.write("class/late/bot.sh.txt", SOUND.text());
    assert_eq!(contest(&folder, OPEN_LEAGUE)["late"]["status"], "set aside");
    folder.write("class/late/bot.sh", SOUND.text());
    assert_eq!(contest(&folder, OPEN_LEAGUE)["late"]["matches"], "4");
}

#[test]
#[ignore = "needs Python and Landlock"]
fn the_example_class_runs() {
    let folder = Folder::new();
    let file = source("tournaments/class.toml");
    folder.run(&format!("run {} --out out", shell_words::quote(file.to_str().unwrap()))).ok();
    assert_eq!(folder.read("out/gradebook.csv").lines().count(), 5);
    assert!(folder.read("out/feedback/crasher.txt").contains("IndexError"));
}

#[test]
#[ignore = "needs Landlock"]
fn an_entry_cannot_borrow_a_built_in_bot_or_a_classmates() {
    let folder = Folder::new();
    let sound = folder.write("class/sound/bot.sh", SOUND.text());
    folder.write("class/copier/bot.sh", format!(". '{}'", sound.display()));
    folder.write("class/wrapper/bot.sh", "exec palestra bot greedy");
    let installed = folder.write("bin/palestra", "");
    fs::copy(BINARY, &installed).unwrap();
    folder.write("t.toml", OPEN_LEAGUE.replace("sandbox = false", ""));
    let path = format!("{}:/usr/bin:/bin", folder.path("bin").display());
    let mut run = Command::new(installed);
    run.args(["run", "t.toml", "--out", "out"]).current_dir(folder.path("")).env("PATH", path);
    Ran::from(run.output().unwrap()).ok();
    assert!(folder.read("out/feedback/sound.txt").contains("No forfeits."));
    for name in ["copier", "wrapper"] {
        assert!(folder.read(&format!("out/feedback/{name}.txt")).contains("Permission denied"));
    }
}

#[test]
#[ignore = "needs Python, Node, Java, cc, Go, jq and Landlock"]
fn thirty_entries_in_mixed_languages_a_third_of_them_broken() {
    let folder = Folder::new();
    let sample = |path: &str| fs::read_to_string(source(&format!("sample-bots/{path}"))).unwrap();
    let samples = [
        "python/bot.py",
        "javascript/bot.js",
        "java/Bot.java",
        "c/bot.c",
        "go/bot.go",
        "rust/bot.rs",
        "shell/bot.sh",
    ];
    let [python, javascript, java, c, go, rust, _] = samples.map(sample);
    for path in samples {
        let (language, file) = path.split_once('/').unwrap();
        folder.write(&format!("class/{path}"), sample(path));
        let windows = format!("class/{language} on Windows/final (2)/{file}");
        folder.write(&windows, sample(path).replace('\n', "\r\n"));
    }
    let helped = format!("int helper(void);\n{}", c.replace("return 0;", "return helper();"));
    let searcher = sample("python/searcher.py").replace("WIN = 2000,", "WIN = 30,");
    assert!(searcher.contains("QUESTIONS, WIN = 30,"));
    let more = [
        ("Zoë/src/edu/zoe/Bot.java", format!("package edu.zoe; // Zoë's\n{java}")),
        ("Zoë/src/edu/zoe/BotTest.java", "import org.junit.Test;".into()),
        ("split c/main.c", helped),
        ("split c/helper.c", "int helper(void) { return 0; }".into()),
        ("split c/old.c", "int main(void) { return 1; }".into()),
        ("modules/Bot.py", "import brain\nbrain.main()".into()),
        ("modules/brain.py", python.clone()),
        ("cargo/Cargo.toml", "[package]\nname = 'x'\nedition = '2021'".into()),
        ("cargo/src/main.rs", rust.clone()),
        ("cargo/bot.toml", "build = 'cargo build --offline'\ncommand = 'target/debug/x'".into()),
        ("<b>plus/bot.cpp", c.clone()),
        ("searcher/ai.py", searcher),
    ];
    for (path, text) in more {
        folder.write(&format!("class/{path}"), text);
    }
    let broken = [
        ("no flush/bot.py", python.replace(", flush=True", ""), "flush"),
        ("dict/bot.py", python.replace("json.dumps(reply)", "reply"), "Python dict"),
        ("import/bot.py", format!("import no_such_module\n{python}"), "ModuleNotFoundError"),
        (
            "hungry/bot.py",
            python.replace("    legal:", "    _ = b'x' * 2**30\n    legal:"),
            "by memory",
        ),
        ("illegal/bot.js", javascript.replace("choose(message)", "'z9-z9'"), "played `z9-z9`"),
        ("uncompiled/Bot.java", java.replace("flush();", "flush()"), "';' expected"),
        ("segfault/bot.c", c.replace("turn, \"legal\"", "turn, \"Legal\""), "SIGSEGV"),
        ("unused/bot.go", go.replace("\"io\"", "\"io\"\n\"fmt\""), "not used"),
        ("panic/bot.rs", rust.replace("legal.len())]", "1) + 999]"), "index out of bounds"),
        ("zipped/bot.zip", String::new(), "unpack"),
    ];
    for (path, text, _) in &broken {
        folder.write(&format!("class/{path}"), text);
    }

    let league = "submissions = 'class'\nmemory = '256MiB'\nstart_time = '6s'\nmove_time = '10s'
        tables = 60\ngames = [{ game = 'musketeers' }]";
    let mut rows = contest(&folder, league);
    assert_eq!(rows.len(), 30);
    for (path, _, cause) in broken {
        let row = rows.remove(path.split('/').next().unwrap()).unwrap();
        let feedback = feedback(&folder, &row);
        assert!(!row["problem"].is_empty() && feedback.contains(cause), "{feedback}");
    }
    rows.values().for_each(assert_played_cleanly);
}

#[test]
fn a_file_added_above_the_bot_is_a_change_unless_an_older_release_began_the_league() {
    for is_older in [false, true] {
        let folder = Folder::new();
        folder.write("class/ana/src/bot.sh", format!("cat 'data/book' >&2\n{}", SOUND.text()));
        contest(&folder, OPEN_LEAGUE);
        if is_older {
            let mut manifest: serde_json::Value =
                serde_json::from_str(&folder.read("out/league.json")).unwrap();
            manifest.as_object_mut().unwrap().remove("class").unwrap();
            folder.write("out/league.json", manifest.to_string());
        }
        folder.write("class/ana/data/book", "");
        for _ in 0..2 {
            folder.run("run t.toml --out out").exits(if is_older { 0 } else { 2 });
        }
    }
}
