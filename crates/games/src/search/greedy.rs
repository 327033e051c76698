//! Looks one move ahead.

use super::{Knowledge, worth};
use crate::{Engine, seed::Rng};

pub(super) fn choose<G: Engine>(known: &Knowledge<G>, rng: &mut Rng) -> Option<G::Move> {
    let game = known.guess(rng)?;
    let mut moves = Vec::new();
    game.legal_moves(&mut moves);
    // So that equally good moves are equally likely.
    rng.shuffle(&mut moves);
    let judged = moves.into_iter().map(|choice| {
        let mut next = game.clone();
        next.apply(choice);
        (worth(&next)(known.seat), choice)
    });
    judged.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, choice)| choice)
}
