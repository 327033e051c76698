//! Puts the analysis of one match into words.

use std::io::Write;

use anyhow::Result;

use super::outcome::{describe, headline, seated, write_position};
use crate::{
    analysis::Analysis,
    games::Viewer,
    record::{Forfeit, Record},
    rules::Setup,
    text::{count, printable},
};

/// Says in words where a match turned, with the board and the better move.
pub(super) fn write_story(
    record: &Record,
    setup: &Setup,
    analysis: &Analysis,
    out: &mut impl Write,
) -> Result<()> {
    let who = |seat| seated(record, &setup.facts().roles, seat);
    let plies = count(record.moves.len(), "ply", "plies");
    writeln!(out, "{}: {} after {plies}.", printable(&setup.facts().title), headline(record))?;
    for forfeit in &record.forfeits {
        writeln!(out, "{} forfeits {}", who(forfeit.seat), describe(forfeit))?;
        if analysis.forfeited_a_win(record, forfeit.seat) {
            writeln!(out, "That gave up a won position (proved).")?;
        }
    }
    if !record.forfeits.is_empty() {
        writeln!(out, "What follows judges the moves, and a forfeit is none.")?;
    }
    let (proved, all) = (analysis.exact.iter().filter(|&&it| it).count(), analysis.exact.len());
    writeln!(out, "Positions with a proved value: {proved} of {all}.\n")?;
    let Some(turn) = analysis.turning_point(record) else {
        let text = if proved == all {
            "No move made a result worse."
        } else {
            "The search found no move that lost the match."
        };
        return Ok(writeln!(out, "{text}")?);
    };
    let has_forfeited_a_win = |forfeit: &Forfeit| analysis.forfeited_a_win(record, forfeit.seat);
    let verb = match turn.exact {
        true if record.forfeits.iter().any(has_forfeited_a_win) => "had turned before the forfeit",
        true => "turned for the last time",
        false => "seems to have turned",
    };
    writeln!(out, "The match {verb} at ply {}, with {} to move:\n", turn.ply, who(turn.seat))?;
    record.replay(setup, &mut |ply, position| match ply == turn.ply {
        true => write_position(position, Viewer::Seat(turn.seat), out),
        false => Ok(()),
    })?;
    let (played, best) = (printable(&turn.played), printable(&turn.best));
    writeln!(out, "{played} {}. Better is {best}.\n\nAll mistakes:", turn.cost())?;
    for mistake in &analysis.mistakes {
        let (ply, played, best) =
            (mistake.ply, printable(&mistake.played), printable(&mistake.best));
        let is_referees = ply < record.opening_plies || record.has_left(mistake.seat, ply);
        let mover = if is_referees { "the referee, for " } else { "" };
        writeln!(
            out,
            "  ply {ply}, {mover}{}: {played} {}; better is {best}",
            who(mistake.seat),
            mistake.cost()
        )?;
    }
    Ok(())
}
