//! The random plies that the referee plays before the bots take over.

use super::NoResult;
use crate::{
    rules::Setup,
    seed::{Rng, Seed},
};

/// Draws the first plies of a deal, up to `tries` times, until they do not end the game.
pub(crate) fn draw_opening(
    setup: &Setup,
    seed: Seed,
    plies: usize,
    tries: usize,
) -> Result<Vec<String>, NoResult> {
    if plies == 0 {
        return Ok(Vec::new());
    }
    let (mut rng, start) = (Rng::new(seed.derive("opening", &[])), setup.deal(seed)?);
    for _ in 0..tries {
        let (mut position, mut moves) = (start.clone(), Vec::new());
        while position.to_move().is_some() {
            if moves.len() == plies {
                return Ok(moves);
            }
            moves.push(position.play_random(&mut rng)?);
        }
    }
    Err(NoResult::EndlessOpening(plies))
}
