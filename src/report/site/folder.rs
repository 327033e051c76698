//! The report's folder, and the names of the files in it.

use std::{
    fmt,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::{Serialize, Serializer};
use sha2::{Digest, Sha256};

/// The subfolders whose files are named by keys, each with the ending of its files.
const KEYED: [(&str, &str); 2] = [("bots", ".html"), ("replays", ".js")];

/// The name of a bot or a match in file names and links. It is safe on any file system, and it is
/// the same in the next report, so that links keep working.
#[derive(Clone, Copy)]
pub(super) struct Key(u64);

impl Key {
    pub fn of(text: impl AsRef<str>) -> Self {
        let hash = Sha256::digest(text.as_ref());
        Self(u64::from_be_bytes(std::array::from_fn(|index| hash[index])))
    }

    fn is_spelled_by(text: &str) -> bool {
        u64::from_str_radix(text, 16).is_ok_and(|number| Self(number).to_string() == text)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl Serialize for Key {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Returns the path of a bot's page, from the report's folder.
pub(super) fn bot_page(name: impl AsRef<str>) -> String {
    format!("bots/{}.html", Key::of(name))
}

/// The report's folder. Its files are not synced to disk, because they can be made again from the
/// log.
pub(super) struct Folder(PathBuf);

impl Folder {
    /// Makes the folder. If it exists, this removes only the last report's bot pages and replays.
    pub fn prepare(path: PathBuf) -> Result<Self> {
        for (name, ending) in KEYED {
            let folder = path.join(name);
            clear(&folder, ending).with_context(|| cannot_write(&folder))?;
        }
        Ok(Self(path))
    }

    pub fn create(&self, name: &str) -> Result<(File, PathBuf)> {
        let path = self.0.join(name);
        Ok((File::create(&path).with_context(|| cannot_write(&path))?, path))
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.0.join(name);
        fs::write(&path, content).with_context(|| cannot_write(&path))?;
        Ok(path)
    }
}

pub(super) fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

fn clear(folder: &Path, ending: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    for file in fs::read_dir(folder)? {
        let file = file?;
        if file.file_name().to_string_lossy().strip_suffix(ending).is_some_and(Key::is_spelled_by) {
            fs::remove_file(file.path())?;
        }
    }
    Ok(())
}
