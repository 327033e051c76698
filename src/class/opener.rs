//! Makes bots of hand-ins. A contest and a student's own check both go through here.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Error, Result};
use tempfile::TempDir;

use super::{
    download::{Download, HandIn, Item},
    project::Recipe,
    starter_files::StarterFiles,
    unpacking::{FoundBot, Unpacked, reworded},
};
use crate::{
    file_system::{RealPath, private_temporary_folder},
    input,
    record::Limits,
    roster::{Bot, CannotWrite, Environment, Origin},
    threads::{Steps, in_parallel},
    tournament::{ChosenFile, CourseSystem},
};

/// A hand-in that can be run.
pub(crate) struct OpenedEntry {
    pub bot: Bot,
    pub file: ChosenFile,
    /// Its author has changed nothing in the teacher's starter.
    pub is_starter: bool,
}

/// One student's hand-in, taken through the steps of a contest.
pub(crate) struct OwnEntry {
    /// This is the bot, or the reason why the entry would be set aside.
    pub opened: Result<OpenedEntry>,
    /// The bot's files may be in this folder.
    pub folder: TempDir,
}

impl OwnEntry {
    /// `path` is an archive, a folder or a source file.
    pub fn open(path: &Path, limits: Limits, environment: Option<&Path>) -> Result<Self> {
        let item = Item::on_disk(input::find(path)?);
        let download = Download::Folder { path: item.path.clone(), private: Vec::new() };
        let (name, inner) =
            (item.name.clone(), if item.is_folder { String::new() } else { item.name.clone() });
        let hand_in = HandIn { items: vec![(item, inner)], ..HandIn::default() };
        let opener =
            Opener { is_download: true, ..Opener::new(&download, None, limits, environment)? };
        let mut opened = opener.open_all(&[&hand_in])?.remove(0);
        opened.iter_mut().for_each(|entry| entry.bot.name.clone_from(&name));
        Ok(Self { opened, folder: opener.folder })
    }
}

/// Makes bots of hand-ins.
pub(super) struct Opener<'a> {
    download: &'a Download,
    is_download: bool,
    has_starter_files: bool,
    limits: Limits,
    environment: Option<Arc<Environment>>,
    pub folder: TempDir,
}

impl<'a> Opener<'a> {
    pub fn new(
        download: &'a Download,
        system: Option<CourseSystem>,
        limits: Limits,
        environment: Option<&Path>,
    ) -> Result<Self> {
        let folder = private_temporary_folder("palestra-class-");
        Ok(Self {
            download,
            is_download: system.is_some(),
            has_starter_files: system == Some(CourseSystem::GithubClassroom),
            limits,
            environment: environment
                .map(Environment::open)
                .transpose()
                .context("cannot use the `environment`")?
                .map(Arc::new),
            folder: folder.context("cannot make a temporary folder")?,
        })
    }

    /// Returns a bot without a name for each hand-in, or the reason why it has none.
    pub fn open_all(&self, hand_ins: &[&HandIn]) -> Result<Vec<Result<OpenedEntry>>> {
        let (top, progress) =
            (self.folder.path().real_path()?, Steps::new("read", hand_ins.len(), "entries"));
        let numbered = Vec::from_iter(hand_ins.iter().enumerate());
        let mut unpacked = in_parallel(&numbered, |(number, hand_in)| {
            let unpacked = Unpacked::new(
                self.download,
                hand_in,
                &top.join(number.to_string()),
                self.is_download,
            );
            progress.advance();
            unpacked
        });
        let is_hosts_fault =
            |it: &Result<_>| it.as_ref().is_err_and(|error: &Error| error.is::<CannotWrite>());
        if let Some(at) = unpacked.iter().position(is_hosts_fault) {
            unpacked.swap_remove(at)?;
        }
        let clones = unpacked.iter().flatten().filter(|_| self.has_starter_files);
        let starter_files =
            StarterFiles::among(&Vec::from_iter(clones.map(|clone| &*clone.folder)));
        Ok(in_parallel(&unpacked, |unpacked| {
            let unpacked =
                unpacked.as_ref().map_err(|error| reworded(error, format!("{error:#}")))?;
            let FoundBot { recipe, file, is_starter } =
                unpacked.recipe(self.is_download, &starter_files)?;
            let bot =
                Bot { environment: self.environment.clone(), ..submitted(recipe, self.limits) };
            Ok(OpenedEntry { bot, file, is_starter })
        }))
    }
}

/// Returns a bot that has no name yet.
pub(super) fn submitted(
    Recipe { build, fallback_builds, command, dir, subfolder, env }: Recipe,
    limits: Limits,
) -> Bot {
    Bot {
        build,
        fallback_builds,
        subfolder,
        env,
        origin: Origin::Submitted,
        ..Bot::new(String::new(), command, dir, limits)
    }
}
