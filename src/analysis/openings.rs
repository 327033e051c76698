//! Draws openings, and measures how well each tells a stronger player from a weaker one.
//!
//! Balance is not enough for that: in many even positions, luck picks the winner. So the tree search
//! plays against itself at two strengths, and an opening is good if the stronger wins in every seat.

use anyhow::{Result, bail};

use super::{Effort, judge::shares, searched::choose};
use crate::{
    games::Viewer,
    referee::{NoResult, Opening},
    rules::{Position, Setup},
    seed::{Rng, Seed},
};

/// Random plies are drawn this many times, until they do not end the game.
const RANDOM_TRIES: usize = 300;

/// The usual length of an opening comes from this many random matches.
const SAMPLE_MATCHES: usize = 64;

/// Such a match is followed for at most this many plies.
const SAMPLE_PLIES: usize = 40;

pub(crate) struct OpeningSearch<'a> {
    pub setup: &'a Setup,
    pub plies: usize,
    /// The stronger player gets twice this many iterations for a move, and the weaker half of it.
    pub iterations: u32,
}

impl OpeningSearch<'_> {
    /// Returns half the length of a random match. Matches from there are quick to play, and still
    /// have room to turn.
    pub fn usual_plies(setup: &Setup) -> Result<usize> {
        let (rng, mut plies) = (&mut Rng::new(0.into()), 0);
        for deal in 0..SAMPLE_MATCHES {
            let mut position = setup.deal((deal as u128).into())?;
            for _ in 0..SAMPLE_PLIES {
                if position.to_move().is_some() {
                    position.play_random(rng)?;
                    plies += 1;
                }
            }
        }
        Ok((plies / SAMPLE_MATCHES / 2).max(setup.facts().suggested_opening_plies).max(1))
    }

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

    /// Plays the opening with the stronger player in each seat in turn, and returns by how much the
    /// sum of its shares is above an even result. Each `trial` has other luck.
    pub fn lead_of_stronger(&self, opening: &Opening, trial: usize) -> Result<f64> {
        let (start, seed) = (self.position(opening)?, opening.seed.unwrap_or(0.into()));
        let rng = &mut Rng::new(seed.derive("trial", &[&(trial as u64).to_le_bytes()]));
        let efforts = [self.iterations.div_ceil(2), self.iterations.saturating_mul(2)];
        let mut lead = 0.0;
        for stronger in 0..self.setup.players() {
            let mut position = start.clone();
            while let Some(seat) = position.to_move() {
                let effort = Effort::Iterations(efforts[usize::from(seat == stronger)]);
                position.play(&choose(self.setup, &position, seat, effort, rng)?)??;
            }
            lead += position.scores().map_or(0.0, |scores| shares(&scores)[stronger] - 0.5);
        }
        self.setup.confirm_answers()?;
        Ok(lead)
    }

    fn position(&self, opening: &Opening) -> Result<Position> {
        let position = opening.play(self.setup, opening.seed.unwrap_or(0.into()))?;
        Ok(position.map_err(|_| self.setup.unrepeatable())?)
    }
}
