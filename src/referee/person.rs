//! A seat that a person plays at the terminal. The prompts go to stderr, so that stdout has only
//! the result.

use std::{
    io::{self, Write},
    time::{Duration, Instant},
};

use super::match_state::MatchState;
use crate::{
    games::Viewer,
    protocol::{Answer, Info},
    rules::RulesError,
    text::printable,
};

/// With more legal moves than this, they are listed only when the person asks.
const LISTED_MOVES: usize = 24;

/// Asks for a legal move or a resignation, and times it. The end of input is a resignation.
pub(super) fn ask_move(
    state: &mut MatchState,
    seat: usize,
) -> Result<(Answer, Duration), RulesError> {
    let picture = state.position.draw_text(Viewer::Seat(seat))?;
    let asked = Instant::now();
    let answer = match prompt(state, seat, &picture, &mut io::stderr()) {
        Ok(Some(text)) => Answer::Move { text, info: Info::None, names_ply: true },
        _ => Answer::Resign,
    };
    Ok((answer, asked.elapsed()))
}

fn prompt(
    state: &mut MatchState,
    seat: usize,
    picture: &str,
    out: &mut impl Write,
) -> io::Result<Option<String>> {
    let legal = state.position.legal_moves();
    let gap = if legal.iter().any(|text| text.contains(' ')) { " | " } else { " " };
    let listed = printable(&legal.join(gap));

    let first_untold = state.mark_as_told(seat);
    writeln!(out)?;
    for ply in state.plies[first_untold..].iter().filter(|ply| ply.seat != seat) {
        let text = ply.seen_by(seat).map_or("a secret move".into(), printable);
        writeln!(out, "seat {} played {text}", ply.seat)?;
    }
    writeln!(out, "{}", picture.trim_end())?;
    match legal.len() {
        ..=LISTED_MOVES => writeln!(out, "legal: {listed}")?,
        count => {
            writeln!(out, "{count} legal moves, such as {}; `?` lists them", printable(&legal[0]))?
        }
    }
    let role =
        state.setup.facts().roles.get(seat).map(|role| format!(" ({role})")).unwrap_or_default();
    loop {
        write!(out, "seat {seat}{role}, your move or `resign`: ")?;
        let mut line = String::new();
        if io::stdin().read_line(&mut line)? == 0 {
            return Ok(None);
        }
        let (typed, lower) = (line.trim(), line.trim().to_lowercase());
        let exact = legal.iter().find(|text| *text == typed);
        if let Some(text) =
            exact.or_else(|| legal.iter().find(|text| text.trim().to_lowercase() == lower))
        {
            return Ok(Some(text.clone()));
        }
        match lower.as_str() {
            "resign" => return Ok(None),
            "" | "?" => writeln!(out, "{listed}")?,
            // The move is not legal, and it is tried on a copy only to learn why.
            text => {
                if let Ok(Err(rule)) = state.position.clone().play(text) {
                    writeln!(out, "{}", printable(&rule.to_string()))?;
                }
            }
        }
    }
}
