//! Sorts matches into tables as they come.

use std::{
    collections::{HashMap, hash_map},
    path::PathBuf,
};

use anyhow::{Context, Result, bail, ensure};

use super::{
    Anchor, Heading, MatchReader, MatchResult, Standings, overall::Combined,
    table_builder::TableBuilder,
};
use crate::{
    record::{Line, ValueHash},
    text::suggestion,
};

const MAX_TABLES: usize = 1000;

pub(super) struct TableSet {
    builders: HashMap<ValueHash, TableBuilder>,
}

impl TableSet {
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let (mut tables, mut reader) = (Self { builders: HashMap::new() }, MatchReader::default());
        reader.read(paths, |line, result| tables.add(line, result))?;
        reader.close();
        Ok(tables)
    }

    fn add(&mut self, line: &Line, result: &MatchResult) -> Result<()> {
        let tables = self.builders.len();
        let builder = match self.builders.entry(result.table()) {
            hash_map::Entry::Occupied(known) => known.into_mut(),
            hash_map::Entry::Vacant(new) => {
                ensure!(
                    tables < MAX_TABLES,
                    "{}: over the limit of {MAX_TABLES} tables; each game, player count and \
                     `options` has its own",
                    line.place()
                );
                new.insert(TableBuilder::new(Heading::of(result).with_context(|| line.place())?))
            }
        };
        builder.add(result).with_context(|| line.place())
    }

    pub fn finish(self, anchor: Option<&Anchor>) -> Result<Standings> {
        let mut builders: Vec<&TableBuilder> = self.builders.values().collect();
        builders.sort_by_cached_key(|builder| builder.heading.order());
        if let Some(Anchor { name, .. }) = anchor {
            let mut names: Vec<&str> =
                builders.iter().flat_map(|builder| builder.names()).collect();
            if !names.is_empty() && !names.contains(&name.as_str()) {
                names.sort_unstable();
                bail!("the anchor `{name}` is in none of the matches{}", suggestion(name, names));
            }
        }
        let (mut tables, mut combined) = (Vec::new(), Combined::default());
        for builder in &builders {
            let (table, largest_pool) =
                builder.table(anchor).with_context(|| builder.heading.title.clone())?;
            tables.push(table);
            combined.add(largest_pool);
        }
        Ok(Standings { overall: combined.overall(&builders, anchor), tables })
    }
}
