//! A results folder that this process alone is writing to.

use std::{
    collections::{HashMap, HashSet},
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::{logged::LoggedMatches, manifest::Manifest};
use crate::{
    file_system::{FileStamp, check_names, lock_within},
    record::{
        LOG_FILE, Line, LogWriter, Sharing, copy_log, for_each_line, move_debug_aside, replace_file,
    },
    text::count,
    tournament::{FormatKind, MatchId},
};

const LOCK_FILE: &str = ".lock";

pub(crate) struct ResultsFolder {
    path: PathBuf,
    /// The kernel releases the lock when the process ends, however it ends.
    lock: File,
}

impl ResultsFolder {
    /// Creates and locks the folder. If another run has it, this waits as [`lock_within`] does.
    pub fn lock(path: &Path, lock_timeout: Duration) -> Result<Self> {
        let create =
            || File::options().create(true).read(true).append(true).open(path.join(LOCK_FILE));
        let lock =
            check_names(path).and_then(|()| fs::create_dir_all(path)).and_then(|()| create());
        let lock = lock.with_context(|| format!("cannot write to {}", path.display()))?;
        let shown = path.display();
        match lock_within(&lock, lock_timeout) {
            Ok(()) => Ok(Self { path: path.to_owned(), lock }),
            Err(TryLockError::WouldBlock) => {
                bail!("another run is using {shown}; wait for it to end, or pass another --out")
            }
            Err(error) => Err(error).with_context(|| format!("cannot lock {shown}")),
        }
    }

    /// Fails if the folder or its lock file is gone, because another run may then be writing here.
    pub fn check_still_locked(&self) -> Result<()> {
        let held = FileStamp::of_open(&self.lock)?;
        ensure!(
            FileStamp::of(&self.path.join(LOCK_FILE)).is_some_and(|now| now.is_same_file(&held)),
            "another program has removed or replaced {} or its {LOCK_FILE} file, so nothing more \
             is written there; run the same command again to go on from what is there now",
            self.path.display()
        );
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn log(&self) -> PathBuf {
        self.path.join(LOG_FILE)
    }

    /// Returns the folder for the copies that some bots run from.
    pub(crate) fn builds(&self) -> PathBuf {
        self.path.join("builds")
    }

    /// Lists the results folders beside and around this one, which hold the same seed if it is a shard.
    pub(crate) fn relatives(&self) -> Vec<PathBuf> {
        let parent = self.path.join("..");
        let beside = fs::read_dir(&parent).into_iter().flatten().flatten();
        let beside = beside.map(|entry| entry.path()).filter(|path| path.join(LOCK_FILE).exists());
        let is_inside = Manifest::read(&parent).is_ok_and(|manifest| manifest.is_some());
        beside.chain(is_inside.then_some(parent)).collect()
    }

    /// Returns the settings that the matches here were played with. With no matches there are
    /// none, so any new settings are allowed.
    pub fn manifest(&self) -> Result<Option<Manifest>> {
        if !has_matches(&self.path) {
            return Ok(None);
        }
        let lacks = "holds matches but not their settings (league.json); pass another --out";
        Manifest::read(&self.path)?
            .with_context(|| format!("{} {lacks}", self.path.display()))
            .map(Some)
    }

    /// Reads the log, after tidying the folder: a torn last line is cut off, and a second result
    /// for one match is moved aside, as is the debug output of matches that the log does not hold.
    pub(crate) fn logged(&self) -> Result<LoggedMatches> {
        LogWriter::open(&self.log(), Sharing::Exclusive)?;
        let mut logged = LoggedMatches::read(&self.log())?;
        if logged.has_repeated_ids && self.move_second_results_aside()? {
            logged = LoggedMatches::read(&self.log())?;
        }
        move_debug_aside(&self.path, &|id| id.parse().is_ok_and(|id| !logged.contains(id)))?;
        Ok(logged)
    }

    /// Moves the matches of these bots from the log to a new file beside it.
    pub(crate) fn move_matches_aside(&self, names: &[String]) -> Result<()> {
        #[derive(Deserialize)]
        struct Seats {
            bots: Vec<String>,
        }
        if names.is_empty() {
            return Ok(());
        }
        self.move_lines_aside(&|line| {
            Ok(line.parse::<Seats>()?.bots.iter().any(|bot| names.contains(bot)))
        })
    }

    /// Moves all the matches and their settings aside, so that the next run starts from nothing.
    /// A folder of another format than `format` is refused.
    pub(crate) fn start_afresh(&self, format: FormatKind) -> Result<()> {
        let Some(earlier) = self.manifest()? else { return Ok(()) };
        let held = earlier.settings.plan.format;
        ensure!(held == format, "{} holds a {held}; pass another --out", self.path.display());
        let aside = self.next_replaced_file();
        replace_file(&aside.with_extension("json"), serde_json::to_string_pretty(&earlier)?)?;
        fs::rename(self.log(), &aside)
            .with_context(|| format!("cannot write {}", aside.display()))?;
        tracing::info!("moved the old matches to {}", aside.display());
        Ok(())
    }

    /// Returns whether there were any. Exact copies of a line stay, because they count once anyway.
    fn move_second_results_aside(&self) -> Result<bool> {
        #[derive(Deserialize)]
        struct Named {
            id: String,
        }
        let (mut first_results, mut second_results) = (HashMap::new(), HashSet::new());
        for_each_line(&[self.log()], |line| {
            let id = line.parse::<Named>()?.id.parse::<MatchId>().ok();
            if id.is_some()
                && *first_results.entry(id).or_insert(line.identity()) != line.identity()
            {
                second_results.insert(line.number);
            }
            Ok(())
        })?;
        if !second_results.is_empty() {
            tracing::warn!(
                "{} has more than one result for some matches; the first counts",
                self.log().display()
            );
            self.move_lines_aside(&|line| Ok(second_results.contains(&line.number)))?;
        }
        Ok(!second_results.is_empty())
    }

    fn move_lines_aside(&self, is_moved: &dyn Fn(&Line) -> Result<bool>) -> Result<()> {
        let aside = self.next_replaced_file();
        // In this order, a crash between the two leaves a copy too many rather than too few.
        let moved = copy_log(&self.log(), &aside, is_moved)?;
        copy_log(&self.log(), &self.log(), &|line| Ok(!is_moved(line)?))?;
        tracing::info!("moved {} to {}", count(moved, "old match", "old matches"), aside.display());
        Ok(())
    }

    fn next_replaced_file(&self) -> PathBuf {
        replaced_files(&self.path).find(|file| !file.exists()).unwrap_or_default()
    }
}

pub(crate) fn has_matches(dir: &Path) -> bool {
    fs::metadata(dir.join(LOG_FILE)).is_ok_and(|log| log.len() > 0)
}

/// Returns, in order, the names of the files that lines are moved aside to.
pub(crate) fn replaced_files(dir: &Path) -> impl Iterator<Item = PathBuf> {
    (1..).map(|number| dir.join(format!("replaced-{number}.jsonl")))
}
