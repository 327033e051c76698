//! Lets the tree search play on a position of any game, from what the seat to move can see.

use std::{cell::OnceCell, cmp::Reverse};

use anyhow::{Context, Result};
use palestra_games::unstable::{Evaluation, Method, Searchable, Tuning, evaluate, searcher};

use super::{Effort, judge};
use crate::{
    games::Viewer,
    rules::{Position, RulesError, Setup},
    seed::Rng,
    strategy::{as_chance, as_searched_scores, tuning_of_rules_program},
};

/// This is below any score that the search gets from a game.
const SCORE_OF_FORFEIT: f32 = -1e31;

/// With dice, the same moves can lead to another seat's turn, so the seat is part of a move.
type Move = (Option<usize>, String);

#[derive(Clone)]
struct Searched<'a> {
    setup: &'a Setup,
    position: Position,
    /// These seats have forfeited. Each has its rank, which is behind that of every other seat.
    departed: &'a [(usize, u32)],
    /// This keeps the first failure of the rules, which ends the search.
    failure: &'a OnceCell<RulesError>,
}

/// Searches a position that is not over. With `only`, it tries no other first move.
pub(super) fn search(
    setup: &Setup,
    position: &Position,
    departed: &[(usize, u32)],
    only: Option<&str>,
    effort: Effort,
    rng: &mut Rng,
) -> Result<Evaluation<String>> {
    let (seat, failure) = (position.to_move(), OnceCell::new());
    let guess = |rng: &mut Rng| {
        let guess = position.imagine(seat?, rng.below(u32::MAX as usize) as u64);
        let position = guess.map_err(|error| failure.set(error)).ok()?.ok()?;
        Some(Searched { setup, position, departed, failure: &failure })
    };
    let only = only.map(|text| (seat, text.to_owned()));
    let found = evaluate(&guess, setup.players(), only.as_ref(), &effort.start(), rng);
    if let Some(error) = failure.into_inner() {
        return Err(error.into());
    }
    let Evaluation { best: (_, best), mut shares } = found.with_context(|| {
        format!("cannot search {}, since its rules give no `guess` for a position", setup.name())
    })?;
    let rank_of = |seat| departed.iter().find(|it| it.0 == seat).map_or(0, |&(_, rank)| rank);
    let places = Vec::from_iter((0..shares.len()).map(|seat| Reverse(rank_of(seat))));
    let certain = judge::shares(&places);
    departed.iter().for_each(|&(seat, _)| shares[seat] = certain[seat]);
    Ok(Evaluation { best, shares })
}

/// Returns the move of the tree search for `seat`, which is to move. An engine is searched directly,
/// as `builtin:mcts` does, because that is several times faster.
pub(super) fn choose(
    setup: &Setup,
    position: &Position,
    seat: usize,
    effort: Effort,
    rng: &mut Rng,
) -> Result<String> {
    let Some(kind) = setup.rules.engine() else {
        return Ok(search(setup, position, &[], None, effort, rng)?.best);
    };
    let mut state = Vec::new();
    position.write_view(Viewer::Seat(seat), &mut state);
    let search = searcher(kind, setup.sent_options().get(), seat)?;
    Ok(search(str::from_utf8(&state)?, Method::Mcts(&effort.start()), rng)?.best)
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
        let mut scores = as_searched_scores(&self.position.scores()?);
        for &(seat, rank) in self.departed {
            scores[seat] = SCORE_OF_FORFEIT * rank as f32;
        }
        Some(scores)
    }

    fn estimate(&self, seat: usize) -> f32 {
        if self.departed.iter().any(|&(departed, _)| departed == seat) {
            return 0.0;
        }
        let values = self.unless_failed(self.position.estimate()).flatten();
        let value = values.map_or(0.5, |values| values[seat]);
        if self.setup.rules.engine().is_some() { value as f32 } else { as_chance(value) }
    }
}
