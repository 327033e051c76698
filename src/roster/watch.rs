//! Notices when a bot's code changes while it plays, with one `stat` for each file.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Mutex,
};

use anyhow::{Result, bail};

use super::{files, fingerprint::HashedFile};
use crate::{
    file_system::{FileStamp, RealPath},
    threads::lock,
};

/// The files of one bot, as they were when its fingerprint was taken.
#[derive(Default)]
pub(crate) struct CodeWatch(Mutex<WatchedFiles>);

#[derive(Default)]
struct WatchedFiles {
    hashed: Vec<HashedFile>,
    /// These have no hash: interpreters, the products of builds, and the files in a copy.
    stamped: Vec<(PathBuf, FileStamp)>,
    /// Each of these paths has a link in it, and comes with the place that it led to.
    links: Vec<(PathBuf, Option<PathBuf>)>,
    /// No file may be added to these folders, each of which comes with its files.
    folders: Vec<(PathBuf, Vec<PathBuf>)>,
    rewrites: u64,
}

impl CodeWatch {
    pub(super) fn new(
        hashed: Vec<HashedFile>,
        mut others: Vec<PathBuf>,
        links: &[PathBuf],
    ) -> Self {
        let links = links.iter().map(|link| (link.clone(), link.real_path().ok())).collect();
        others.sort();
        others.dedup();
        others.retain(|path| hashed.iter().all(|file| file.path != *path));
        let stamped =
            others.into_iter().filter_map(|path| FileStamp::of(&path).map(|stamp| (path, stamp)));
        let stamped = stamped.collect();
        Self(Mutex::new(WatchedFiles { stamped, hashed, links, ..WatchedFiles::default() }))
    }

    /// Also watches for new files in those of the `paths` that are folders.
    pub(super) fn with_folders(self, paths: &[PathBuf]) -> Self {
        let with_files = |path: &PathBuf| Some((path.clone(), files::list(path, &[]).ok()?));
        lock(&self.0).folders = paths.iter().filter_map(with_files).collect();
        self
    }

    /// Fails, and names the file, if the code is not what it was. Otherwise this counts the times
    /// that a file was found saved again with the same content, which may have hidden a change.
    pub fn check(&self) -> Result<u64> {
        let WatchedFiles { hashed, stamped, links, folders, rewrites } = &mut *lock(&self.0);
        if let Some((link, _)) = links.iter().find(|(link, to)| link.real_path().ok() != *to) {
            return changed(link);
        }
        for (path, stamp) in stamped {
            if !FileStamp::of(path).is_some_and(|now| now.is_unwritten_since(stamp)) {
                return changed(path);
            }
        }
        for file in hashed.iter_mut().filter(|file| FileStamp::of(&file.path) != file.stamp) {
            match HashedFile::read(&file.path) {
                Ok(now) if now.digest == file.digest => *file = now,
                _ => return changed(&file.path),
            }
            *rewrites += 1;
        }
        for (folder, listed) in folders {
            if files::list(folder, &[]).ok().as_ref() != Some(listed) {
                return changed(folder);
            }
        }
        Ok(*rewrites)
    }
}

/// Some files and folders as they were at one moment. It notices files that come and go too.
#[derive(Default)]
pub(crate) struct FolderWatch {
    roots: Vec<PathBuf>,
    skipped: Vec<PathBuf>,
    stamps: Vec<(PathBuf, Option<FileStamp>)>,
}

impl FolderWatch {
    /// Watches all that is at or below `roots`, apart from what is `skipped` inside them.
    pub fn new(roots: Vec<PathBuf>, skipped: Vec<PathBuf>) -> Self {
        let mut watch = Self { roots, skipped, stamps: Vec::new() };
        watch.stamps = watch.look();
        watch
    }

    pub fn has_changed(&self) -> bool {
        self.look() != self.stamps
    }

    fn look(&self) -> Vec<(PathBuf, Option<FileStamp>)> {
        let real =
            |paths: &[PathBuf]| Vec::from_iter(paths.iter().filter_map(|it| it.real_path().ok()));
        let (mut paths, skipped) = (Vec::new(), real(&self.skipped));
        for root in real(&self.roots) {
            let entries = fs::read_dir(&root).into_iter().flatten().flatten().map(|it| it.path());
            // Each entry is listed by itself, because the limits on a folder are for one bot.
            for entry in entries.filter(|entry| !skipped.contains(entry)) {
                paths.extend(files::list(&entry, &skipped).unwrap_or_else(|_| vec![entry]));
            }
            paths.extend(root.is_file().then_some(root));
        }
        paths.sort();
        paths.into_iter().map(|path| (path.clone(), FileStamp::of(&path))).collect()
    }
}

fn changed(path: &Path) -> Result<u64> {
    bail!(
        "{} was {} during the run, so the match in play is not logged. Put the file back, and the \
         same command resumes. If the file is not part of a bot, list those that are with `files` \
         (for `sprt`, with --files)",
        path.display(),
        if path.exists() { "changed" } else { "removed" }
    )
}
