//! The greedy search, which looks one move ahead.

use super::{Guess, Searchable, value};
use crate::seed::Rng;

pub(super) fn choose<G: Searchable>(guess: Guess<G>, rng: &mut Rng) -> Option<G::Move> {
    let game = guess(rng)?;
    let (seat, mut moves) = (game.to_move()?, Vec::new());
    game.legal_moves(&mut moves);
    // The shuffle makes equally good moves equally likely.
    rng.shuffle(&mut moves);
    let valued = moves.iter().map_while(|choice| {
        let mut next = game.clone();
        next.apply(choice)?;
        Some((value(&next)(seat), choice))
    });
    let best = valued.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, choice)| choice);
    best.or(moves.first()).cloned()
}
