//! However people write a tournament file or a command, it gives the same result or a clear error.

use std::{fs, os::unix::fs::PermissionsExt};

use crate::{scripted::*, support::Folder};

#[test]
fn encodings_and_spellings_do_not_change_the_league() {
    let folder = Folder::new();
    let games = "game = \"musketeers\"\n[[games]]\ngame = \"cartagena\"\noptions = { mode = \"tortuga\", max_turns = 4 }";
    folder.league("seed = 1", games, &["é", "b"]);
    let clean = folder.read("t.toml");
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n\r\n"));
    let forms: [Vec<u8>; 4] = [
        clean.clone().into(),
        windows.clone().into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        clean
            .replace("musketeers", "Three Musketeers")
            .replace("cartagena", "CARTAGENA")
            .replace("tortuga", "Tortuga")
            .into(),
    ];
    let logs = forms.map(|form| {
        folder.write("t.toml", form);
        let _ = fs::remove_dir_all(folder.path("results"));
        folder.run("run t.toml").ok();
        essence(&folder.log())
    });
    assert!(logs.iter().all(|log| *log == logs[0]));
}

#[test]
fn a_mistake_is_refused_with_its_line_and_its_fix() {
    let folder = Folder::new();
    let two = &["a", "b"][..];
    for (settings, game, bots, line, fix) in [
        ("move_time = 100", MUSKETEERS, two, 1, "\"100ms\""),
        ("memory = 512", MUSKETEERS, two, 1, "\"512MiB\""),
        ("\nruonds = 3", MUSKETEERS, two, 2, "did you mean `rounds`"),
        ("format = \"swis\"", MUSKETEERS, two, 1, "did you mean `swiss`"),
        ("format = \"sprt\"", MUSKETEERS, two, 1, "palestra sprt"),
        ("rounds = 0", MUSKETEERS, two, 1, "nonzero"),
        ("seed = -1", MUSKETEERS, two, 1, "from 0 up"),
        ("until_error = 15", MUSKETEERS, two, 1, "`rounds`"),
        ("tables = 3\nformat = \"swiss\"", MUSKETEERS, two, 1, "needs format = \"round-robin\""),
        ("", "game = \"blok\"", two, 3, "did you mean `bloc`"),
        ("", "game = \"bloc\"\noptions = { colums = 3 }", two, 4, "did you mean `columns`"),
        ("", "game = \"bloc\"\nopening_plies = 99", two, 4, "lower `opening_plies`"),
        ("", "game = \"evasion\"\noptions = { deck = { file = \"no.json\" } }", two, 4, "no.json"),
        ("", THREE_SEATS, two, 4, "add [[bots]]"),
        ("", MUSKETEERS, &["a", "a"], 8, "two bots are named `a`"),
        ("format = \"knockout\"", THREE_SEATS, &["a", "b", "c"], 1, "two players"),
    ] {
        folder.league(settings, game, bots);
        folder.run("run t.toml").refused(&format!("t.toml, line {line}:")).says(fix);
    }
    assert!(!folder.path("results").exists());
}

#[test]
fn input_past_a_limit_is_refused() {
    let folder = Folder::new();
    folder.league(&"#\n".repeat(600_000), MUSKETEERS, &["a", "b"]);
    folder.run("run t.toml").refused("1 MiB");
    folder.league(&format!("seed = {}", "[".repeat(100_000)), MUSKETEERS, &["a", "b"]);
    folder.run("run t.toml").refused("line 1");
    let crowd: Vec<_> = (0..1001).map(|number| number.to_string()).collect();
    folder.league("", MUSKETEERS, &crowd.iter().map(String::as_str).collect::<Vec<_>>());
    folder.run("run t.toml").refused("limit of 1000");
}

#[test]
fn a_program_that_cannot_start_is_refused_before_any_match() {
    let folder = Folder::new();
    let program = |name: &str, text: &str, mode| {
        fs::set_permissions(folder.write(name, text), fs::Permissions::from_mode(mode)).unwrap();
    };
    program("plain", "#!/bin/sh\n", 0o644);
    program("windows", "#!/bin/sh\r\n", 0o755);
    program("bare", "echo\n", 0o755);
    program("lost", "#!/usr/bin/env no-such-language\n", 0o755);
    for (bot, cause) in [
        ("./missing", "cannot find"),
        ("'sh missing.sh'", "missing.sh"),
        ("plain", "write `./plain`"),
        ("./plain", "chmod +x"),
        ("./windows", "CRLF"),
        ("./bare", "no #! line"),
        ("./lost", "no-such-language"),
        ("builtin:gredy", "greedy"),
        ("\"sh 'open\"", "quote"),
    ] {
        folder.run(&format!("play bloc {bot} builtin:random")).refused(cause);
    }
}

#[test]
fn paths_are_relative_to_the_file_and_may_hold_anything() {
    let folder = Folder::new();
    folder.bot("mis bots/añá bot", PLAIN);
    let bots = "[[bots]]\ncommand = \"sh 'añá bot.sh'\"\n[[bots]]\nname = \"../x\"\ndir = \"..\"\ncommand = [\"sh\", \"mis bots/añá bot.sh\"]";
    folder.write("mis bots/liga.toml", format!("[[games]]\n{MUSKETEERS}\n{bots}"));
    folder.run("run 'mis bots/liga.toml'").ok().prints("añá bot");
    folder.lines("mis bots/results/liga/matches.jsonl").iter().for_each(no_forfeit);
}
