//! Checks the tables as text, CSV and Markdown.

use std::process::Stdio;

use super::*;

#[test]
fn the_manual_shows_what_is_printed() {
    let printed = rate(&reference_league(), "").ok().stdout;
    let manual = std::fs::read_to_string(crate::support::source("docs/statistics.md")).unwrap();
    let (table, _legend) = printed.split_once("\n\n").unwrap();
    assert!(manual.contains(table), "{table}");
}

#[test]
fn fields_of_any_size_fit_the_terminal() {
    for (size, crosstable) in [(10, "vs10"), (40, "in ratings.md"), (201, "none for over 200")] {
        let ran = rate(&ring(size), "").ok().prints(crosstable).prints("seat 1");
        assert!(ran.stdout.lines().all(|line| line.chars().count() <= 100), "{}", ran.stdout);
    }
    rate(&ring(40), "--format markdown").ok().prints("| vs40 |");
}

#[test]
fn a_long_option_has_a_short_name_of_its_own() {
    let line =
        |card: u32| with(game(&["a", "b"], &[1, 2]), json!({"options": {"deck": vec![card; 55]}}));
    let standings = rate(&[line(1), line(2)], "--format json").ok().json();
    let [one, two] = [0, 1].map(|n| standings["tables"][n]["title"].as_str().unwrap());
    assert!(one.starts_with("test, deck=custom-") && one.len() < 30 && one != two, "{one} {two}");
    assert_eq!(standings["tables"][0]["options"]["deck"].as_array().unwrap().len(), 55);
}

#[test]
fn csv_has_a_row_for_each_bot() {
    let csv = rate(&reference_league(), "--format csv").ok().stdout;
    let lines = Vec::from_iter(csv.lines());
    assert_eq!(lines.len(), 4);
    assert!(lines[0].starts_with("game,players,options,name,elo,error,pool,matches,wins,"));
    assert!(lines[3].starts_with(r#""test",2,,"C",-89.1749,49.2"#), "{csv}");
    assert!(lines[0].ends_with(",expected_score,elo_low,elo_high,clock,retired,place,placing"));
    let last = lines[3].rsplit(',').skip(4).take(3).map(|cell| cell.parse::<f64>().unwrap());
    assert_near(&last.collect(), &[-39.62, -138.12, 0.33], 0.1);
}

#[test]
fn names_stay_text() {
    let names = ["=1+1", "<b>a|b</b>", "\u{1b}[2Jx\ny", "q,\"*r*\""];
    let fields = json!({"game": "@<i>\u{7}", "options": {"-\u{1b}": "|"},
        "forfeits": [{"seat": 3, "kind": "+<u>\u{1b}"}]});
    let lines = [with(game(&names, &[1, 2, 3, 4]), fields)];
    let [text, csv, markdown] = ["table", "csv", "markdown"].map(|format| {
        let ran = rate(&lines, &format!("--format {format}")).ok();
        let mut shown = ran.stdout.chars().chain(ran.stderr.chars());
        assert!(shown.all(|c| c == '\n' || !c.is_control()), "{ran:?}");
        ran.stdout
    });
    assert!(text.contains(r"\u{1b}[2Jx\ny"));
    assert!(markdown.contains(r"| &lt;b>a\|b&lt;/b> |") && !markdown.contains('<'), "{markdown}");
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let rows = Vec::from_iter(reader.records().map(Result::unwrap));
    assert_eq!([&rows[0][3], &rows[3][3]], ["'=1+1", names[3]]);
    let is_formula =
        |cell: &str| cell.starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
    assert!(!rows.iter().flatten().any(is_formula), "{csv}");
    assert_eq!(bots(&table(&lines), "name"), json!(names));
}

#[test]
fn long_names_that_begin_alike_read_differently() {
    let stem = "assignment3-search-bot-of-the-tuesday-group";
    let names = ["1", "2"].map(|end| format!("{stem}-{end}"));
    let text = rate(&[game(&[&names[0], &names[1]], &[1, 2])], "").ok().stdout;
    assert!(text.contains("…-the-tuesday-group-1 ") && text.contains("…-the-tuesday-group-2 "));
    assert!(names.iter().all(|name| text.contains(name)), "{text}");
}

#[test]
fn a_reader_that_leaves_ends_it_quietly() {
    let folder = Folder::new();
    folder.write("log.jsonl", log(&ring(150)));
    let ratings = ["table", "json", "csv", "markdown"].map(|format| ("ratings", format));
    for (command, format) in ratings.into_iter().chain([("export", "csv"), ("export", "pgn")]) {
        let (_, closed) = std::io::pipe().map(|(reader, writer)| (drop(reader), writer)).unwrap();
        let mut command = folder.command(&format!("{command} log.jsonl --format {format}"));
        let ran = Ran::from(command.stdout(Stdio::from(closed)).output().unwrap());
        assert_eq!(ran.ok().stderr, "");
    }
}
