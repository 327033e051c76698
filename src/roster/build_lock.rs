//! Keeps one run from building a bot in place while another is playing it, as shards would.
//!
//! A file in the bot's folder is locked exclusively to build, and shared to play. It is a plain
//! file because over NFS a folder's lock holds on one machine only. It lists the bot's files as
//! they were after the build.

use std::{
    collections::BTreeSet,
    fs::{File, TryLockError},
    io::{self, Seek, Write},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use anyhow::{Result, bail, ensure};

use super::{
    Bot, binaries,
    code::{Code, FileHashes},
    files::BUILD_LOCK_PREFIX,
    fingerprint::HashedFile,
};
use crate::{
    file_system::{FolderLock, lock_within, open_not_a_link, share_lock},
    seed::Seed,
};

/// A file that is dated further in the future got its date from an archive, and not from an edit.
const CLOCK_SKEW: Duration = Duration::from_secs(60);

/// No other run builds the bot again until this is dropped.
#[derive(Default)]
pub(crate) struct BuildLock {
    file: Option<File>,
    /// The bot's command names these files. They were read right after this run built it.
    products: Vec<HashedFile>,
}

impl BuildLock {
    /// Calls `build`, unless a run that is still going has built `bot` from the same files.
    pub(super) fn build_once(
        bot: &Bot,
        folder: &Path,
        private: &[PathBuf],
        build: impl Fn() -> Result<()>,
    ) -> Result<Self> {
        let build = || {
            // Two bots in one folder, or two runs, must not write the same files at once.
            let _lock = FolderLock::take(folder, "build");
            build()?;
            anyhow::Ok(read_all(bot.command.named_files(&bot.dir)))
        };
        let without_lock = || Ok(Self { file: None, products: build()? });
        // A sandboxed build may write in this folder, so a link could lead anywhere.
        // Where the folder is read-only or has no locks, there is nothing to hold.
        let Ok(mut file) = open_not_a_link(&folder.join(file_name(bot)?)) else {
            return without_lock();
        };

        let mut has_met_other_build = false;
        loop {
            // A run that was killed holds its lock a moment longer, so wait before refusing.
            let locked = if has_met_other_build {
                lock_within(&file, Duration::ZERO)
            } else {
                file.try_lock()
            };
            match locked {
                Ok(()) => {
                    file.set_len(0)?;
                    let products = build()?;
                    let hashes = FileHashes::of(&code_files(bot, private), &bot.dir);
                    file.rewind()?;
                    file.write_all(&serde_json::to_vec(&hashes)?)?;
                    share_lock(&file)?;
                    return Ok(Self { file: Some(file), products });
                }
                Err(TryLockError::WouldBlock) => share_lock(&file)?,
                Err(TryLockError::Error(_)) => return without_lock(),
            }
            // The file is empty if the run that was building it failed.
            if file.metadata()?.len() > 0 {
                if is_built_from_same_files(bot, private, &file)? {
                    tracing::info!("{} is built and in use, so it is not built again", bot.name);
                    return Ok(Self { file: Some(file), products: Vec::new() });
                }
                if has_met_other_build {
                    bail!(
                        "another run is playing an earlier build of it; wait for that run, or build a copy"
                    );
                }
                has_met_other_build = true;
            }
            let _ = file.unlock();
        }
    }

    /// Fails if a later build has written over this one's product, so that another bot would play
    /// in this one's name.
    pub(super) fn check_products(&self) -> Result<()> {
        for HashedFile { path, digest, .. } in &self.products {
            ensure!(
                HashedFile::read(path).is_ok_and(|now| now.digest == *digest),
                "another build has changed {} since its own; let each bot's build write another \
                 file, or give each bot its own `dir`",
                path.display()
            );
        }
        Ok(())
    }
}

impl Drop for BuildLock {
    /// Closing the file would not be enough while a child process that is starting has a copy.
    fn drop(&mut self) {
        let _ = self.file.as_ref().map(File::unlock);
    }
}

/// Bots share a build only if it has the same command and the same variables.
fn file_name(bot: &Bot) -> Result<String> {
    let key = serde_json::to_vec(&(&bot.build, &bot.env))?;
    Ok(BUILD_LOCK_PREFIX.to_owned() + &Seed::from(0).derive("build", &[&key]).label())
}

fn read_all(paths: impl IntoIterator<Item = PathBuf>) -> Vec<HashedFile> {
    paths.into_iter().filter_map(|path| HashedFile::read(&path).ok()).collect()
}

/// Returns the files that a log would name as the bot's code, and those that its build names.
fn code_files(bot: &Bot, private: &[PathBuf]) -> Vec<HashedFile> {
    let mut files = read_all(bot.build.iter().flat_map(|build| build.named_files(&bot.dir)));
    // If the code cannot be read, that is reported once all the bots are built.
    if let Ok(code) = Code::read(bot, &BTreeSet::new(), private) {
        files.extend(code.files_in_use().cloned());
    }
    files
}

/// The bot that was built may have had other `files` or another command. So a file that `lock` does
/// not list counts as changed if it was written later, unless a compiler made it.
fn is_built_from_same_files(bot: &Bot, private: &[PathBuf], mut lock: &File) -> Result<bool> {
    lock.rewind()?;
    let Ok(hashes) = serde_json::from_reader::<_, FileHashes>(io::BufReader::new(lock)) else {
        return Ok(false);
    };
    let built_at = lock.metadata()?.modified()?;
    let far_future = SystemTime::now() + CLOCK_SKEW;
    let is_unwritten = |path: &Path| {
        let written = path.metadata().and_then(|it| it.modified());
        written.is_ok_and(|time| time <= built_at || time >= far_future)
    };
    let is_unchanged = |file: &HashedFile| {
        let unlisted = || is_unwritten(&file.path) || binaries::is_compiled(&file.path);
        hashes.agrees_with(file, &bot.dir).unwrap_or_else(unlisted)
    };
    Ok(hashes.all_exist(&bot.dir) && code_files(bot, private).iter().all(is_unchanged))
}
