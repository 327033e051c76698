//! Sorts matches into tables as they come.

use std::{
    collections::{HashMap, hash_map},
    path::PathBuf,
};

use anyhow::{Context, Result, bail, ensure};

use super::{Anchor, Entry, Heading, Seen, Standings, ledger::Ledger, overall::Combined};
use crate::{
    record::{Digest, Line},
    text::suggestion,
};

const MAX_TABLES: usize = 1000;

pub(super) struct Tally {
    ledgers: HashMap<Digest, Ledger>,
}

impl Tally {
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let (mut tally, mut seen) = (Self { ledgers: HashMap::new() }, Seen::default());
        seen.read(paths, |line, entry| tally.add(line, entry))?;
        seen.close();
        Ok(tally)
    }

    fn add(&mut self, line: &Line, entry: &Entry) -> Result<()> {
        let tables = self.ledgers.len();
        let ledger = match self.ledgers.entry(entry.table()) {
            hash_map::Entry::Occupied(known) => known.into_mut(),
            hash_map::Entry::Vacant(new) => {
                ensure!(
                    tables < MAX_TABLES,
                    "{}: over the limit of {MAX_TABLES} tables; each game, player count and \
                     `options` has its own",
                    line.place()
                );
                new.insert(Ledger::new(Heading::of(entry).with_context(|| line.place())?))
            }
        };
        ledger.add(entry).with_context(|| line.place())
    }

    pub fn finish(self, anchor: Option<&Anchor>) -> Result<Standings> {
        let mut ledgers: Vec<&Ledger> = self.ledgers.values().collect();
        ledgers.sort_by_cached_key(|ledger| ledger.heading.order());
        if let Some(Anchor { name, .. }) = anchor {
            let mut names: Vec<&str> = ledgers.iter().flat_map(|ledger| ledger.names()).collect();
            if !names.is_empty() && !names.contains(&name.as_str()) {
                names.sort_unstable();
                bail!("the anchor `{name}` is in none of the matches{}", suggestion(name, names));
            }
        }
        let (mut tables, mut combined) = (Vec::new(), Combined::default());
        for ledger in &ledgers {
            let (table, largest_pool) =
                ledger.table(anchor).with_context(|| ledger.heading.title.clone())?;
            tables.push(table);
            combined.add(largest_pool);
        }
        Ok(Standings { overall: combined.overall(&ledgers, anchor), tables })
    }
}
