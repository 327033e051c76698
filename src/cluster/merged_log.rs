//! Joins the logs of several results folders, with each match once and none that was redone.

use std::{
    collections::{BTreeSet, HashSet},
    hash::BuildHasher,
    io::Write,
    path::Path,
};

use anyhow::Result;
use foldhash::quality::FixedState;
use serde::Deserialize;

use crate::{
    league::{LoggedMatches, replaced_files},
    record::{LOG_FILE, Line, LogReader, copy_debug, for_each_line, move_debug_aside},
};

/// The fields of a line that a merge needs.
#[derive(Deserialize)]
struct PartialRecord {
    id: String,
    bots: Vec<String>,
    ranks: Vec<u32>,
}

/// The lines that `--redo` has taken out of some folders' logs, each as its [`Line::identity`].
#[derive(Default)]
pub(super) struct ReplacedLines(HashSet<u64>);

impl ReplacedLines {
    pub fn read(dirs: &[&Path]) -> Result<Self> {
        let files = dirs.iter().flat_map(|dir| replaced_files(dir).take_while(|it| it.exists()));
        let mut lines = HashSet::new();
        for_each_line(&Vec::from_iter(files), |line| {
            lines.insert(line.identity());
            Ok(())
        })?;
        Ok(Self(lines))
    }

    fn contains(&self, line: &Line) -> bool {
        !self.0.is_empty() && self.0.contains(&line.identity())
    }

    /// Returns the bots that have matches in `dir`, but only ones that are replaced.
    pub fn fully_replaced_bots(&self, dir: &Path) -> Result<BTreeSet<String>> {
        let (mut replaced, mut kept) = (BTreeSet::new(), BTreeSet::new());
        if !self.0.is_empty() {
            for_each_line(&[dir.to_owned()], |line| {
                let bots = if self.contains(line) { &mut replaced } else { &mut kept };
                bots.extend(line.parse::<PartialRecord>()?.bots);
                Ok(())
            })?;
        }
        Ok(&replaced - &kept)
    }
}

/// Writes the log of the merged folder, and remembers what has gone into it.
pub(super) struct MergedLog<'a> {
    /// This is the merged folder.
    out: &'a Path,
    replaced: &'a ReplacedLines,
    id_hashes: HashSet<u64>,
    pub logged: LoggedMatches,
}

impl<'a> MergedLog<'a> {
    pub fn new(out: &'a Path, replaced: &'a ReplacedLines) -> Self {
        Self { out, replaced, id_hashes: HashSet::new(), logged: LoggedMatches::default() }
    }

    pub fn match_count(&self) -> usize {
        self.id_hashes.len()
    }

    /// Copies the new matches of `dir` to `log`, and their debug output to the merged folder.
    pub fn add_folder(&mut self, dir: &Path, log: &mut dyn Write) -> Result<()> {
        if !dir.join(LOG_FILE).exists() {
            return Ok(());
        }
        let is_out = dir == self.out;
        // If a folder has replaced a line and still logs it, the new match came out the same.
        let replaced_here =
            if is_out { ReplacedLines::default() } else { ReplacedLines::read(&[dir])? };
        let mut reader = LogReader::open(dir)?;
        while let Some(line) = reader.next_line()? {
            let PartialRecord { id, ranks, .. } = line.parse()?;
            let is_replaced = self.replaced.contains(&line) && !replaced_here.contains(&line);
            if !is_replaced && self.id_hashes.insert(id_hash(&id)) {
                writeln!(log, "{}", line.text)?;
                self.logged.add(&id, &ranks, None);
                if !is_out {
                    (0..ranks.len()).try_for_each(|seat| copy_debug(dir, self.out, &id, seat))?;
                }
            }
        }
        Ok(())
    }

    /// Copies the matches that the merged folder keeps to `log`, and moves the debug output of all
    /// others aside. This must come before the other folders are added.
    pub fn add_earlier_matches(&mut self, log: &mut dyn Write) -> Result<()> {
        self.add_folder(self.out, log)?;
        move_debug_aside(self.out, &|id| !self.id_hashes.contains(&id_hash(id)))
    }
}

fn id_hash(id: &str) -> u64 {
    FixedState::default().hash_one(id)
}
