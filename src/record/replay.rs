//! Plays a logged match through the engines again.

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use super::{Forfeit, Record, ranks};
use crate::{
    games::{Position, Setup},
    text::{count, shortened},
};

impl Record {
    pub fn setup(&self) -> Result<Setup> {
        Ok(Setup::new(self.game.parse()?, self.bots.len(), &self.options)?)
    }

    /// Shows `visit` each position, from the deal on, with the number of plies before it. Returns
    /// the last position.
    pub fn replay(
        &self,
        setup: &Setup,
        mut visit: impl FnMut(usize, &dyn Position) -> Result<()>,
    ) -> Result<Box<dyn Position>> {
        let mut position = setup.deal(self.seed);
        for (ply, text) in self.moves.iter().enumerate() {
            visit(ply, &*position)?;
            let illegal = || format!("ply {ply}, `{}`, is illegal", shortened(text, 40));
            position.play(text).with_context(illegal)?;
        }
        visit(self.moves.len(), &*position)?;
        Ok(position)
    }

    /// Checks every move, and that the result is the one that they and the forfeits give.
    pub fn verify(&self, setup: &Setup) -> Result<()> {
        let players = self.bots.len();
        for (index, &Forfeit { seat, ply, .. }) in self.forfeits.iter().enumerate() {
            ensure!(seat < players, "there is no seat {seat} to forfeit");
            let is_first = self.forfeits[..index].iter().all(|other| other.seat != seat);
            ensure!(is_first, "seat {seat} forfeits twice");
            let was_asked =
                ply.is_none_or(|it| (self.opening_plies..=self.moves.len()).contains(&it));
            ensure!(was_asked, "seat {seat} forfeits at a ply that it was not asked for");
        }
        let last = self.replay(setup, |ply, position| {
            for &Forfeit { seat, .. } in self.forfeits.iter().filter(|it| it.ply == Some(ply)) {
                let is_to_move = position.to_move() == Some(seat);
                ensure!(is_to_move, "seat {seat} forfeits at ply {ply}, out of turn");
            }
            Ok(())
        })?;

        let scores = last.scores();
        let plies = count(self.moves.len(), "ply", "plies");
        if players - self.forfeits.len() <= 1 {
            let decided = self.forfeits.iter().filter_map(|forfeit| forfeit.ply).max();
            let agrees = self.moves.len() == decided.unwrap_or(self.opening_plies);
            ensure!(agrees, "the forfeits do not end the match after {plies}, where its moves do");
        } else if scores.is_none() {
            bail!("the game is not over after its {plies}; moves are missing");
        }
        if self.scores != scores {
            let (logged, scores) = (json!(self.scores), json!(scores));
            bail!("the scores are logged as {logged}, but the moves give {scores}");
        }
        let (logged, ranks) = (&self.ranks, ranks(players, scores.as_deref(), &self.forfeits));
        ensure!(*logged == ranks, "the ranks are logged as {logged:?}, but should be {ranks:?}");
        Ok(())
    }
}
