//! Each course system's download becomes a class, whose report gives no student away.

use std::{collections::BTreeSet, fs, path::Path};

use super::{Files, SMALL_GAME, assert_played_cleanly, file, gradebook, rows, zipped};
use crate::{
    check::{SOUND, Script},
    support::{Folder, Ran},
};

/// Each student has a first and a last name, a number and a login.
const STUDENTS: [[&str; 4]; 3] = [
    ["Zoë", "Ångström", "7000101", "zangst"],
    ["Quim", "O'Hara_Vu", "7000102", "q_ohara"],
    ["Xiu", "Kwiatek", "7000103", "xiu-kw"],
];

pub(super) const SYSTEMS: [&str; 6] =
    ["moodle", "flat moodle", "canvas", "blackboard", "gradescope", "classroom"];

const GRADES: &str = "bots = [{ command = 'builtin:random' }]\ngraded_deals = 2
    grades = [{ points = 7.5, max_forfeits = 0 }, { points = 2, against = 'random', score = 0.01 }]";

/// Returns a system's download, in which each student has handed in these files.
pub(super) fn download(system: &str, students: &[([&str; 4], Files)]) -> Files {
    let (mut all, mut metadata) = (Files::new(), "---\n".to_owned());
    for (number, ([first, last, id, login], files)) in students.iter().enumerate() {
        let attempt = format!("My_bot 1_{login}_attempt_2026-03-01-23-58-10");
        for (index, (path, content)) in files.iter().enumerate() {
            let start = match system {
                "moodle" => format!("{first} {last}_{id}_assignsubmission_file_/"),
                "flat moodle" => format!("{first} {last}_{id}_assignsubmission_file_"),
                "canvas" => format!(
                    "{}_{id}_90{index}_",
                    format!("{last}{first}").to_lowercase().replace(['\'', ' '], "")
                ),
                "blackboard" => format!("{attempt}_"),
                "gradescope" => format!("assignment_1_export/submission_5{number}/"),
                _ => format!("hw-1-{login}/"),
            };
            all.push(file(start + path, content));
        }
        match system {
            "blackboard" => {
                all.push(file(attempt + ".txt", format!("Name: {first} {last} ({login})\r\n")))
            }
            "classroom" => all.extend([
                file(format!("hw-1-{login}/.git/HEAD"), "ref: refs/heads/main"),
                file(format!("hw-1-{login}/main.sh"), "echo '{\"ready\":true}' # The starter."),
            ]),
            _ => {}
        }
        metadata += &format!(
            "submission_5{number}:\n  :submitters:\n  - :name: {first} {last}\n    :sid: {id}\n    :email: {login}@example.edu\n  :score: 0.0\n"
        );
    }
    all.extend(
        (system == "gradescope")
            .then(|| file("assignment_1_export/submission_metadata.yml", metadata)),
    );
    all
}

/// Saves a download where `t.toml` will find it, and returns the key that names it.
pub(super) fn save(folder: &Folder, system: &str, files: &Files) -> &'static str {
    if system == "classroom" {
        files
            .iter()
            .for_each(|(path, content)| drop(folder.write(&format!("clones/{path}"), content)));
        return "submissions = 'clones'";
    }
    folder.write("download.zip", zipped(files));
    "submissions = 'download.zip'"
}

fn run(folder: &Folder, system: &str, files: &Files, more: &str, flags: &str) -> Ran {
    folder.write("t.toml", format!("{}\n{SMALL_GAME}\n{more}", save(folder, system, files)));
    folder.run(&format!("run t.toml --out out {flags}"))
}

