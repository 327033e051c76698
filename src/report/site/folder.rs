//! The report's folder, and the names of the files in it.

use std::{
    collections::HashMap,
    fmt, fs, io,
    path::{Path, PathBuf},
    process,
};

use anyhow::{Context, Result};
use serde::{Serialize, Serializer};
use sha2::{Digest, Sha256};

/// The subfolders whose files are named by keys, each with the ending of its files.
const KEYED: [(&str, &str); 4] =
    [("bots", ".html"), ("replays", ".js"), ("matches", ".js"), (UPDATES, ".js")];

/// This subfolder has each page once more as a script, which is all that an open page can load from
/// disk. Only a report that has been live has it.
const UPDATES: &str = "updates";

/// The name of a bot or a match in file names and links. It is safe on any file system, and it is
/// the same in the next report, so that links keep working.
#[derive(Clone, Copy, PartialEq)]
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

/// Returns the path of the script that brings an open page up to date.
pub(super) fn update_of(page: impl AsRef<str>) -> String {
    format!("{UPDATES}/{}.js", Key::of(page))
}

/// The report's folder. Each file appears whole or not at all, and must be written before those
/// that lead to it. Nothing is synced to disk, because it can all be made again from the log.
pub(super) struct Folder {
    path: PathBuf,
    /// These files belong to the new report. Each has the hash of its content.
    written: HashMap<String, Key>,
    /// This changes whenever a file does.
    version: Key,
    has_updates: bool,
}

impl Folder {
    /// Opens the report of the results folder `dir`. The last report stays until it is replaced.
    pub fn open(dir: &Path) -> Result<Self> {
        let path = path_of_report(dir);
        for (name, _) in KEYED.iter().filter(|(name, _)| *name != UPDATES) {
            let folder = path.join(name);
            fs::create_dir_all(&folder).with_context(|| cannot_write(&folder))?;
        }
        let has_updates = path.join(UPDATES).is_dir();
        Ok(Self { path, written: HashMap::new(), version: Key(0), has_updates })
    }

    /// Works like [`Self::open`], for a report whose open pages update themselves.
    pub fn open_live(dir: &Path) -> Result<Self> {
        let updates = path_of_report(dir).join(UPDATES);
        fs::create_dir_all(&updates).with_context(|| cannot_write(&updates))?;
        Self::open(dir)
    }

    pub fn has_updates(&self) -> bool {
        self.has_updates
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// Writes a file, unless this report has already given it the same content.
    pub fn write(&mut self, name: &str, content: &str) -> Result<()> {
        let hash = Key::of(content);
        if self.written.get(name) != Some(&hash) {
            self.replace(name, content)?;
            self.written.insert(name.to_owned(), hash);
            self.version = Key::of(format!("{}{hash}", self.version));
        }
        Ok(())
    }

    /// Writes a page that can change while it is open.
    pub fn write_page(&mut self, name: &str, html: &str) -> Result<()> {
        if self.has_updates {
            let script = format!("updatePage({});\n", serde_json::to_string(html)?);
            self.write(&update_of(name), &script)?;
        }
        self.write(name, html)
    }

    /// Tells the open pages that the report is whole again.
    pub fn announce(&self) -> Result<()> {
        if !self.has_updates {
            return Ok(());
        }
        let script = format!("noteVersion(\"{}\");\n", self.version);
        self.replace(&format!("{UPDATES}/version.js"), &script)
    }

    pub fn remove(&mut self, name: &str) -> Result<()> {
        self.written.remove(name);
        match fs::remove_file(self.path(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed.with_context(|| cannot_write(&self.path(name))),
        }
    }

    /// Removes the files with keys for names that an earlier report has left.
    pub fn remove_stale(&mut self) -> Result<()> {
        let has_updates = self.has_updates;
        for (folder, ending) in KEYED.iter().filter(|(name, _)| *name != UPDATES || has_updates) {
            let path = self.path(folder);
            for file in fs::read_dir(&path).with_context(|| cannot_write(&path))? {
                let file = file?.file_name().to_string_lossy().into_owned();
                let name = format!("{folder}/{file}");
                let is_ours = file.strip_suffix(ending).is_some_and(Key::is_spelled_by);
                if is_ours && !self.written.contains_key(&name) {
                    self.remove(&name)?;
                }
            }
        }
        Ok(())
    }

    fn replace(&self, name: &str, content: &str) -> Result<()> {
        let (draft, path) = (self.path(&format!(".draft-{}", process::id())), self.path(name));
        let replaced = fs::write(&draft, content).and_then(|()| fs::rename(&draft, &path));
        replaced.inspect_err(|_| drop(fs::remove_file(&draft))).with_context(|| cannot_write(&path))
    }
}

pub(super) fn path_of_report(dir: &Path) -> PathBuf {
    dir.join("report")
}

pub(super) fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
