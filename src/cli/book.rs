//! `palestra book` writes distinct, balanced openings.

use std::{collections::HashSet, io::Write};

use anyhow::{Result, ensure};
use serde_json::json;

use super::{
    Exit,
    game_args::GameArgs,
    output,
    progress::{Progress, ProgressFormat, Status},
};
use crate::{
    analysis::{Effort, OpeningSearch},
    referee::Opening,
    seed::{Seed, random_seed},
    text::{count, printable},
    threads::in_parallel,
};

const EXAMPLES: &str = "\
Examples:
  palestra book musketeers > book.txt
  palestra book bloc --set rows=5 --plies 4 --count 500 > book.txt
  palestra sprt musketeers ./new ./old --openings book.txt";

/// Unless the game suggests more, an opening has this many plies.
const USUAL_PLIES: usize = 8;

/// This many openings are drawn at a time. It does not depend on the cores, so neither does a book.
const BATCH: usize = 32;

/// The search ends after this many batches in a row that gave no opening.
const MOST_EMPTY_BATCHES: usize = 20;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// The number of seats [default: as few as the game allows]
    #[arg(long, value_name = "N")]
    players: Option<usize>,
    /// How many openings to write
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// The length of an opening [default: 8, or 12 for Abyss]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    plies: Option<u16>,
    /// The iterations for each move in the matches that judge an opening
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..))]
    iterations: u32,
    /// The same seed gives the same book [default: a random one]
    #[arg(long)]
    seed: Option<Seed>,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let setup = &self.game.load(self.players, None)?.setup;
        let usual = USUAL_PLIES.max(setup.facts().suggested_opening_plies);
        let (plies, effort) =
            (self.plies.map_or(usual, usize::from), Effort::Iterations(self.iterations));
        let openings = self.find(&OpeningSearch { setup, plies, effort })?;
        let advice = "try another --plies";
        ensure!(!openings.is_empty(), "found no balanced opening of {plies} plies; {advice}");
        if openings.len() < self.count as usize {
            let found = count(openings.len(), "opening", "openings");
            tracing::warn!("found only {found}; for more, {advice}");
        }
        let mut out = output::stdout();
        writeln!(out, "# Balanced openings of {}", printable(setup.name()))?;
        for Opening { seed, moves, .. } in openings {
            let seed = seed.filter(|_| setup.has_secret_seed()).map(|seed| format!("seed={seed} "));
            writeln!(out, "{}{}", seed.unwrap_or_default(), shell_words::join(moves))?;
        }
        Ok(Exit::Done)
    }

    fn find(&self, search: &OpeningSearch) -> Result<Vec<Opening>> {
        let (seed, wanted) = (self.seed.map_or_else(random_seed, Ok)?, self.count as usize);
        let progress = Progress::new(ProgressFormat::Text, None);
        let (mut found, mut known, mut empty_batches) = (Vec::new(), HashSet::new(), 0);
        let mut deals = (0_u64..).map(|number| seed.derive("book", &[&number.to_le_bytes()]));
        while found.len() < wanted && empty_batches < MOST_EMPTY_BATCHES {
            let mut batch = Vec::new();
            for deal in deals.by_ref().take(BATCH) {
                let (opening, identity) = search.draw(deal)?;
                batch.extend(known.insert(identity).then_some(opening));
            }
            let (verdicts, before) =
                (in_parallel(&batch, |it| search.is_balanced(it)), found.len());
            for (opening, is_balanced) in batch.into_iter().zip(verdicts) {
                found.extend(is_balanced?.then_some(opening));
            }
            empty_batches = if found.len() == before { empty_batches + 1 } else { 0 };
            let text = format!("{}/{wanted} openings, of {} tried", found.len(), known.len());
            progress.show(|| Status { text, fields: json!({}) });
        }
        found.truncate(wanted);
        Ok(found)
    }
}
