//! Measures rules programs, and the two ways in which a bot can ask for positions.

use std::{fs, process::Command};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::{league::LeagueFolder, rows::compare, yardsticks};

fn source(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub fn rules() -> Result<()> {
    let programs = LeagueFolder::new()?;
    let compile = |name: &str, path: &str| {
        let program = programs.path(name).display().to_string();
        let status = Command::new("cc").args(["-O2", "-o", &program, &source(path)]).status();
        ensure!(status.context("this needs a C compiler")?.success(), "cannot compile {path}");
        Ok(program)
    };
    let bot = json!([compile("bot", "sample-bots/c/bot.c")?]);
    let bots =
        ["a", "b"].map(|name| format!("[[bots]]\nname = \"{name}\"\ncommand = {bot}\n")).concat();
    let starter = source("sample-games/connect-four/rules.py");
    let games = [
        ("in C", shell_words::join([compile("rules", "benches/speed/counting.c")?]), 750, "0.25"),
        ("in Python", shell_words::join(["python3", &starter]), 600, ""),
    ];
    games.into_iter().try_for_each(|(language, command, rounds, goal)| {
        let game = json!(format!("rules:{command}"));
        let rate = || {
            let folder = LeagueFolder::new()?;
            fs::write(
                folder.path("t.toml"),
                format!("rounds = {rounds}\n[[games]]\ngame = {game}\n{bots}"),
            )?;
            let seconds = folder.palestra("run t.toml --jobs 1")?.seconds;
            Ok(folder.plies()? as f64 / seconds)
        };
        compare(&format!("plies a second, rules {language}"), goal, rate, yardsticks::floor)
    })
}

pub fn children() -> Result<()> {
    ["musketeers", "abyss", "bloc", "cartagena", "evasion"].into_iter().try_for_each(|game| {
        let work = format!("positions a second, `children` against single `what_if`s, {game}");
        compare(&work, "3", || explore(game, "children"), || explore(game, "single"))
    })
}

/// Returns the positions a second that a Python bot gets after an opening of four plies.
fn explore(game: &str, how: &str) -> Result<f64> {
    let bot = shell_words::join(["python3", &source("benches/speed/explorer.py"), how]);
    let flags = "--seed 1 --opening-plies 4 --max-plies 20 --move-time 1m --json".split(' ');
    let mut play = Command::new(env!("CARGO_BIN_EXE_palestra"));
    let output = play.args(["play", game, &bot, &bot]).args(flags).output()?;
    let record: Value = serde_json::from_slice(&output.stdout)?;
    record["info"]["4"].as_f64().with_context(|| format!("the bot failed: {record}"))
}
