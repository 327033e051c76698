//! Writes a JSON line for each ply of a match, as training data.

use std::io::Write;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::{Map, Value, value::RawValue};

use crate::{
    games::{Viewer, write_json},
    protocol::Score,
    record::Record,
    rules::Setup,
};

/// One ply, as its mover saw it.
#[derive(Serialize)]
struct PositionLine<'a> {
    id: &'a str,
    game: &'a str,
    options: &'a Map<String, Value>,
    ply: usize,
    seat: usize,
    bot: &'a str,
    chosen_by: Chooser,
    view: &'a RawValue,
    legal: Vec<String>,
    #[serde(rename = "move")]
    text: &'a str,
    info: Option<&'a Value>,
    ranks: &'a [u32],
    scores: Option<&'a [Score]>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Chooser {
    Bot,
    /// The move is part of the opening.
    Opening,
    /// The move is a random one for a seat that had forfeited.
    Referee,
}

/// Writes the plies of a match, or nothing at all if the match does not verify.
pub(super) fn write(record: &Record, setup: &Setup, out: &mut dyn Write) -> Result<()> {
    let (mut lines, mut view) = (Vec::new(), Vec::new());
    let verified = record.verify(setup, &mut |ply, position| {
        let Some((text, seat)) = record.moves.get(ply).zip(position.to_move()) else {
            return Ok(());
        };
        view.clear();
        position.write_view(Viewer::Seat(seat), &mut view);
        let chosen_by = match ply {
            _ if ply < record.opening_plies => Chooser::Opening,
            _ if record.has_left(seat, ply) => Chooser::Referee,
            _ => Chooser::Bot,
        };
        let line = PositionLine {
            id: &record.id,
            game: &record.game,
            options: &record.options,
            ply,
            seat,
            bot: &record.bots[seat],
            chosen_by,
            view: serde_json::from_slice(&view)?,
            legal: position.legal_moves(),
            text,
            info: record.info.get(&ply),
            ranks: &record.ranks,
            scores: record.scores.as_deref(),
        };
        write_json(&line, &mut lines);
        lines.push(b'\n');
        Ok(())
    });
    verified.with_context(|| format!("match {}", record.id))?;
    Ok(out.write_all(&lines)?)
}
