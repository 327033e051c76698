//! Puts a rules program behind the interface of [`crate::rules`], and gives its requests their seeds.

use std::{rc::Rc, sync::Arc};

use anyhow::{Context, Result};
use palestra_games::unstable::check_option_names;
use serde::Serialize;
use serde_json::{
    Map, Value,
    value::{RawValue, to_raw_value},
};

use super::{
    RulesProgram,
    picture::{Panel, Picture},
    snapshot::{Snapshot, read_values},
};
use crate::{
    games::{Viewer, write_json},
    protocol::{RulesAnswer, RulesRequest, Score},
    rules::{Checked, Dealer, Refusal, RulesError, State},
    seed::{Rng, Seed},
};

/// A program with the seats and the options of its matches.
struct Game {
    program: Arc<RulesProgram>,
    players: usize,
    options: Map<String, Value>,
    sent_options: Box<RawValue>,
}

/// Fills in the options' defaults, and deals once to see whether the program takes their values.
pub(in crate::rules) fn dealer(
    program: &Arc<RulesProgram>,
    players: usize,
    given: &Map<String, Value>,
) -> Result<Arc<dyn Dealer>> {
    let mut options = program.default_options();
    check_option_names(given, &Vec::from_iter(options.keys().map(String::as_str)))
        .with_context(|| program.description.name.clone())?;
    options.extend(given.clone());
    // Match ids hash the text of the options, so the order of their keys must never change.
    options.sort_keys();
    options.values_mut().for_each(Value::sort_all_objects);
    let sent_options = to_raw_value(&options)?;
    let game = Arc::new(Game { program: program.clone(), players, options, sent_options });
    let is_over = |seed: u128| game.deal(seed.into()).map(|state| state.to_move().is_none());
    if is_over(0)? && is_over(1)? && is_over(2)? {
        let game = &program.identity.command;
        let cause =
            "ends every match before its first move; give `scores` only once the game is over";
        return Err(RulesError::Bug(format!("`{game}` {cause}")).into());
    }
    Ok(Arc::new(game))
}

impl Game {
    fn ask<T>(
        &self,
        request: &RulesRequest,
        read: impl FnOnce(&RulesAnswer) -> Result<T>,
    ) -> Result<T, RulesError> {
        self.program.client.ask(request, self.players, read)
    }

    fn read_position(&self, answer: &RulesAnswer) -> Result<Rc<Snapshot>> {
        Snapshot::read(answer, self.players, self.program.is_hidden()).map(Rc::new)
    }
}

impl Dealer for Arc<Game> {
    fn options(&self) -> &Map<String, Value> {
        &self.options
    }

    fn sent_options(&self) -> &RawValue {
        &self.sent_options
    }

    /// Any program may roll dice.
    fn has_secret_seed(&self) -> bool {
        true
    }

    fn deal(&self, seed: Seed) -> Result<Box<dyn State>, RulesError> {
        let chance = Chance { source: seed, label: "rules", step: 0 };
        let (options, players) = (&self.options, self.players);
        let request = RulesRequest::New { options, players, seed: chance.seed() };
        let snapshot = self.ask(&request, |answer| self.read_position(answer))?;
        Ok(Box::new(ProgramState { game: self.clone(), snapshot, chance }))
    }
}

/// The source of the requests' seeds. Stored matches replay through this, so it may never change.
#[derive(Clone, Copy)]
struct Chance {
    /// This is the deal's seed, or the sample of a `what_if`.
    source: Seed,
    /// The label differs between those two, so that no sample gives the seeds of a real deal.
    label: &'static str,
    /// This many moves have been played since the deal, or since the start of the `what_if`.
    step: u64,
}

impl Chance {
    /// Returns a number below 2^53, which every language's JSON reads exactly.
    fn seed(self) -> u64 {
        self.source.derive(self.label, &[&self.step.to_le_bytes()]).bits() as u64 >> 11
    }
}

#[derive(Clone)]
struct ProgramState {
    game: Arc<Game>,
    snapshot: Rc<Snapshot>,
    chance: Chance,
}

impl ProgramState {
    /// Returns the position after a legal move.
    fn after(&self, text: &str) -> Result<Self, RulesError> {
        let chance = Chance { step: self.chance.step + 1, ..self.chance };
        let request = RulesRequest::Play { state: &self.snapshot.state, text, seed: chance.seed() };
        let snapshot = self.game.ask(&request, |answer| self.game.read_position(answer))?;
        Ok(Self { game: self.game.clone(), snapshot, chance })
    }

    fn guess(&self, seat: usize, seed: u64) -> Result<Rc<Snapshot>, RulesError> {
        let (Game { options, players, .. }, view) = (&*self.game, self.snapshot.view(seat));
        let request = RulesRequest::Guess { options, players: *players, seat, view, seed };
        // A bot that trusted a wrong guess could play an illegal move through no fault of its own.
        self.game.ask(&request, |answer| {
            let guess = self.game.read_position(answer)?;
            guess.check_fits(seat, view)?;
            guess.check_same_moves(&self.snapshot).map(|()| guess)
        })
    }

