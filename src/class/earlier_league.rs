//! Lets a league go on as it began, where its results folder knows only of folders and flat bots.

use std::{path::Path, slice};

use super::{
    download::HandIn,
    opener::submitted,
    project::{Project, Recipe},
};
use crate::{
    league::Manifest,
    roster::{Bot, Roster},
};

/// Says whether this league began with each folder as an entry of that name.
pub(super) fn is_named_by_folders(earlier: &Manifest, submissions: &Path) -> bool {
    earlier.state.class.as_ref().is_none_or(|class| class.system.is_none())
        && earlier.all_bots().any(|bot| bot.submitted && submissions.join(bot.family()).is_dir())
}

/// A results folder with no `class` has built each entry from the files of one folder, even if it
/// had a Makefile or other folders. This returns that bot, for as long as those files stay the same.
pub(super) fn flat_bot(earlier: &Manifest, name: &str, hand_in: &HandIn) -> Option<Bot> {
    let was_flat = earlier.state.class.as_ref().is_none_or(|class| {
        class.entries.iter().any(|entry| entry.name == name && entry.is_built_flat)
    });
    let played = earlier.settings.bots.iter().find(|bot| was_flat && bot.family() == name)?;
    let (folder, _) =
        hand_in.items.first().filter(|(item, _)| item.is_on_disk() && item.is_folder)?;
    let recipe = Recipe::in_one_folder(Project::read(&folder.path).ok()?.nearest_main_file()?);
    let bot = submitted(recipe.ok()?, played.limits);
    let (fingerprint, _) = Roster::read_code(slice::from_ref(&bot), &[]).ok()?.remove(0);
    (fingerprint == played.fingerprint).then_some(bot)
}
