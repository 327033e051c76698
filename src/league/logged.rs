//! Remembers the matches that a log already holds, in 16 bytes each.

use std::{borrow::Cow, path::Path};

use anyhow::Result;
use serde::Deserialize;

use crate::{record::LogReader, rules::MAX_PLAYERS, tournament::MatchId};

/// A match's ranks, less one, in four bits for each seat. The first seat has the lowest bits.
type PackedRanks = u64;

const _: () = assert!(4 * MAX_PLAYERS <= PackedRanks::BITS as usize);

#[derive(Default)]
pub(crate) struct LoggedMatches {
    /// These are sorted by id once `index` has been called.
    matches: Vec<(MatchId, PackedRanks)>,
    last_round: u64,
    pub(super) has_repeated_ids: bool,
}

impl LoggedMatches {
    pub fn read(log: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct PartialRecord<'a> {
            #[serde(borrow)]
            id: Cow<'a, str>,
            ranks: Vec<u32>,
            round: Option<u64>,
        }
        let mut logged = Self::default();
        let mut reader = LogReader::open(log)?;
        while let Some(line) = reader.next_line()? {
            let PartialRecord { id, ranks, round } = line.parse()?;
            logged.add(&id, &ranks, round);
        }
        logged.has_repeated_ids = !logged.index().is_empty();
        Ok(logged)
    }

    /// An id that Palestra did not make is in no schedule, and is passed over.
    pub fn add(&mut self, id: &str, ranks: &[u32], round: Option<u64>) {
        let bits = |&rank: &u32| u64::from(rank.clamp(1, 16) - 1);
        let packed = ranks.iter().rev().map(bits).fold(0, |packed, bits| packed << 4 | bits);
        self.matches.extend(id.parse().map(|id| (id, packed)));
        self.last_round = self.last_round.max(round.unwrap_or(0));
    }

    /// Sorts the matches for looking up, and returns the ids that came more than once.
    pub fn index(&mut self) -> Vec<MatchId> {
        self.matches.sort_unstable();
        let runs = self.matches.chunk_by(|a, b| a.0 == b.0);
        let repeated = runs.filter(|run| run.len() > 1).map(|run| run[0].0).collect();
        self.matches.dedup_by_key(|(id, _)| *id);
        repeated
    }

    pub fn len(&self) -> usize {
        self.matches.len()
    }

    pub(super) fn contains(&self, id: MatchId) -> bool {
        self.ranks(id, 0).is_some()
    }

    pub fn last_round(&self) -> u64 {
        self.last_round
    }

    pub fn ranks(&self, id: MatchId, players: usize) -> Option<Vec<u32>> {
        let at = self.matches.binary_search_by_key(&id, |(id, _)| *id).ok()?;
        let rank = |seat| 1 + (self.matches[at].1 >> (4 * (seat % MAX_PLAYERS)) & 0xf) as u32;
        Some((0..players).map(rank).collect())
    }
}
