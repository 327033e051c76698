//! What an SPRT found, in words and as JSON.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    path::Path,
};

use anyhow::Result;
use serde::Serialize;

use crate::{
    league::League,
    rating::sprt::{Hypotheses, Sprt, Verdict},
    standings::Standings,
    text::{count, printable},
};

#[derive(Serialize)]
pub(super) struct Summary<'a> {
    verdict: &'static str,
    new: &'a str,
    old: &'a str,
    llr: f64,
    bounds: (f64, f64),
    elo0: f64,
    elo1: f64,
    alpha: f64,
    beta: f64,
    matches: u64,
    deals: u64,
    pentanomial: [u64; 5],
    elo: Option<f64>,
    elo_error: Option<f64>,
    nelo: Option<f64>,
    nelo_error: Option<f64>,
    /// By bot, in the whole log.
    forfeits: BTreeMap<String, u64>,
    repeats: u64,
    results: String,
    #[serde(skip)]
    matches_per_deal: u64,
}

/// One line on where the test stands.
pub(super) fn status(sprt: &Sprt, matches_per_deal: u64) -> String {
    let (lower, upper) = sprt.bounds();
    let matches = count(sprt.deals() * matches_per_deal, "match", "matches");
    let estimate = sprt.estimate().map(|gain| {
        let (elo, nelo) = (
            format!("{:+.1} ± {:.1}", gain.elo, gain.elo_error),
            format!("{:+.1} ± {:.1}", gain.nelo, gain.nelo_error),
        );
        format!(", Elo {elo}, nElo {nelo}")
    });
    let (llr, estimate) = (sprt.llr(), estimate.unwrap_or_default());
    format!("LLR {llr:.2} ({lower:.2}, {upper:.2}) after {matches}{estimate}")
}

impl<'a> Summary<'a> {
    pub fn new(
        sprt: &Sprt,
        hypotheses: Hypotheses,
        matches_per_deal: u64,
        league: &'a League,
        dir: &Path,
    ) -> Result<Self> {
        let Hypotheses { elo0, elo1, alpha, beta } = hypotheses;
        let tables = Standings::of_folder(dir)?.tables;
        let bots = tables.iter().flat_map(|table| &table.bots);
        let estimate = sprt.estimate();
        Ok(Self {
            verdict: match sprt.verdict() {
                Some(Verdict::Accept) => "accepted",
                Some(Verdict::Reject) => "rejected",
                None => "undecided",
            },
            new: &league.manifest().settings.bots[0].name,
            old: &league.manifest().settings.bots[1].name,
            llr: sprt.llr(),
            bounds: sprt.bounds(),
            elo0,
            elo1,
            alpha,
            beta,
            matches: sprt.deals() * matches_per_deal,
            deals: sprt.deals(),
            pentanomial: sprt.counts(),
            elo: estimate.map(|estimate| estimate.elo),
            elo_error: estimate.map(|estimate| estimate.elo_error),
            nelo: estimate.map(|estimate| estimate.nelo),
            nelo_error: estimate.map(|estimate| estimate.nelo_error),
            forfeits: bots.map(|bot| (bot.name.clone(), bot.forfeits)).collect(),
            repeats: tables.iter().map(|table| table.repeats as u64).sum(),
            results: dir.to_string_lossy().into(),
            matches_per_deal,
        })
    }

    pub fn write(&self, sprt: &Sprt, out: &mut impl Write) -> io::Result<()> {
        let Self { verdict, elo0, elo1, pentanomial, .. } = self;
        let (new, old) = (printable(self.new), printable(self.old));
        let meaning = match sprt.verdict() {
            Some(Verdict::Accept) => {
                format!("{new} gains on {old} nearer {elo1} nElo than {elo0}, or more")
            }
            Some(Verdict::Reject) => {
                format!("{new} gains on {old} nearer {elo0} nElo than {elo1}, or less")
            }
            None => format!("{new} and {old} need more matches"),
        };
        writeln!(out, "{verdict}: {meaning}\n{}", status(sprt, self.matches_per_deal))?;
        writeln!(out, "deals by the score of {new}, from 0 to 1: {pentanomial:?}")
    }

    /// Of what the verdict may rest on besides strength.
    pub fn warn(&self) {
        for (name, &forfeits) in self.forfeits.iter().filter(|&(_, &forfeits)| forfeits > 0) {
            tracing::warn!(
                "{name} forfeited {}, which count as losses",
                count(forfeits, "match", "matches")
            );
        }
        if self.repeats * 10 > self.matches {
            tracing::warn!(
                "{} matches repeat another move for move, so the test is surer than it should \
                 be; vary the games with --opening-plies",
                self.repeats
            );
        }
    }
}
