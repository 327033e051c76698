//! Keeps the solution of Three Musketeers in the user's cache folder.
//!
//! The file is the table followed by its SHA-256. Bots read single bytes from it, so all of them
//! share one copy in the system's file cache.

use std::{
    env,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::{self, Path, PathBuf},
    sync::Mutex,
};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use palestra_games::unstable::{MUSKETEERS_TABLE_BYTES, ReadByte, solve_musketeers};
use sha2::{Digest, Sha256};

use crate::{
    record::{create_parent, replace_file_with},
    threads::{allowed_cores, lock},
};

/// This variable names another cache folder.
pub(crate) const CACHE_VARIABLE: &str = "PALESTRA_CACHE";

/// The number changes with the table's layout.
const FILE_NAME: &str = "musketeers-1.table";

const CHUNK_BYTES: usize = 1 << 16;

pub(crate) fn cache_folder() -> Result<PathBuf> {
    let chosen = env::var_os(CACHE_VARIABLE).filter(|it| !it.is_empty()).map(PathBuf::from);
    let folder = chosen.or_else(|| Some(dirs::cache_dir()?.join("palestra")));
    Ok(path::absolute(folder.with_context(|| format!("set {CACHE_VARIABLE} to a folder"))?)?)
}

/// Builds the table if it is missing or damaged, and returns its path. A process checks it once.
pub(crate) fn prepare() -> Result<PathBuf> {
    let path = cache_folder()?.join(FILE_NAME);
    // The lock also makes the other threads wait while one of them builds the table.
    static IS_CHECKED: Mutex<bool> = Mutex::new(false);
    let mut is_checked = lock(&IS_CHECKED);
    if !*is_checked && !is_intact(&path).unwrap_or(false) {
        let advice = || {
            format!(
                "cannot keep the solution of Three Musketeers; set {CACHE_VARIABLE} to another folder"
            )
        };
        build(&path).with_context(advice)?;
    }
    *is_checked = true;
    Ok(path)
}

/// Prepares the table, and returns a function that reads it.
pub(crate) fn open() -> Result<ReadByte> {
    let path = prepare()?;
    let table = File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(Box::new(move |offset| {
        let mut byte = [0];
        (&table).seek(SeekFrom::Start(offset as u64)).ok()?;
        (&table).read_exact(&mut byte).ok().map(|()| byte[0])
    }))
}

fn is_intact(path: &Path) -> io::Result<bool> {
    let (mut file, mut hash, mut chunk) = (File::open(path)?, Sha256::new(), vec![0; CHUNK_BYTES]);
    for _ in 0..MUSKETEERS_TABLE_BYTES / CHUNK_BYTES {
        file.read_exact(&mut chunk)?;
        hash.update(&chunk);
    }
    let mut stored = [0; 32];
    file.read_exact(&mut stored)?;
    Ok(hash.finalize()[..] == stored)
}

fn build(path: &Path) -> Result<()> {
    create_parent(path)?;
    tracing::info!("solving Three Musketeers, once, into {}", path.display());
    let style = ProgressStyle::with_template("{wide_bar} {percent}%")?;
    let bar = ProgressBar::new(100).with_style(style);
    let words = solve_musketeers(allowed_cores(), &|done| bar.set_position((100.0 * done) as u64));
    bar.finish_and_clear();
    replace_file_with(path, |out| {
        let (mut hash, mut bytes) = (Sha256::new(), vec![0; CHUNK_BYTES]);
        for chunk in words.chunks(CHUNK_BYTES / 8) {
            for (place, word) in bytes.as_chunks_mut().0.iter_mut().zip(chunk) {
                *place = word.to_le_bytes();
            }
            hash.update(&bytes);
            out.write_all(&bytes)?;
        }
        Ok(out.write_all(&hash.finalize())?)
    })
}
