//! A roster gives ids, names, teams and aliases.

use super::{SMALL_GAME, contest, file, gradebook, rows, seeds, zipped};
use crate::{
    check::SOUND,
    support::{Folder, Ran},
};

fn run(folder: &Folder, hand_ins: &[(&str, &str)], roster: &str) -> Ran {
    let files =
        hand_ins.iter().map(|(start, end)| file(format!("{start}_500_bot.sh"), SOUND.text() + end));
    folder.write("canvas.zip", zipped(&Vec::from_iter(files)));
    folder.write("roster.csv", roster);
    let grades =
        "grades = [{ points = 10, max_forfeits = 0 }]\nbots = [{ command = 'builtin:random' }]";
    folder.write(
        "t.toml",
        format!("submissions = 'canvas.zip'\nroster = 'roster.csv'\n{SMALL_GAME}\n{grades}"),
    );
    folder.run("run t.toml --out out")
}

#[test]
fn students_are_found_by_name_and_the_absent_get_a_row() {
    let folder = Folder::new();
    let roster = "\u{feff}Student ID;Last name;First name;Team;Alias\r\n0012345;Núñez;José María;;Ace\r\n\
        2;Vu;Quim;red;\r\n3;Kwiatek;Xiu;Red;\r\n4;Away;Far;;\r\n;;;;\r\n";
    let hand_ins = [("nunezjosemaria_2", ""), ("vuquim_12", "")];
    run(&folder, &hand_ins, roster).ok().prints("Ace");
    let book = gradebook(&folder, "id");
    let told = |id: &str| ["student", "status", "grade"].map(|column| book[id][column].clone());
    assert_eq!(told("0012345"), ["José María Núñez", "played", "10"]);
    assert_eq!(told("3"), ["Xiu Kwiatek", "played", "10"]);
    assert_eq!(told("4"), ["Far Away", "no submission", "0"]);
    assert_eq!((&book["2"]["name"], &*book["0012345"]["name"]), (&book["3"]["name"], "Ace"));
    assert!(folder.read(&format!("out/{}", book["4"]["page"])).contains("Nothing was handed in"));
    let canvas = rows(&folder, "out/grades-canvas.csv");
    assert!(
        canvas
            .iter()
            .any(|row| (&*row["ID"], &*row["SIS User ID"], &*row["t"]) == ("2", "0012345", "10"))
    );

    let matches = folder.lines("out/matches.jsonl").len();
    run(&folder, &hand_ins, &roster.replace("Ace", "Deuce")).ok().says("now those of Deuce");
    assert_eq!(folder.lines("out/matches.jsonl").len(), matches);
}

#[test]
fn teammates_may_hand_in_the_same_bot_but_not_two() {
    let roster = "name,team\nQuim Vu,réd\nXiu Kwiatek,Re\u{301}d.\nFar Away,-\nNo Show,-";
    for (end, status) in [("", "played"), ("# Other.", "set aside")] {
        let folder = Folder::new();
        run(&folder, &[("vuquim_1", ""), ("kwiatekxiu_2", end), ("awayfar_3", "")], roster).ok();
        let book = gradebook(&folder, "id");
        assert_eq!([&book["1"]["status"], &book["2"]["status"]], [status; 2]);
        assert_eq!(gradebook(&folder, "student")["No Show"]["status"], "no submission");
    }
}

#[test]
fn a_student_is_never_guessed() {
    let (folder, hand_ins) = (Folder::new(), [("vuquim_11", "")]);
    run(&folder, &hand_ins, "id,name\n1,Quim Vu\n2,\"Vu, Quim\"")
        .refused("fits Quim Vu (1) and Vu, Quim (2)");
    run(&folder, &hand_ins, "id,name,download id\n1,Quim Vu,12\n2,Quim Vu,11").ok();
    assert_eq!(gradebook(&folder, "id")["2"]["status"], "played");

    run(&folder, &hand_ins, "id,name\n1,Joaquim Vu")
        .ok()
        .says("the roster does not list vuquim (11)");
    let book = gradebook(&folder, "id");
    assert_eq!((&*book["1"]["grade"], &*book["11"]["flags"]), ("", "not on the roster"));
}

