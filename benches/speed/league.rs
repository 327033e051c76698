//! Times Palestra as a whole process, with checking, clocks, the log, the tables and the report.

use std::{
    env,
    fs::{self, File},
    io::{BufRead, BufReader},
    path::PathBuf,
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Result, ensure};
use serde::{Deserialize, de::IgnoredAny};
use tempfile::TempDir;

use crate::bots::FIRST_MOVE;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub peak_bytes: f64,
}

pub struct LeagueFolder(TempDir);

impl LeagueFolder {
    pub fn new() -> Result<Self> {
        Ok(Self(TempDir::new()?))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Makes a folder whose t.toml is a league of two bots that play the first legal move. `game`
    /// is a TOML table.
    pub fn with_league(settings: &str, game: &str, matches: usize) -> Result<Self> {
        let command = serde_json::to_string(&(env::current_exe()?, FIRST_MOVE))?;
        let bots = ["a", "b"]
            .map(|name| format!("[[bots]]\nname = \"{name}\"\ncommand = {command}\n"))
            .concat();
        let folder = Self::new()?;
        fs::write(
            folder.path("t.toml"),
            format!("rounds = {}\n{settings}\n[[games]]\n{game}\n{bots}", matches / 2),
        )?;
        Ok(folder)
    }

    #[expect(unsafe_code, reason = "only wait4 tells one child's peak memory")]
    pub fn palestra(&self, arguments: &str) -> Result<Cost> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_palestra"));
        command
            .args(arguments.split(' '))
            .current_dir(&self.0)
            .env("RUST_LOG", "error")
            .stdout(Stdio::null());
        let started = Instant::now();
        let pid = command.spawn()?.id() as i32;
        let mut status = -1;
        // SAFETY: all zeros is a valid `rusage`, and the call writes only to it and to `status`.
        let usage = unsafe {
            let mut usage = std::mem::zeroed::<libc::rusage>();
            libc::wait4(pid, &mut status, 0, &mut usage);
            usage
        };
        ensure!(status == 0, "`palestra {arguments}` failed");
        Ok(Cost {
            seconds: started.elapsed().as_secs_f64(),
            peak_bytes: usage.ru_maxrss as f64 * 1024.0,
        })
    }

    /// Runs the command several times, and returns the cost of the run with the median time.
    pub fn median_of(&self, repeats: usize, arguments: &str) -> Result<Cost> {
        let mut costs =
            (0..repeats).map(|_| self.palestra(arguments)).collect::<Result<Vec<_>>>()?;
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Ok(costs[repeats / 2])
    }

    /// Counts the plies in the league's log.
    pub fn plies(&self) -> Result<usize> {
        #[derive(Deserialize)]
        struct Record {
            moves: Vec<IgnoredAny>,
            forfeits: Vec<IgnoredAny>,
        }
        let plies = |line: std::io::Result<String>| {
            let record: Record = serde_json::from_str(&line?)?;
            ensure!(record.forfeits.is_empty(), "a bot forfeited");
            Ok(record.moves.len())
        };
        BufReader::new(File::open(self.path("results/t/matches.jsonl"))?).lines().map(plies).sum()
    }
}