fn sound_class() -> Vec<([&'static str; 4], Files)> {
    let bot = |number: usize| format!("{}# {number}", SOUND.text());
    let hand_ins = [
        vec![file("bot.sh", bot(0)), file("notes.pdf", "")],
        vec![file(
            "final.zip",
            zipped(&[file("my bot\\src\\bot.sh", bot(1)), file("__MACOSX/._bot.sh", "")]),
        )],
        vec![file("player.sh", format!(". ./words.sh\n{}", bot(2))), file("words.sh", ":")],
    ];
    STUDENTS.into_iter().zip(hand_ins).collect()
}

/// Returns the paths and the contents of all that is below `path`.
fn everything(path: &Path, top: &Path) -> String {
    let name = path.strip_prefix(top).unwrap().display();
    match fs::read_dir(path) {
        Ok(items) => items.map(|item| everything(&item.unwrap().path(), top)).collect(),
        Err(_) => format!("{name}\n{}", fs::read_to_string(path).unwrap()),
    }
}

#[test]
fn each_systems_download_gives_grades_to_import() {
    for system in SYSTEMS {
        let folder = Folder::new();
        run(&folder, system, &download(system, &sound_class()), GRADES, "").ok();
        let book = gradebook(&folder, "id");
        let id = if ["blackboard", "classroom"].contains(&system) { 3 } else { 2 };
        assert_eq!(
            BTreeSet::from_iter(book.keys().map(String::as_str)),
            STUDENTS.map(|it| it[id]).into(),
            "{system}"
        );
        book.values().for_each(assert_played_cleanly);
        let (zoe, grade) = (&book[STUDENTS[0][id]], &book[STUDENTS[0][id]]["grade"]);
        assert!(["7.5", "9.5"].contains(&&**grade), "{zoe:?}");
        let (file, heading, row) = match system {
            "canvas" => (
                "canvas",
                r#""Student","ID","SIS User ID","SIS Login ID","Section","t""#.to_owned()
                    + "\n\"    Points Possible\",,,,,9.5",
                r#""ångströmzoë","7000101",,,,"#,
            ),
            "blackboard" => ("blackboard", r#""Username","t""#.into(), r#""zangst","#),
            "gradescope" => (
                "moodle",
                "\"Identifier\"".into(),
                r#","Zoë Ångström","7000101","zangst@example.edu",,"#,
            ),
            "classroom" => continue,
            _ => ("moodle", "\"Identifier\"".into(), r#""Participant 7000101","Zoë Ångström",,,,"#),
        };
        let text = folder.read(&format!("out/grades-{file}.csv"));
        assert!(
            text.starts_with(&heading) && text.contains(&format!("\n{row}{grade}\n")),
            "{text}"
        );
    }
}

#[test]
fn nothing_public_holds_a_name_or_an_id() {
    let mut class = sound_class();
    let boast = r#"echo "{\"move\":\"$move\",\"info\":{\"Ångström\":1}}""#;
    class[0].1 = vec![file("bot.sh", Script { turn: boast, ..SOUND }.text())];
    class[1].1 = vec![file("bot.sh", Script { turn: r#"echo '{"move":"Quim"}'"#, ..SOUND }.text())];
    class[2].1 = vec![file("Kwiatek_7000103.pdf", "")];
    for system in ["moodle", "classroom"] {
        let folder = Folder::new();
        let ran = run(&folder, system, &download(system, &class), GRADES, "").ok();
        let tables =
            ["csv", "md", "json"].map(|it| folder.read(&format!("out/ratings.{it}"))).concat();
        let public =
            everything(&folder.path("out/report"), &folder.path("out")) + &tables + &ran.stdout;
        for word in STUDENTS.into_iter().flatten().chain(["assignsubmission", "hw-1"]) {
            assert!(!public.contains(word), "{system}: {word}");
        }
        assert!(gradebook(&folder, "name").keys().all(|alias| public.contains(alias)));
        folder.run("report out --debug").refused("may tell whose they are");
    }
}

#[test]
fn the_next_download_replays_only_what_has_changed() {
    for system in ["canvas", "gradescope"] {
        let (folder, mut class) = (Folder::new(), sound_class());
        let run =
            |class: &[_], flags| run(&folder, system, &download(system, class), GRADES, flags);
        run(&class[1..], "").ok();
        let (before, log) = (gradebook(&folder, "id"), folder.read("out/matches.jsonl"));
        fs::remove_file(folder.path("results/aliases.json")).unwrap();
        run(&class, "").ok();
        assert!(folder.read("out/matches.jsonl").starts_with(&log));

        class[2].1[1].1.extend(b" # Mended.");
        run(&class, "").refused("has changed (its files: words.sh)");
        run(&class, "--redo-changed").ok();
        let changed = &before["7000103"]["name"];
        let replaced = folder.lines("out/replaced-1.jsonl");
        assert!(
            replaced.len() == 10
                && replaced.iter().all(|line| line["bots"].to_string().contains(changed))
        );
        run(&class, "--redo-changed").ok();
        assert!(!folder.path("out/replaced-2.jsonl").exists());
        run(&class, "--redo 7000102").ok().says("moved 10 old matches");
        let after = gradebook(&folder, "id");
        assert!(before.iter().all(|(id, row)| row["name"] == after[id]["name"]));
        folder.run("verify out").ok();
    }
}

#[test]
fn a_ladder_takes_a_changed_hand_in_as_a_new_version() {
    let (folder, mut class) = (Folder::new(), sound_class());
    let ladder = format!("format = 'ladder'\nuntil_error = 400\n{GRADES}");
    run(&folder, "moodle", &download("moodle", &class), &ladder, "").ok();
    let alias = gradebook(&folder, "id")["7000101"]["name"].clone();
    class[0].1[0].1.extend(b" Mended.");
    run(&folder, "moodle", &download("moodle", &class), &ladder, "")
        .ok()
        .prints(&format!("{alias}@2"));
    let book = gradebook(&folder, "id");
    assert_eq!((book.len(), &book["7000101"]["name"]), (3, &alias));
    assert!(book.values().all(|row| !row["grade"].is_empty()));
    folder.run("verify out").ok();
}

#[test]
fn the_last_upload_counts() {
    let (sound, broken) = (&SOUND.text(), "exit 1");
    let canvas = vec![
        file("kwiatekxiu_LATE_11_300_bot-2.sh", format!(". ./level-1.txt || exit\n{sound}")),
        file("kwiatekxiu_11_99_bot.sh", format!("name=bot-2; {broken}")),
        file("kwiatekxiu_11_98_level-1.txt", ":"),
        file("vuquim_12_text.html", ""),
    ];
    let blackboard = vec![
        file("Bot_11_attempt_2026-03-01-09-00-00_bot.py", broken),
        file("Bot_11_attempt_2026-03-02-08-00-00_bot.sh", sound),
        file("Bot_12_attempt_2026-03-01-09-00-00_bot.sh", sound),
        file("Bot_12_attempt_2026-03-02-08-00-00.txt", "Name: Quim Vu (12)"),
    ];
    let moodle = vec![
        file("Participant_11_assignsubmission_file/bot.sh", sound),
        file("Participant_11_assignsubmission_onlinetext/main.sh", broken),
        file("Participant_12_assignsubmission_onlinetext_/onlinetext.html", ""),
    ];
    for (files, flags) in [(canvas, "late"), (blackboard, ""), (moodle, "")] {
        let folder = Folder::new();
        run(&folder, "zip", &files, "bots = [{ command = 'builtin:random' }]", "").ok();
        let book = gradebook(&folder, "id");
        assert_played_cleanly(&book["11"]);
        assert_eq!((&*book["11"]["flags"], &*book["12"]["status"]), (flags, "set aside"));
    }
}

#[test]
fn a_dry_run_lists_the_class_and_guesses_nothing() {
    let (folder, mut class) = (Folder::new(), sound_class());
    let other = format!("{}# Another.", SOUND.text());
    class[0].1.push(file("new.zip", zipped(&[file("bot.sh", other)])));
    class[2].1 = vec![file("bot.c", "int main() {}")];
    let ran = run(&folder, "moodle", &download("moodle", &class), GRADES, "--dry-run").ok();
    ran.prints("Zoë Ångström (7000101)\n  set aside: more than one file could be its bot: bot.sh, new_zip/bot.sh")
        .prints("Quim O'Hara_Vu (7000102)\n  run:   sh bot.sh")
        .prints("Xiu Kwiatek (7000103)\n  build: cc -O2 -o bot bot.c -lm\n  run:   ./bot")
        .prints("14 matches");
    assert!(!folder.path("out").exists() && !folder.path("results").exists());
}

#[test]
fn a_group_shares_one_entry_and_its_grade() {
    let metadata = "submission_1:\n  :submitters:\n  - :name: Zoë\n    :sid: 0012345\n  - :name: Xiu\n    :sid: '77'";
    let files = vec![
        file("x/submission_metadata.yml", metadata),
        file("x/submission_1/bot.sh", SOUND.text()),
    ];
    let folder = Folder::new();
    run(&folder, "zip", &files, GRADES, "").ok();
    let book = gradebook(&folder, "id");
    assert_eq!(book["0012345"]["name"], book["77"]["name"]);
    assert_ne!(book["0012345"]["page"], book["77"]["page"]);
    assert_eq!(rows(&folder, "out/grades-blackboard.csv").len(), 2);
}

#[test]
fn a_league_that_began_with_folder_names_keeps_them() {
    let folder = Folder::new();
    let name = "Xiu Kwiatek_11_assignsubmission_file";
    folder.write(&format!("class/{name}/bot.sh"), SOUND.text());
    ["a", "b"]
        .iter()
        .for_each(|it| drop(folder.write(&format!("class/{it}/bot.sh"), SOUND.text())));
    folder.write("t.toml", format!("submissions = 'class'\n{SMALL_GAME}"));
    folder.run("run t.toml --out out").ok();
    folder.write("class/Quim Vu_12_assignsubmission_file/bot.sh", SOUND.text());
    folder.run("run t.toml --out out").ok().prints("Quim Vu_12");
    assert_played_cleanly(&gradebook(&folder, "name")[name]);
}

#[test]
fn a_student_can_check_a_hand_in_without_the_teachers_files() {
    let folder = Folder::new();
    let keys = "submissions = 'none.zip'\nroster = 'none.csv'\nenvironment = 'none'";
    folder.write("class.toml", format!("{keys}\n{SMALL_GAME}\n{GRADES}"));
    let check = |files: &[_]| {
        folder.write("my-bot.zip", zipped(files));
        folder.run("check my-bot.zip --contest class.toml")
    };
    let sound = [file("a/bot.sh", SOUND.text().replace('\n', "\r\n"))];
    check(&sound).ok().prints("run:   sh bot.lf.sh").prints("0 faults").says("is not here");
    check(&[file("../bot.sh", "")])
        .exits(1)
        .prints("would set this entry aside")
        .prints("leads outside");
    let lacking = "echo \"ModuleNotFoundError: No module named 'numpy'\" >&2; exit 1";
    check(&[file("bot.sh", lacking)]).exits(1).prints("it needs `numpy`");
    folder.run("check my-bot.zip --contest class.toml --game bloc").exits(2);
}
