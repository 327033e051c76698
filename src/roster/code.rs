//! Reads all the files that are a bot's code, so that a later change to any of them can be named.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::{
    Bot, Origin, binaries, files,
    fingerprint::{self, HashedFile},
    neighbours::{self, Neighbours},
};
use crate::{
    file_system::{RealPath, portable_name},
    process,
    seed::Seed,
    text::listed,
};

/// league.json lists the files of a fingerprint only if they are at most this many.
const MAX_LISTED: usize = 100;

/// A folder with more unimported source files than this is not one bot's, so none of them counts.
const MAX_UNIMPORTED: usize = 200;

/// A bot's code at one moment.
pub(super) struct Code {
    pub fingerprint: String,
    /// The fingerprint is made from these files.
    fingerprinted: Vec<HashedFile>,
    /// These files are imported or linked to, and are not in the fingerprint.
    imported: Vec<HashedFile>,
    /// These source files only lie beside the others.
    unimported: Vec<HashedFile>,
    /// These paths lead to its files through a link, which could be pointed elsewhere.
    pub links: Vec<PathBuf>,
}

/// What league.json stores about a bot's code besides the fingerprint.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sources {
    /// This is the hash of the imported files, or "" if there are none. Log lines carry it too.
    pub hash: String,
    files: FileHashes,
}

/// Each file's path, from the bot's folder, leads to the hash of its content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct FileHashes(BTreeMap<String, String>);

impl Code {
    /// `in_use` holds the files that any bot of the tournament names or imports.
    pub fn read(bot: &Bot, in_use: &BTreeSet<PathBuf>, private: &[PathBuf]) -> Result<Self> {
        let (fingerprint, fingerprinted) = fingerprint::with_files(bot, private)?;
        let is_listed = bot.origin != Origin::Submitted;
        let searches = is_listed && bot.files.is_none();
        let Neighbours { mut imported, mut unimported, mut links } =
            if searches { neighbours::find(bot, private) } else { Neighbours::default() };
        unimported.retain(|path| !in_use.contains(path));
        if unimported.len() > MAX_UNIMPORTED {
            unimported.clear();
        }
        let given = bot.files.iter().flatten().cloned().chain(bot.script()).filter(|_| is_listed);
        links.extend(given.filter(|path| path.ancestors().any(Path::is_symlink)));
        // A fingerprint skips the links in a folder, but the bot follows them.
        for folder in fingerprint::roots(bot, private)?.iter().filter(|it| is_listed && it.is_dir())
        {
            for link in files::list_links(folder, private)? {
                let target = link.real_path().ok().filter(|it| {
                    !folder.starts_with(it) && !process::is_bin(link.parent().unwrap_or(it))
                });
                match target {
                    Some(target) if target.is_dir() => {
                        imported.extend(files::list(&target, private)?)
                    }
                    target => imported.extend(target.filter(|it| it.is_file())),
                }
                links.insert(link);
            }
        }
        // A named file that is not in the fingerprint is the product of the build.
        let named = fingerprinted.iter().map(|file| file.path.clone()).chain(bot.named_files());
        for path in named.filter(|_| searches).filter_map(|path| path.real_path().ok()) {
            imported.remove(&path);
            unimported.remove(&path);
        }
        Ok(Self {
            imported: imported.iter().map(|path| HashedFile::read(path)).collect::<Result<_>>()?,
            // A file that Palestra cannot read is of no use to the bot either.
            unimported: unimported.iter().filter_map(|path| HashedFile::read(path).ok()).collect(),
            fingerprint,
            fingerprinted,
            links: Vec::from_iter(links),
        })
    }

    pub fn sources(&self, dir: &Path) -> Sources {
        let is_listed = self.fingerprinted.len() <= MAX_LISTED;
        let files = self.files().skip(if is_listed { 0 } else { self.fingerprinted.len() });
        Sources { hash: hash(self.imported.iter()), files: FileHashes::of(files, dir) }
    }

    pub fn files(&self) -> impl Iterator<Item = &HashedFile> {
        self.files_in_use().chain(&self.unimported)
    }

