//! Writes the report as a static site, or one match as a single page. Neither needs a server or a
//! network.

mod assets;
mod bot_page;
mod details;
mod event;
mod feedback;
mod folder;
mod info_means;
mod league_page;
mod list;
mod live;
mod loss_analyses;
mod patch;
mod plot;
mod progress;
mod replay;
mod setup;
mod shortlist;
mod show;
mod versions;
mod viewer;
mod words;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use bytesize::ByteSize;

use self::{
    details::LogDetails,
    folder::{Folder, path_of_report},
    list::List,
    progress::Progress,
    shortlist::{Replays, Shortlist},
    words::{many, prose, shown},
};
use super::section::{chance, duration, percent, whole};
use crate::{
    analysis::{Accuracies, Store},
    file_system::{FolderLock, RealPath},
    league::{Manifest, read_events},
    rules::KnownRules,
    standings::{MatchReader, Standings},
    text::{printable, shortened},
    tournament::Event,
};
pub(crate) use feedback::FeedbackPages;
pub(crate) use live::play_live;
pub(crate) use show::show_page;
pub(crate) use viewer::write_match;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Copy)]
pub(crate) struct Options {
    /// The most bytes that the embedded replays may take together.
    pub replay_budget: ByteSize,
    /// Whether to show what is otherwise kept private, which is the bots' output and their
    /// commands.
    pub debug: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { replay_budget: ByteSize::mib(4), debug: false }
    }
}

/// The facts about a league that do not change while it plays.
struct League<'a> {
    name: String,
    dir: &'a Path,
    manifest: Option<Manifest>,
    rules: &'a KnownRules,
    analyses: Store,
    accuracies: Accuracies,
    options: Options,
}

/// What the pages show of a league at one moment.
struct Site<'a> {
    league: &'a League<'a>,
    standings: &'a Standings,
    events: &'a [Event],
    log: &'a LogDetails,
    list: &'a List,
    replays: &'a Replays,
    progress: Progress,
    /// Whether open pages keep asking for newer ones.
    updates_itself: bool,
}

/// Writes the site of the results folder `dir`, whose log gave `standings`. Returns the path of its
/// first page.
pub(crate) fn write(
    dir: &Path,
    standings: &Standings,
    rules: &KnownRules,
    options: Options,
) -> Result<PathBuf> {
    let Some(_lock) = FolderLock::try_take(&path_of_report(dir)) else {
        tracing::warn!("the report is left as it is, since a run with --live is writing it");
        return Ok(path_of_report(dir).join(league_page::PAGE));
    };
    let league = &League::read(dir, rules, options)?;
    // Whoever read the standings has already warned of a log that gives no events.
    let events = league.manifest.as_ref().and_then(|manifest| read_events(dir, manifest).ok());
    let events = &events.unwrap_or_default();

    let mut folder = Folder::open(dir)?;
    let (mut log, mut list) = (LogDetails::new(league), List::default());
    let mut shortlist = Shortlist::new(league, standings, events);
    MatchReader::default().read(&[dir.to_owned()], |line, entry| {
        let row = log.add(league, line, entry)?;
        let is_listed = list.add(&row, &mut folder)?;
        shortlist.offer(line, &row, is_listed);
        Ok(())
    })?;
    let replays = &shortlist.embed(league, &mut folder)?;
    let progress = Progress::new(league, standings, events, &log, false);
    let updates_itself = folder.has_updates() && !progress.is_finished();
    let (log, list) = (&log, &list);
    let site = Site { league, standings, events, log, list, replays, progress, updates_itself };
    assets::write(league, &mut folder)?;
    bot_page::write(&site, 0..log.bots.len(), &mut folder)?;
    let page = site.publish(&mut folder)?;
    folder.remove_stale()?;
    Ok(page)
}

impl<'a> League<'a> {
    fn read(dir: &'a Path, rules: &'a KnownRules, options: Options) -> Result<Self> {
        let manifest = Manifest::read(dir)?;
        let name = match &manifest {
            Some(manifest) => manifest.settings.name.clone(),
            None => dir.real_path()?.file_name().unwrap_or_default().display().to_string(),
        };
        let analyses = Store::read(dir)?;
        let accuracies = Accuracies::read(dir, &analyses)?;
        let league =
            Self { name: shown(&name), dir, manifest, rules, analyses, accuracies, options };
        ensure!(
            !(options.debug && league.has_aliases()),
            "--debug would show the entries' output, which may tell whose they are; each student's \
             page in feedback/ has it"
        );
        Ok(league)
    }

    /// Says whether the site must hold nothing that an entry has written, since any such text may
    /// have a student's name in it.
    fn has_aliases(&self) -> bool {
        self.manifest.as_ref().is_some_and(|manifest| manifest.settings.plan.aliases)
    }

    /// Returns what may be shown of why a bot forfeited or was set aside.
    fn cause(&self, text: &str) -> String {
        match self.has_aliases() {
            true => "only its author's feedback has the details".into(),
            false => self.options.cause(text),
        }
    }
}

impl Site<'_> {
    /// Writes the files that lead to all the others, which must be in place by now. Returns the path
    /// of the first page.
    fn publish(&self, folder: &mut Folder) -> Result<PathBuf> {
        self.list.write(self, folder)?;
        show::write(self, folder)?;
        let page = league_page::write(self, folder)?;
        folder.announce()?;
        Ok(page)
    }
}

impl Options {
    /// Returns the part of a forfeit's cause that may be shown. Only the first line comes from
    /// Palestra, and the rest quotes the bot.
    fn cause(self, text: &str) -> String {
        let lines = text.lines().take(if self.debug { usize::MAX } else { 1 });
        shortened(&Vec::from_iter(lines.map(printable)).join("\n"), 8000)
    }
}
