//! Answers a bot's `what_if`. An answer depends only on the asker's view and on the question.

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

/// Writes the answer to the `question` of `seat`, which is to move in `position`. `earlier` is what
/// its last question in this turn has left.
pub(super) fn write_answer(
    position: &Position,
    seat: usize,
    question: &WhatIf,
    earlier: &mut Option<Lookahead>,
    out: &mut Vec<u8>,
) -> Result<(), RulesError> {
    let mut refuse = |error: String| Request::WhatIfError { error: &error }.write_line(out);
    let (sample, moves) = (question.sample, Vec::new());
    let lookahead = match earlier.take().filter(|earlier| earlier.sample == sample) {
        Some(lookahead) => lookahead,
        None => match position.imagine(seat, sample)? {
            Ok(start) => Lookahead { sample, reached: start.clone(), start, moves },
            Err(refusal) => {
                refuse(refusal.to_string());
                return Ok(());
            }
        },
    };
    let Lookahead { start, moves, reached, .. } = earlier.insert(lookahead);
    if !question.moves.starts_with(moves) {
        (*reached, *moves) = (start.clone(), Vec::new());
    }
    for (index, text) in question.moves.iter().enumerate().skip(moves.len()) {
        if let Err(refusal) = reached.play(text)? {
            refuse(format!("move {index}, `{}`: {refusal}", shortened(text, 40)));
            return Ok(());
        }
        moves.push(text.clone());
    }

    let mut children = Vec::new();
    if question.wants_children && !write_children(reached, seat, question, &mut children)? {
        refuse(format!("the children are over the limit of {MAX_CHILDREN_MIB} MiB; ask for each"));
        return Ok(());
    }
    let write_children = |out: &mut Vec<u8>| out.extend_from_slice(&children);
    describe(reached, seat, question, &mut |position| {
        let children = question.wants_children.then_some(Json(&write_children));
        Request::WhatIf { position, children }.write_line(out);
    })
}

/// Writes the list of the positions one move further, and returns whether all of them fit.
fn write_children(
    parent: &Position,
    seat: usize,
    question: &WhatIf,
    out: &mut Vec<u8>,
) -> Result<bool, RulesError> {
    out.push(b'[');
    for text in &parent.legal_moves() {
        let mut child = parent.clone();
        child.play(text)?.expect("it is a legal move");
        describe(&child, seat, question, &mut |position| Child { text, position }.write(out))?;
        out.push(b',');
        if out.len() > MAX_CHILDREN_MIB << 20 {
            return Ok(false);
        }
    }
    out.pop_if(|last| *last == b',');
    out.push(b']');
    Ok(true)
}

/// Hands `write` what the answer to `question` says about one position.
fn describe(
    position: &Position,
    seat: usize,
    question: &WhatIf,
    write: &mut dyn FnMut(Reached),
) -> Result<(), RulesError> {
    let values = if question.wants_estimate { position.estimate()? } else { None };
    write(Reached {
        state: Json(&|out| position.write_view(Viewer::Seat(seat), out)),
        to_move: position.to_move(),
        legal: Json(&|out| position.write_legal(out)),
        scores: position.scores().as_deref(),
        values: values.as_deref(),
    });
    Ok(())
}
