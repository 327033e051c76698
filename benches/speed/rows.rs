//! Measures the rows of the table in docs/speed.md.

use std::{
    fs::File,
    io::{BufWriter, Write},
    time::Instant,
};

use anyhow::Result;
use palestra::games::{Bloc, Game};

use crate::{
    league::{Cost, LeagueFolder},
    live, protocols, yardsticks,
};

type Measure = fn() -> Result<()>;

pub const ALL: [(&str, Measure); 11] = [
    ("plies", plies),
    ("small", small),
    ("rules", protocols::rules),
    ("children", protocols::children),
    ("jobs", jobs),
    ("restart", restart),
    ("playouts", playouts),
    ("scale", scale),
    ("ratings", ratings),
    ("live", live::cost),
    ("refresh", live::refresh),
];

const REPEATS: usize = 9;
const MUSKETEERS: &str = "game = \"musketeers\"";
const MIB: f64 = (1 << 20) as f64;

/// Measures a rate and its yardstick in turns, and prints the pair with the median ratio, and the
/// range of the ratios.
pub fn compare(
    work: &str,
    goal: &str,
    mut rate: impl FnMut() -> Result<f64>,
    mut yardstick: impl FnMut() -> Result<f64>,
) -> Result<()> {
    let mut pairs =
        (0..REPEATS).map(|_| Ok((rate()?, yardstick()?))).collect::<Result<Vec<_>>>()?;
    pairs.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
    let (rate, yardstick) = pairs[REPEATS / 2];
    let [least, median, most] = [0, REPEATS / 2, REPEATS - 1].map(|at| pairs[at].0 / pairs[at].1);
    let ratio = format!("{median:.2} ({least:.2}–{most:.2})");
    println!("| {work} | {rate:.0} | {yardstick:.0} | {ratio} | {goal} |");
    Ok(())
}

fn plies_a_second(game: &str, matches: usize, jobs: usize) -> Result<f64> {
    let folder = LeagueFolder::with_league("", game, matches)?;
    let cost = folder.palestra(&format!("run t.toml --jobs {jobs}"))?;
    Ok(folder.plies()? as f64 / cost.seconds)
}

fn plies() -> Result<()> {
    plies_in_leagues(1, "")
}

/// In a small league the start and the report weigh more.
fn small() -> Result<()> {
    plies_in_leagues(5, " in a small league")
}

fn plies_in_leagues(size_divisor: usize, remark: &str) -> Result<()> {
    let games = [
        ("musketeers", 10_000),
        ("abyss", 12_000),
        ("bloc", 8000),
        ("cartagena", 600),
        ("evasion", 2400),
    ];
    games.into_iter().try_for_each(|(game, matches)| {
        let rate = || plies_a_second(&format!("game = \"{game}\""), matches / size_divisor, 1);
        compare(&format!("plies a second{remark}, {game}"), "0.65", rate, yardsticks::floor)
    })
}

fn jobs() -> Result<()> {
    let rate = |jobs| move || plies_a_second(MUSKETEERS, 30_000, jobs);
    compare("plies a second, two jobs against one", "1.8", rate(2), rate(1))?;
    // The cores of a virtual machine can slow each other down.
    compare(
        "round trips a second, two floors against one",
        "",
        yardsticks::two_floors,
        yardsticks::floor,
    )
}

fn restart() -> Result<()> {
    const MATCHES: usize = 600;
    let sample = LeagueFolder::with_league("", MUSKETEERS, 2)?;
    sample.palestra("run t.toml")?;
    // Each seat also answers `start`.
    let lines = sample.plies()? / 2 + 2;
    ["restart = true", "sandbox = true"].into_iter().try_for_each(|setting| {
        let rate = || {
            Ok(MATCHES as f64
                / LeagueFolder::with_league(setting, MUSKETEERS, MATCHES)?
                    .palestra("run t.toml --jobs 1")?
                    .seconds)
        };
        compare(&format!("matches a second, `{setting}`"), "0.7", rate, || {
            yardsticks::bare_restarts(MATCHES, lines)
        })
    })
}

