//! Solves a position by a depth-first search that remembers the positions that it has met.

use std::{collections::HashMap, hash::Hash};

use super::{IsLate, Outcome, Prover};
use crate::prelude::*;

/// A search gives up once it remembers this many positions, which take 50 MiB on a usual board.
const MAX_POSITIONS: usize = 900_000;

/// A game in which every line of play is short enough for this search.
pub(crate) trait Solvable: Engine {
    /// Positions with equal keys go on alike.
    type Key: Hash + Eq;

    /// Whether both seats can end with the same score.
    const CAN_DRAW: bool;

    fn key(&self) -> Self::Key;

    /// Says whether so few moves are left that a search is likely to finish.
    fn is_near_end(&self) -> bool;

    /// Returns a number of plies that no match exceeds.
    fn longest_match(options: &Self::Options) -> usize;
}

/// Each position has the worst and the best outcome for seat 0 that are not yet ruled out.
pub(super) struct DepthFirst<G: Solvable>(HashMap<G::Key, [Outcome; 2]>);

impl<G: Solvable> DepthFirst<G> {
    pub fn new() -> Self {
        Self(HashMap::new())
    }

    fn search(&mut self, game: &G, goal: Outcome, is_late: IsLate) -> Option<bool> {
        let Some(seat) = game.to_move() else { return Some(Outcome::of(game, 0)? >= goal) };
        let key = game.key();
        let [worst, best] = self.0.get(&key).copied().unwrap_or([Outcome::Loss, Outcome::Win]);
        if worst >= goal || best < goal {
            return Some(worst >= goal);
        }
        if self.0.len() >= MAX_POSITIONS || is_late() {
            return None;
        }
        // Seat 0 looks for a move that reaches the goal, and seat 1 for one that does not.
        let wanted = seat == 0;
        let mut verdict = Some(!wanted);
        game.each_move(|choice| {
            if verdict == Some(!wanted) {
                let mut next = game.clone();
                next.apply(choice);
                verdict = self.search(&next, goal, is_late);
            }
        });
        let bounds = match (verdict?, goal) {
            (true, _) => [goal, best],
            (false, Outcome::Win) if G::CAN_DRAW => [worst, Outcome::Draw],
            (false, _) => [Outcome::Loss; 2],
        };
        self.0.insert(key, bounds);
        verdict
    }
}

impl<G: Solvable> Prover<G> for DepthFirst<G> {
    fn reaches(&self, game: &G) -> bool {
        game.is_near_end() || self.0.contains_key(&game.key())
    }

    fn first_seat_forces(&mut self, game: &G, goal: Outcome, is_late: IsLate) -> Option<bool> {
        self.search(game, if G::CAN_DRAW { goal } else { Outcome::Win }, is_late)
    }

    fn make_room(&mut self, game: &G) {
        let is_solved = self.0.get(&game.key()).is_some_and(|[worst, best]| worst == best);
        if !is_solved && self.0.len() > MAX_POSITIONS / 2 {
            self.0.clear();
        }
    }
}
