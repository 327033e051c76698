//! A roster gives ids, names, teams and aliases.

use super::{SMALL_GAME, file, gradebook, rows, zipped};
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
