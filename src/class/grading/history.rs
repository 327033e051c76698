//! Finds examples of each bot's forfeits and debug output in the log. Its memory does not grow with
//! the number of matches.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
};

use anyhow::Result;

use crate::record::{Forfeit, ForfeitKind, Record, debug_path, for_each_line};

#[derive(Default)]
pub(super) struct History {
    /// The forfeits are grouped by game and by kind.
    pub faults: BTreeMap<(String, ForfeitKind), Fault>,
    /// For each game, this holds a match in which the bot printed something and did not forfeit.
    pub printed: BTreeMap<String, Appearance>,
}

/// The forfeits of one kind in one game.
pub(super) struct Fault {
    pub count: u64,
    /// This is one of the forfeits, and `appearance` tells where it happened.
    pub forfeit: Forfeit,
    pub appearance: Appearance,
}

/// One seat of one match. The one that sorts first is shown, so the order of the log does not matter.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Appearance {
    round: Option<u64>,
    pub id: String,
    pub seat: usize,
}

impl History {
    /// Reads the log of a results folder, and returns each bot's history under its name.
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

    /// Returns an example of the kind of forfeit that cost the most matches.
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
