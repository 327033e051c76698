//! Adds up the analyses of a log for each bot and game.

use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
};

use anyhow::Result;
use serde::Serialize;

use super::{Analysis, Mistake, Store};
use crate::{
    record::{LogReader, Record},
    text::count,
};

/// A bot is shown this many of its mistakes in each game.
const WORST_MISTAKES: usize = 3;

/// This has the accuracies by the name of the bot, and then by the name of the game.
#[derive(Default, Serialize)]
pub(crate) struct Accuracies(pub BTreeMap<String, BTreeMap<String, Accuracy>>);

#[derive(Default, Serialize)]
pub(crate) struct Accuracy {
    pub matches: usize,
    /// This is `kept` divided by `won_positions`.
    accuracy: Option<f64>,
    /// The bot moved this many times in a position that was proved to be won.
    won_positions: usize,
    kept: usize,
    /// This many of its moves were judged by a search only.
    estimated_moves: usize,
    estimated_mistakes: usize,
    pub worst: Vec<MistakeInMatch>,
}

#[derive(Serialize)]
pub(crate) struct MistakeInMatch {
    #[serde(rename = "match")]
    pub id: String,
    /// The match is on this line of the log.
    #[serde(skip)]
    pub line: u64,
    #[serde(flatten)]
    pub mistake: Mistake,
}

impl Accuracies {
    /// Counts those matches of a log or a results folder that `store` has, each once.
    pub fn read(path: &Path, store: &Store) -> Result<Self> {
        let (mut all, mut seen) = (Self::default(), HashSet::new());
        if store.is_empty() {
            return Ok(all);
        }
        let mut log = LogReader::open(path)?;
        while let Some(line) = log.next_line()? {
            if let Ok(record) = line.parse::<Record>()
                && let Some(stored) = store.get(&record)
                && seen.insert(line.identity())
            {
                for (seat, name) in record.bots.iter().enumerate() {
                    let games = all.0.entry(name.clone()).or_default();
                    let accuracy = games.entry(record.game.clone()).or_default();
                    accuracy.add(&record, line.number, &stored.analysis, seat);
                }
            }
        }
        Ok(all)
    }

    pub fn of(&self, bot: &str) -> Vec<(&String, &Accuracy)> {
        self.0.get(bot).into_iter().flatten().collect()
    }
}

impl Accuracy {
    /// The plies that the referee played for a seat do not count.
    fn add(&mut self, record: &Record, line: u64, analysis: &Analysis, seat: usize) {
        let is_own = |&ply: &usize| analysis.movers[ply] == seat && !record.has_left(seat, ply);
        for ply in (record.opening_plies..record.moves.len()).filter(is_own) {
            let mistake = analysis.mistakes.iter().find(|mistake| mistake.ply == ply);
            if !analysis.exact[ply] {
                self.estimated_moves += 1;
                self.estimated_mistakes += usize::from(mistake.is_some());
            } else if analysis.values[ply][seat] == 1.0 {
                self.won_positions += 1;
                self.kept += usize::from(mistake.is_none());
            }
            let found = |mistake| MistakeInMatch { id: record.id.clone(), line, mistake };
            self.worst.extend(mistake.cloned().map(found));
        }
        // A bot that forfeits in a won position has not kept it.
        self.won_positions += usize::from(analysis.forfeited_a_win(record, seat));
        self.worst.sort_by(
            |MistakeInMatch { mistake: a, .. }, MistakeInMatch { mistake: b, .. }| {
                b.exact.cmp(&a.exact).then(b.loss.total_cmp(&a.loss))
            },
        );
        self.worst.truncate(WORST_MISTAKES);
        self.matches += 1;
        self.accuracy =
            (self.won_positions > 0).then(|| self.kept as f64 / self.won_positions as f64);
    }

    /// Describes the accuracy, with the proofs apart from the estimates.
    pub fn summary(&self) -> String {
        let percent = |part: usize, whole: usize| (1000 * part / whole) as f64 / 10.0;
        let mut parts = Vec::new();
        if self.won_positions > 0 {
            let (kept, won) = (self.kept, count(self.won_positions, "position", "positions"));
            let share = percent(kept, self.won_positions);
            parts.push(format!(
                "accuracy {share}%: it kept the win in {kept} of {won} proved to be won"
            ));
        }
        if self.estimated_moves > 0 {
            let good = self.estimated_moves - self.estimated_mistakes;
            let (share, moves) =
                (percent(good, self.estimated_moves), count(self.estimated_moves, "move", "moves"));
            parts.push(format!(
                "estimated accuracy {share}%: a search found no mistake in {good} of {moves}"
            ));
        }
        if parts.is_empty() {
            "it never had the move in a won position".into()
        } else {
            parts.join("; ")
        }
    }
}

impl MistakeInMatch {
    /// The text is the log's, so it is not yet safe to print.
    pub fn describe(&self) -> String {
        let Mistake { ply, played, best, .. } = &self.mistake;
        format!("match {}, ply {ply}: {played} {}; better is {best}", self.id, self.mistake.cost())
    }
}