fn playouts() -> Result<()> {
    let start = Bloc::new(&Default::default(), 2, 0.into())?;
    let rate = || {
        let (started, mut moves) = (Instant::now(), 0);
        for seed in 0..200_000 {
            moves += start.clone().play_out(seed.into());
        }
        Ok(moves as f64 / started.elapsed().as_secs_f64())
    };
    if yardsticks::open_spiel().is_none() {
        println!(
            "| random moves a second, bloc | {:.0} | needs `pip install open_spiel` | | 3 |",
            rate()?
        );
        return Ok(());
    }
    compare("random moves a second, bloc", "3", rate, || {
        Ok(yardsticks::open_spiel().unwrap_or(f64::NAN))
    })
}

fn scale() -> Result<()> {
    const SIZES: [usize; 2] = [100_000, 1_000_000];
    let steps = [
        ("`run`", "run t.toml"),
        ("resume", "run t.toml"),
        ("`ratings`", "ratings results/t"),
        ("`verify`", "verify results/t"),
    ];
    let costs = |matches| -> Result<Vec<Cost>> {
        // A small board keeps a million matches to a minute or so; the opening makes them differ.
        let folder = LeagueFolder::with_league(
            "",
            "game = \"bloc\"\noptions = { columns = 4, rows = 4 }\nopening_plies = 4",
            matches,
        )?;
        let median = |&(work, arguments): &(&str, &str)| {
            folder.median_of(if work == "`run`" { 1 } else { 3 }, arguments)
        };
        steps.iter().map(median).collect()
    };
    for (((work, _), small), large) in steps.iter().zip(costs(SIZES[0])?).zip(costs(SIZES[1])?) {
        let each = (large.peak_bytes - small.peak_bytes) / (SIZES[1] - SIZES[0]) as f64;
        let show = |cost: Cost| format!("{:.2} s, {:.0} MiB", cost.seconds, cost.peak_bytes / MIB);
        let ratio = format!("{:.1}, {each:.0} bytes a match", large.seconds / small.seconds);
        println!(
            "| {work}, 1,000,000 matches against 100,000 | {} | {} | {ratio} | at most 11, 100 MiB |",
            show(large),
            show(small)
        );
    }
    Ok(())
}

/// The yardstick is the same log with only four names in it, for which the fit takes no time.
fn ratings() -> Result<()> {
    const MATCHES: usize = 1_000_000;
    let folder = LeagueFolder::with_league("", MUSKETEERS, 2)?;
    folder.palestra("run t.toml")?;
    let sample = std::fs::read_to_string(folder.path("results/t/matches.jsonl"))?;
    let mut record: serde_json::Value =
        serde_json::from_str(sample.lines().next().unwrap_or_default())?;
    let mut seconds = |bots: usize| -> Result<f64> {
        let mut log = BufWriter::new(File::create(folder.path("log"))?);
        for number in 0..MATCHES {
            let (first, second) = (number % bots, (number + 1 + number / bots % (bots - 1)) % bots);
            record["id"] = format!("{number:016x}").into();
            record["deal"] = record["id"].clone();
            record["moves"][0] = format!("{number:06}").into();
            record["bots"] = [first, second].map(|bot| format!("bot{bot:04}")).into();
            record["ranks"] =
                if number % 7 < 3 + usize::from(first < second) { [1, 2] } else { [2, 1] }.into();
            writeln!(
                log,
                "{{\"format\":1,{}",
                &record.to_string().replace("\"format\":1,", "")[1..]
            )?;
        }
        log.flush()?;
        Ok(folder.median_of(3, "ratings log")?.seconds)
    };
    let (many, few) = (seconds(1000)?, seconds(4)?);
    println!(
        "| `ratings` for 1,000 bots against 4 | {many:.2} s | {few:.2} s | {:.2} | under 3 |",
        many / few
    );
    Ok(())
}
