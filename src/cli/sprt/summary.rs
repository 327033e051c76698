//! Reports what an SPRT found, in words and as JSON.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    path::Path,
};

use anyhow::Result;
use serde::Serialize;

use crate::{
    cli::progress::Status,
    rating::{
        elo_of_score,
        sprt::{ExpectedScore, Hypotheses, Sprt, Verdict},
    },
    standings::{Interval, Standings},
    text::{count, printable},
};

#[derive(Serialize)]
pub(super) struct Summary {
    verdict: &'static str,
    new: String,
    old: String,
    llr: f64,
    bounds: (f64, f64),
    #[serde(flatten)]
    hypotheses: Hypotheses,
    matches: u64,
    deals: u64,
    pentanomial: [u64; 5],
    expected_score: Option<f64>,
    score_low: Option<f64>,
    score_high: Option<f64>,
    elo: Option<f64>,
    #[serde(flatten)]
    interval: Interval,
    elo_error: Option<f64>,
    nelo: Option<f64>,
    nelo_error: Option<f64>,
    /// This counts each bot's forfeits in the whole log.
    forfeits: BTreeMap<String, u64>,
    repeats: u64,
    results: String,
}

/// Describes in one line where the test stands.
pub(super) fn status(sprt: &Sprt, matches: u64) -> Status {
    let (lower, upper) = sprt.bounds();
    let fields = serde_json::json!({"matches": matches, "deals": sprt.deals(), "llr": sprt.llr(), "bounds": [lower, upper]});
    let matches = count(matches, "match", "matches");
    let score = sprt.expected_score().map(|found| format!(", score {:.1}%", 100.0 * found.score));
    let estimate = sprt.estimate().map(|gain| {
        format!(", Elo {:+.1}, nElo {:+.1} ± {:.1}", gain.elo, gain.nelo, gain.nelo_error)
    });
    let (score, estimate) = (score.unwrap_or_default(), estimate.unwrap_or_default());
    let text =
        format!("LLR {:.2} ({lower:.2}, {upper:.2}) after {matches}{score}{estimate}", sprt.llr());
    Status { text, fields }
}

/// Turns the limits of a score into Elo. A score of 0 or 1 gives no limit.
fn elo_interval(score: ExpectedScore) -> Interval {
    let limit = |score| Some(elo_of_score(score)).filter(|elo| elo.is_finite());
    Interval { elo_low: limit(score.low), elo_high: limit(score.high), ..Interval::default() }
}

impl Summary {
    pub fn new(
        sprt: &Sprt,
        hypotheses: Hypotheses,
        matches: u64,
        [new, old]: [String; 2],
        dir: &Path,
    ) -> Result<Self> {
        let tables = Standings::of_folder(dir)?.tables;
        let mut forfeits = BTreeMap::new();
        for bot in tables.iter().flat_map(|table| &table.bots) {
            *forfeits.entry(bot.name.clone()).or_default() += bot.forfeits;
        }
        let (estimate, score) = (sprt.estimate(), sprt.expected_score());
        Ok(Self {
            verdict: match sprt.verdict() {
                Some(Verdict::Accept) => "accepted",
                Some(Verdict::Reject) => "rejected",
                None => "undecided",
            },
            new,
            old,
            llr: sprt.llr(),
            bounds: sprt.bounds(),
            hypotheses,
            matches,
            deals: sprt.deals(),
            pentanomial: sprt.counts(),
            expected_score: score.map(|found| found.score),
            score_low: score.map(|found| found.low),
            score_high: score.map(|found| found.high),
            elo: estimate.map(|estimate| estimate.elo),
            interval: score.map(elo_interval).unwrap_or_default(),
            elo_error: estimate.map(|estimate| estimate.elo_error),
            nelo: estimate.map(|estimate| estimate.nelo),
            nelo_error: estimate.map(|estimate| estimate.nelo_error),
            forfeits,
            repeats: tables.iter().map(|table| table.repeats as u64).sum(),
            results: dir.to_string_lossy().into(),
        })
    }

    pub fn write(&self, sprt: &Sprt, out: &mut impl Write) -> io::Result<()> {
        let Self { verdict, hypotheses: Hypotheses { elo0, elo1, .. }, pentanomial, .. } = self;
        let (new, old) = (printable(&self.new), printable(&self.old));
        let gain = format!("the gain of {new} over {old} is nearer to");
        let meaning = match sprt.verdict() {
            Some(Verdict::Accept) => format!("{gain} {elo1} nElo than to {elo0}, or higher"),
            Some(Verdict::Reject) => format!("{gain} {elo0} nElo than to {elo1}, or lower"),
            None => format!("{new} and {old} need more matches"),
        };
        writeln!(out, "{verdict}: {meaning}")?;
        if let Some(ExpectedScore { score, low, high }) = sprt.expected_score() {
            let [score, low, high] = [score, low, high].map(|share| 100.0 * share);
            let elo = match (self.elo, self.interval) {
                (Some(elo), interval) => format!("{elo:+.1} Elo (95% interval: {interval:.1})"),
                (None, interval) => format!("{interval:.1} Elo"),
            };
            writeln!(
                out,
                "Over all seats, the expected score of {new} against {old} is {score:.1}% \
                 (95% interval: {low:.1}% to {high:.1}%).\n\
                 That is {elo}.\n\
                 `ratings` takes out the advantage of the seats, so it can show a larger gap."
            )?;
        }
        writeln!(out, "{}", status(sprt, self.matches).text)?;
        writeln!(out, "deals by the score of {new}, from 0 to 1: {pentanomial:?}")
    }

    /// Warns of what the verdict may rest on besides strength.
    pub fn warn(&self) {
        for (name, &forfeits) in self.forfeits.iter().filter(|&(_, &forfeits)| forfeits > 0) {
            let matches = count(forfeits, "match", "matches");
            tracing::warn!("{name} forfeited {matches}, which count as losses");
        }
        if self.repeats * 10 > self.matches {
            tracing::warn!(
                "{} another move for move, so the test is surer than it should \
                 be; vary the games with --opening-plies or --openings",
                count(self.repeats, "match repeats", "matches repeat")
            );
        }
    }
}
