//! `palestra perft` counts move sequences, so that users can check their own engines.

use std::io::Write;

use anyhow::{Context, Result};

use super::{Exit, game_args::GameArgs, output};
use crate::{Seed, shell, text::shortened};

const EXAMPLES: &str = "\
Examples:
  palestra perft musketeers 6
  palestra perft bloc 4 --set columns=3 --set rows=3
  palestra perft musketeers 2 --moves \"c3-c4 c2-c3\"";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// The number of plies; a finished game is not extended
    depth: u8,
    /// The number of seats [default: the fewest that the game allows]
    #[arg(long, value_name = "N")]
    players: Option<usize>,
    /// The deal, for games with cards or dice
    #[arg(long, value_name = "N", default_value = "0")]
    seed: Seed,
    /// Moves to play first, with spaces between them; quote a move that has spaces itself
    #[arg(long, value_name = "MOVES")]
    moves: Option<String>,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let setup = self.game.load(self.players, None)?.setup;
        let mut position = setup.deal(self.seed)?;
        let moves = shell::split(&self.moves.unwrap_or_default())
            .context("--moves: missing closing quote")?;
        for (ply, text) in moves.iter().enumerate() {
            position
                .play(text)?
                .with_context(|| format!("cannot play `{}` at ply {ply}", shortened(text, 40)))?;
        }
        let sequences = position.perft(self.depth)?;
        setup.confirm_answers()?;
        writeln!(output::stdout(), "{sequences}")?;
        Ok(Exit::Done)
    }
}
