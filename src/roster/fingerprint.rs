//! A fingerprint is a hash of a bot's commands and files. It keeps two builds from being rated as one.
//!
//! Results folders store it, so the way it is computed may not change.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use super::{
    bot::{Bot, Origin},
    files,
};
use crate::{
    file_system::{FileStamp, RealPath, portable_bytes},
    input,
    seed::Seed,
};

/// A file with the SHA-256 of its content.
#[derive(Clone)]
pub(super) struct HashedFile {
    pub path: PathBuf,
    /// This was taken before the file was read, so a change during the reading shows later.
    pub stamp: Option<FileStamp>,
    pub digest: Vec<u8>,
}

impl HashedFile {
    pub fn read(path: &Path) -> Result<Self> {
        let stamp = FileStamp::of(path);
        let digest = digest(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { path: path.to_owned(), stamp, digest })
    }
}

/// Returns the bot's fingerprint, which does not depend on where its folder is. No file in
/// `private` counts.
pub(super) fn of(bot: &Bot, private: &[PathBuf]) -> Result<String> {
    with_files(bot, private).map(|(fingerprint, _)| fingerprint)
}

/// Returns the fingerprint together with the files that it is made from.
pub(super) fn with_files(bot: &Bot, private: &[PathBuf]) -> Result<(String, Vec<HashedFile>)> {
    let mut hashed = Vec::new();
    let commands = serde_json::to_vec(&(&bot.command, &bot.build))?;
    let mut hash = Seed::from(0).derive("commands", &[&commands]);
    for (name, value) in &bot.env {
        hash = hash.derive("variable", &[name.as_bytes(), value.as_bytes()]);
    }
    if let Some(environment) = &bot.environment {
        hash = hash.derive("environment", &[&environment.fingerprint.bits().to_le_bytes()]);
    }
    for root in roots(bot, private)? {
        let files = if root.is_dir() { files::list(&root, private)? } else { vec![root.clone()] };
        for file in files {
            let name = portable_bytes(file.strip_prefix(&root)?);
            let file = HashedFile::read(&file)?;
            hash = hash.derive("file", &[&name, &file.digest]);
            hashed.push(file);
        }
    }
    Ok((hash.label(), hashed))
}

/// Returns the files and folders that the fingerprint is made from.
pub(super) fn roots(bot: &Bot, private: &[PathBuf]) -> Result<Vec<PathBuf>> {
    match (&bot.files, bot.origin) {
        (Some(files), _) => files.iter().map(|path| input::find(path)).collect(),
        (None, Origin::Submitted) => Ok(vec![bot.dir.clone()]),
        (None, _) => Ok(default_files(bot, private)),
    }
}

/// Returns the files and folders to fingerprint when the user has listed none.
fn default_files(bot: &Bot, private: &[PathBuf]) -> Vec<PathBuf> {
    let run = bot.command.named_files(&bot.dir);
    let built = bot.build.as_ref().map(|build| build.named_files(&bot.dir)).unwrap_or_default();
    // What both commands name is the build's product, which need not come out the same twice.
    let mut sources: Vec<_> = run.symmetric_difference(&built).cloned().collect();
    if sources.is_empty() {
        sources.extend(run);
    }
    if bot.build.is_none() {
        sources.extend(bot.command.folder_or_installed_bot(&bot.dir));
    }
    let is_result = |path: &PathBuf| {
        path.real_path().is_ok_and(|path| private.iter().any(|secret| path.starts_with(secret)))
    };
    sources.retain(|path| !is_result(path) || bot.script().as_ref() == Some(path));
    sources
}

fn digest(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
    let mut hash = Sha256::new();
    loop {
        let chunk = file.fill_buf()?;
        let length = chunk.len();
        if length == 0 {
            return Ok(hash.finalize().to_vec());
        }
        hash.update(chunk);
        file.consume(length);
    }
}
