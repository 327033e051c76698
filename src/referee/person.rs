//! A seat that a person plays at the terminal. The prompts go to stderr, so that stdout has only
//! the result.

use std::{
    io::{self, Write},
    time::{Duration, Instant},
};

use super::match_state::MatchState;
use crate::{
    draw,
    games::Viewer,
    protocol::{Answer, Info},
    seed::Seed,
    text::printable,
};

/// With more legal moves than this, they are listed only when the person asks.
const LISTED_MOVES: usize = 24;

/// Asks for a legal move or a resignation, and times it. The end of input is a resignation.
pub(super) fn ask_move(state: &mut MatchState, seat: usize) -> (Answer, Duration) {
    let asked = Instant::now();
    let answer = match prompt(state, seat, &mut io::stderr()) {
        Ok(Some(text)) => Answer::Move { text, info: Info::None, names_ply: true },
        _ => Answer::Resign,
    };
    (answer, asked.elapsed())
}

fn prompt(
    state: &mut MatchState,
    seat: usize,
    out: &mut impl Write,
) -> anyhow::Result<Option<String>> {
    let (mut view, mut legal) = (Vec::new(), Vec::new());
    state.position.write_view(Viewer::Seat(seat), &mut view);
    state.position.write_legal(&mut legal);
    let legal: Vec<String> = serde_json::from_slice(&legal)?;

    let first_untold = state.mark_as_told(seat);
    writeln!(out)?;
    for ply in state.plies[first_untold..].iter().filter(|ply| ply.seat != seat) {
        writeln!(out, "seat {} played {}", ply.seat, ply.text)?;
    }
    writeln!(out, "{}", draw::text(state.setup, &view)?.trim_end())?;
    match legal.len() {
        ..=LISTED_MOVES => writeln!(out, "legal: {}", legal.join(" "))?,
        count => writeln!(out, "{count} legal moves, such as {}; `?` lists them", legal[0])?,
    }
    let role =
        state.setup.kind().roles().get(seat).map(|role| format!(" ({role})")).unwrap_or_default();
    loop {
        write!(out, "seat {seat}{role}, your move or `resign`: ")?;
        let mut line = String::new();
        if io::stdin().read_line(&mut line)? == 0 {
            return Ok(None);
        }
        match line.trim().to_lowercase().as_str() {
            "resign" => return Ok(None),
            "" | "?" => writeln!(out, "{}", legal.join(" "))?,
            // The move is tried on a copy, because a person may try again.
            text => match state.position.imagine(seat, Seed::from(0)).play(text) {
                Ok(()) => return Ok(Some(text.to_owned())),
                Err(rule) => writeln!(out, "{}", printable(&rule.to_string()))?,
            },
        }
    }
}
