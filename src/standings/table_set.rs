//! Sorts matches into tables as they are read.

use std::{
    collections::{HashMap, hash_map::Entry},
    path::PathBuf,
};

use anyhow::{Context, Result, bail, ensure};

use super::{
    Anchor, Heading, MatchReader, MatchResult, Standings, overall, table_builder::TableBuilder,
};
use crate::{
    rating::{Fit, Results},
    record::ValueHash,
    text::suggestion,
};

const MAX_TABLES: usize = 1000;

/// The matches of one table, before they are rated.
pub(crate) struct TableResults {
    pub heading: Heading,
    /// These are the bots, in the order of their numbers in `results`.
    pub names: Vec<String>,
    pub results: Results,
}

pub(crate) fn read_results(paths: &[PathBuf]) -> Result<Vec<TableResults>> {
    let results = |table: TableBuilder| {
        let names = table.names().map(str::to_owned).collect();
        TableResults { heading: table.heading, names, results: table.results }
    };
    Ok(TableSet::read(paths)?.0.into_values().map(results).collect())
}

/// The matches so far, by table. More can be added after they have been rated.
#[derive(Default)]
pub(crate) struct TableSet(HashMap<ValueHash, TableBuilder>);

impl TableSet {
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let (mut tables, mut reader) = (Self::default(), MatchReader::default());
        reader.read(paths, |line, result| tables.add(result).with_context(|| line.place()))?;
        reader.close();
        Ok(tables)
    }

    pub fn add(&mut self, result: &MatchResult) -> Result<()> {
        let (key, tables) = (result.table(), self.0.len());
        let builder = match self.0.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                ensure!(
                    tables < MAX_TABLES,
                    "over the limit of {MAX_TABLES} tables; each game, player count and set of \
                     `options` has a table of its own"
                );
                new.insert(TableBuilder::new(key, Heading::of(result)?))
            }
        };
        builder.add(result)
    }

    pub fn rate(&self, anchors: &[Anchor]) -> Result<Standings> {
        let mut builders: Vec<&TableBuilder> = self.0.values().collect();
        builders.sort_by_cached_key(|builder| builder.heading.order());
        for (index, Anchor { name, .. }) in anchors.iter().enumerate() {
            ensure!(
                anchors[..index].iter().all(|it| it.name != *name),
                "`{name}` is anchored twice"
            );
            let mut names = Vec::from_iter(builders.iter().flat_map(|builder| builder.names()));
            if !names.is_empty() && !names.contains(&name.as_str()) {
                names.sort_unstable();
                bail!("the anchor `{name}` is in none of the matches{}", suggestion(name, names));
            }
        }
        let mut fits = Vec::new();
        for builder in &builders {
            fits.push(Fit::new(&builder.results).with_context(|| builder.heading.title.clone())?);
        }
        let (tables, largest_pools): (Vec<_>, Vec<_>) =
            builders.iter().zip(&fits).map(|(builder, fit)| builder.table(fit, anchors)).unzip();
        let overall = overall::combine(&builders, &largest_pools, anchors);
        Ok(Standings { tables, overall, placings: Vec::new() })
    }
}
