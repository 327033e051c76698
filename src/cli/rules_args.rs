//! The flag that names the rules programs of logged matches.

use std::{env, sync::Arc};

use anyhow::Result;

use crate::{
    roster::{GameName, RulesFiles, hash_data},
    rules::KnownRules,
    shell,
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
        let known =
            KnownRules::new(loaded.collect::<Result<Vec<_>>>()?).checking_data_with(hash_data);
        let result = work(&known);
        advise(&known.missing());
        result.and_then(|value| known.check().map(|()| value))
    }

    /// Returns the files of each program that is named.
    pub fn files(&self) -> Result<Vec<Arc<RulesFiles>>> {
        self.games.iter().map(|game| Ok(game.load_here()?.1)).collect()
    }
}

fn advise(missing: &[String]) {
    if missing.is_empty() {
        return;
    }
    let typed = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let flags = missing.iter().flat_map(|game| ["--rules".into(), printable(game)]);
    tracing::warn!(
        "the positions of these matches are left out, also of a report that had them: they need a \
         rules program, and Palestra never runs a command from a log; if you trust it, run this in the folder that the program was run in:\n  palestra {}",
        shell::command(typed.chain(flags))
    );
}
