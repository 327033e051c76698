//! Plays a logged match through its rules again.

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use super::{Position, Setup};
use crate::{
    record::{Forfeit, Record, ranks},
    text::{count, shortened},
};

/// This is shown each position, from the deal on, with the number of plies before it.
type Visit<'a> = &'a mut dyn FnMut(usize, &Position) -> Result<()>;

impl Record {
    /// Plays the moves, and returns the last position.
    pub fn replay(&self, setup: &Setup, visit: Visit) -> Result<Position> {
        let mut position = setup.deal(self.seed)?;
        for (ply, text) in self.moves.iter().enumerate() {
            visit(ply, &position)?;
            let illegal = || format!("ply {ply}, `{}`, is illegal", shortened(text, 40));
            position.play(text)?.with_context(illegal)?;
        }
        visit(self.moves.len(), &position)?;
        setup.confirm_answers()?;
        Ok(position)
    }

    /// Checks every move, and that the result is the one that they and the forfeits give.
    pub fn verify(&self, setup: &Setup, visit: Visit) -> Result<()> {
        self.verify_forfeits()?;
        let last = self.replay(setup, &mut |ply, position| {
            for &Forfeit { seat, .. } in self.forfeits.iter().filter(|it| it.ply == Some(ply)) {
                let is_to_move = position.to_move() == Some(seat);
                ensure!(is_to_move, "seat {seat} forfeits at ply {ply}, out of turn");
            }
            visit(ply, position)
        })?;
        let scores = last.scores();
        self.verify_length(scores.is_some())?;
        if self.scores != scores {
            let (logged, scores) = (json!(self.scores), json!(scores));
            bail!("the scores are logged as {logged}, but the moves give {scores}");
        }
        self.verify_ranks()
    }

    /// Checks all that needs no rules: that the ranks follow from the scores and the forfeits.
    pub fn verify_without_rules(&self) -> Result<()> {
        self.verify_forfeits()?;
        self.verify_length(self.scores.is_some())?;
        let has_all = self.scores.as_ref().is_none_or(|scores| scores.len() == self.bots.len());
        ensure!(has_all, "there is not one score for each seat");
        self.verify_ranks()
    }

    fn verify_forfeits(&self) -> Result<()> {
        for (index, &Forfeit { seat, ply, .. }) in self.forfeits.iter().enumerate() {
            ensure!(seat < self.bots.len(), "there is no seat {seat} to forfeit");
            let is_first = self.forfeits[..index].iter().all(|other| other.seat != seat);
            ensure!(is_first, "seat {seat} forfeits twice");
            let was_asked =
                ply.is_none_or(|it| (self.opening_plies..=self.moves.len()).contains(&it));
            ensure!(was_asked, "seat {seat} forfeits at a ply that it was not asked for");
        }
        Ok(())
    }

    fn verify_length(&self, is_game_over: bool) -> Result<()> {
        let plies = count(self.moves.len(), "ply", "plies");
        if self.bots.len() - self.forfeits.len() <= 1 {
            let decided = self.forfeits.iter().filter_map(|forfeit| forfeit.ply).max();
            let agrees = self.moves.len() == decided.unwrap_or(self.opening_plies);
            ensure!(agrees, "the forfeits do not end the match after {plies}, where its moves do");
        } else if !is_game_over {
            bail!("the game is not over after its {plies}; moves are missing");
        }
        Ok(())
    }

    fn verify_ranks(&self) -> Result<()> {
        let logged = &self.ranks;
        let ranks = ranks(self.bots.len(), self.scores.as_deref(), &self.forfeits);
        ensure!(*logged == ranks, "the ranks are logged as {logged:?}, but should be {ranks:?}");
        Ok(())
    }
}
