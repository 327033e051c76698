//! Plays a logged match through the engines again.

use anyhow::{Context, Result, bail, ensure};

use super::{Record, ranks};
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
            position
                .play(text)
                .with_context(|| format!("ply {ply}, `{}`, is illegal", shortened(text, 40)))?;
        }
        visit(self.moves.len(), &*position)?;
        Ok(position)
    }

    /// Checks every move, and that the result is the one that they and the forfeits give.
    pub fn verify(&self, setup: &Setup) -> Result<()> {
        let players = self.bots.len();
        for (index, forfeit) in self.forfeits.iter().enumerate() {
            let seat = forfeit.seat;
            ensure!(seat < players, "there is no seat {seat} to forfeit");
            ensure!(
                self.forfeits[..index].iter().all(|other| other.seat != seat),
                "seat {seat} forfeits twice"
            );
            let is_played = |ply| (self.opening_plies..=self.moves.len()).contains(&ply);
            ensure!(
                forfeit.ply.is_none_or(is_played),
                "seat {seat} forfeits at a ply that it was not asked for"
            );
        }
        let last = self.replay(setup, |ply, position| {
            for forfeit in self.forfeits.iter().filter(|forfeit| forfeit.ply == Some(ply)) {
                let seat = forfeit.seat;
                ensure!(
                    position.to_move() == Some(seat),
                    "seat {seat} forfeits at ply {ply}, out of turn"
                );
            }
            Ok(())
        })?;

        let scores = last.scores();
        let plies = count(self.moves.len(), "ply", "plies");
        if players - self.forfeits.len() <= 1 {
            let decided = self.forfeits.iter().filter_map(|forfeit| forfeit.ply).max();
            let is_cut_there = self.moves.len() == decided.unwrap_or(self.opening_plies);
            ensure!(
                is_cut_there,
                "the forfeits do not end the match after {plies}, where its moves do"
            );
        } else if scores.is_none() {
            bail!("the game is not over after its {plies}; moves are missing");
        }
        let show = |scores: &Option<Vec<u32>>| serde_json::json!(scores).to_string();
        ensure!(
            self.scores == scores,
            "the scores are logged as {}, but the moves give {}",
            show(&self.scores),
            show(&scores)
        );
        let ranks = ranks(players, scores.as_deref(), &self.forfeits);
        ensure!(
            self.ranks == ranks,
            "the ranks are logged as {:?}, but should be {ranks:?}",
            self.ranks
        );
        Ok(())
    }
}
