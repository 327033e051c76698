//! Answers a bot's `what_if`. An answer depends only on the asker's view and on the question.

use std::time::Instant;

use crate::{
    games::Viewer,
    protocol::{Child, Json, Reached, Request, WhatIf},
    rules::{Position, RulesError},
    text::shortened,
};

/// The children in one answer may take this much together.
const MAX_CHILDREN_MIB: usize = 16;

/// The positions of the last question of one turn. A search mostly asks about the same sample
/// again, or about one more move, and each step costs a rules program a request.
pub(super) struct Lookahead {
    sample: u64,
    start: Position,
    moves: Vec<String>,
    reached: Position,
}

/// A `what_if` of the seat to move.
pub(super) struct Question<'a> {
    pub seat: usize,
    pub asked: &'a WhatIf,
    /// After this, the seat's move could not count, so the work on its question stops.
    pub deadline: Option<Instant>,
}

/// The reason why a question gets no position.
enum NoAnswer {
    /// The bot is sent this error.
    Refused(String),
    Rules(RulesError),
}

impl From<RulesError> for NoAnswer {
    fn from(error: RulesError) -> Self {
        Self::Rules(error)
    }
}

impl Question<'_> {
    /// Writes the answer for the match at `position`. `earlier` is what the last question of this
    /// turn has left.
    pub fn write_answer(
        &self,
        position: &Position,
        earlier: &mut Option<Lookahead>,
        out: &mut Vec<u8>,
    ) -> Result<(), RulesError> {
        match self.reach(position, earlier).and_then(|reached| self.write_reached(reached, out)) {
            Ok(()) => {}
            Err(NoAnswer::Refused(error)) => Request::WhatIfError { error: &error }.write_line(out),
            Err(NoAnswer::Rules(error)) => return Err(error),
        }
        Ok(())
    }

    /// Plays the question's moves, from where the last question ended if they begin with its own.
    fn reach<'l>(
        &self,
        position: &Position,
        earlier: &'l mut Option<Lookahead>,
    ) -> Result<&'l Position, NoAnswer> {
        let sample = self.asked.sample;
        let lookahead = match earlier.take().filter(|earlier| earlier.sample == sample) {
            Some(lookahead) => lookahead,
            None => {
                let start = position.imagine(self.seat, sample)?;
                let start = start.map_err(|refusal| NoAnswer::Refused(refusal.to_string()))?;
                Lookahead { sample, reached: start.clone(), start, moves: Vec::new() }
            }
        };
        let Lookahead { start, moves, reached, .. } = earlier.insert(lookahead);
        if !self.asked.moves.starts_with(moves) {
            *reached = start.clone();
            moves.clear();
        }
        for (index, text) in self.asked.moves.iter().enumerate().skip(moves.len()) {
            self.check_time()?;
            let refused = |cause| {
                NoAnswer::Refused(format!("move {index}, `{}`: {cause}", shortened(text, 40)))
            };
            reached.play(text)?.map_err(refused)?;
            moves.push(text.clone());
        }
        Ok(reached)
    }

    fn write_reached(&self, reached: &Position, out: &mut Vec<u8>) -> Result<(), NoAnswer> {
        let list =
            if self.asked.wants_children { self.list_children(reached)? } else { Vec::new() };
        let append_list = |out: &mut Vec<u8>| out.extend_from_slice(&list);
        self.show(reached, &mut |position| {
            let children = self.asked.wants_children.then_some(Json(&append_list));
            Request::WhatIf { position, children }.write_line(out);
        })
    }

    /// Returns the positions one move further, as JSON.
    fn list_children(&self, parent: &Position) -> Result<Vec<u8>, NoAnswer> {
        let mut list = vec![b'['];
        for text in &parent.legal_moves() {
            self.check_time()?;
            let mut child = parent.clone();
            child.play(text)?.expect("it is a legal move");
            self.show(&child, &mut |position| Child { text, position }.write(&mut list))?;
            list.push(b',');
            if list.len() > MAX_CHILDREN_MIB << 20 {
                let error = format!(
                    "the children are over the limit of {MAX_CHILDREN_MIB} MiB; ask for each"
                );
                return Err(NoAnswer::Refused(error));
            }
        }
        list.pop_if(|last| *last == b',');
        list.push(b']');
        Ok(list)
    }

    /// Hands `write` what the answer says about one position.
    fn show(&self, position: &Position, write: &mut dyn FnMut(Reached)) -> Result<(), NoAnswer> {
        let values = if self.asked.wants_estimate { position.estimate()? } else { None };
        write(Reached {
            state: Json(&|out| position.write_view(Viewer::Seat(self.seat), out)),
            to_move: position.to_move(),
            legal: Json(&|out| position.write_legal(out)),
            scores: position.scores().as_deref(),
            values: values.as_deref(),
        });
        Ok(())
    }

    fn check_time(&self) -> Result<(), NoAnswer> {
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() > deadline);
        if is_late { Err(NoAnswer::Refused("your time is up".into())) } else { Ok(()) }
    }
}
