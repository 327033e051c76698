//! A bot that fails before its first move, match after match, is benched: it forfeits without being
//! started, which saves the league its waiting time.
//!
//! A bot that makes moves is never benched, however often it forfeits later on.

use std::collections::HashMap;

use crate::record::{Forfeit, ForfeitKind};

/// This many failures in a row bench a bot that has never made a move in a game.
const FAILURES: u32 = 5;

/// This many failures in a row bench a bot that has made a move before.
const FAILURES_AFTER_A_MOVE: u32 = 30;

/// A benched bot gets another try once in this many matches.
const RETRY_PERIOD: u32 = 100;

/// The key is the index of a bot and the index of a game.
#[derive(Default)]
pub(super) struct Bench(HashMap<(usize, usize), StartHistory>);

#[derive(Default)]
struct StartHistory {
    has_moved: bool,
    failures: u32,
    benched_for: Option<Forfeit>,
    matches_out: u32,
}

impl Bench {
    /// For a benched bot, returns the forfeit to log in place of starting it.
    pub fn sits_out(&mut self, bot: usize, entry: usize) -> Option<Forfeit> {
        let history = self.0.get_mut(&(bot, entry))?;
        let forfeit = history.benched_for.as_ref()?;
        history.matches_out += 1;
        (history.matches_out % RETRY_PERIOD != 0).then(|| forfeit.clone())
    }

    /// Notes a match that the bot was started for, and returns true if that match has benched it.
    pub fn note(
        &mut self,
        bot: usize,
        entry: usize,
        moved: bool,
        forfeit: Option<&Forfeit>,
    ) -> bool {
        let history = self.0.entry((bot, entry)).or_default();
        if moved {
            *history = StartHistory { has_moved: true, ..StartHistory::default() };
            return false;
        }
        let Some(forfeit) = forfeit.filter(|forfeit| forfeit.kind != ForfeitKind::Resign) else {
            return false;
        };
        history.failures += 1;
        let is_benched =
            history.failures == if history.has_moved { FAILURES_AFTER_A_MOVE } else { FAILURES };
        if is_benched {
            let detail = forfeit.cause().to_owned();
            history.benched_for = Some(Forfeit { detail, benched: true, ..forfeit.clone() });
        }
        is_benched
    }
}
