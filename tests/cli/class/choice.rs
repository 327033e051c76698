//! The right file is taken for the bot, and a doubtful choice is never silent.

use std::process::Command;

use tar::EntryType;

use super::{SMALL_GAME, contest, feedback, file, gradebook, tarred, zipped};
use crate::{check::SOUND, support::Folder};

const PYTHON_BOT: &str = "def main():\n    print('{\"ready\": true}')\nmain()\n";
const RANDOM: &str = "bots = [{ command = 'builtin:random' }]";

fn dry_run(folder: &Folder, submissions: &str) -> String {
    folder.write("t.toml", format!("submissions = '{submissions}'\n{SMALL_GAME}\n{RANDOM}"));
    folder.run("run t.toml --dry-run").ok().stdout
}

#[test]
fn the_file_that_plays_is_chosen() {
    let other = &format!("{PYTHON_BOT}# Another.");
    let module = "def run():\n    print('{\"ready\": true}')";
    let cases: [(&[(&str, &str)], &str); 11] = [
        (
            &[
                ("bot.py", &PYTHON_BOT.replace("\nmain()", "\ntry:\n    main()")),
                ("draw.py", "# Draws the bot.\ndraw()"),
            ],
            "run:   python3 bot.py\n\n",
        ),
        (&[("bot.py", module), ("main.py", "import bot\nbot.run()")], "run:   python3 main.py\n\n"),
        (
            &[("main.py", "fit()"), ("src/bot.py", PYTHON_BOT)],
            "src/bot.py is taken for the bot, and not main.py",
        ),
        (&[("agent.py", PYTHON_BOT), ("page/main.js", "draw()")], "run:   python3 agent.py"),
        (&[("agent.py", PYTHON_BOT), ("random_bot.py", other)], "run:   python3 agent.py\n\n"),
        (
            &[("bot.py", PYTHON_BOT), ("bot_final.py", other)],
            "bot.py is taken for the bot, and not bot_final.py",
        ),
        (&[("bot.py", PYTHON_BOT), ("old/bot.py", other)], "run:   python3 bot.py\n\n"),
        (&[("bot.py", PYTHON_BOT), ("v2/bot.py", other)], "more than one file could be its bot"),
        (
            &[
                ("src/bot.py", "open('w.txt'); log('data')\nmain()"),
                ("src/w.txt", ""),
                ("data/a", ""),
            ],
            "run:   python3 bot.py",
        ),
        (
            &[
                ("src/bot.py", "import net\nmain()"),
                ("src/net.py", "load('data/a')"),
                ("data/a", ""),
            ],
            "run:   python3 src/bot.py",
        ),
        (
            &[("dist/bot.js", "play()"), ("src/bot.ts", "")],
            "dist/bot.js is taken for the bot, and not src/bot.ts",
        ),
    ];
    for (files, told) in cases {
        let folder = Folder::new();
        let files = files
            .iter()
            .map(|(path, text)| file(format!("A_1_assignsubmission_file/{path}"), text));
        folder.write("d.zip", zipped(&Vec::from_iter(files)));
        let listed = dry_run(&folder, "d.zip");
        assert!(listed.contains(told), "{told}: {listed}");
    }
}

#[test]
fn a_file_that_was_passed_over_is_named_to_the_teacher_and_the_student() {
    let folder = Folder::new();
    folder.write("class/ana/bot.sh", SOUND.text());
    folder.write("class/ana/final.sh", SOUND.text() + "# Better.");
    let rows = contest(&folder, &format!("submissions = 'class'\n{SMALL_GAME}\n{RANDOM}"));
    let doubt = "bot.sh is taken for the bot, and not final.sh";
    assert!(rows["ana"]["flags"] == doubt && feedback(&folder, &rows["ana"]).contains(doubt));
}

#[test]
fn a_linked_cargo_file_is_not_read() {
    let folder = Folder::new();
    folder.write("class/ana/src/main.rs", "fn main() {}");
    std::os::unix::fs::symlink(
        folder.write("secret", "the answers"),
        folder.path("class/ana/Cargo.toml"),
    )
    .unwrap();
    assert!(dry_run(&folder, "class").contains("build: rustc"));
}

