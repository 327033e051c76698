//! `palestra games` lists the games, or prints the page of one.

use std::io::Write;

use anyhow::Result;

use super::{Exit, output};
use crate::{games::GameKind, roster::GameName, rules::Rules, text::printable};

const EXAMPLES: &str = "\
Examples:
  palestra games
  palestra games cartagena";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Show this game's rules, options and notation
    game: Option<GameName>,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let mut out = output::stdout();
        let is_list = self.game.is_none();
        let games = match self.game {
            Some(GameName::Engine(game)) => {
                write!(out, "{}", page(game))?;
                return Ok(Exit::Done);
            }
            Some(program) => vec![program.load_here()?.0],
            None => GameKind::ALL.map(Rules::from).into(),
        };
        let mut row = |[name, title, players, options]: [&str; 4]| {
            writeln!(out, "{name:<11} {title:<21} {players:<8} {}", printable(options))
        };
        row(["game", "title", "players", "options and their defaults"])?;
        for rules in &games {
            let facts = &rules.facts;
            row([&facts.name, &facts.title, &facts.players_text(), &defaults(rules)?])?;
        }
        if !is_list {
            return Ok(Exit::Done);
        }
        writeln!(out, "\n`palestra games GAME` shows a game's rules, options and notation.")?;
        writeln!(
            out,
            "Any other game is rules:COMMAND (see `palestra new game`) or openspiel:NAME."
        )?;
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
fn defaults(rules: &Rules) -> Result<String> {
    let setup = rules.setup(*rules.facts.players.start(), &Default::default(), None)?;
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
            for option in
                Rules::from(game).setup(2, &Default::default(), None).unwrap().options().keys()
            {
                assert!(page(game).contains(&format!("| `{option}`")), "{game}: {option}");
            }
        }
    }
}
