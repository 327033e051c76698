//! Writes the tables for a spreadsheet, with a row for each bot of each table.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::{
    spreadsheet::{Cell, Sheet},
    standings::{Placing, Standing, Standings, Warning, brief_options},
};

const HEADER: &str = "game,players,options,name,elo,error,pool,matches,wins,draws,losses,forfeits,\
    rank,best_rank,worst_rank,stronger_than_next,unbounded,score,seat_scores,forfeit_kinds,\
    think_us,cpu_us,warnings,expected_score,elo_low,elo_high,clock,retired,place,placing";

pub(super) fn write(standings: &Standings, out: &mut dyn Write) -> io::Result<()> {
    let mut sheet = Sheet::new(out, HEADER)?;
    let mut write_table = |table: [Cell; 3], number, bots: &[Standing], warnings: &[Warning]| {
        let warnings = Vec::from_iter(warnings.iter().map(|warning| warning.kind)).join(" ");
        bots.iter().try_for_each(|bot| {
            let events = standings.placings.iter().filter(|event| event.table == number);
            let placings = events.flat_map(|event| &event.bots).filter(|it| it.name == bot.name);
            sheet.row(&[&table[..], &cells(bot, &warnings, &Vec::from_iter(placings))].concat())
        })
    };
    for (number, table) in standings.tables.iter().enumerate() {
        let options = Cell::text(&brief_options(&table.options));
        let about = [Cell::text(&table.game), Cell::bare(table.players), options];
        write_table(about, Some(number), &table.bots, &table.warnings)?;
    }
    if let Some(overall) = &standings.overall {
        write_table(["overall", "", ""].map(Cell::text), None, &overall.bots, &overall.warnings)?;
    }
    Ok(())
}

/// A bot has several `placings` if several events are rated in its table.
fn cells(bot: &Standing, warnings: &str, placings: &[&Placing]) -> Vec<Cell> {
    let joined = |part: fn(&Placing) -> String| {
        Cell::text(&Vec::from_iter(placings.iter().copied().map(part)).join(" / "))
    };
    let seat_score = |(seat, score): (usize, &Option<f64>)| Some(format!("{seat}={}", (*score)?));
    let seat_scores = bot.seat_scores.iter().enumerate().filter_map(seat_score);
    let kinds = bot.forfeit_kinds.iter().map(|(kind, count)| format!("{kind}={count}"));
    let fields = json!(bot);
    // Most columns are the JSON field of the same name.
    let cell = |column| match (column, &fields[column]) {
        ("name", _) => Cell::text(&bot.name),
        ("best_rank", _) => Cell::bare(bot.rank_range[0]),
        ("worst_rank", _) => Cell::bare(bot.rank_range[1]),
        ("seat_scores", _) => Cell::text(&Vec::from_iter(seat_scores.clone()).join(" ")),
        ("forfeit_kinds", _) => Cell::text(&Vec::from_iter(kinds.clone()).join(" ")),
        ("clock", _) => bot.clock.as_deref().map(Cell::text).unwrap_or_default(),
        ("retired", _) => Cell::bare(bot.retired),
        ("place" | "placing", _) if placings.is_empty() => Cell::default(),
        ("place", _) if placings.len() == 1 => Cell::bare(placings[0].place),
        ("place", _) => joined(|it| it.place.to_string()),
        ("placing", _) => joined(|it| it.result.clone()),
        ("warnings", _) => Cell::text(warnings),
        (_, Value::Bool(flag)) => Cell::bare(flag),
        (_, number) => Cell::optional(number.as_f64()),
    };
    HEADER.split(',').skip_while(|&column| column != "name").map(cell).collect()
}
