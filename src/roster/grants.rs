//! What is a bot's own, and what is another's.

use std::{
    env,
    path::{Path, PathBuf},
};

use super::fingerprint::named;
use crate::{
    process::{self, Sandbox},
    roster::bot::{Bot, Origin},
};

/// No path here has a link in it.
pub(super) struct Grants {
    is_sandboxed: bool,
    private: Vec<PathBuf>,
    /// Of all the bots but submissions, whose folder is private as a whole.
    holdings: Vec<Holding>,
}

struct Holding {
    folder: Option<PathBuf>,
    script: Option<PathBuf>,
    /// The files in `folder` that its commands name.
    named: Vec<PathBuf>,
}

impl Holding {
    fn of(bot: &Bot) -> Self {
        let folder = own_folder(bot);
        let commands = [Some(&bot.command), bot.build.as_ref()].into_iter().flatten();
        let named =
            commands.flat_map(|words| named(words, &bot.dir)).filter_map(|path| real(&path));
        Self {
            script: bot.script().and_then(|path| real(&path)),
            named: named
                .filter(|path| folder.as_ref().is_some_and(|folder| path.starts_with(folder)))
                .collect(),
            folder,
        }
    }

    /// What of this holding lies hidden from the bot that has `mine`.
    fn secrets(&self, mine: &Self) -> Vec<PathBuf> {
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

impl Grants {
    pub fn new(bots: &[Bot], private: &[PathBuf], is_sandboxed: bool) -> Self {
        let listed = bots.iter().filter(|bot| is_sandboxed && bot.origin != Origin::Submitted);
        let private = private.iter().filter_map(|path| real(path)).collect();
        Self { is_sandboxed, private, holdings: listed.map(Holding::of).collect() }
    }

    pub fn private(&self) -> &[PathBuf] {
        &self.private
    }

    /// What `bot` may not see; nothing, without a sandbox.
    pub fn hidden_from(&self, bot: &Bot) -> Vec<PathBuf> {
        if !self.is_sandboxed {
            return Vec::new();
        }
        let mine = Holding::of(bot);
        let others = self.holdings.iter().flat_map(|holding| holding.secrets(&mine));
        others.chain(self.private.iter().cloned()).collect()
    }

    /// For `program`, which `bot` runs or is built with. `ready` is the bot, or its copy.
    pub fn sandbox(&self, bot: &Bot, ready: &Bot, program: &Path) -> Option<Sandbox> {
        self.is_sandboxed.then(|| {
            let mut granted = Vec::from_iter(own_folder(ready));
            // A stranger's command must not open doors by naming them.
            if bot.origin != Origin::Submitted {
                granted.extend(process::installation(program).into_iter().chain(ready.script()));
                let is_private =
                    |path: &&PathBuf| self.private.iter().any(|secret| path.starts_with(secret));
                granted.extend(bot.read.iter().filter(|path| !is_private(path)).cloned());
            }
            let mut hidden = self.hidden_from(bot);
            // An entry could otherwise hand its seat to `palestra bot mcts`.
            let palestra = env::current_exe().ok().filter(|_| bot.origin == Origin::Submitted);
            hidden.extend(palestra.and_then(|path| real(&path)));
            Sandbox::new(granted, &hidden)
        })
    }
}

/// `dir` if that is the bot's own, else the folder of the program or script that it runs.
pub(super) fn own_folder(bot: &Bot) -> Option<PathBuf> {
    // `python3 -m` and a class path of several parts look for their code from where they run.
    let searches = |pair: &[String]| pair[0] == "-m" || (pair[0] == "-cp" && pair[1].contains(':'));
    let is_searching =
        !bot.command[0].contains('/') && bot.command.windows(2).take(2).any(searches);
    if bot.origin != Origin::Shared || is_searching {
        return real(&bot.dir);
    }
    let source = || named(bot.build.as_ref()?, &bot.dir).pop_first();
    let script = bot.script().or_else(source)?;
    // A program that is yet to be built may lie in a folder that is yet to be made.
    real(script.ancestors().find(|folder| folder.is_dir())?)
}

fn real(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}
