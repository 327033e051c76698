//! Spares a league the bots that fail before their first move, match after match.
//!
//! A bot that makes moves is never benched, however often it forfeits later on.

use std::collections::HashMap;

use crate::record::{Forfeit, ForfeitKind};

/// Failures in a row that bench a bot which has never made a move in a game, and one that has.
const FAILURES: u32 = 5;
const FAILURES_ONCE_PROVEN: u32 = 30;

/// A benched bot gets another try once in this many matches.
const PROBATION: u32 = 100;

/// By bot and game entry.
#[derive(Default)]
pub(super) struct Bench(HashMap<(usize, usize), Form>);

#[derive(Default)]
struct Form {
    has_moved: bool,
    failures: u32,
    benched_for: Option<Forfeit>,
    matches_out: u32,
}

impl Bench {
    /// The forfeit to log for a bot in place of starting it.
    pub fn sits_out(&mut self, bot: usize, entry: usize) -> Option<Forfeit> {
        let form = self.0.get_mut(&(bot, entry))?;
        let forfeit = form.benched_for.as_ref()?;
        form.matches_out += 1;
        (form.matches_out % PROBATION != 0).then(|| forfeit.clone())
    }

    /// Takes in a match that the bot was started for. `true` if that has just benched it.
    pub fn note(
        &mut self,
        bot: usize,
        entry: usize,
        moved: bool,
        forfeit: Option<&Forfeit>,
    ) -> bool {
        let form = self.0.entry((bot, entry)).or_default();
        if moved {
            *form = Form { has_moved: true, ..Form::default() };
            return false;
        }
        let Some(forfeit) = forfeit.filter(|forfeit| forfeit.kind != ForfeitKind::Resign) else {
            return false;
        };
        form.failures += 1;
        let is_benched =
            form.failures == if form.has_moved { FAILURES_ONCE_PROVEN } else { FAILURES };
        if is_benched {
            let detail = forfeit.cause().to_owned();
            form.benched_for = Some(Forfeit { detail, benched: true, ..forfeit.clone() });
        }
        is_benched
    }
}