#[test]
fn a_bad_roster_is_refused_with_its_cause() {
    for (roster, cause) in [
        ("", "must name the columns"),
        ("1,Quim Vu", "must name the columns"),
        ("id,name", "lists no student"),
        ("id,name\n1,A\n1,B", "lines 2 and 3 both have the id 1"),
        ("id,name\n1,Vu, Quim", "line 2 has more cells"),
        ("id,name\n1,\"Quim\n2,Xiu\n", "line 2 has a quote that is not closed"),
        ("id,name\n1.23457E+11,Quim Vu", "rounded the id"),
        ("name,alias\nQuim Vu,random", "two bots would be named `random`"),
    ] {
        run(&Folder::new(), &[("vuquim_11", "")], roster).refused(cause);
    }
}

/// Returns the students that a dry run lists for a download with these files.
fn listed(files: &[&str], roster: &str) -> String {
    let folder = Folder::new();
    let content = |path: &str| if path.ends_with(".sh") { SOUND.text() } else { String::new() };
    folder.write(
        "d.zip",
        zipped(&Vec::from_iter(files.iter().map(|path| file(*path, content(path))))),
    );
    folder.write("r.csv", roster);
    folder.write("t.toml", format!("submissions = 'd.zip'\nroster = 'r.csv'\n{SMALL_GAME}\nbots = [{{ command = 'builtin:random' }}]"));
    let listed = folder.run("run t.toml --dry-run").ok().stdout;
    listed
        .split("\n\n")
        .next()
        .unwrap()
        .replace("\n  run:   sh bot.sh", "")
        .replace("\n  no submission", ": none")
}

#[test]
fn an_id_or_a_name_that_fits_only_by_chance_is_no_match() {
    let moodle = [
        "Zed Other_500_assignsubmission_file/bot.sh",
        "Participant_12_assignsubmission_file/bot.sh",
    ];
    assert_eq!(
        listed(&moodle, "id,name\n500,Cy Dee\n12,Xiu Kwiatek"),
        "Participant 12\nZed Other (500)\nCy Dee (500): none\nXiu Kwiatek (12): none"
    );
    assert_eq!(listed(&moodle[..1], "id,name\n500,Zedekiah Other"), "Zedekiah Other (500)");
    let blackboard = ["A_vu2_attempt_2026-03-01-09-00-00_bot.sh"];
    assert_eq!(listed(&blackboard, "id,name,username\n1,vu2,vu1"), "vu2\nvu2 (1): none");
    let dated = listed(&["ana_2026_03_bot.zip", "ben_2026_03_bot.zip"], "name\nana_2026_03_bot");
    assert!(
        dated.starts_with("ana_2026_03_bot\n") && dated.contains("\nben_2026_03_bot\n"),
        "{dated}"
    );
}

#[test]
fn a_team_may_be_a_moodle_group_and_a_member_may_hand_in_only_a_report() {
    let roster = "Identifier,Full name,Group\nParticipant 7,Cy Dee,Blue\nParticipant 8,Quim Vu,Red\nParticipant 9,Far Away,Red";
    assert_eq!(
        listed(&["Red_7_assignsubmission_file/bot.sh"], roster),
        "Quim Vu (8), Far Away (9)\nCy Dee (7): none"
    );
    let canvas = ["vuquim_1_5_report.pdf", "awayfar_2_6_bot.sh"];
    assert_eq!(listed(&canvas, "name,team\nQuim Vu,a\nFar Away,a"), "Quim Vu (1), Far Away (2)");
}

#[test]
fn numbers_and_symbols_tell_groups_of_like_names_apart() {
    let roster = "id,name,group\n1,Cy Dee,Lab 1-12\n2,Quim Vu,Lab 11-2";
    let of = |group: &str| format!("{group}_assignsubmission_file/bot.sh");
    assert_eq!(listed(&[&of("Lab 11-2_7")], roster), "Quim Vu (2)\nCy Dee (1): none");
    let symbols = "id,name,group\n1,Cy Dee,C#\n2,Quim Vu,C++";
    assert_eq!(listed(&[&of("C++_7")], symbols), "Quim Vu (2)\nCy Dee (1): none");
    let loosely = "id,name,group\n1,Cy Dee,Team 1\n2,Quim Vu,Team1";
    assert_eq!(listed(&[&of("Team 1_7")], loosely), "Cy Dee (1), Quim Vu (2)");

    let folder = Folder::new();
    folder.write("r.csv", roster);
    folder.write("t.toml", format!("submissions = 'd.zip'\nroster = 'r.csv'\n{SMALL_GAME}"));
    for (groups, cause) in [
        (["Lab 112_7", "Lab 1-12_8"], "fits the groups Lab 1-12 and Lab 11-2"),
        (["Cy Dee_1", "Lab 1-12_8"], "Cy Dee (1) is in two hand-ins"),
    ] {
        folder.write("d.zip", zipped(&groups.map(|group| file(of(group), SOUND.text()))));
        folder.run("run t.toml --dry-run").refused(cause);
    }
}

