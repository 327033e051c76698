//! Writes what a teacher hands back: a gradebook, and a feedback file for each entry.

mod feedback;
mod file_names;
mod gradebook;
mod history;

use std::{fs, path::Path};

use anyhow::{Context, Result};

use self::{file_names::FileNames, history::History};
use crate::{
    analysis::{Accuracies, Accuracy, Store},
    league::Manifest,
    record::replace_file,
    roster::BotEntry,
    standings::{Standing, Standings},
};

const GRADEBOOK_FILE: &str = "gradebook.csv";
const FEEDBACK_FOLDER: &str = "feedback";

/// One submission with its results.
struct Entry<'a> {
    name: &'a str,
    /// If the entry could not play, this says why.
    set_aside: Option<&'a str>,
    /// This is the entry's row in the overall table, or in the only table.
    overall: Option<&'a Standing>,
    /// This holds the entry's row in each game's table.
    rows: Vec<Option<&'a Standing>>,
    history: History,
    accuracies: Vec<(&'a String, &'a Accuracy)>,
    /// This path is relative to the results folder.
    feedback_file: String,
}

/// Writes gradebook.csv and feedback/ into the results folder of a league that had submissions.
pub(crate) fn save_grades(manifest: &Manifest, standings: &Standings, dir: &Path) -> Result<()> {
    let played =
        manifest.settings.bots.iter().filter(|bot| bot.submitted).map(|bot| (&*bot.name, None));
    let set_aside =
        manifest.state.set_aside.iter().map(|entry| (&*entry.name, Some(&*entry.reason)));
    let mut submissions: Vec<(&str, Option<&str>)> = played.chain(set_aside).collect();
    if submissions.is_empty() {
        return Ok(());
    }
    submissions.sort_by_cached_key(|&(name, _)| (name.to_lowercase(), name));

    let overall: &[Standing] = match (&standings.overall, &standings.tables[..]) {
        (Some(overall), _) => &overall.bots,
        (None, [table]) => &table.bots,
        (None, _) => &[],
    };
    let mut histories = History::read(dir)?;
    let accuracies = Accuracies::read(dir, &Store::read(dir)?)?;
    let mut file_names = FileNames::default();
    let entry = |(version, set_aside): (_, Option<_>)| {
        // In a ladder, an entry is graded by its latest version.
        let name = manifest.bot(version).map_or(version, BotEntry::family);
        // An entry that broke after an earlier run has matches that are no longer its own.
        let row = |bots| find(bots, version).filter(|_| set_aside.is_none());
        Entry {
            name,
            set_aside,
            overall: row(overall),
            rows: standings.tables.iter().map(|table| row(&table.bots)).collect(),
            history: histories.remove(version).filter(|_| set_aside.is_none()).unwrap_or_default(),
            accuracies: accuracies.of(version),
            feedback_file: format!("{FEEDBACK_FOLDER}/{}.txt", file_names.take(name)),
        }
    };
    let entries: Vec<Entry> = submissions.into_iter().map(entry).collect();

    let folder = dir.join(FEEDBACK_FOLDER);
    fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    for entry in &entries {
        let mut text = Vec::new();
        feedback::write(entry, &standings.tables, dir, &mut text)?;
        replace_file(&dir.join(&entry.feedback_file), text)?;
    }
    let mut sheet = Vec::new();
    gradebook::write(&entries, &standings.tables, &mut sheet)?;
    replace_file(&dir.join(GRADEBOOK_FILE), sheet)?;
    tracing::info!("the gradebook is {}", dir.join(GRADEBOOK_FILE).display());
    Ok(())
}

fn find<'a>(bots: &'a [Standing], name: &str) -> Option<&'a Standing> {
    bots.iter().find(|bot| bot.name == name)
}
