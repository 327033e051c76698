//! Shows a match in the terminal, for `play` and `replay`.

use std::io::Write;

use anyhow::Result;

use crate::{
    games::Viewer,
    record::{Forfeit, Record},
    rules::Position,
    text::{count, printable, printable_lines},
};

pub(super) fn write_position(
    position: &Position,
    viewer: Viewer,
    out: &mut impl Write,
) -> Result<()> {
    Ok(writeln!(out, "{}\n", position.draw_text(viewer)?.trim_end())?)
}

/// Names a seat in the form "ana (seat 1, guards)".
pub(super) fn seated(record: &Record, roles: &[String], seat: usize) -> String {
    let role = roles.get(seat).map(|role| format!(", {role}")).unwrap_or_default();
    printable(&format!("{} (seat {seat}{role})", record.bots[seat]))
}

/// Says "ana wins", or who shares the first place, unless they all forfeit.
pub(super) fn headline(Record { bots, ranks, forfeits, .. }: &Record) -> String {
    let best = ranks.iter().min();
    let firsts = bots.iter().zip(ranks).filter(|&(_, rank)| Some(rank) == best);
    let firsts = Vec::from_iter(firsts.map(|(name, _)| printable(name)));
    match &firsts[..] {
        [winner] => format!("{winner} wins"),
        _ if forfeits.len() == bots.len() => "every bot forfeits".into(),
        _ => format!("{} draw", firsts.join(" and ")),
    }
}

pub(super) fn write_result(
    record: &Record,
    roles: &[String],
    ending: Option<String>,
    out: &mut impl Write,
) -> Result<()> {
    let plies = count(record.moves.len(), "ply", "plies");
    let ending = ending.map(|ending| format!(" {ending}")).unwrap_or_default();
    writeln!(out, "{} after {plies}.{ending}", headline(record))?;
    let mut seats: Vec<_> = record.ranks.iter().take(record.bots.len()).enumerate().collect();
    seats.sort_by_key(|&(_, rank)| rank);
    for (seat, rank) in seats {
        let score = record.scores.as_ref().and_then(|scores| scores.get(seat));
        let score = score.map(|score| format!(": score {score}")).unwrap_or_default();
        writeln!(out, "  {rank}. {}{score}", seated(record, roles, seat))?;
        if let Some(forfeit) = record.forfeit(seat) {
            writeln!(out, "     forfeits {}", describe(forfeit).replace('\n', "\n       "))?;
        }
    }
    Ok(writeln!(out, "seed {}", record.seed)?)
}

/// Describes a forfeit in the form "at ply 7 (timeout): …".
pub(super) fn describe(forfeit: &Forfeit) -> String {
    let when = forfeit.ply.map_or("at the start".into(), |ply| format!("at ply {ply}"));
    printable_lines(&format!("{when} ({}): {}", forfeit.kind, forfeit.detail))
}

/// Prints a bot's debug output on stderr, unless a forfeit that is `shown` quotes all of it.
pub(super) fn write_debug(name: &str, text: &str, shown: Option<&Forfeit>) {
    if !shown.map_or("", |forfeit| &forfeit.detail).ends_with(text.trim_end()) {
        tracing::info!("debug output of {name}:\n  {}", text.trim_end().replace('\n', "\n  "));
    }
}