#[test]
fn a_team_is_late_if_one_member_is() {
    let folder = Folder::new();
    let roster = "id,name,team\n1,Far Away,red\n2,Quim Vu,red";
    run(&folder, &[("awayfar_11", ""), ("vuquim_LATE_12", "")], roster).ok();
    let book = gradebook(&folder, "id");
    assert_eq!([&book["1"]["flags"], &book["2"]["flags"]], ["late"; 2]);
}

#[test]
fn a_final_takes_the_same_students_after_their_aliases_have_changed() {
    let folder = Folder::new();
    let roster = |[ana, ben, cy]: [&str; 3]| {
        format!("id,name,alias\n1,Ana Silva,{ana}\n2,Ben Vu,{ben}\n3,Cy Dee,{cy}")
    };
    let hand_ins = [("silvaana_11", ""), ("vuben_12", ""), ("deecy_13", "")];
    run(&folder, &hand_ins, &roster(["A", "B", "C"])).ok();
    let class = "submissions = 'canvas.zip'\nroster = 'roster.csv'";
    let keys = format!("format = 'knockout'\nseeding = 'out'\n{class}\n{SMALL_GAME}");
    folder.write("final.toml", keys);
    let first = seeds(&folder);

    folder.write("roster.csv", roster(["C", "New", "A"]));
    let renamed =
        |old: &String| [("A", "C"), ("B", "New"), ("C", "A")].into_iter().find(|it| it.0 == old);
    assert_eq!(seeds(&folder), Vec::from_iter(first.iter().map(|old| renamed(old).unwrap().1)));

    // The three are level, and stay in their order when the league has the new aliases too.
    run(&folder, &hand_ins, &roster(["ZA", "YB", "XC"])).ok();
    assert_eq!(Vec::from_iter(seeds(&folder).iter().map(|name| &name[1..])), first);
}

#[test]
fn a_clone_is_found_by_its_team_and_not_by_another_students_username() {
    let clones = |[one, other]: [&str; 2], roster| {
        let files =
            [one, other].map(|it| [".git/HEAD", "bot.sh"].map(|file| format!("hw-{it}/{file}")));
        listed(&Vec::from_iter(files.iter().flatten().map(String::as_str)), roster)
    };
    let teams = "id,name,team\n1,Ann,Red\n2,Bob,Red\n3,Cy,Blue";
    assert_eq!(clones(["red", "blue"], teams), "Cy (3)\nAnn (1), Bob (2)");
    let namesakes = "id,name,username,github\n1,John,jsmith,johnny\n2,Bob,bberg,bob";
    assert_eq!(clones(["jsmith", "bob"], namesakes), "Bob (2)\njsmith\nJohn (1): none");
}

#[test]
fn a_student_who_is_only_in_a_teammates_hand_in_gets_a_row() {
    let folder = Folder::new();
    let student = |name, id| format!("  - :name: {name}\n    :sid: '{id}'\n");
    let [ann, bob, cy] = [student("Ann", 1), student("Bob", 2), student("Cy", 3)];
    let metadata =
        format!("submission_1:\n  :submitters:\n{ann}submission_2:\n  :submitters:\n{bob}{cy}");
    let bots = [1, 2].map(|it| file(format!("x/submission_{it}/bot.sh"), SOUND.text()));
    folder.write(
        "d.zip",
        zipped(&[&bots[..], &[file("x/submission_metadata.yml", metadata)]].concat()),
    );
    folder.write("r.csv", "id,name,team\n1,Ann,red\n2,Bob,red");
    let keys = "submissions = 'd.zip'\nroster = 'r.csv'\nbots = [{ command = 'builtin:random' }]";
    contest(&folder, &format!("{keys}\n{SMALL_GAME}"));
    assert_eq!(gradebook(&folder, "id")["3"]["flags"], "not on the roster");
}
