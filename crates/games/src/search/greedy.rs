//! The greedy search, which looks one move ahead.

use super::{Guess, value};
use crate::{Engine, seed::Rng};

pub(super) fn choose<G: Engine>(guess: Guess<G>, rng: &mut Rng) -> Option<G::Move> {
    let game = guess(rng)?;
    let (seat, mut moves) = (game.to_move()?, Vec::new());
    game.legal_moves(&mut moves);
    // The shuffle makes equally good moves equally likely.
    rng.shuffle(&mut moves);
    let valued = moves.into_iter().map(|choice| {
        let mut next = game.clone();
        next.apply(choice);
        (value(&next)(seat), choice)
    });
    valued.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, choice)| choice)
}
