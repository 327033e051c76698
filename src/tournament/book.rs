//! Reads a book of openings, and hands its lines to the deals.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::{
    input,
    referee::Opening,
    rules::Setup,
    seed::{Rng, Seed},
};

/// Where there may be cards or dice, a line without a seed must be legal in this many deals.
const TRIED_DEALS: u128 = 4;

/// A line must leave a game to play after the random plies within this many tries.
const RANDOM_TRIES: usize = 300;

/// A book has at least one line.
#[derive(Clone)]
pub(crate) struct Book(Vec<Opening>);

/// Says which opening is a deal's.
#[derive(Clone, Copy)]
pub(crate) struct BookTurn {
    /// This many deals of the same game come before it.
    pub number: u128,
    /// The same tables come again after this many deals. It is 1 if they do not come in a cycle.
    pub cycle: u128,
}

impl Book {
    /// Reads a book, and checks that each line can be played and followed by `random_plies`.
    pub fn read(path: &Path, setup: &Setup, random_plies: usize) -> Result<Self> {
        let mut lines = Vec::new();
        for (index, text) in
            input::read(path)?.replace("\r\n", "\n").split(['\n', '\r']).enumerate()
        {
            let checked = parse_line(text).and_then(|line| {
                line.iter().try_for_each(|line| check(line, setup, random_plies)).map(|()| line)
            });
            let line =
                checked.with_context(|| format!("{}, line {}", path.display(), index + 1))?;
            lines.extend(line.map(|opening| Opening { line: Some(index + 1), ..opening }));
        }
        ensure!(!lines.is_empty(), "{} has no openings; write each on a line", path.display());
        Ok(Self(lines))
    }

    /// Returns a hash of the openings and their order. Comments and spacing do not change it.
    pub fn fingerprint(&self) -> String {
        let lines = Vec::from_iter(self.0.iter().map(|line| (line.seed, &line.moves)));
        Seed::from(0).derive("book", &[serde_json::json!(lines).to_string().as_bytes()]).label()
    }

    /// Puts the lines in a random order, since books are often sorted.
    pub fn shuffle(&mut self, seed: Seed) {
        Rng::new(seed.derive("book", &[])).shuffle(&mut self.0);
    }

    /// Every line is used before any is used again. That holds for the league, and for each table
    /// of a cycle.
    pub fn opening(&self, BookTurn { number, cycle }: BookTurn) -> &Opening {
        let lines = self.0.len() as u128;
        let (mut divisor, mut rest) = (lines, cycle % lines);
        while rest > 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        // Once the book and the cycle come round together, a shift gives each table other lines.
        let shift = number / (cycle / divisor).max(1) / lines;
        &self.0[((number + shift) % lines) as usize]
    }
}

/// Returns `None` for a line that is blank or only a comment.
pub(crate) fn parse_line(text: &str) -> Result<Option<Opening>> {
    let mut moves = shell_words::split(text).context("a quote is not closed")?;
    let mut seed = None;
    if let Some(digits) = moves.first().and_then(|word| word.strip_prefix("seed=")) {
        seed = Some(digits.parse()?);
        moves.remove(0);
    }
    Ok((seed.is_some() || !moves.is_empty()).then_some(Opening { line: None, seed, moves }))
}

fn check(line: &Opening, setup: &Setup, random_plies: usize) -> Result<()> {
    let may_vary = line.seed.is_none() && setup.has_secret_seed();
    let mut refusals = Vec::new();
    for deal in 0..if may_vary { TRIED_DEALS } else { 1 } {
        refusals.extend(line.play(setup, line.seed.unwrap_or(deal.into()))?.err());
    }
    if let Some(refusal) = refusals.first() {
        let has_cards =
            may_vary && (setup.rules.program().is_none() || refusals.len() < TRIED_DEALS as usize);
        bail!(
            "{refusal}{}",
            if has_cards {
                "; if it needs certain cards, begin the line with seed=…"
            } else {
                ""
            }
        );
    }
    if random_plies > 0 {
        line.draw(setup, 0.into(), random_plies, RANDOM_TRIES)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use proptest::{collection::vec, option, prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn a_line_reads_back_as_it_was_written(
            seed in option::of(any::<u128>()), moves in vec("[a-c1 #'é=-]{1,5}", 1..5), comment in "( #[ a'#]*)?",
        ) {
            let seed = seed.map(Seed::from);
            let start = seed.map(|seed| format!("seed={seed}\t")).unwrap_or_default();
            let line = parse_line(&format!(" {start}{}{comment}", shell_words::join(&moves))).unwrap().unwrap();
            prop_assert_eq!((line.seed, line.moves), (seed, moves));
            prop_assert!(parse_line(&comment).unwrap().is_none());
        }

        #[test]
        fn neither_the_league_nor_a_table_repeats_a_line_early(lines in 1..13usize, cycle in 1..13u128) {
            let book = Book((0..lines).map(|line| Opening { line: Some(line), ..Opening::default() }).collect());
            let all = Vec::from_iter((0..3 * cycle * lines as u128).map(|number| book.opening(BookTurn { number, cycle }).line));
            let of_table = |table| Vec::from_iter(all.iter().copied().skip(table).step_by(cycle as usize));
            for used in (0..cycle as usize).map(of_table).chain([all.clone()]) {
                prop_assert!(used.chunks(lines).all(|pass| HashSet::<_>::from_iter(pass).len() == lines));
            }
        }
    }
}
