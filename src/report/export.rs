//! Writes the logged matches as CSV, PGN or positions, for other programs.

use std::{
    collections::{BTreeSet, HashMap, hash_map},
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use serde_json::value::RawValue;

use super::{pgn, positions};
use crate::{
    record::{Line, Record},
    rules::KnownRules,
    spreadsheet::{Cell, Sheet},
    standings::{Finish, Heading, MatchReader, MatchResult, brief_options},
    text::{count, listed, printable},
};

const HEADER: &str = "id,game,players,options,round,deal,seat,role,bot,rank,score,result,\
    forfeit,forfeit_ply,think_us,cpu_us";

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(crate) enum ExportFormat {
    /// Two-seat results, for Ordo and BayesElo
    Pgn,
    /// A row for each seat of each match
    Csv,
    /// A JSON line for each ply, as training data
    Positions,
}

/// Writes the matches of `game`, or of all games, once each and in the order of the logs.
pub(crate) fn export(
    paths: &[PathBuf],
    game: Option<&str>,
    format: ExportFormat,
    rules: &KnownRules,
    out: &mut (dyn Write + Send),
) -> Result<()> {
    match format {
        ExportFormat::Csv => write_csv(paths, game, out),
        ExportFormat::Pgn => write_pgn(paths, game, out),
        ExportFormat::Positions => for_each_match(paths, game, &mut |line, _, _| {
            let record: Record = line.parse()?;
            let setup = rules.setup_of(&record).and_then(|setup| {
                setup.with_context(|| format!("the positions of {} need its rules", record.game))
            });
            positions::write(&record, &setup.with_context(|| line.place())?, out)
        }),
    }
}

fn write_csv(paths: &[PathBuf], game: Option<&str>, out: &mut (dyn Write + Send)) -> Result<()> {
    let mut sheet = Sheet::new(out, HEADER)?;
    for_each_match(paths, game, &mut |_, entry, heading| {
        Ok(write_seats(entry, heading, &mut sheet)?)
    })
}

fn write_pgn(paths: &[PathBuf], game: Option<&str>, out: &mut (dyn Write + Send)) -> Result<()> {
    let (mut left_out, mut titles, mut names) = (0_u64, BTreeSet::new(), BTreeSet::new());
    for_each_match(paths, game, &mut |_, entry, heading| {
        if entry.bots.len() > 2 {
            left_out += 1;
            return Ok(());
        }
        titles.insert(heading.title.clone());
        names.extend(entry.bots.iter().map(|name| name.to_string()));
        Ok(pgn::write(entry, heading, out)?)
    })?;
    for name in names {
        let written = pgn::player_name(&name);
        if written != name {
            let name = printable(&name);
            tracing::warn!("the PGN calls `{name}` `{written}`, for Ordo and BayesElo to read it");
        }
    }
    if left_out > 0 {
        let matches = count(left_out, "match", "matches");
        tracing::warn!("left out {matches} of more than two seats; `--format csv` has them all");
    }
    if titles.len() > 1 {
        let titles = listed(titles.iter().map(|title| format!("`{title}`")));
        tracing::warn!(
            "Ordo and BayesElo will rate {titles} as one game; choose one with `--game`"
        );
    }
    Ok(())
}

type Visit<'a> = &'a mut (dyn FnMut(&Line, &MatchResult, &Heading) -> Result<()> + Send);

fn for_each_match(paths: &[PathBuf], game: Option<&str>, visit: Visit) -> Result<()> {
    let (mut reader, mut headings, mut found) =
        (MatchReader::default(), HashMap::<_, Heading>::new(), false);
    reader.read(paths, |line, entry| {
        let heading = match headings.entry(entry.table()) {
            hash_map::Entry::Occupied(known) => known.into_mut(),
            hash_map::Entry::Vacant(new) => {
                new.insert(Heading::of(entry).with_context(|| line.place())?)
            }
        };
        if game.is_none_or(|game| heading.is_of(game)) {
            found = true;
            visit(line, entry, heading)?;
        }
        Ok(())
    })?;
    reader.close();
    if let Some(game) = game.filter(|_| !headings.is_empty()) {
        let games = BTreeSet::from_iter(headings.into_values().map(|heading| heading.game));
        ensure!(found, "no match of `{game}`; the matches are of {}", listed(games));
    }
    Ok(())
}

fn write_seats(
    entry: &MatchResult,
    heading: &Heading,
    sheet: &mut Sheet<impl Write>,
) -> io::Result<()> {
    let shared = [
        text_cell(entry.id),
        Cell::text(&heading.game),
        Cell::bare(entry.bots.len()),
        Cell::text(&brief_options(&heading.options)),
        Cell::optional(entry.round()),
        text_cell(entry.deal),
    ];
    let [scores, think_us, cpu_us] =
        [entry.scores, entry.think_us, entry.cpu_us].map(|field| entry.by_seat::<f64>(field));
    for (seat, bot) in entry.bots.iter().enumerate() {
        let forfeit = entry.forfeit(seat);
        let result = match entry.finish(seat) {
            Finish::Win => "win",
            Finish::Draw => "draw",
            Finish::Loss => "loss",
        };
        let own = [
            Cell::bare(seat),
            Cell::text(&heading.seats[seat]),
            Cell::text(bot),
            Cell::bare(entry.ranks[seat]),
            Cell::optional(scores.get(seat)),
            Cell::text(result),
            forfeit.map(|forfeit| Cell::text(&forfeit.kind.to_string())).unwrap_or_default(),
            Cell::optional(forfeit.and_then(|forfeit| forfeit.ply)),
            Cell::optional(think_us.get(seat)),
            Cell::optional(cpu_us.get(seat)),
        ];
        sheet.row(&[&shared[..], &own].concat())?;
    }
    Ok(())
}

/// Returns a string's text, or any other value as it was written. Other programs' logs have both.
fn text_cell(field: Option<&RawValue>) -> Cell {
    let written = field.map_or("", RawValue::get);
    Cell::text(&serde_json::from_str::<String>(written).unwrap_or_else(|_| written.to_owned()))
}
