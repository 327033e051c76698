//! Notices when one table mixes matches with different clocks, rules or builds of a bot.

use std::collections::{BTreeSet, HashMap};

use super::MatchResult;
use crate::{
    record::{Clock, RulesIdentity, ValueHash},
    text::shortened,
};

/// A warning names at most this many clocks.
const MAX_CLOCKS: usize = 4;

#[derive(Default)]
pub(super) struct Conditions {
    /// These are descriptions of the clocks that the matches had.
    pub clocks: BTreeSet<String>,
    /// The last line's clock is kept as text, so that an equal one need not be parsed again.
    last_clock: String,
    /// Each bot has the clock that it was first logged with, if that was not the game's.
    odds: HashMap<u16, Option<Clock>>,
    /// These bots were logged with more than one such clock.
    pub changed_odds: BTreeSet<String>,
    /// This holds the first fingerprint, source hash and parameters that each bot was logged with.
    first_code: [HashMap<u16, ValueHash>; 3],
    /// These bots were logged with more than one of any of those.
    pub changed_bots: BTreeSet<String>,
    /// The last line's rules program is kept as text and as parsed.
    last_rules: Option<(String, RulesIdentity)>,
    /// This is true if the matches were played with different rules programs of one name.
    pub has_mixed_rules: bool,
}

impl Conditions {
    /// Describes the clock of the bot with this number, if it had odds.
    pub fn odds_of(&self, bot: usize) -> Option<String> {
        self.odds.get(&(bot as u16))?.map(|clock| clock.to_string())
    }

    /// Takes note of one match. `bots` holds the number of the bot in each seat.
    pub fn add(&mut self, result: &MatchResult, bots: &[u16]) {
        if let Some(clock) = result.clock.filter(|clock| clock.get() != self.last_clock) {
            clock.get().clone_into(&mut self.last_clock);
            self.clocks.insert(describe(clock.get()));
            if self.clocks.len() > MAX_CLOCKS {
                self.clocks.pop_last();
            }
        }
        if let Some(text) = result.rules.map(|rules| rules.get())
            && self.last_rules.as_ref().is_none_or(|(last, _)| last != text)
            && let Some(rules) = result.rules_identity()
        {
            let differs = |(_, last): &(_, RulesIdentity)| !last.has_same_code(&rules);
            self.has_mixed_rules |= self.last_rules.as_ref().is_some_and(differs);
            self.last_rules = Some((text.into(), rules));
        }
        let clocks = result.by_seat::<Clock>(result.clocks);
        let usual = result.clock.filter(|_| !clocks.is_empty());
        let usual = usual.and_then(|clock| serde_json::from_str::<Clock>(clock.get()).ok());
        for (seat, &bot) in bots.iter().enumerate() {
            let own = clocks.get(seat).copied().filter(|&own| Some(own) != usual);
            if *self.odds.entry(bot).or_insert(own) != own {
                self.changed_odds.insert(result.bots[seat].clone());
            }
        }
        // Each field is compared only with itself, so a line that lacks one shows no change.
        let fields = [result.fingerprints, result.source_hashes, result.params];
        for (field, first) in fields.into_iter().zip(&mut self.first_code) {
            for (seat, code) in result.by_seat::<ValueHash>(field).into_iter().enumerate() {
                if *first.entry(bots[seat]).or_insert(code) != code {
                    self.changed_bots.insert(result.bots[seat].clone());
                }
            }
        }
    }
}

/// Describes all of a clock but the time to start, which has no effect on the strength of play.
fn describe(written: &str) -> String {
    match serde_json::from_str::<Clock>(written) {
        Ok(clock) if clock.margin_ms == Clock::default().margin_ms => clock.to_string(),
        Ok(clock) => format!("{clock}, a margin of {}ms", clock.margin_ms),
        Err(_) => shortened(written, 40),
    }
}
