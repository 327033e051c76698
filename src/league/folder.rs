//! A results folder that this process alone is writing to.

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::{logged::LoggedMatches, manifest::Manifest};
use crate::{
    record::{FileStamp, LOG_FILE, Line, LogWriter, Sharing, copy_log},
    text::count,
};

const LOCK_FILE: &str = ".lock";

pub(crate) struct ResultsFolder {
    path: PathBuf,
    /// The kernel releases the lock when the process ends, however it ends.
    lock: File,
}

impl ResultsFolder {
    /// Creates and locks the folder. If another run has it, this waits for up to `patience`.
    pub fn lock(path: &Path, patience: Duration) -> Result<Self> {
        let create = || File::options().create(true).append(true).open(path.join(LOCK_FILE));
        let lock = fs::create_dir_all(path).and_then(|()| create());
        let lock = lock.with_context(|| format!("cannot write to {}", path.display()))?;
        let give_up = Instant::now() + patience;
        while matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) && Instant::now() < give_up {
            thread::sleep(Duration::from_millis(50));
        }
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.to_owned(), lock }),
            Err(TryLockError::WouldBlock) => {
                bail!(
                    "another run is using {}; wait for it to end, or pass another --out",
                    path.display()
                )
            }
            Err(TryLockError::Error(error)) => {
                Err(error).with_context(|| format!("cannot lock {}", path.display()))
            }
        }
    }

    /// Fails if the folder or its lock file is gone, because another run may then be writing here.
    pub fn check_still_locked(&self) -> Result<()> {
        let held = self.lock.metadata()?.into();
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
        let manifest = Manifest::read(&self.path)?;
        ensure!(
            manifest.is_some(),
            "{} holds matches but not their settings (league.json); pass another --out",
            self.path.display()
        );
        Ok(manifest)
    }

    /// Reads the log, and cuts off a torn last line.
    pub(crate) fn logged(&self) -> Result<LoggedMatches> {
        LogWriter::open(&self.log(), Sharing::Exclusive)?;
        LoggedMatches::read(&self.log())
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
        let is_theirs =
            |line: &Line| Ok(line.parse::<Seats>()?.bots.iter().any(|bot| names.contains(bot)));
        let aside = replaced_files(&self.path).find(|file| !file.exists()).unwrap_or_default();
        // In this order, a crash between the two leaves a copy too many rather than too few.
        let moved = copy_log(&self.log(), &aside, is_theirs)?;
        copy_log(&self.log(), &self.log(), |line| is_theirs(line).map(|theirs: bool| !theirs))?;
        tracing::info!("moved {} to {}", count(moved, "old match", "old matches"), aside.display());
        Ok(())
    }
}

pub(crate) fn has_matches(dir: &Path) -> bool {
    fs::metadata(dir.join(LOG_FILE)).is_ok_and(|log| log.len() > 0)
}

/// Returns, in order, the names of the files that lines are moved aside to.
pub(crate) fn replaced_files(dir: &Path) -> impl Iterator<Item = PathBuf> {
    (1..).map(|number| dir.join(format!("replaced-{number}.jsonl")))
}
