//! Puts Palestra's own engines behind the interface of [`super`]. They never fail.

use std::sync::Arc;

use anyhow::Result;
use palestra_games::unstable::{self as engines, draw_view};
use serde_json::{Map, Value, value::RawValue};

use super::{Checked, Dealer, Facts, RulesError, State};
use crate::{
    games::{GameKind, Viewer},
    protocol::Score,
    seed::{Rng, Seed},
};

pub(super) fn facts(kind: GameKind) -> Facts {
    Facts {
        name: kind.name().into(),
        title: kind.title().into(),
        players: kind.players(),
        roles: kind.roles().iter().map(|&role| role.into()).collect(),
        suggested_opening_plies: kind.suggested_opening_plies(),
        can_look_ahead: true,
        can_estimate: true,
    }
}

pub(super) fn dealer(
    kind: GameKind,
    players: usize,
    options: &Map<String, Value>,
) -> Result<Arc<dyn Dealer>> {
    Ok(Arc::new(engines::Setup::new(kind, players, options)?))
}

impl Dealer for engines::Setup {
    fn options(&self) -> &Map<String, Value> {
        self.options()
    }

    fn sent_options(&self) -> &RawValue {
        self.sent_options()
    }

    fn has_secret_seed(&self) -> bool {
        self.hides_cards()
    }

    fn deal(&self, seed: Seed) -> Result<Box<dyn State>, RulesError> {
        Ok(Box::new(EngineState { position: self.deal(seed), setup: self.clone() }))
    }
}

struct EngineState {
    position: Box<dyn engines::Position>,
    setup: engines::Setup,
}

impl EngineState {
    fn with(&self, position: Box<dyn engines::Position>) -> Box<dyn State> {
        Box::new(Self { position, setup: self.setup.clone() })
    }
}

impl State for EngineState {
    fn to_move(&self) -> Option<usize> {
        self.position.to_move()
    }

    fn scores(&self) -> Option<Vec<Score>> {
        Some(self.position.scores()?.into_iter().map(Score::from).collect())
    }

    fn legal_moves(&self) -> Vec<String> {
        self.position.legal_moves()
    }

    fn write_legal(&self, out: &mut Vec<u8>) {
        self.position.write_legal(out);
    }

    fn write_view(&self, viewer: Viewer, out: &mut Vec<u8>) {
        self.position.write_view(viewer, out);
    }

    fn follows_secret_move(&self) -> bool {
        false
    }

    fn ending(&self) -> Option<String> {
        self.position.ending()
    }

    fn copy(&self) -> Box<dyn State> {
        self.with(self.position.copy())
    }

    fn play(&mut self, text: &str) -> Checked<()> {
        Ok(self.position.play(text).map_err(Into::into))
    }

    fn play_random(&mut self, rng: &mut Rng) -> Result<String, RulesError> {
        Ok(self.position.play_random(rng))
    }

    fn imagine(&self, seat: usize, sample: u64) -> Checked<Box<dyn State>> {
        Ok(Ok(self.with(self.position.imagine(seat, u128::from(sample).into()))))
    }

    fn estimate(&self) -> Result<Option<Vec<f64>>, RulesError> {
        // Six digits are all that the engine's `f32` has.
        let value = |seat| (f64::from(self.position.estimate(seat)) * 1e6).round() / 1e6;
        Ok(Some((0..self.setup.players()).map(value).collect()))
    }

    fn perft(&self, depth: u8) -> Result<u64, RulesError> {
        Ok(self.position.perft(depth))
    }

    fn draw_text(&self, viewer: Viewer) -> Result<String, RulesError> {
        let mut view = Vec::new();
        self.write_view(viewer, &mut view);
        Ok(draw_view(&self.setup, &view).expect("an engine can read its own view"))
    }

    fn write_frame(&self, viewer: Viewer, out: &mut Vec<u8>) -> Result<(), RulesError> {
        self.write_view(viewer, out);
        Ok(())
    }
}
