//! Decides which files each sandboxed bot may read, and which are hidden from it.

use std::{
    env, fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{Bot, LoadedGame, Origin, game::RulesFiles};
use crate::{
    file_system::RealPath,
    process::{self, Sandbox},
};

/// Who owns which files in a tournament. No path in it has a link.
pub(super) struct AccessRules {
    is_sandboxed: bool,
    /// No bot may read these paths.
    private: Vec<PathBuf>,
    /// Submissions are not among these, because their folder is private as a whole.
    listed_bots: Vec<BotFiles>,
    rules: Vec<Arc<RulesFiles>>,
}

/// Where one bot's files are.
struct BotFiles {
    folder: Option<PathBuf>,
    script: Option<PathBuf>,
    /// Its commands name these files in `folder`.
    named: Vec<PathBuf>,
}

impl BotFiles {
    fn of(bot: &Bot) -> Self {
        let folder = bot.own_folder();
        let is_inside = |path: &PathBuf| folder.as_ref().is_some_and(|it| path.starts_with(it));
        let named =
            bot.named_files().filter_map(|path| without_links(&path)).filter(is_inside).collect();
        Self { script: bot.script().and_then(|path| without_links(&path)), named, folder }
    }

    /// Returns those of these files that the bot which owns `mine` may not read.
    fn hidden_from(&self, mine: &Self) -> Vec<PathBuf> {
        let Some(theirs) = &self.folder else { return Vec::new() };
        let mut needs = mine.folder.iter().chain(&mine.script);
        if !needs.any(|path| path.starts_with(theirs)) {
            return vec![theirs.clone()];
        }
        // Bots that share a folder may share data too, but each script is its own bot's.
        let is_mine = |path: &&PathBuf| {
            mine.script.as_ref() == Some(path)
                || (mine.named.contains(path) && self.script.as_ref() != Some(path))
        };
        self.named.iter().filter(|path| !is_mine(path)).cloned().collect()
    }
}

impl AccessRules {
    pub fn new(
        bots: &[Bot],
        games: &[LoadedGame],
        private: &[PathBuf],
        is_sandboxed: bool,
    ) -> Self {
        let listed = bots.iter().filter(|bot| is_sandboxed && bot.origin != Origin::Submitted);
        let private = private.iter().filter_map(|path| without_links(path)).collect();
        let rules = games.iter().map(|game| game.files.clone()).collect();
        Self { is_sandboxed, private, listed_bots: listed.map(BotFiles::of).collect(), rules }
    }

    pub fn is_sandboxed(&self) -> bool {
        self.is_sandboxed
    }

    pub fn private(&self) -> &[PathBuf] {
        &self.private
    }

    /// Returns the paths that `bot` may not read. Without a sandbox there are none.
    pub fn hidden_from(&self, bot: &Bot) -> Vec<PathBuf> {
        if !self.is_sandboxed {
            return Vec::new();
        }
        let mine = BotFiles::of(bot);
        let others = self.listed_bots.iter().flat_map(|files| files.hidden_from(&mine));
        let rules = self.rules.iter().flat_map(|rules| hidden_rules(rules, bot));
        others.chain(rules).chain(self.private.iter().cloned()).collect()
    }

    /// Returns the sandbox for `program`, which runs or builds `bot`. `ready` is the bot or its copy.
    pub fn sandbox(&self, bot: &Bot, ready: &Bot, program: &Path) -> Option<Sandbox> {
        self.is_sandboxed.then(|| {
            let mut granted = Vec::from_iter(ready.own_folder());
            // A submission must not get to read a path just by naming it in its command.
            if bot.origin != Origin::Submitted {
                granted.extend(process::installation(program).into_iter().chain(ready.script()));
                let is_private =
                    |path: &&PathBuf| self.private.iter().any(|secret| path.starts_with(secret));
                granted.extend(bot.read.iter().filter(|path| !is_private(path)).cloned());
            }
            granted.extend(bot.environment.iter().flat_map(|it| it.readable_paths()));
            let mut hidden = self.hidden_from(bot);
            // An entry could otherwise hand its seat to `palestra bot mcts`.
            let palestra = env::current_exe().ok().filter(|_| bot.origin == Origin::Submitted);
            hidden.extend(palestra.and_then(|path| without_links(&path)));
            hidden.extend(bot.environment.as_ref().and_then(|it| it.palestra()));
            Sandbox::new(granted, &hidden)
        })
    }
}

/// Returns the files and the folder of a rules program. If a listed bot lives in that folder too,
/// this leaves out the bot's own code, and whatever its `read` opens.
fn hidden_rules(rules: &RulesFiles, bot: &Bot) -> Vec<PathBuf> {
    let (mut own, mut opened) = (Vec::new(), Vec::new());
    if bot.origin != Origin::Submitted {
        opened.extend(bot.read.iter().filter_map(|path| without_links(path)));
        own.extend(bot.files_in_use(&[]).into_iter().chain(bot.own_folder()).chain(bot.script()));
        own.extend(bot.files.iter().flatten().filter_map(|path| without_links(path)));
    }
    let mut hidden = Vec::from_iter(rules.code.iter().filter(|it| !opened.contains(it)).cloned());
    let is_needed = |path: &Path| own.iter().chain(&opened).any(|it| it.starts_with(path));
    match &rules.folder {
        Some(folder) if opened.contains(folder) => {}
        Some(folder) if is_needed(folder) => {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            hidden.extend(entries.map(|entry| entry.path()).filter(|entry| !is_needed(entry)));
        }
        folder => hidden.extend(folder.clone()),
    }
    hidden
}

fn without_links(path: &Path) -> Option<PathBuf> {
    path.real_path().ok()
}
