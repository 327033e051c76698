//! Gathers the files of a hand-in in one folder, unpacks its archives, and finds its bot.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{MAIN_SEPARATOR, MAIN_SEPARATOR_STR, Path, PathBuf},
};

use anyhow::{Error, Result, anyhow, bail, ensure};

use super::{
    archive::{ArchiveKind, Unpacker},
    download::{Download, HandIn},
    project::{Choice, Project, Recipe},
};
use crate::{roster::CannotWrite, seed::Seed};

/// An archive may hold an archive that holds an archive, and no more.
const MAX_NESTING: usize = 3;

/// A hand-in as files on the disk.
pub(super) struct Unpacked {
    pub folder: PathBuf,
    /// These folders were made from the archives that were handed in.
    from_archives: Vec<PathBuf>,
    /// Each source file has its path in the entry, and the hash of its text.
    sources: Vec<(PathBuf, Seed)>,
}

impl Unpacked {
    /// A folder on the disk that needs no unpacking is used where it is. Otherwise the files go to
    /// `target`. In a course system's download, an archive beside a bot is unpacked too.
    pub fn new(
        download: &Download,
        hand_in: &HandIn,
        target: &Path,
        is_download: bool,
    ) -> Result<Self> {
        if let Some(refusal) = &hand_in.refusal {
            bail!("{refusal}");
        }
        if let [(item, name)] = &hand_in.items[..]
            && item.is_on_disk()
            && item.is_folder
            && name.is_empty()
        {
            ensure!(!item.path.is_symlink(), "it is a link, and links are not followed");
            let project =
                Project::read(&item.path).map_err(|error| as_its_author_sees(error, &item.path))?;
            if archives_to_unpack(&project, is_download, &HashSet::new()).is_empty() {
                return Ok(Self::of(project, Vec::new()));
            }
        }
        Self::in_copy(download, hand_in, target, is_download)
            .map_err(|error| as_its_author_sees(error, target))
    }

    fn in_copy(
        download: &Download,
        hand_in: &HandIn,
        target: &Path,
        is_download: bool,
    ) -> Result<Self> {
        let mut unpacker = Unpacker::default();
        fs::create_dir_all(target).map_err(|error| CannotWrite(target.to_owned(), error))?;
        for (item, name) in &hand_in.items {
            download.copy(item, name, target, &mut unpacker)?;
        }
        let (mut done, mut from_archives) = (HashSet::new(), Vec::new());
        let mut nesting = 0;
        loop {
            let project = Project::read(target)?;
            let archives = archives_to_unpack(&project, is_download && nesting == 0, &done);
            if archives.is_empty() {
                return Ok(Self::of(project, from_archives));
            }
            ensure!(
                nesting < MAX_NESTING,
                "its archives are over the limit of {MAX_NESTING} inside each other"
            );
            for archive in archives {
                // The name is not one that a search skips, whatever the archive is called.
                let folder = archive.with_added_extension("unpacked");
                ensure!(
                    !folder.exists(),
                    "it holds both {} and {}",
                    archive.display(),
                    folder.display()
                );
                unpacker.unpack(&archive, &folder)?;
                from_archives.push(folder);
                done.insert(archive);
            }
            nesting += 1;
        }
    }

    fn of(project: Project, from_archives: Vec<PathBuf>) -> Self {
        let hashed = project.sources.iter().filter_map(|source| {
            let path = source.path.strip_prefix(&project.top).ok()?.to_owned();
            Some((path, Seed::from(0).derive("source", &[source.text.as_bytes()])))
        });
        Self { sources: hashed.collect(), folder: project.top, from_archives }
    }

    /// Finds out how the entry is built and run.
    pub fn recipe(&self, is_download: bool, starter_files: &StarterFiles) -> Result<Recipe> {
        let given_out = self.sources.iter().filter(|source| starter_files.0.contains(source));
        let choice = Choice {
            is_strict: is_download,
            unpacked: self.from_archives.clone(),
            starter_files: given_out.map(|(path, _)| self.folder.join(path)).collect(),
        };
        let find = || {
            let project = Project::read(&self.folder)?;
            project
                .main_file(&choice)?
                .map_or_else(|| project.refuse(), |file| Recipe::of(&project, file))
        };
        find().map_err(|error| as_its_author_sees(error, &self.folder))
    }
}

/// The source files that most of the entries have, unchanged and in the same place.
#[derive(Default)]
pub(super) struct StarterFiles(HashSet<(PathBuf, Seed)>);

impl StarterFiles {
    pub fn among(entries: &[&Unpacked]) -> Self {
        let mut counts = HashMap::<_, usize>::new();
        for source in entries.iter().flat_map(|entry| &entry.sources) {
            *counts.entry(source).or_default() += 1;
        }
        counts.retain(|_, count| *count > 1 && 2 * *count > entries.len());
        Self(counts.into_keys().cloned().collect())
    }
}

/// A project with a bot in it may have archives of data, which stay as they are.
fn archives_to_unpack(project: &Project, takes_top: bool, done: &HashSet<PathBuf>) -> Vec<PathBuf> {
    let has_bot = !matches!(project.main_file(&Choice::default()), Ok(None));
    let is_wanted = |file: &&PathBuf| {
        let is_on_top = takes_top && file.parent() == Some(&project.top);
        ArchiveKind::can_unpack(file)
            && !file.is_symlink()
            && !done.contains(*file)
            && (is_on_top || !has_bot)
    };
    project.files.iter().filter(is_wanted).cloned().collect()
}

/// The author gets to read the error, and knows the entry's files by their own paths.
fn as_its_author_sees(error: Error, folder: &Path) -> Error {
    if error.is::<CannotWrite>() {
        return error;
    }
    let text = format!("{error:#}").replace(&format!("{}{MAIN_SEPARATOR}", folder.display()), "");
    anyhow!(text.replace(&format!(".unpacked{MAIN_SEPARATOR}"), MAIN_SEPARATOR_STR))
}
