//! Finds openings after which no seat is a clear favorite.
//!
//! An opening is judged by matches of the search against itself. A solver would not do, because it
//! calls most positions won or lost, however hard the win is to find.

use anyhow::{Result, bail};

use super::{Effort, searched::search};
use crate::{
    games::Viewer,
    referee::{NoResult, Opening},
    rules::{Position, Setup},
    seed::{Rng, Seed},
};

/// An opening is tried in this many matches.
const MATCHES: usize = 12;

/// It is given up if the same seat is first in this many matches from the start.
const SWEEP: usize = 4;

/// No seat may beat more than this share of its opponents, over all the matches.
const MOST_SHARE: f64 = 2.0 / 3.0;

/// Random plies are drawn this many times, until they do not end the game.
const RANDOM_TRIES: usize = 300;

pub(crate) struct OpeningSearch<'a> {
    pub setup: &'a Setup,
    pub plies: usize,
    pub effort: Effort,
}

impl OpeningSearch<'_> {
    /// Draws a random opening, and returns it with bytes that tell its position from all others.
    pub fn draw(&self, deal: Seed) -> Result<(Opening, Vec<u8>)> {
        let (seed, moves) =
            match Opening::default().draw(self.setup, deal, self.plies, RANDOM_TRIES) {
                Err(NoResult::EndlessOpening(plies)) => {
                    bail!("the game ends within {plies} random plies; lower --plies")
                }
                drawn => drawn?,
            };
        let opening = Opening { line: None, seed: Some(seed), moves };
        let position = self.position(&opening)?;
        let mut identity = format!("{:?}", position.to_move()).into_bytes();
        position.write_view(Viewer::All, &mut identity);
        Ok((opening, identity))
    }

    pub fn is_balanced(&self, opening: &Opening) -> Result<bool> {
        let (start, seats) = (self.position(opening)?, self.setup.players());
        let rng = &mut Rng::new(opening.seed.unwrap_or(0.into()).derive("balance", &[]));
        let mut totals = vec![0.0; seats];
        for played in 1..=MATCHES {
            let mut position = start.clone();
            let scores = loop {
                if let Some(scores) = position.scores() {
                    break scores;
                }
                position.play(&search(self.setup, &position, None, self.effort, rng)?.best)??;
            };
            totals.iter_mut().zip(super::judge::shares(&scores)).for_each(|(sum, it)| *sum += it);
            let most = totals.iter().copied().fold(0.0, f64::max);
            if most > MOST_SHARE * MATCHES as f64 || (played == SWEEP && most == SWEEP as f64) {
                return Ok(false);
            }
        }
        self.setup.confirm_answers()?;
        Ok(true)
    }

    fn position(&self, opening: &Opening) -> Result<Position> {
        let position = opening.play(self.setup, opening.seed.unwrap_or(0.into()))?;
        Ok(position.map_err(|_| self.setup.unrepeatable())?)
    }
}
