//! Keeps one run from building a bot in place while another is playing it, as shards would.
//!
//! A file in the bot's folder is locked exclusively to build, and shared to play. It is a plain
//! file because over NFS a folder's lock holds on one machine only.

use std::{
    fs::TryLockError,
    io::{Read, Seek, Write},
    path::Path,
};

use anyhow::{Result, ensure};

use super::{Bot, Command, files::BUILD_LOCK_PREFIX, fingerprint};
use crate::{
    file_system::{open_not_a_link, share_lock},
    seed::Seed,
};

/// Calls `build`, which runs `command`, unless a run that is still going has built `bot` from the
/// same files. No other run builds it again until this process ends.
pub(super) fn build_once(
    bot: &Bot,
    command: &Command,
    folder: &Path,
    build: impl Fn() -> Result<()>,
) -> Result<()> {
    let key = Vec::from_iter(command.words().iter().map(String::as_bytes));
    let name = BUILD_LOCK_PREFIX.to_owned() + &Seed::from(0).derive("build", &key).label();
    // A sandboxed build may write in this folder, so a link could lead anywhere.
    // Where the folder is read-only or has no locks, there is nothing to hold.
    let Ok(mut lock) = open_not_a_link(&folder.join(name)) else { return build() };
    let sources = Bot { command: command.clone(), build: None, files: None, ..bot.clone() };

    let mut has_built = false;
    let built_from = loop {
        match lock.try_lock() {
            Ok(()) => {
                lock.set_len(0)?;
                build()?;
                has_built = true;
                lock.rewind()?;
                lock.write_all(fingerprint::of(&sources, &[])?.as_bytes())?;
            }
            Err(TryLockError::WouldBlock) => {}
            Err(TryLockError::Error(_)) => return build(),
        }
        share_lock(&lock)?;
        lock.rewind()?;
        let mut fingerprint = [0; 64];
        match lock.read(&mut fingerprint)? {
            // The run that was building it failed.
            0 => drop(lock.unlock()),
            length => break fingerprint[..length].to_vec(),
        }
    };
    if !has_built {
        ensure!(
            built_from == fingerprint::of(&sources, &[])?.as_bytes(),
            "another run is playing an earlier build of it; wait for that run, or build a copy"
        );
        tracing::info!("{} is built and in use, so it is not built again", bot.name);
    }
    // The kernel releases the lock when the process ends.
    std::mem::forget(lock);
    Ok(())
}
