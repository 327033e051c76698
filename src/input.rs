//! Reads users' text files, which are in UTF-8 or, with a byte-order mark, in UTF-16.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use same_file::Handle;

use crate::file_system::RealPath;

/// A tournament file, a `bot.toml` or an option's file may hold this much.
const MAX_BYTES: u64 = 1 << 20;

/// Opens a file to read it as UTF-8, with no byte-order mark.
pub(crate) fn open(path: &Path) -> io::Result<impl Read + use<>> {
    let file = File::open(path)?;
    if file.metadata()?.is_file() && Handle::from_file(file.try_clone()?)? == Handle::stdout()? {
        return Err(io::Error::other("the output goes to this same file; send it to another"));
    }
    let mut decoder = DecodeReaderBytesBuilder::new();
    Ok(decoder.utf8_passthru(true).strip_bom(true).build(file))
}

/// Reads the whole of a small file.
pub(crate) fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, "{} is over the limit of 1 MiB", path.display());
    String::from_utf8(bytes)
        .with_context(|| format!("{} is not UTF-8 text; save it as UTF-8", path.display()))
}

/// Returns the absolute path, without links, of a file or a folder that must exist.
pub(crate) fn find(path: &Path) -> Result<PathBuf> {
    path.real_path().with_context(|| format!("cannot find {}", path.display()))
}

/// Reads a small JSON file.
pub(crate) fn read_json(path: &Path) -> Result<serde_json::Value> {
    serde_json::from_str(&read(path)?).with_context(|| format!("{} is not JSON", path.display()))
}
