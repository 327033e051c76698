//! Keeps one run from building a bot in place while another is playing it, as shards would.
//!
//! A file in the bot's folder is locked exclusively to build, and shared to play. It is a plain
//! file because over NFS a folder's lock holds on one machine only.

use std::{
    fs::TryLockError,
    io::{Read, Seek, Write},
    path::Path,
    time::Duration,
};

use anyhow::{Result, bail};

use super::{Bot, Command, files::BUILD_LOCK_PREFIX, fingerprint};
use crate::{
    file_system::{lock_within, open_not_a_link, share_lock},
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

    let mut has_met_other_build = false;
    loop {
        // A run that was killed holds its lock a moment longer, so wait before refusing.
        let locked =
            if has_met_other_build { lock_within(&lock, Duration::ZERO) } else { lock.try_lock() };
        let is_builder = locked.is_ok();
        match locked {
            Ok(()) => {
                lock.set_len(0)?;
                build()?;
                lock.rewind()?;
                lock.write_all(fingerprint::of(&sources, &[])?.as_bytes())?;
            }
            Err(TryLockError::WouldBlock) => {}
            Err(TryLockError::Error(_)) => return build(),
        }
        share_lock(&lock)?;
        lock.rewind()?;
        let mut built_from = [0; 64];
        match lock.read(&mut built_from)? {
            // The run that was building it failed.
            0 => {}
            _ if is_builder => break,
            length if built_from[..length] == *fingerprint::of(&sources, &[])?.as_bytes() => {
                tracing::info!("{} is built and in use, so it is not built again", bot.name);
                break;
            }
            _ if has_met_other_build => bail!(
                "another run is playing an earlier build of it; wait for that run, or build a copy"
            ),
            _ => has_met_other_build = true,
        }
        let _ = lock.unlock();
    }
    // The kernel releases the lock when the process ends.
    std::mem::forget(lock);
    Ok(())
}
