//! Reads the parts of a log line that the tables need. The line may come from another program.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::value::RawValue;
use unicode_normalization::UnicodeNormalization;

use crate::{
    games::GameKind,
    rating::{MAX_SEATS, sprt::share_beaten},
    record::{Forfeit, Line, RulesIdentity, ValueHash},
    text::count,
};

/// One finished match. Other programs may give some fields another meaning, so those are kept as
/// raw JSON and used only if they have the expected shape.
#[derive(Deserialize)]
pub(crate) struct MatchResult<'a> {
    #[serde(borrow)]
    pub game: Cow<'a, str>,
    pub bots: Vec<String>,
    /// Data frames write whole numbers as `1.0`, and a tie as `1.5`.
    #[serde(rename = "ranks")]
    written_ranks: Vec<f64>,
    /// Each seat's rank is 1 plus the number of seats that finished above it.
    #[serde(skip)]
    pub ranks: Vec<u32>,
    pub forfeits: Option<Vec<Forfeit>>,
    pub id: Option<&'a RawValue>,
    options: Option<&'a RawValue>,
    pub deal: Option<&'a RawValue>,
    round: Option<&'a RawValue>,
    opening_plies: Option<&'a RawValue>,
    moves: Option<ValueHash>,
    pub scores: Option<&'a RawValue>,
    pub clock: Option<&'a RawValue>,
    pub clocks: Option<&'a RawValue>,
    pub params: Option<&'a RawValue>,
    pub info: Option<&'a RawValue>,
    pub movers: Option<&'a RawValue>,
    pub rules: Option<&'a RawValue>,
    pub fingerprints: Option<&'a RawValue>,
    pub source_hashes: Option<&'a RawValue>,
    pub think_us: Option<&'a RawValue>,
    pub cpu_us: Option<&'a RawValue>,
}

/// How a match ended for one seat.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Finish {
    /// The seat was alone in first place.
    Win,
    /// The seat shared the first place.
    Draw,
    Loss,
}

impl<'a> MatchResult<'a> {
    pub fn read(line: &Line<'a>) -> Result<Self> {
        let mut result: Self = line.parse()?;
        result.check().with_context(|| line.place())?;
        let is_named = |kind: &GameKind| {
            [kind.name(), kind.title()].iter().any(|name| is_same_game(name, &result.game))
        };
        // Palestra's own lines have the exact name, and need no slow comparison.
        let is_exact = built_in_game(&result.game).is_some();
        if !is_exact && let Some(kind) = GameKind::ALL.into_iter().find(is_named) {
            result.game = kind.name().into();
        }
        let written = &result.written_ranks;
        let rank = |own| 1 + written.iter().filter(|&other| other < own).count() as u32;
        result.ranks = written.iter().map(rank).collect();
        Ok(result)
    }

    fn check(&self) -> Result<()> {
        ensure!(!self.game.trim().is_empty(), "`game` is empty");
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

    /// Returns the options as the text of a JSON object.
    pub fn options(&self) -> &'a str {
        self.options.map_or("{}", RawValue::get)
    }

    /// Returns what the line says about the game's rules program, if it has one.
    pub fn rules_identity(&self) -> Option<RulesIdentity> {
        serde_json::from_str(self.rules?.get()).ok()
    }

    pub fn round(&self) -> Option<u64> {
        self.round?.get().parse().ok()
    }

    pub fn opening_plies(&self) -> usize {
        self.opening_plies.and_then(|plies| plies.get().parse().ok()).unwrap_or_default()
    }

    /// Returns a key that is the same for all the matches of one table.
    pub fn table(&self) -> ValueHash {
        let is_plain = self.game.bytes().all(|byte| byte.is_ascii_lowercase());
        let game = if is_plain { self.game.clone() } else { loose_spelling(&self.game).collect() };
        ValueHash::of((game, self.bots.len(), ValueHash::of_json(self.options())))
    }

    /// Returns a key that is the same for a match and its repeats. A match with a forfeit or with
    /// no moves is never a repeat, and gives `None`.
    pub fn repeat_key(&self) -> Option<ValueHash> {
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

    /// Reads a field as a list with an item for each seat. Any other shape gives an empty list.
    pub fn by_seat<T: Deserialize<'a>>(&self, field: Option<&'a RawValue>) -> Vec<T> {
        let list = field.and_then(|field| serde_json::from_str::<Vec<T>>(field.get()).ok());
        list.filter(|list| list.len() == self.bots.len()).unwrap_or_default()
    }
}

/// Returns the built-in game that has exactly this name, as Palestra's own logs spell it.
pub(crate) fn built_in_game(name: &str) -> Option<GameKind> {
    GameKind::ALL.into_iter().find(|kind| kind.name() == name)
}

/// Tells whether two names of games differ at most in case and spaces.
pub(super) fn is_same_game(a: &str, b: &str) -> bool {
    loose_spelling(a).eq(loose_spelling(b))
}

/// Returns the letters of a name in lower case and without spaces. Letters that Unicode can write
/// in several ways, such as accented ones, come out in one way.
pub(super) fn loose_spelling(name: &str) -> impl Iterator<Item = char> {
    name.nfkc().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase)
}
