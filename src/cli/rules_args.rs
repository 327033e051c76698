//! The flag that names the rules programs of logged matches.

use std::env;

use anyhow::Result;

use crate::{
    roster::{GameName, LoadedGame},
    rules::{KnownRules, Setup},
    text::printable,
};

#[derive(clap::Args)]
pub(super) struct RulesArgs {
    /// The rules:COMMAND or openspiel:NAME that a game was played with; repeat it for more games
    #[arg(long = "rules", value_name = "GAME")]
    games: Vec<GameName>,
}

impl RulesArgs {
    /// Runs `work` with these rules. If it needed others, this then prints the command to use.
    pub fn with<T>(&self, work: impl FnOnce(&KnownRules) -> Result<T>) -> Result<T> {
        let loaded = self.games.iter().map(|game| Ok(game.load_here()?.0));
        let known = KnownRules::new(loaded.collect::<Result<Vec<_>>>()?);
        let result = work(&known);
        advise(&known.missing());
        result
    }

    /// Returns `setup` once with the files of each named program, for a sandbox to hide them all.
    pub fn games_for(&self, setup: &Setup) -> Result<Vec<LoadedGame>> {
        let game =
            |name: &GameName| Ok(LoadedGame { setup: setup.clone(), files: name.load_here()?.1 });
        self.games.iter().map(game).collect()
    }
}

fn advise(missing: &[String]) {
    if missing.is_empty() {
        return;
    }
    let typed = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let flags = missing.iter().flat_map(|game| ["--rules".into(), printable(game)]);
    tracing::warn!(
        "these matches were played with a rules program, and Palestra never runs a command from a \
         log; if you trust it, run this in the folder that the program was run in:\n  palestra {}",
        shell_words::join(typed.chain(flags))
    );
}
