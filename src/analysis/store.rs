//! Keeps the analyses of a results folder, so that `analyse` resumes and reports can show them.
//!
//! The file has a JSON line for each analysis, and the last one of a match counts. A line that
//! cannot be read is passed over, and its match is analysed again.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufRead, BufReader, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Analysis, Settings};
use crate::{record::Record, seed::Seed};

const FILE_NAME: &str = "analysis.jsonl";

#[derive(Serialize, Deserialize)]
pub(crate) struct Stored {
    key: String,
    pub settings: Settings,
    /// It was made with other rules than the match was played with, so `analyse` makes it again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_other_rules: bool,
    #[serde(flatten)]
    pub analysis: Analysis,
}

impl Stored {
    pub fn new(record: &Record, settings: Settings, analysis: Analysis) -> Self {
        Self { key: key(record), settings, has_other_rules: false, analysis }
    }
}

/// The default keeps its analyses only in memory.
#[derive(Default)]
pub(crate) struct Store {
    path: Option<PathBuf>,
    by_key: HashMap<String, Stored>,
    /// A run that was killed has left half a line at the end of the file.
    is_torn: bool,
}

impl Store {
    pub fn read(dir: &Path) -> Result<Self> {
        let (path, mut store) = (dir.join(FILE_NAME), Self::default());
        match store.read_lines(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        }
        Ok(Self { path: Some(path), ..store })
    }

    fn read_lines(&mut self, path: &Path) -> io::Result<()> {
        let (mut file, mut line) = (BufReader::new(File::open(path)?), Vec::new());
        while file.read_until(b'\n', &mut line)? > 0 {
            let stored = serde_json::from_slice::<Stored>(&line).ok();
            self.by_key.extend(stored.map(|stored| (stored.key.clone(), stored)));
            self.is_torn = !line.ends_with(b"\n");
            line.clear();
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.by_key.is_empty()
    }

    pub fn get(&self, record: &Record) -> Option<&Stored> {
        (!self.is_empty())
            .then(|| self.by_key.get(&key(record)))?
            .filter(|it| fits(&it.analysis, record))
    }

    pub fn add(&mut self, stored: Stored) -> Result<()> {
        if let Some(path) = &self.path {
            let start = if std::mem::take(&mut self.is_torn) { "\n" } else { "" };
            let line = format!("{start}{}\n", serde_json::to_string(&stored)?);
            let file = File::options().append(true).create(true).open(path);
            file.and_then(|mut file| file.write_all(line.as_bytes()))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        self.by_key.insert(stored.key.clone(), stored);
        Ok(())
    }
}

/// Hashes all that decides the values of a match. Its id would not do, because a match that is
/// played again keeps its id.
fn key(record: &Record) -> String {
    let Record { game, options, seed, moves, max_plies, rules, ranks, .. } = record;
    let forfeits = Vec::from_iter(record.forfeits.iter().map(|it| (it.seat, it.ply)));
    let text = json!([game, options, seed, moves, max_plies, rules, ranks, forfeits]).to_string();
    Seed::from(0).derive("analysis", &[text.as_bytes()]).to_string()
}

/// Says whether every index in an analysis from the file is one that the match has.
fn fits(Analysis { values, exact, mistakes, movers, .. }: &Analysis, record: &Record) -> bool {
    let (plies, seats) = (record.moves.len(), record.bots.len());
    [values.len(), exact.len(), movers.len() + 1] == [plies + 1; 3]
        && values.iter().all(|values| values.len() == seats)
        && movers.iter().all(|&seat| seat < seats)
        && mistakes.iter().all(|mistake| movers.get(mistake.ply) == Some(&mistake.seat))
}
