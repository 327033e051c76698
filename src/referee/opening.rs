//! The random plies that the referee plays before the bots take over.

use crate::{
    games::Setup,
    seed::{Rng, Seed},
};

#[derive(Debug, thiserror::Error)]
#[error("{0} random plies nearly always end the game; lower `opening_plies`")]
pub(crate) struct EndlessOpening(usize);

/// Draws the first plies of a deal, up to `tries` times, until they do not end the game.
pub(crate) fn draw_opening(
    setup: &Setup,
    seed: Seed,
    plies: usize,
    tries: usize,
) -> Result<Vec<String>, EndlessOpening> {
    if plies == 0 {
        return Ok(Vec::new());
    }
    let mut rng = Rng::new(seed.derive("opening", &[]));
    let mut draw = || {
        let mut position = setup.deal(seed);
        let ply = |_| {
            let text = position.play_random(&mut rng);
            position.to_move().map(|_| text)
        };
        (0..plies).map(ply).collect()
    };
    (0..tries).find_map(|_| draw()).ok_or(EndlessOpening(plies))
}
