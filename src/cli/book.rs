//! `palestra book` writes distinct openings that tell a stronger bot from a weaker one.

use std::{collections::HashSet, io::Write, iter, ops::Range};

use anyhow::{Result, ensure};

use super::{
    Exit,
    game_args::GameArgs,
    output,
    progress::{Progress, ProgressFormat},
};
use crate::{
    analysis::OpeningSearch,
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

/// This many candidates are drawn for each opening of a board game.
const CANDIDATES: u32 = 50;

/// Matches with cards, or through a rules program, take far longer.
const CANDIDATES_OF_SLOW_GAME: u32 = 5;

/// All candidates are in memory at once.
const MOST_CANDIDATES: usize = 1_000_000;

/// A game has no more positions to draw once this many draws in a row gave known ones.
const MOST_REPEATS: usize = 1000;

/// Each round keeps one in this many candidates.
const NARROWING: usize = 3;

/// Even a small field plays this many rounds, since one trial is mostly luck.
const LEAST_ROUNDS: usize = 2;

/// Sums of shares that are this close differ only by rounding.
const ROUNDING: f64 = 1e-9;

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
    /// The length of an opening [default: half of a random match, and at most 20]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    plies: Option<u16>,
    /// The strength that the book is for: mcts tries each opening with twice this against half of it
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    iterations: u32,
    /// How many random openings to try for each one written [default: 50, or 5 with cards or a rules program]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    candidates: Option<u32>,
    /// The same seed gives the same book [default: a random one]
    #[arg(long)]
    seed: Option<Seed>,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let setup = &self.game.load(self.players, None)?.setup;
        let is_slow = setup.rules.engine().is_none() || setup.has_secret_seed();
        let usual = if is_slow { CANDIDATES_OF_SLOW_GAME } else { CANDIDATES };
        let drawn = (self.count as usize).saturating_mul(self.candidates.unwrap_or(usual) as usize);
        ensure!(
            drawn <= MOST_CANDIDATES,
            "--count times --candidates is {drawn}; it can be at most {MOST_CANDIDATES}"
        );
        let plies =
            self.plies.map_or_else(|| OpeningSearch::usual_plies(setup), |it| Ok(it.into()))?;
        let search = OpeningSearch { setup, plies, iterations: self.iterations };
        let candidates = draw(&search, self.seed.map_or_else(random_seed, Ok)?, drawn)?;
        let openings = select(&search, candidates, self.count as usize)?;
        let advice = "try another --plies, or more --candidates";
        let length = count(plies, "ply", "plies");
        ensure!(
            !openings.is_empty(),
            "no opening of {length} favors the stronger player; {advice}"
        );
        if openings.len() < self.count as usize {
            let found = count(openings.len(), "opening", "openings");
            tracing::warn!("found only {found}; for more, {advice}");
        }
        let mut out = output::stdout();
        writeln!(out, "# Openings of {} that favor the stronger player", printable(setup.name()))?;
        for Opening { seed, moves, .. } in openings {
            let seed = seed.filter(|_| setup.has_secret_seed()).map(|seed| format!("seed={seed} "));
            writeln!(out, "{}{}", seed.unwrap_or_default(), shell_words::join(moves))?;
        }
        Ok(Exit::Done)
    }
}

/// Draws random openings, each with another position.
fn draw(search: &OpeningSearch, seed: Seed, wanted: usize) -> Result<Vec<Opening>> {
    let (mut drawn, mut known, mut repeats) = (Vec::new(), HashSet::new(), 0);
    for number in 0_u64.. {
        if drawn.len() == wanted || repeats == MOST_REPEATS {
            break;
        }
        let (opening, identity) = search.draw(seed.derive("book", &[&number.to_le_bytes()]))?;
        let is_new = known.insert(identity);
        repeats = if is_new { 0 } else { repeats + 1 };
        drawn.extend(is_new.then_some(opening));
    }
    Ok(drawn)
}

/// The field of one round.
struct Round {
    /// This many of the best candidates take part.
    candidates: usize,
    /// Each of them gets these trials.
    trials: Range<usize>,
}

/// Each round has a third of the candidates of the one before, and about twice its trials.
fn rounds(drawn: usize, wanted: usize) -> Vec<Round> {
    let first = Round { candidates: drawn, trials: 0..1 };
    let next = |Round { candidates, trials }: &Round| {
        let candidates = (candidates / NARROWING).max(wanted).min(drawn);
        Some(Round { candidates, trials: trials.end..trials.end + 2 * trials.len() + 1 })
    };
    let is_needed =
        |(index, round): &(usize, Round)| *index < LEAST_ROUNDS || round.candidates > wanted;
    iter::successors(Some(first), next).enumerate().take_while(is_needed).map(|it| it.1).collect()
}

/// Returns the openings in which the stronger player leads by most, the best first.
fn select(search: &OpeningSearch, drawn: Vec<Opening>, wanted: usize) -> Result<Vec<Opening>> {
    let (rounds, seats) = (rounds(drawn.len(), wanted), search.setup.players());
    let all_trials: usize = rounds.iter().map(|it| it.candidates * it.trials.len()).sum();
    let progress = Progress::new(ProgressFormat::Text, Some((0, (all_trials * seats) as u64)));
    let mut field = Vec::from_iter(drawn.into_iter().map(|opening| (opening, 0.0_f64)));
    for Round { candidates, trials } in rounds {
        field.truncate(candidates);
        let leads = in_parallel(&field, |(opening, _)| {
            let lead = |trial| {
                search
                    .lead_of_stronger(opening, trial)
                    .inspect(|_| (0..seats).for_each(|_| progress.advance()))
            };
            trials.clone().map(lead).sum::<Result<f64>>()
        });
        for ((_, total), lead) in field.iter_mut().zip(leads) {
            *total += lead?;
        }
        field.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    }
    let useful = field.into_iter().filter(|&(_, lead)| lead > ROUNDING);
    Ok(useful.take(wanted).map(|(opening, _)| opening).collect())
}