#[test]
fn no_archive_of_a_plain_folder_is_passed_over_in_silence() {
    let folder = Folder::new();
    let archive = |code: &str| zipped(&[file("bot.sh", SOUND.text() + code)]);
    folder.write("class/ana/bot.sh", SOUND.text());
    folder.write("class/ana.zip", archive(""));
    folder.write("class/ben.zip", archive("# One."));
    folder.write(
        "class/ben.tgz",
        tarred(&[(b"bot.sh", EntryType::Regular, SOUND.text().as_bytes())]),
    );
    folder.write("t.toml", format!("submissions = 'class'\n{SMALL_GAME}\n{RANDOM}"));
    folder.run("run t.toml --out out").ok().says("plays in place of ana.zip");
    let book = gradebook(&folder, "name");
    assert!(book.len() == 2 && book["ben"]["problem"].contains("more than one file"), "{book:?}");
}

/// Writes a clone for each login, with the `starter` in its history and the student's own files.
fn clones(starter: &[(&str, &str)], own_work: &[(&str, &[(&str, &str)])]) -> Folder {
    let folder = Folder::new();
    for (login, own) in own_work {
        let write = |files: &[(&str, &str)]| {
            for (path, text) in files {
                folder.write(&format!("clones/hw-{login}/{path}"), text);
            }
        };
        write(starter);
        let commit = "git init -q; git add .; git -c user.name=a -c user.email=a commit -qm Start";
        let clone = folder.path(&format!("clones/hw-{login}"));
        assert!(
            Command::new("sh").args(["-ec", commit]).current_dir(clone).status().unwrap().success()
        );
        write(own);
    }
    folder
}

#[test]
#[ignore = "needs git"]
fn a_starter_gives_way_unless_it_runs_the_students_work() {
    let bot = format!("import plan\n{PYTHON_BOT}");
    let plan = "import depth\nFILE = 'weights.txt'";
    let starter =
        [("bot.py", &*bot), ("plan.py", plan), ("depth.py", "D = 1"), ("weights.txt", "1")];
    let own_bot = |login| format!("{PYTHON_BOT}# {login}");
    let folder = clones(
        &starter,
        &[
            ("a", &[("bot.py", &own_bot("a"))]),
            ("b", &[("agent.py", &own_bot("b"))]),
            ("c", &[("plan.py", "D = 2"), ("rival.py", &own_bot("c"))]),
            ("d", &[("depth.py", "D = 3"), ("rival.py", &own_bot("d"))]),
            ("e", &[("weights.txt", "2"), ("rival.py", &own_bot("e"))]),
        ],
    );
    let listed = dry_run(&folder, "clones");
    assert!(listed.contains("b\n  run:   python3 agent.py\n"), "{listed}");
    assert_eq!(listed.matches("bot.py is taken for the bot, and not rival.py").count(), 3);
}

#[test]
#[ignore = "needs git"]
fn a_starters_recipe_is_doubted_and_a_teammates_untouched_clone_is_no_other_bot() {
    let starter = [("bot.py", PYTHON_BOT), ("bot.toml", "command = 'python3 bot.py'")];
    let own_bot = |login| format!("{PYTHON_BOT}# {login}");
    let folder = clones(
        &starter,
        &[("a", &[]), ("b", &[("bot.py", &own_bot("b"))]), ("c", &[("agent.py", &own_bot("c"))])],
    );
    folder.write("r.csv", "github,team\na,red\nb,red\nc,");
    folder.write("t.toml", format!("submissions = 'clones'\nroster = 'r.csv'\n{SMALL_GAME}"));
    let ran = folder.run("run t.toml --dry-run").ok();
    let ran = ran.prints("a, b\n  run:   python3 bot.py\nc");
    ran.prints("bot.toml is taken for the bot, and not agent.py");

    folder.write("clones/hw-a/bot.toml", "command = 'python3 bot.py --depth 9'");
    folder.write("clones/hw-d/.git/HEAD", "");
    folder.write("clones/hw-d/bot.py", own_bot("d"));
    folder.run("run t.toml --dry-run").ok().prints("handed in different bots");
}
