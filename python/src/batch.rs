//! Steps many games at once, for `palestra.vector.VectorEnv`.
//!
//! Python makes the arrays, and they are filled here with the GIL released.

use numpy::{PyReadonlyArray1, PyReadwriteArray1, PyReadwriteArray2, PyReadwriteArrayDyn};
use palestra_games::{
    Seed,
    unstable::{EncodedPosition, Rng},
};
use pyo3::{exceptions::PyIndexError, prelude::*};

use crate::{
    IllegalMove,
    arguments::{self, value_error},
    game::Game,
};

/// Rust ends the process when memory runs out, so a far larger batch must be refused first.
const MAX_GAMES: i64 = 1 << 16;

/// Matches with the same setup. One that ends is replaced with a new one at once.
#[pyclass(module = "palestra._native")]
pub struct Batch {
    dealer: Dealer,
    matches: Vec<Match>,
    /// This draws the random actions, so that they change no deal.
    choices: Rng,
}

struct Dealer {
    start: Game,
    seeds: Rng,
}

impl Dealer {
    fn deal(&mut self) -> Box<dyn EncodedPosition> {
        if self.start.setup.hides_cards() {
            self.start.position.deal_again(self.seeds.seed())
        } else {
            self.start.position.copy_encoded()
        }
    }
}

/// A match that is not over, with its legal actions.
struct Match {
    position: Box<dyn EncodedPosition>,
    legal: Vec<u32>,
}

impl Match {
    fn new(position: Box<dyn EncodedPosition>) -> Self {
        let mut legal = Vec::new();
        position.legal_actions(&mut legal);
        Self { position, legal }
    }

    fn check(&self, action: i64) -> Result<(), String> {
        if u32::try_from(action).is_ok_and(|action| self.legal.contains(&action)) {
            return Ok(());
        }
        arguments::move_of(&*self.position, action).map(drop)
    }
}

/// Returns the generator of the deals, and that of the random actions.
fn generators(seed: Seed) -> (Rng, Rng) {
    let mut seeds = Rng::new(seed);
    let choices = Rng::new(seeds.seed());
    (seeds, choices)
}

impl Batch {
    /// Returns `array` if it has `width` entries for each match.
    fn sized<'a, T>(&self, array: &'a mut [T], width: usize) -> PyResult<&'a mut [T]> {
        let (wanted, given) = (self.matches.len() * width, array.len());
        let wrong = || value_error(format!("an array has {given} entries, and needs {wanted}"));
        (given == wanted).then_some(array).ok_or_else(wrong)
    }
}

#[pymethods]
impl Batch {
    /// `start` is a game in which no move has been made.
    #[new]
    fn new(py: Python<'_>, start: &Game, size: i64) -> PyResult<Self> {
        if !(1..=MAX_GAMES).contains(&size) {
            return Err(value_error(format!("a batch has 1 to {MAX_GAMES} games, not {size}")));
        }
        let start = start.with_position(start.position.copy_encoded());
        let (seeds, choices) = generators(arguments::seed(py, None)?);
        let mut dealer = Dealer { start, seeds };
        let matches = py.detach(|| (0..size).map(|_| Match::new(dealer.deal())).collect());
        Ok(Self { dealer, matches, choices })
    }

    /// Deals all matches again. Without a seed, the generators go on as they are.
    fn reset(&mut self, py: Python<'_>, seed: Option<Bound<'_, PyAny>>) -> PyResult<()> {
        if seed.is_some() {
            (self.dealer.seeds, self.choices) = generators(arguments::seed(py, seed)?);
        }
        py.detach(|| self.matches.fill_with(|| Match::new(self.dealer.deal())));
        Ok(())
    }

    /// Plays one action in each match, or none at all if one of them is not legal. `rewards` and
    /// `done` hold only zeros, and have a row for each match.
    fn step(
        &mut self,
        py: Python<'_>,
        actions: PyReadonlyArray1<'_, i64>,
        mut rewards: PyReadwriteArray2<'_, f32>,
        mut done: PyReadwriteArray1<'_, bool>,
    ) -> PyResult<()> {
        // This is a copy, because another thread could change the user's array after the check.
        let mut actions = actions.as_array().to_vec();
        let actions = self.sized(&mut actions, 1)?;
        let players = self.dealer.start.setup.players();
        let rewards = self.sized(rewards.as_slice_mut()?, players)?.chunks_mut(players);
        let results = rewards.zip(self.sized(done.as_slice_mut()?, 1)?);
        py.detach(|| {
            for (index, (game, &action)) in self.matches.iter().zip(&*actions).enumerate() {
                let refuse = |reason| IllegalMove::new_err(format!("game {index}, {reason}"));
                game.check(action).map_err(refuse)?;
            }
            for ((game, &mut action), (rewards, done)) in
                self.matches.iter_mut().zip(actions).zip(results)
            {
                game.position.apply_action(action as usize);
                if let Some(scores) = game.position.scores() {
                    rewards.copy_from_slice(&self::rewards(scores));
                    (*done, game.position) = (true, self.dealer.deal());
                }
                game.position.legal_actions(&mut game.legal);
            }
            Ok(())
        })
    }

    /// Overwrites the arrays with what the seat to move sees and may do in each match.
    fn observe(
        &self,
        py: Python<'_>,
        mut observations: PyReadwriteArrayDyn<'_, u8>,
        mut masks: PyReadwriteArray2<'_, u8>,
        mut seats: PyReadwriteArray1<'_, i64>,
    ) -> PyResult<()> {
        let layout = self.dealer.start.position.layout();
        let entries = layout.shape.iter().product();
        let observations = self.sized(observations.as_slice_mut()?, entries)?.chunks_mut(entries);
        let masks = self.sized(masks.as_slice_mut()?, layout.actions)?.chunks_mut(layout.actions);
        let rows = observations.zip(masks).zip(self.sized(seats.as_slice_mut()?, 1)?);
        py.detach(|| {
            for (game, ((observation, mask), seat)) in self.matches.iter().zip(rows) {
                let mover = game.position.to_move().expect("a finished match is replaced");
                game.position.observe(mover, observation);
                mask.fill(0);
                game.legal.iter().for_each(|&action| mask[action as usize] = 1);
                *seat = mover as i64;
            }
        });
        Ok(())
    }

    /// Overwrites `actions` with a legal action for each match, each equally likely.
    fn random_actions(
        &mut self,
        py: Python<'_>,
        mut actions: PyReadwriteArray1<'_, i64>,
    ) -> PyResult<()> {
        let actions = self.sized(actions.as_slice_mut()?, 1)?;
        py.detach(|| {
            for (Match { legal, .. }, action) in self.matches.iter().zip(actions) {
                *action = legal[self.choices.below(legal.len())].into();
            }
        });
        Ok(())
    }

    fn game(&self, index: i64) -> PyResult<Game> {
        let game = usize::try_from(index).ok().and_then(|index| self.matches.get(index));
        let game =
            game.ok_or_else(|| PyIndexError::new_err(format!("there is no game {index}")))?;
        Ok(self.dealer.start.with_position(game.position.copy_encoded()))
    }
}

/// Returns each seat's reward: the share of the others that it beat, less the share that beat it.
#[pyfunction]
pub fn rewards(scores: Vec<u32>) -> Vec<f32> {
    let lead = |own: &u32| scores.iter().map(|other| own.cmp(other) as i32).sum::<i32>();
    scores.iter().map(|own| lead(own) as f32 / (scores.len() - 1) as f32).collect()
}
