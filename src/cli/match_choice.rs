//! The arguments that choose a match of a log.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::record::{LogReader, Record};

#[derive(clap::Args)]
pub(super) struct MatchChoice {
    /// A results folder or a log
    pub path: PathBuf,
    /// The match's id, or its beginning
    #[arg(long = "match", value_name = "ID")]
    pub id: Option<String>,
}

impl MatchChoice {
    /// Finds the match that the user asked for. Returns `None` if several fit.
    pub fn choose(&self) -> Result<Option<Record>> {
        let (mut chosen, mut is_ambiguous) = (None::<Record>, false);
        let mut reader = LogReader::open(&self.path)?;
        while let Some(line) = reader.next_line()? {
            let record: Record = line.parse()?;
            if !self.is_asked_for(&record) || chosen.as_ref() == Some(&record) {
                continue;
            }
            // `play` gives one id to the matches with the same seed and names.
            is_ambiguous |= chosen.is_some();
            if chosen.is_some_and(|chosen| self.id.is_none() || chosen.id != record.id) {
                return Ok(None);
            }
            chosen = Some(record);
        }
        if is_ambiguous {
            tracing::info!("several matches have this id; this is the last");
        }
        let which =
            self.id.as_ref().map(|id| format!(" whose id begins with `{id}`")).unwrap_or_default();
        chosen.map(Some).with_context(|| format!("{} holds no match{which}", self.path.display()))
    }

    pub fn ask_for_one(&self) -> String {
        let path = self.path.display();
        match &self.id {
            None => format!("{path} holds several matches; choose one with --match ID"),
            Some(id) => format!(
                "--match {id} is ambiguous: several ids in {path} begin with it; give more of the id"
            ),
        }
    }

    /// Returns the results folder, or the folder of a lone log.
    pub fn folder(&self) -> &Path {
        if self.path.is_dir() { &self.path } else { self.path.parent().unwrap_or(Path::new("")) }
    }

    pub fn is_asked_for(&self, record: &Record) -> bool {
        record.id.starts_with(self.id.as_deref().unwrap_or_default())
    }
}
