//! `palestra export`

use serde_json::json;

use crate::{
    ratings::{game, log, with},
    support::Folder,
};

fn results() -> Folder {
    let forfeited = json!({"id": "m1", "game": "bloc", "options": {"columns": 6, "rows": 7},
        "round": 3, "deal": "d1", "bots": ["ana", "=ben"], "scores": null, "ranks": [2, 1],
        "forfeits": [{"seat": 0, "ply": 4, "kind": "timeout"}], "think_us": [9, 8], "cpu_us": [7, 6]});
    let three = with(game(&["a", "b", "c"], &[1, 1, 3]), json!({"scores": [5, 5, 2]}));
    let folder = Folder::new();
    let lines = [forfeited.clone(), game(&["a", "b"], &[1, 1]), three, forfeited];
    folder.write("results/matches.jsonl", log(&lines));
    folder
}

#[test]
fn csv_has_a_row_for_each_seat_of_each_match() {
    let expected = "\
id,game,players,options,round,deal,seat,role,bot,rank,score,result,forfeit,forfeit_ply,think_us,cpu_us
m1,bloc,2,columns=6 rows=7,3,d1,0,white,ana,2,,loss,timeout,4,9,7
m1,bloc,2,columns=6 rows=7,3,d1,1,black,'=ben,1,,win,,,8,6
,test,2,,,,0,seat 0,a,1,,draw,,,,
,test,2,,,,1,seat 1,b,1,,draw,,,,
,test,3,,,,0,seat 0,a,1,5,draw,,,,
,test,3,,,,1,seat 1,b,1,5,draw,,,,
,test,3,,,,2,seat 2,c,3,2,loss,,,,
";
    assert_eq!(results().run("export results --format csv").ok().stdout, expected);
}

#[test]
fn pgn_has_the_two_seat_matches() {
    let ran = results().run("export results --format pgn").ok();
    let ran = ran.says("left out 1 match of more than two seats").says("`--game`");
    let results = Vec::from_iter(ran.stdout.lines().filter(|line| line.starts_with("[Result")));
    assert_eq!(results, [r#"[Result "0-1"]"#, r#"[Result "1/2-1/2"]"#]);
}

#[test]
fn one_game_can_be_chosen() {
    let expected = r#"[Event "Bloc"]
[Site "?"]
[Date "????.??.??"]
[Round "3"]
[White "ana"]
[Black "=ben"]
[Result "0-1"]

0-1

"#;
    assert_eq!(results().run("export results --format pgn --game BLOC").ok().stdout, expected);
    results().run("export results --format pgn --game go").refused("are of bloc and test");
}

#[test]
fn a_name_cannot_break_out_of_its_tag() {
    let folder = Folder::new();
    let lines = [game(&["a\"]\n\\", "[White "], &[1, 2]), game(&[&"é".repeat(300), "b"], &[1, 2])];
    folder.write("log.jsonl", log(&lines));
    let ran = folder.run("export log.jsonl --format pgn").ok();
    let ran = ran.prints(r#"[White "a\"\\u{5d}\\n\\"]"#).prints(r#"[Black "[White\\u{20}"]"#);
    assert!(ran.stdout.lines().all(|line| line.len() <= 255 + r#"[White ""]"#.len()));
}
