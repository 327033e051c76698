//! A verdict that rests on forfeits says nothing about strength. This decides when a test is void.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Result, bail, ensure};
use serde::Deserialize;

use crate::{
    record::{Forfeit, ForfeitKind, for_each_line},
    text::count,
};

/// A test is void if it ends while a bot has failed this many times in a row before its first move.
const FAILURES_AT_THE_END: u64 = 5;

/// The forfeits in all the matches of a test, those of earlier runs included.
pub(in crate::cli) struct Forfeits {
    limit: Option<u64>,
    /// This ends the message that a test is void.
    advice: &'static str,
    forfeited_matches: u64,
    bots: BTreeMap<String, StartFailures>,
}

#[derive(Default)]
struct StartFailures {
    matches: u64,
    in_a_row: u64,
    last_cause: String,
}

impl Forfeits {
    pub fn new(limit: Option<u64>, advice: &'static str) -> Self {
        Self { limit, advice, forfeited_matches: 0, bots: BTreeMap::new() }
    }

    /// Reads the matches in `dir`, and fails if they void the test already.
    pub fn read(dir: &Path, limit: Option<u64>) -> Result<Self> {
        #[derive(Deserialize)]
        struct PartialRecord {
            bots: Vec<String>,
            forfeits: Vec<Forfeit>,
            #[serde(default)]
            opening_plies: usize,
        }
        let advice = "mend the bot, and pass --fresh if the same command should start again";
        let mut all = Self::new(limit, advice);
        for_each_line(&[dir.to_owned()], |line| {
            let PartialRecord { bots, forfeits, opening_plies } = line.parse()?;
            all.add(&bots, &forfeits, opening_plies)
        })?;
        Ok(all)
    }

    /// Counts a match, and fails if it voids the test. To resign is to play, so that does not count.
    pub fn add(
        &mut self,
        bots: &[String],
        forfeits: &[Forfeit],
        opening_plies: usize,
    ) -> Result<()> {
        let advice = self.advice;
        let faults = || forfeits.iter().filter(|forfeit| forfeit.kind != ForfeitKind::Resign);
        self.forfeited_matches += u64::from(faults().next().is_some());
        for (seat, name) in bots.iter().enumerate() {
            let failures = self.bots.entry(name.clone()).or_default();
            failures.matches += 1;
            let Some(fault) = faults().find(|forfeit| forfeit.seat == seat) else {
                // A match that the other bot lost at the start shows nothing about this one.
                if forfeits.iter().all(|forfeit| forfeit.ply.is_some()) {
                    failures.in_a_row = 0;
                }
                continue;
            };
            let cause = format!("{}: {}", fault.kind, fault.cause());
            ensure!(
                !fault.benched,
                "the test is void: {name} is benched, since it never gets as far as a move ({cause}); {advice}"
            );
            if let Some(limit) = self.limit.filter(|&limit| self.forfeited_matches > limit) {
                let matches = count(self.forfeited_matches, "match was", "matches were");
                bail!(
                    "the test is void: {matches} forfeited, which is over --max-forfeits {limit}; the last was by {name} ({cause}); {advice}"
                );
            }
            let is_first_move = fault.ply.is_none_or(|ply| ply < opening_plies + bots.len());
            failures.in_a_row = if is_first_move { failures.in_a_row + 1 } else { 0 };
            failures.last_cause = cause;
        }
        Ok(())
    }

    pub fn forfeited_matches(&self) -> u64 {
        self.forfeited_matches
    }

    /// Fails if the test has ended with a bot that cannot play, before that bot could be benched.
    pub fn check_at_the_end(&self) -> Result<()> {
        let advice = self.advice;
        for (name, StartFailures { matches, in_a_row, last_cause }) in &self.bots {
            ensure!(
                *in_a_row < FAILURES_AT_THE_END.min(*matches),
                "the test is void: {name} does not get as far as a move ({last_cause}); {advice}"
            );
        }
        Ok(())
    }
}
