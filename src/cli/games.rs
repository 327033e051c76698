//! `palestra games`

use std::io::{self, Write};

use anyhow::Result;

use super::Exit;
use crate::games::{GameKind, Setup};

const EXAMPLES: &str = "\
Examples:
  palestra games
  palestra games cartagena";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Show this game's rules, options and notation
    game: Option<GameKind>,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let mut out = io::stdout().lock();
        if let Some(game) = self.game {
            write!(out, "{}", game.facts().page)?;
            return Ok(Exit::Done);
        }
        let mut row = |[name, title, players, options]: [&str; 4]| {
            writeln!(out, "{name:<12}{title:<22}{players:<9}{options}")
        };
        row(["game", "title", "players", "options and their defaults"])?;
        for game in GameKind::ALL {
            row([game.name(), game.title(), &game.facts().seats(), &defaults(game)?])?;
        }
        writeln!(out, "\n`palestra games GAME` shows a game's rules, options and notation.")?;
        Ok(Exit::Done)
    }
}

/// As `--set` takes them.
fn defaults(game: GameKind) -> Result<String> {
    let setup = Setup::new(game, *game.players().start(), &Default::default())?;
    let settings = setup.options().iter().map(|(key, value)| format!("{key}={value}"));
    let settings = settings.collect::<Vec<_>>().join(" ").replace('"', "");
    Ok(if settings.is_empty() { "none".to_owned() } else { settings })
}
