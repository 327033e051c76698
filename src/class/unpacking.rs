//! Gathers the files of a hand-in in one folder, unpacks its archives, and finds its bot.

use std::{
    collections::HashSet,
    fs,
    path::{MAIN_SEPARATOR, Path, PathBuf},
};

use anyhow::{Error, Result, anyhow, bail, ensure};

use super::{
    archive::{ArchiveKind, Unpacker},
    download::{Download, HandIn},
    project::{Choice, NoBot, Project, Recipe},
    starter_files::StarterFiles,
};
use crate::{file_system::portable_name, roster::CannotWrite, tournament::ChosenFile};

/// An archive may hold an archive that holds an archive, and no more.
const MAX_NESTING: usize = 3;

/// The teacher is told of this many files that could have been the bot too.
const MAX_PASSED_OVER: usize = 4;

/// A hand-in as files on the disk.
pub(super) struct Unpacked {
    pub folder: PathBuf,
    /// These folders were made from the archives that were handed in.
    from_archives: Vec<PathBuf>,
}

pub(super) struct FoundBot {
    pub recipe: Recipe,
    pub file: ChosenFile,
    /// Its author has changed nothing in the teacher's starter.
    pub is_starter: bool,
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
            bail!(NoBot(refusal.clone()));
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
                return Ok(Self { folder: project.top, from_archives: Vec::new() });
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
                return Ok(Self { folder: project.top, from_archives });
            }
            ensure!(
                nesting < MAX_NESTING,
                "its archives are over the limit of {MAX_NESTING} inside each other"
            );
            for archive in archives {
                // No search skips a name such as `target_zip`, and Python can import from it.
                let name = archive.file_name().unwrap_or_default().to_string_lossy();
                let folder = archive.with_file_name(name.replace('.', "_"));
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

    /// Finds out how the entry is built and run.
    pub fn recipe(&self, is_download: bool, starter_files: &StarterFiles) -> Result<FoundBot> {
        let find = || {
            let project = Project::read(&self.folder)?;
            let choice = Choice {
                is_strict: is_download,
                unpacked: self.from_archives.clone(),
                starter_files: starter_files.in_project(&project),
            };
            let main = project.main_file(&choice)?;
            let shown = |path: &Path| portable_name(path, &self.folder);
            let passed_over = project.passed_over(main, &choice).into_iter().take(MAX_PASSED_OVER);
            let chosen =
                ChosenFile { path: shown(main), passed_over: passed_over.map(shown).collect() };
            let is_starter = project.is_only_starter(&choice);
            Ok(FoundBot { recipe: Recipe::of(&project, main)?, file: chosen, is_starter })
        };
        find().map_err(|error| as_its_author_sees(error, &self.folder))
    }
}

/// A project with a bot in it may have archives of data, which stay as they are.
fn archives_to_unpack(project: &Project, takes_top: bool, done: &HashSet<PathBuf>) -> Vec<PathBuf> {
    let has_bot = !project.main_file(&Choice::default()).is_err_and(|error| error.is::<NoBot>());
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
    reworded(&error, text)
}

/// Returns an error with this `text`, which is a [`NoBot`] if `error` is one.
pub(super) fn reworded(error: &Error, text: String) -> Error {
    if error.is::<NoBot>() { NoBot(text).into() } else { anyhow!(text) }
}
