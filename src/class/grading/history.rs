//! What the log says of each bot, in a bounded space.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
};

use anyhow::Result;

use crate::record::{Forfeit, ForfeitKind, Record, debug_path, for_each_line};

#[derive(Default)]
pub(super) struct History {
    /// By game and kind.
    pub faults: BTreeMap<(String, ForfeitKind), Fault>,
    /// For each game, a match in which the bot printed something and did not forfeit.
    pub printed: BTreeMap<String, Appearance>,
}

/// The forfeits of one kind in one game.
pub(super) struct Fault {
    pub count: u64,
    /// One of them, and where it happened.
    pub forfeit: Forfeit,
    pub appearance: Appearance,
}

/// A seat of a match. The least one is shown, so that the order of the log makes no difference.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Appearance {
    round: Option<u64>,
    pub id: String,
    pub seat: usize,
}

impl History {
    /// By the bots' names.
    pub fn read(dir: &Path) -> Result<HashMap<String, Self>> {
        let mut histories = HashMap::<String, Self>::new();
        for_each_line(&[dir.to_owned()], |line| {
            let record: Record = line.parse()?;
            for (seat, name) in record.bots.iter().enumerate() {
                histories.entry(name.clone()).or_default().add(&record, seat, dir);
            }
            Ok(())
        })?;
        Ok(histories)
    }

    /// The fault that cost the most matches.
    pub fn main_fault(&self) -> Option<&Forfeit> {
        self.faults.values().max_by_key(|fault| fault.count).map(|fault| &fault.forfeit)
    }

    fn add(&mut self, record: &Record, seat: usize, dir: &Path) {
        let appearance = Appearance { round: record.round, id: record.id.clone(), seat };
        if let Some(forfeit) = record.forfeits.iter().find(|forfeit| forfeit.seat == seat) {
            let new =
                |count| Fault { count, forfeit: forfeit.clone(), appearance: appearance.clone() };
            let key = (record.game.clone(), forfeit.kind.clone());
            let fault = self.faults.entry(key).or_insert_with(|| new(0));
            fault.count += 1;
            // A benched bot was not started, so that match shows nothing of it.
            if (forfeit.benched, &appearance) < (fault.forfeit.benched, &fault.appearance) {
                *fault = new(fault.count);
            }
        } else if self.printed.get(&record.game).is_none_or(|shown| appearance < *shown)
            && debug_path(dir, &record.id, seat).exists()
        {
            self.printed.insert(record.game.clone(), appearance);
        }
    }
}