    /// Returns the files that are named, listed or imported.
    pub fn files_in_use(&self) -> impl Iterator<Item = &HashedFile> {
        self.fingerprinted.iter().chain(&self.imported)
    }

    /// Hashes the names and the contents of those files, and not the command.
    pub fn content_hash(&self) -> String {
        hash(self.files_in_use())
    }
}

impl Sources {
    /// Names the files that make `new` other code than this. An unimported file may come or go.
    pub fn changed_files(&self, new: &Self, is_same_fingerprint: bool) -> Option<String> {
        let may_come_or_go = is_same_fingerprint && self.hash == new.hash;
        let names = BTreeSet::from_iter(self.files.0.keys().chain(new.files.0.keys()));
        let changed = names.into_iter().filter_map(|name| {
            match (self.files.0.get(name), new.files.0.get(name)) {
                (Some(old), Some(new)) => (old != new).then(|| name.clone()),
                _ if may_come_or_go => None,
                (None, _) => Some(format!("{name} is new")),
                (_, None) => Some(format!("{name} is gone")),
            }
        });
        Some(listed(changed)).filter(|names| !names.is_empty())
    }
}

impl FileHashes {
    pub fn of<'a>(files: impl IntoIterator<Item = &'a HashedFile>, dir: &Path) -> Self {
        Self(files.into_iter().map(|file| Self::entry(file, dir)).collect())
    }

    /// Says whether `file` has the content that is listed for it, if it is listed.
    pub fn agrees_with(&self, file: &HashedFile, dir: &Path) -> Option<bool> {
        let (name, hash) = Self::entry(file, dir);
        self.0.get(&name).map(|listed| *listed == hash)
    }

    pub fn all_exist(&self, dir: &Path) -> bool {
        self.0.keys().all(|name| dir.join(name).exists())
    }

    fn entry(file: &HashedFile, dir: &Path) -> (String, String) {
        (portable_name(&file.path, dir), Seed::from(0).derive("file", &[&file.digest]).label())
    }
}

/// Some of a bot's source files, as they were before its build.
pub(super) struct BuildInputs(Vec<HashedFile>);

impl BuildInputs {
    /// Reads all the source files that count as the bot's code, apart from what its command runs.
    pub fn read_all(bot: &Bot, private: &[PathBuf]) -> Self {
        let named = bot.command.named_files(&bot.dir);
        let products = Vec::from_iter(named.iter().filter_map(|path| path.real_path().ok()));
        let is_input = |file: &&HashedFile| {
            neighbours::is_source(&file.path)
                && !binaries::is_compiled(&file.path)
                && file.path.real_path().is_ok_and(|path| !products.contains(&path))
        };
        let code = Code::read(bot, &BTreeSet::new(), private);
        Self(code.iter().flat_map(Code::files_in_use).filter(is_input).cloned().collect())
    }

    /// Reads those that the build command names.
    pub fn read(bot: &Bot) -> Self {
        let products = bot.command.named_files(&bot.dir);
        let build = bot.build.iter().filter(|_| bot.origin != Origin::Submitted);
        let named = build.flat_map(|build| build.named_files(&bot.dir));
        let sources = named.filter(|path| neighbours::is_source(path) && !products.contains(path));
        Self(sources.filter_map(|path| HashedFile::read(&path).ok()).collect())
    }

    /// Fails if one was edited meanwhile, because the fingerprint would not be of what was built.
    pub fn check_unchanged(&self) -> Result<()> {
        for HashedFile { path, digest, .. } in &self.0 {
            ensure!(
                HashedFile::read(path)?.digest == *digest,
                "{} changed during the build; run the same command again",
                path.display()
            );
        }
        Ok(())
    }
}

/// Hashes the names and the contents of files, whichever folders they are in.
pub(super) fn hash<'a>(files: impl Iterator<Item = &'a HashedFile>) -> String {
    let name = |file: &'a HashedFile| file.path.file_name().unwrap_or_default().as_encoded_bytes();
    let parts = BTreeSet::from_iter(files.map(|file| [name(file), &file.digest[..]]));
    let parts = Vec::from_iter(parts.into_iter().flatten());
    if parts.is_empty() { String::new() } else { Seed::from(0).derive("sources", &parts).label() }
}
