//! Measures what `run --live` costs, and whether its refreshes slow down as the log grows.

use std::{
    env,
    fs::{self, File},
    io::{BufWriter, Write},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::{bots::THINKER, league::LeagueFolder, rows::compare};

/// Makes a round robin of Musketeers among bots that think for a millisecond a move.
fn class(bots: usize, settings: &str) -> Result<LeagueFolder> {
    let command = serde_json::to_string(&(env::current_exe()?, THINKER))?;
    let bot = |number| format!("[[bots]]\nname = \"bot-{number}\"\ncommand = {command}\n");
    let bots = String::from_iter((0..bots).map(bot));
    let game = "[[games]]\ngame = \"musketeers\"\nopening_plies = 4";
    let folder = LeagueFolder::new()?;
    fs::write(folder.path("t.toml"), format!("seed = 1\n{settings}\n{game}\n{bots}"))?;
    Ok(folder)
}

/// Every core plays, so the refreshes can only take their time from the bots.
pub fn cost() -> Result<()> {
    let plies_a_second = |arguments: &str| {
        let folder = class(30, "tables = 200")?;
        let cost = folder.palestra(arguments)?;
        Ok(folder.plies()? as f64 / cost.seconds)
    };
    compare(
        "plies a second with `--live`, and without",
        "0.95",
        || plies_a_second("run t.toml --live"),
        || plies_a_second("run t.toml"),
    )
}

pub fn refresh() -> Result<()> {
    let sample = class(30, "")?;
    sample.palestra("run t.toml")?;
    let lines = fs::read_to_string(sample.path("results/t/matches.jsonl"))?;
    let [short, long] = [2000, 200_000].map(|matches| refresh_times(&sample, &lines, matches));
    let ([short, short_fit], [long, long_fit]) = (short?, long?);
    let row = |work, long: f64, short: f64, goal| {
        let work = format!("milliseconds for {work} after 200,000 matches, and after 2,000");
        println!("| {work} | {long:.0} | {short:.0} | {:.2} | {goal} |", long / short);
    };
    row("a refresh", long, short, "1");
    row("the ratings", long_fit, short_fit, "");
    Ok(())
}

/// Resumes a league whose log repeats `lines` under new ids, and returns the median times of its
/// refreshes and of its ratings.
fn refresh_times(sample: &LeagueFolder, lines: &str, matches: usize) -> Result<[f64; 2]> {
    let folder = class(30, "rounds = 1000\ntime_limit = \"20s\"")?;
    fs::create_dir_all(folder.path("results/t"))?;
    fs::copy(sample.path("results/t/league.json"), folder.path("results/t/league.json"))?;
    let mut log = BufWriter::new(File::create(folder.path("results/t/matches.jsonl"))?);
    for (number, line) in lines.lines().cycle().take(matches).enumerate() {
        let mut record: Value = serde_json::from_str(line)?;
        record["id"] = format!("{number:016x}").into();
        record["deal"] = format!("{:016x}", number / 2).into();
        writeln!(log, "{record}")?;
    }
    log.into_inner()?.sync_all()?;

    let mut run = Command::new(env!("CARGO_BIN_EXE_palestra"));
    run.args(["run", "t.toml", "--live", "-v"]).current_dir(folder.path("")).env_remove("RUST_LOG");
    let output = run.stdout(Stdio::null()).output()?;
    let said = String::from_utf8(output.stderr)?;
    ensure!(output.status.success(), "the league failed: {said}");
    let median = |verb: &str| {
        let lines = said.lines().filter(|line| line.contains(verb));
        let time = |line: &str| line.strip_suffix(" µs")?.rsplit(' ').next()?.parse::<u32>().ok();
        let mut times = Vec::from_iter(lines.filter_map(time));
        times.sort_unstable();
        times.get(times.len() / 2).map(|&us| f64::from(us) / 1e3).context("it gave no times")
    };
    Ok([median("refreshed the report")?, median("rated ")?])
}
