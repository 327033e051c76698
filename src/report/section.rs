//! Lays a table out as columns of text, which the terminal and Markdown both use.

use crate::{
    standings::{MAX_CROSSTABLE_BOTS, Overall, SeatStanding, Standing, Standings, Table, Warning},
    text::{count, full_name, listed},
};

pub(super) const LEGEND: &str = "A score is the share of opponents beaten. \"expected\" is the \
    score that a bot should get against all the others, over all seats. Elo measures strength with \
    the advantage of the seats taken out. \"ranks\" is the likely range of ranks, \"> next\" is the \
    chance of being stronger than the bot below, and \"time\" is the thinking time for a match.";

/// The forfeits of at most this many bots are listed under a table.
const MAX_FORFEITERS: usize = 8;

/// One table as text. Nothing in it is escaped yet.
#[derive(Default)]
pub(super) struct Section {
    pub title: String,
    /// This text follows the title.
    pub about: String,
    /// These columns hold each bot's place and name, and begin every grid.
    pub names: Vec<Column>,
    pub ratings: Vec<Column>,
    pub seats: Vec<Column>,
    /// These columns are the crosstable.
    pub opponents: Vec<Column>,
    /// Each note has a label and a text.
    pub notes: Vec<(&'static str, String)>,
}

#[derive(Clone)]
pub(super) struct Column {
    pub header: String,
    pub cells: Vec<String>,
    /// Text is aligned to the left, and numbers to the right.
    pub is_text: bool,
}

impl Column {
    pub fn new<T>(header: &str, rows: &[T], cell: impl Fn(&T) -> String) -> Self {
        Self { header: header.to_owned(), cells: rows.iter().map(cell).collect(), is_text: false }
    }
}

pub(super) fn sections(standings: &Standings) -> impl Iterator<Item = Section> {
    standings.tables.iter().map(of_game).chain(standings.overall.iter().map(of_all_games))
}

fn of_game(table: &Table) -> Section {
    let Table { bots, seats, .. } = table;
    let seat_column =
        |seat: usize| Column::new(&seats[seat].name, bots, |bot| percent(bot.seat_scores[seat]));
    // With only two bots, a crosstable would repeat the score column.
    let rows = table.crosstable.as_deref().filter(|rows| rows.len() > 2).unwrap_or_default();
    let opponent_column = |place: usize| {
        Column::new(&format!("vs{}", place + 1), rows, |row| percent(row[place].score()))
    };
    let mut section = of_bots(bots, &table.summary, &table.warnings);
    section.title.clone_from(&table.title);
    section.about = count(table.matches, "match", "matches");
    section.seats = (0..seats.len()).map(seat_column).collect();
    section.opponents = (0..rows.len()).map(opponent_column).collect();
    section.notes.insert(1, ("Seats", seat_advantage(table)));
    if table.crosstable.is_none() {
        let text = format!("none for over {MAX_CROSSTABLE_BOTS} bots; `export` lists every match.");
        section.notes.push(("Crosstable", text));
    }
    section
}

fn of_all_games(Overall { method, bots, summary, warnings }: &Overall) -> Section {
    Section { title: "Overall".into(), about: method.clone(), ..of_bots(bots, summary, warnings) }
}

/// Makes the parts that every table has.
fn of_bots(bots: &[Standing], summary: &str, warnings: &[Warning]) -> Section {
    let notes = [vec![("Result", summary.to_owned())], remarks(bots, warnings)].concat();
    Section { names: names(bots), ratings: ratings(bots), notes, ..Section::default() }
}

/// The rows are numbered straight through, as the crosstable's columns are.
fn names(bots: &[Standing]) -> Vec<Column> {
    let places = Vec::from_iter(1..=bots.len());
    let names = Column {
        is_text: true,
        ..Column::new("bot", bots, |bot| {
            full_name(&bot.name) + if bot.retired { " (retired)" } else { "" }
        })
    };
    vec![Column::new("#", &places, usize::to_string), names]
}

fn ratings(bots: &[Standing]) -> Vec<Column> {
    let any = |test: fn(&Standing) -> bool| bots.iter().any(test);
    let column = |header, cell: &dyn Fn(&Standing) -> String| Column::new(header, bots, cell);
    let unmarked = if any(|bot| bot.unbounded) { " " } else { "" };
    let mark = |bot: &Standing| if bot.unbounded { "*" } else { unmarked };
    let columns = [
        any(|bot| bot.pool > 0).then(|| column("pool", &|bot| bot.pool.to_string())),
        Some(column("expected", &|bot| expected(bot.expected_score))),
        Some(column("Elo", &|bot| format!("{}{}", whole(bot.elo), mark(bot)))),
        Some(column("95% interval", &|bot| bot.interval.to_string())),
        Some(column("ranks", &|bot| match bot.rank_range {
            [best, worst] if best == worst => best.to_string(),
            [best, worst] => format!("{best}-{worst}"),
        })),
        Some(column("> next", &|bot| bot.stronger_than_next.map(chance).unwrap_or_default())),
        Some(column("W-D-L", &|bot| format!("{}-{}-{}", bot.wins, bot.draws, bot.losses))),
        Some(column("score", &|bot| percent(Some(bot.score)))),
        any(|bot| bot.forfeits > 0).then(|| column("forfeits", &|bot| bot.forfeits.to_string())),
        any(|bot| bot.think_us.is_some())
            .then(|| column("time", &|bot| bot.think_us.map(duration).unwrap_or_default())),
    ];
    columns.into_iter().flatten().collect()
}

fn seat_advantage(table: &Table) -> String {
    let last = table.players - 1;
    let advantage = |seat: usize| {
        let SeatStanding { name, interval, .. } = &table.seats[seat];
        format!("{name} has {:+} Elo ({interval})", whole(table.seat_elo[seat]))
    };
    format!("{} against {}.", listed((0..last).map(advantage)), table.seats[last].name)
}

fn remarks(bots: &[Standing], warnings: &[Warning]) -> Vec<(&'static str, String)> {
    let forfeits = |bot: &Standing| {
        let kinds = bot.forfeit_kinds.iter().map(|(kind, count)| format!("{count} {kind}"));
        format!("{} {}", full_name(&bot.name), listed(kinds))
    };
    let mut forfeiters = Vec::from_iter(bots.iter().filter(|b| b.forfeits > 0).map(forfeits));
    if forfeiters.len() > MAX_FORFEITERS {
        let more = forfeiters.split_off(MAX_FORFEITERS - 1).len();
        forfeiters.push(format!("{more} more bots, which the JSON and CSV list"));
    }
    let forfeits = (!forfeiters.is_empty()).then(|| ("Forfeits", forfeiters.join("; ") + "."));
    let warning = |warning: &Warning| match warning.kind {
        "sweep" => ("Sweep (*)", warning.text.clone()),
        _ => ("Warning", warning.text.clone()),
    };
    let odds = bots
        .iter()
        .filter_map(|bot| Some(format!("{} had {}", full_name(&bot.name), bot.clock.as_ref()?)));
    let odds = Some(Vec::from_iter(odds).join("; ")).filter(|odds| !odds.is_empty());
    forfeits
        .into_iter()
        .chain(odds.map(|odds| ("Odds", odds + ".")))
        .chain(warnings.iter().map(warning))
        .collect()
}

pub(super) fn whole(number: f64) -> i64 {
    number.round() as i64
}

/// Writes a share as a percentage. Only exactly none and exactly all become 0% and 100%.
pub(super) fn percent(share: Option<f64>) -> String {
    match share {
        Some(share) if share == 0.0 || share == 1.0 => format!("{}%", share * 100.0),
        Some(share) => format!("{:.0}%", share.clamp(0.01, 0.99) * 100.0),
        None => "-".to_owned(),
    }
}

pub(super) fn expected(score: Option<f64>) -> String {
    score.map_or_else(|| percent(None), chance)
}

/// Writes an estimated share as a percentage. An estimate never claims 0% or 100%.
pub(super) fn chance(chance: f64) -> String {
    match chance {
        ..0.01 => "<1%".to_owned(),
        0.01..=0.99 => percent(Some(chance)),
        _ => ">99%".to_owned(),
    }
}

pub(super) fn duration(us: u64) -> String {
    let (number, unit) = match us {
        0..1000 => return format!("{us}µs"),
        1000..999_500 => (us as f64 / 1e3, "ms"),
        _ => (us as f64 / 1e6, "s"),
    };
    format!("{number:.*}{unit}", usize::from(number < 9.95))
}
