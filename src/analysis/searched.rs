//! Lets the tree search play on a position of any game, from what the seat to move can see.

use std::cell::OnceCell;

use anyhow::{Context, Result};
use palestra_games::unstable::{Evaluation, Searchable, Tuning, evaluate};

use super::Effort;
use crate::{
    rules::{Position, RulesError, Setup},
    seed::Rng,
    strategy::{as_chance, as_searched_score, tuning_of_rules_program},
};

/// With dice, the same moves can lead to another seat's turn, so the seat is part of a move.
type Move = (Option<usize>, String);

#[derive(Clone)]
struct Searched<'a> {
    setup: &'a Setup,
    position: Position,
    /// This keeps the first failure of the rules, which ends the search.
    failure: &'a OnceCell<RulesError>,
}

/// Searches a position that is not over. With `only`, it tries no other first move.
pub(super) fn search(
    setup: &Setup,
    position: &Position,
    only: Option<&str>,
    effort: Effort,
    rng: &mut Rng,
) -> Result<Evaluation<String>> {
    let (seat, failure) = (position.to_move(), OnceCell::new());
    let guess = |rng: &mut Rng| {
        let guess = position.imagine(seat?, rng.below(u32::MAX as usize) as u64);
        let position = guess.map_err(|error| failure.set(error)).ok()?.ok()?;
        Some(Searched { setup, position, failure: &failure })
    };
    let only = only.map(|text| (seat, text.to_owned()));
    let found = evaluate(&guess, setup.players(), only.as_ref(), &effort.start(), rng);
    if let Some(error) = failure.into_inner() {
        return Err(error.into());
    }
    let Evaluation { best: (_, best), shares } = found.with_context(|| {
        format!("cannot search {}, since its rules give no `guess` for a position", setup.name())
    })?;
    Ok(Evaluation { best, shares })
}

pub(super) fn tuning(setup: &Setup) -> Tuning {
    match setup.rules.engine() {
        Some(kind) => kind.tuning(),
        None => tuning_of_rules_program(setup.facts().can_estimate),
    }
}

impl Searched<'_> {
    fn unless_failed<T>(&self, result: Result<T, RulesError>) -> Option<T> {
        result.map_err(|error| self.failure.set(error)).ok()
    }
}

impl Searchable for Searched<'_> {
    type Move = Move;

    fn tuning(&self) -> Tuning {
        tuning(self.setup)
    }

    fn to_move(&self) -> Option<usize> {
        self.position.to_move()
    }

    fn legal_moves(&self, moves: &mut Vec<Move>) {
        moves.clear();
        let seat = self.to_move();
        moves.extend(self.position.legal_moves().into_iter().map(|text| (seat, text)));
    }

    fn play_random(&mut self, rng: &mut Rng) -> Option<()> {
        let played = self.position.play_random(rng);
        self.unless_failed(played).map(drop)
    }

    fn apply(&mut self, (_, text): &Move) -> Option<()> {
        let played = self.position.play(text);
        self.unless_failed(played)?.ok()
    }

    fn scores(&self) -> Option<Vec<f32>> {
        Some(self.position.scores()?.iter().map(as_searched_score).collect())
    }

    fn estimate(&self, seat: usize) -> f32 {
        let values = self.unless_failed(self.position.estimate()).flatten();
        let value = values.map_or(0.5, |values| values[seat]);
        if self.setup.rules.engine().is_some() { value as f32 } else { as_chance(value) }
    }
}
