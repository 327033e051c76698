//! Notices when one table pools matches that were played on different terms.

use std::collections::{BTreeSet, HashMap};

use super::{MatchResult, Warning};
use crate::{
    record::{Clock, ValueHash},
    text::shortened,
};

/// As many clocks as a warning names.
const MAX_CLOCKS: usize = 4;

#[derive(Default)]
pub(super) struct Conditions {
    clocks: BTreeSet<String>,
    /// As it was written, to spare the next line's being read.
    last_clock: String,
    /// The first fingerprint of each bot.
    builds: HashMap<u16, ValueHash>,
    rebuilt: BTreeSet<String>,
}

impl Conditions {
    /// `bots` numbers the result's bots.
    pub fn add(&mut self, result: &MatchResult, bots: &[u16]) {
        if let Some(clock) = result.clock.filter(|clock| clock.get() != self.last_clock) {
            clock.get().clone_into(&mut self.last_clock);
            self.clocks.insert(describe(clock.get()));
            if self.clocks.len() > MAX_CLOCKS {
                self.clocks.pop_last();
            }
        }
        let builds = result.by_seat::<ValueHash>(result.fingerprints);
        for ((build, &bot), name) in builds.into_iter().zip(bots).zip(&result.bots) {
            if *self.builds.entry(bot).or_insert(build) != build && !self.rebuilt.contains(name) {
                self.rebuilt.insert(name.clone());
            }
        }
    }

    pub fn warnings(&self) -> impl Iterator<Item = Warning> {
        let clocks = (self.clocks.len() > 1).then(|| Warning::clocks(&self.clocks));
        let builds = (!self.rebuilt.is_empty()).then(|| Warning::builds(&self.rebuilt));
        clocks.into_iter().chain(builds)
    }
}

/// What bears on the strength of play: all but the time to start.
fn describe(written: &str) -> String {
    match serde_json::from_str::<Clock>(written) {
        Ok(clock) if clock.margin_ms == Clock::default().margin_ms => clock.to_string(),
        Ok(clock) => format!("{clock}, a margin of {}ms", clock.margin_ms),
        Err(_) => shortened(written, 40),
    }
}
