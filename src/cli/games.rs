//! `palestra games` lists the games, or prints the page of one.

use std::io::Write;

use anyhow::Result;

use super::{Exit, output};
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
        let mut out = output::stdout();
        if let Some(game) = self.game {
            write!(out, "{}", page(game))?;
            return Ok(Exit::Done);
        }
        let mut row = |[name, title, players, options]: [&str; 4]| {
            writeln!(out, "{name:<12}{title:<22}{players:<9}{options}")
        };
        row(["game", "title", "players", "options and their defaults"])?;
        for game in GameKind::ALL {
            row([game.name(), game.title(), &game.players_text(), &defaults(game)?])?;
        }
        writeln!(out, "\n`palestra games GAME` shows a game's rules, options and notation.")?;
        Ok(Exit::Done)
    }
}

/// Returns the game's rules, options and notation, in Markdown.
fn page(game: GameKind) -> &'static str {
    match game {
        GameKind::Musketeers => include_str!("../../protocol/games/musketeers.md"),
        GameKind::Bloc => include_str!("../../protocol/games/bloc.md"),
        GameKind::Abyss => include_str!("../../protocol/games/abyss.md"),
        GameKind::Cartagena => include_str!("../../protocol/games/cartagena.md"),
        GameKind::Evasion => include_str!("../../protocol/games/evasion.md"),
    }
}

/// Returns the game's default options in the form that `--set` takes.
fn defaults(game: GameKind) -> Result<String> {
    let setup = Setup::new(game, *game.players().start(), &Default::default())?;
    let settings = setup.options().iter().map(|(key, value)| format!("{key}={value}"));
    let settings = settings.collect::<Vec<_>>().join(" ").replace('"', "");
    Ok(if settings.is_empty() { "none".to_owned() } else { settings })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_page_names_every_option() {
        for game in GameKind::ALL {
            assert!(page(game).starts_with(&format!("# {} (`{game}`)", game.title())));
            for option in Setup::new(game, 2, &Default::default()).unwrap().options().keys() {
                assert!(page(game).contains(&format!("| `{option}`")), "{game}: {option}");
            }
        }
    }
}
