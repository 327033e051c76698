//! Keeps one run from building a bot in place while another is playing it, as shards would.
//!
//! A file in the bot's folder is locked exclusively to build, and shared to play. It is a plain
//! file because over NFS a folder's lock holds on one machine only.

use std::{
    fs::{File, TryLockError},
    os::unix::fs::{FileExt, OpenOptionsExt},
    path::Path,
};

use anyhow::{Result, ensure};

use super::fingerprint;
use crate::{roster::bot::Bot, seed::Seed};

pub(super) const FILE_PREFIX: &str = ".palestra-build-";

/// Calls `build`, unless a live run has built `bot` from the same files. Until this process ends,
/// no other builds it again.
pub(super) fn build_once(
    bot: &Bot,
    words: &[String],
    folder: &Path,
    build: impl Fn() -> Result<()>,
) -> Result<()> {
    let key = Vec::from_iter(words.iter().map(String::as_bytes));
    let name = FILE_PREFIX.to_owned() + &Seed::from(0).derive("build", &key).label();
    let mut options = File::options();
    // A sandboxed build may write in this folder, so a link could lead anywhere.
    options.read(true).write(true).create(true).custom_flags(libc::O_NOFOLLOW);
    // Where the folder is read-only or has no locks, there is nothing to hold.
    let Ok(claim) = options.open(folder.join(name)) else { return build() };
    let recipe = Bot { command: words.to_vec(), build: None, files: None, ..bot.clone() };

    let mut has_built = false;
    let built_from = loop {
        match claim.try_lock() {
            Ok(()) => {
                claim.set_len(0)?;
                build()?;
                has_built = true;
                claim.write_all_at(fingerprint::of(&recipe, &[])?.as_bytes(), 0)?;
            }
            Err(TryLockError::WouldBlock) => {}
            Err(TryLockError::Error(_)) => return build(),
        }
        claim.lock_shared()?;
        let mut stamp = [0; 64];
        match claim.read_at(&mut stamp, 0)? {
            // The run that was building it failed.
            0 => claim.unlock()?,
            length => break stamp[..length].to_vec(),
        }
    };
    if !has_built {
        ensure!(
            built_from == fingerprint::of(&recipe, &[])?.as_bytes(),
            "another run is playing an earlier build of it; wait for that run, or build a copy"
        );
        tracing::info!("{} is built and in use, so it is not built again", bot.name);
    }
    // The kernel lets go of it when the process ends.
    std::mem::forget(claim);
    Ok(())
}