    /// Returns the views that `viewer` may see, each with the program's picture if it draws.
    fn panels(&self, viewer: Viewer) -> Result<Vec<Panel<'_>>, RulesError> {
        let seats = match viewer {
            _ if !self.game.program.is_hidden() => vec![None],
            Viewer::Seat(seat) => vec![Some(seat)],
            Viewer::All => (0..self.game.players).map(Some).collect(),
        };
        let panel = |seat: Option<usize>| {
            let view = self.snapshot.view(seat.unwrap_or(0));
            let draw = || self.game.ask(&RulesRequest::Draw { view }, Picture::read);
            Ok(Panel::new(seat, view, self.game.program.can.draw.then(draw).transpose()?))
        };
        seats.into_iter().map(panel).collect()
    }
}

impl State for ProgramState {
    fn to_move(&self) -> Option<usize> {
        self.snapshot.to_move
    }

    fn scores(&self) -> Option<Vec<Score>> {
        self.snapshot.scores.clone()
    }

    fn legal_moves(&self) -> Vec<String> {
        self.snapshot.legal.clone()
    }

    fn write_legal(&self, out: &mut Vec<u8>) {
        write_json(&self.snapshot.legal, out);
    }

    fn write_view(&self, viewer: Viewer, out: &mut Vec<u8>) {
        let view = match viewer {
            Viewer::Seat(seat) => self.snapshot.view(seat),
            Viewer::All => &self.snapshot.state,
        };
        out.extend_from_slice(view.get().as_bytes());
    }

    /// A deal or a guess follows no move, whatever its answer says.
    fn follows_secret_move(&self) -> bool {
        self.snapshot.follows_secret_move && self.chance.step > 0
    }

    fn ending(&self) -> Option<String> {
        None
    }

    fn copy(&self) -> Box<dyn State> {
        Box::new(self.clone())
    }

    fn play(&mut self, text: &str) -> Checked<()> {
        if !self.snapshot.legal.iter().any(|legal| legal == text) {
            return Ok(Err(self.to_move().map_or(Refusal::GameOver, |_| Refusal::NotLegal)));
        }
        *self = self.after(text)?;
        Ok(Ok(()))
    }

    fn play_random(&mut self, rng: &mut Rng) -> Result<String, RulesError> {
        let text = self.snapshot.legal[rng.below(self.snapshot.legal.len())].clone();
        *self = self.after(&text)?;
        Ok(text)
    }

    fn imagine(&self, seat: usize, sample: u64) -> Checked<Box<dyn State>> {
        let chance = Chance { source: u128::from(sample).into(), label: "sample", step: 0 };
        let snapshot = match &self.game.program {
            program if !program.is_hidden() => self.snapshot.clone(),
            program if program.can.guess => self.guess(seat, chance.seed())?,
            _ => return Ok(Err(Refusal::NoGuess)),
        };
        Ok(Ok(Box::new(Self { game: self.game.clone(), snapshot, chance })))
    }

    fn estimate(&self) -> Result<Option<Vec<f64>>, RulesError> {
        let request = RulesRequest::Estimate { state: &self.snapshot.state };
        let ask = || self.game.ask(&request, |answer| read_values(answer, self.game.players));
        self.game.program.can.estimate.then(ask).transpose()
    }

    fn perft(&self, depth: u8) -> Result<u64, RulesError> {
        match depth {
            0 => Ok(1),
            1 => Ok(self.snapshot.legal.len() as u64),
            _ => self.snapshot.legal.iter().map(|text| self.after(text)?.perft(depth - 1)).sum(),
        }
    }

    fn draw_text(&self, viewer: Viewer) -> Result<String, RulesError> {
        let text = |panel: &Panel| match panel.seat.filter(|_| viewer == Viewer::All) {
            Some(seat) => format!("seat {seat} sees:\n  {}", panel.to_text().replace('\n', "\n  ")),
            None => panel.to_text(),
        };
        Ok(Vec::from_iter(self.panels(viewer)?.iter().map(text)).join("\n"))
    }

    fn write_frame(&self, viewer: Viewer, out: &mut Vec<u8>) -> Result<(), RulesError> {
        #[derive(Serialize)]
        struct Frame<'a> {
            panels: Vec<Panel<'a>>,
        }
        write_json(&Frame { panels: self.panels(viewer)? }, out);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values come from a separate implementation.
    #[test]
    fn the_seeds_of_requests_never_change() {
        let seed = |label, step| Chance { source: 7.into(), label, step }.seed();
        assert_eq!(
            [seed("rules", 0), seed("rules", 1), seed("sample", 1)],
            [7081844203070699, 3162267100471823, 8958559802117361]
        );
    }
}
