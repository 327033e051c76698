//! What the tables read of a log line, which may come from another harness.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{
    games::GameKind,
    rating::{MAX_SEATS, sprt::share_beaten},
    record::{Forfeit, Line, ValueHash},
    text::count,
};

/// Fields that others may use in their own way are kept as they came, and read where they fit.
#[derive(Deserialize)]
pub(crate) struct MatchResult<'a> {
    #[serde(borrow)]
    pub game: Cow<'a, str>,
    pub bots: Vec<String>,
    /// Data frames write whole numbers as `1.0`, and a tie as `1.5`.
    #[serde(rename = "ranks")]
    written_ranks: Vec<f64>,
    /// 1 + the number of seats that finished above.
    #[serde(skip)]
    pub ranks: Vec<u32>,
    forfeits: Option<Vec<Forfeit>>,
    pub id: Option<&'a RawValue>,
    options: Option<&'a RawValue>,
    pub deal: Option<&'a RawValue>,
    round: Option<&'a RawValue>,
    moves: Option<ValueHash>,
    pub scores: Option<&'a RawValue>,
    pub clock: Option<&'a RawValue>,
    pub fingerprints: Option<&'a RawValue>,
    pub think_us: Option<&'a RawValue>,
    pub cpu_us: Option<&'a RawValue>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Finish {
    /// Alone in first place.
    Win,
    /// In a shared first place.
    Draw,
    Loss,
}

impl<'a> MatchResult<'a> {
    pub fn read(line: &Line<'a>) -> Result<Self> {
        let mut result: Self = line.parse()?;
        result.check().with_context(|| line.place())?;
        let is_named = |kind: &GameKind| {
            [kind.name(), kind.title()]
                .iter()
                .any(|name| name.eq_ignore_ascii_case(result.game.trim()))
        };
        if let Some(kind) = GameKind::ALL.into_iter().find(is_named) {
            result.game = kind.name().into();
        }
        let written = &result.written_ranks;
        let rank = |own| 1 + written.iter().filter(|&other| other < own).count() as u32;
        result.ranks = written.iter().map(rank).collect();
        Ok(result)
    }

    fn check(&self) -> Result<()> {
        ensure!(!self.game.is_empty(), "`game` is empty");
        let seats = self.bots.len();
        let bots = || count(seats, "bot", "bots");
        ensure!((2..=MAX_SEATS).contains(&seats), "{}; a match has 2 to {MAX_SEATS}", bots());
        ensure!(self.bots.iter().all(|name| !name.is_empty()), "a bot has an empty name");
        let ranks = self.written_ranks.len();
        ensure!(ranks == seats, "{} but {}", bots(), count(ranks, "rank", "ranks"));
        for rank in &self.written_ranks {
            // Scores in place of ranks would turn the table upside down.
            ensure!(
                (1.0..=seats as f64).contains(rank),
                "a rank of {rank}; `ranks` run from 1 for the winner to {seats}, and are not scores"
            );
        }
        for Forfeit { seat, .. } in self.forfeits.iter().flatten() {
            ensure!(*seat < seats, "a forfeit by seat {seat}; the seats are 0 to {}", seats - 1);
        }
        ensure!(self.options().starts_with('{'), "`options` is not a JSON object");
        Ok(())
    }

    /// A JSON object.
    pub fn options(&self) -> &'a str {
        self.options.map_or("{}", RawValue::get)
    }

    pub fn round(&self) -> Option<u64> {
        self.round?.get().parse().ok()
    }

    /// The same for the matches of one table.
    pub fn table(&self) -> ValueHash {
        ValueHash::of((&self.game, self.bots.len(), ValueHash::of_json(self.options())))
    }

    /// The same for matches that are one game played again. `None` for one that cannot be a repeat.
    pub fn play(&self) -> Option<ValueHash> {
        let moves = self.moves.filter(|&moves| moves != ValueHash::of_json("[]"))?;
        let played_out = self.forfeits.as_ref().is_none_or(Vec::is_empty);
        played_out.then(|| ValueHash::of((&self.bots, &self.ranks, moves)))
    }

    pub fn finish(&self, seat: usize) -> Finish {
        match (self.ranks[seat], self.ranks.iter().filter(|&&rank| rank == 1).count()) {
            (1, 1) => Finish::Win,
            (1, _) => Finish::Draw,
            _ => Finish::Loss,
        }
    }

    pub fn share_beaten(&self, seat: usize) -> f64 {
        share_beaten(&self.ranks, seat)
    }

    pub fn forfeit(&self, seat: usize) -> Option<&Forfeit> {
        self.forfeits.iter().flatten().find(|forfeit| forfeit.seat == seat)
    }

    /// One of this result's fields as a list with an item for each seat, or else an empty one.
    pub fn by_seat<T: Deserialize<'a>>(&self, field: Option<&'a RawValue>) -> Vec<T> {
        let list = field.and_then(|field| serde_json::from_str::<Vec<T>>(field.get()).ok());
        list.filter(|list| list.len() == self.bots.len()).unwrap_or_default()
    }
}
