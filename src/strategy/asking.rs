//! Lets the searches play the game of a rules program, by asking the referee `what_if`s.

use std::{
    cell::{Cell, OnceCell, RefCell},
    io::{self, Write},
    rc::Rc,
    time::{Duration, Instant},
};

use anyhow::{Context, Error, Result, bail, ensure};
use palestra_games::unstable::{Choice, Method, Searchable, Tuning, search};
use serde::{Deserialize, Serialize};

use super::{as_chance, as_searched_scores, tuning_of_rules_program};
use crate::{games::write_json, protocol::Score, seed::Rng};

#[derive(Serialize)]
struct Question<'a> {
    what_if: &'a [Rc<str>],
    sample: u64,
    estimate: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    r#type: String,
    error: Option<String>,
    to_move: Option<usize>,
    legal: Vec<Rc<str>>,
    scores: Option<Vec<Score>>,
    values: Option<Vec<f64>>,
}

/// What one seat has learned about asking, over one match.
#[derive(Default)]
pub(super) struct Asker {
    /// A question is asked only if there is time for two like the slowest recent one.
    slowest: Cell<Duration>,
    has_estimate: OnceCell<bool>,
}

/// One turn's line to the referee.
struct Conversation<'a> {
    asker: &'a Asker,
    output: RefCell<&'a mut dyn Write>,
    deadline: Option<Instant>,
    failure: OnceCell<Error>,
}

impl Asker {
    /// Chooses one of the `legal` moves of `seat`, and asks nothing that could end past `deadline`.
    pub fn choose(
        &self,
        (seat, legal): (usize, Vec<Rc<str>>),
        method: Method,
        deadline: Option<Instant>,
        rng: &mut Rng,
        output: &mut dyn Write,
    ) -> Result<Choice<String>> {
        // One slow answer must not end the search for the rest of the match.
        self.slowest.set(self.slowest.get() * 3 / 4);
        let (output, failure) = (RefCell::new(output), OnceCell::new());
        let referee = Conversation { asker: self, output, deadline, failure };
        if self.has_estimate.get().is_none()
            && let Some(answer) = referee.ask(&Question { what_if: &[], sample: 0, estimate: true })
        {
            self.has_estimate.get_or_init(|| answer.values.is_some());
        }
        let position = Rc::new(Answer { to_move: Some(seat), legal, ..Answer::default() });
        let guess = |rng: &mut Rng| {
            let (sample, position) = (rng.below(u32::MAX as usize) as u64, position.clone());
            let (moves, values) = Default::default();
            Some(AskedGame { referee: &referee, sample, moves, position, values })
        };
        let choice = search(&guess, method, rng).context("there is no move")?;
        referee.failure.into_inner().map_or(Ok(choice.map(|best| best.text.to_string())), Err)
    }
}

impl Conversation<'_> {
    /// Returns `None` once time is short or a question has failed.
    fn ask(&self, question: &Question) -> Option<Answer> {
        let (asked, slowest) = (Instant::now(), self.asker.slowest.get());
        let is_late = self.deadline.is_some_and(|deadline| asked + 2 * slowest >= deadline);
        if is_late || self.failure.get().is_some() {
            return None;
        }
        let answer = self.exchange(question);
        self.asker.slowest.set(slowest.max(asked.elapsed()));
        answer.map_err(|error| self.failure.set(error)).ok()
    }

    fn exchange(&self, question: &Question) -> Result<Answer> {
        let (mut request, mut line) = (Vec::new(), String::new());
        write_json(question, &mut request);
        request.push(b'\n');
        let mut output = self.output.borrow_mut();
        output.write_all(&request).and_then(|()| output.flush())?;
        io::stdin().read_line(&mut line)?;
        let answer: Answer = serde_json::from_str(&line).context("cannot read a `what_if`")?;
        ensure!(answer.r#type == "what_if", "the input has no answer to a `what_if`");
        if let Some(error) = answer.error {
            bail!("cannot look ahead: {error}");
        }
        Ok(answer)
    }
}

/// With dice, the same moves can lead to another seat's turn, so the seat is part of a move.
#[derive(Clone, Hash, PartialEq)]
struct AskedMove {
    seat: Option<usize>,
    text: Rc<str>,
}

/// The position after `moves`, in the match that the referee imagines for `sample`.
#[derive(Clone)]
struct AskedGame<'a, 'c> {
    referee: &'a Conversation<'c>,
    sample: u64,
    moves: Vec<Rc<str>>,
    position: Rc<Answer>,
    values: OnceCell<Vec<f64>>,
}

impl AskedGame<'_, '_> {
    fn has_estimate(&self) -> bool {
        self.referee.asker.has_estimate.get() == Some(&true)
    }

    fn ask(&self, estimate: bool) -> Option<Answer> {
        self.referee.ask(&Question { what_if: &self.moves, sample: self.sample, estimate })
    }

    fn legal_move(&self, text: &Rc<str>) -> AskedMove {
        AskedMove { seat: self.position.to_move, text: text.clone() }
    }
}

impl Searchable for AskedGame<'_, '_> {
    type Move = AskedMove;

    fn tuning(&self) -> Tuning {
        tuning_of_rules_program(self.has_estimate())
    }

    fn to_move(&self) -> Option<usize> {
        self.position.to_move
    }

    fn legal_moves(&self, moves: &mut Vec<AskedMove>) {
        moves.clear();
        moves.extend(self.position.legal.iter().map(|text| self.legal_move(text)));
    }

    fn play_random(&mut self, rng: &mut Rng) -> Option<()> {
        self.apply(&self.legal_move(&self.position.legal[rng.below(self.position.legal.len())]))
    }

    fn apply(&mut self, choice: &AskedMove) -> Option<()> {
        self.moves.push(choice.text.clone());
        (self.position, self.values) = (Rc::new(self.ask(false)?), OnceCell::new());
        Some(())
    }

    fn scores(&self) -> Option<Vec<f32>> {
        self.position.scores.as_deref().map(as_searched_scores)
    }

    fn estimate(&self, seat: usize) -> f32 {
        let ask =
            || self.has_estimate().then(|| self.ask(true)?.values).flatten().unwrap_or_default();
        as_chance(self.values.get_or_init(ask).get(seat).copied().unwrap_or(0.5))
    }
}
