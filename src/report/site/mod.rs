//! Writes the report as a static site, or one match as a single page. Neither needs a server or a
//! network.

mod assets;
mod bot_page;
mod details;
mod folder;
mod info_means;
mod league_page;
mod list;
mod patch;
mod plot;
mod replay;
mod setup;
mod shortlist;
mod versions;
mod viewer;

use std::path::{Path, PathBuf};

use anyhow::Result;
use bytesize::ByteSize;

use self::{details::LogDetails, folder::Folder};
use super::section::{chance, duration, percent, whole};
use crate::{
    analysis::Store,
    file_system::RealPath,
    league::Manifest,
    rules::KnownRules,
    standings::Standings,
    text::{printable, shortened},
};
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

/// The facts about a league that every page of its site needs.
struct League<'a> {
    name: String,
    dir: &'a Path,
    standings: &'a Standings,
    manifest: Option<Manifest>,
    rules: &'a KnownRules,
    analyses: Store,
    options: Options,
}

/// Writes the site of the results folder `dir`, whose log gave `standings`. Returns the path of its
/// first page.
pub(crate) fn write(
    dir: &Path,
    standings: &Standings,
    rules: &KnownRules,
    options: Options,
) -> Result<PathBuf> {
    let manifest = Manifest::read(dir)?;
    let name = match &manifest {
        Some(manifest) => manifest.settings.name.clone(),
        None => dir.real_path()?.file_name().unwrap_or_default().display().to_string(),
    };
    let analyses = Store::read(dir)?;
    let league = League { name: shown(&name), dir, standings, manifest, rules, analyses, options };

    let folder = Folder::prepare(dir.join("report"))?;
    let (log, mut list, shortlist) = LogDetails::read(&league, &folder)?;
    let replays = shortlist.embed(&league, &folder, &mut list)?;
    let listed = list.finish(&log, &league, &replays)?;
    folder.write("site.css", assets::STYLE)?;
    folder.write("site.js", assets::SCRIPT)?;
    viewer::write_page(&league, &folder)?;
    bot_page::write_all(&league, &log, &replays, &folder)?;
    league_page::write(&league, &log, listed, replays.len(), &folder)
}

impl Options {
    /// Returns the part of a forfeit's cause that may be shown. Only the first line comes from
    /// Palestra, and the rest quotes the bot.
    fn cause(self, text: &str) -> String {
        let lines = text.lines().take(if self.debug { usize::MAX } else { 1 });
        shortened(&Vec::from_iter(lines.map(printable)).join("\n"), 8000)
    }
}

/// Returns a name as pages show it. The template or the script must still escape it.
fn shown(name: impl AsRef<str>) -> String {
    printable(&shortened(name.as_ref(), 80))
}

/// Returns a number with its noun, such as "12,345 matches".
fn many(n: usize, one: &str, several: &str) -> String {
    let mut digits = n.to_string();
    for comma in (1..digits.len().div_ceil(3)).map(|group| n.to_string().len() - 3 * group) {
        digits.insert(comma, ',');
    }
    format!("{digits} {}", if n == 1 { one } else { several })
}
