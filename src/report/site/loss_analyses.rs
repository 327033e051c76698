//! Finds the mistakes in the losses that the students' pages show.
//!
//! These analyses are stored apart from those of `palestra analyse`, because an accuracy that was
//! counted over losses alone would be too low.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Mutex,
};

use anyhow::{Context, Result};

use crate::{
    analysis::{Analysis, Effort, Settings, Store, Stored, analyse},
    class::Loss,
    record::Record,
    rules::{KnownRules, Setup},
    threads::{Steps, in_parallel, lock},
};

const STORE_FOLDER: &str = ".analyses";

/// A class may have a thousand losses to show, so each search is short. A rules program is slower.
const ITERATIONS: u32 = 400;
const ITERATIONS_WITH_RULES_PROGRAM: u32 = 20;

pub(super) struct LossAnalyses {
    /// The teacher has asked for these, and they are the more thorough ones.
    of_league: Store,
    own: Mutex<Store>,
    folder: PathBuf,
}

impl LossAnalyses {
    pub fn read(results: &Path, feedback_folder: &Path) -> Result<Self> {
        let folder = feedback_folder.join(STORE_FOLDER);
        Ok(Self { of_league: Store::read(results)?, own: Store::read(&folder)?.into(), folder })
    }

    pub fn add_missing<'a>(
        &mut self,
        losses: impl Iterator<Item = &'a Loss>,
        rules: &KnownRules,
    ) -> Result<()> {
        let mut records =
            Vec::from_iter(losses.map(|loss| &loss.record).filter(|it| self.get(it).is_none()));
        records.sort_by_key(|record| &record.id);
        records.dedup_by_key(|record| &record.id);
        fs::create_dir_all(&self.folder)
            .with_context(|| format!("cannot make {}", self.folder.display()))?;
        let progress = Steps::new("analysed", records.len(), "losses for the students' pages");
        let add = |record: &&Record| {
            let setup = rules
                .setup_of(record)?
                .filter(|it| it.facts().can_look_ahead && !rules.has_failed())
                .filter(|_| !rules.have_changed(&record.game));
            let Some(setup) = setup else { return Ok(()) };
            let iterations =
                if record.rules.is_some() { ITERATIONS_WITH_RULES_PROGRAM } else { ITERATIONS };
            let settings = Settings { effort: Effort::Iterations(iterations), uses_solvers: true };
            match analyse(record, &setup, settings, &|_| ()) {
                Ok(analysis) => lock(&self.own).add(Stored::new(record, settings, analysis))?,
                // The grades do not depend on the analysis, so they are still written.
                Err(error) => {
                    tracing::warn!("no mistakes are marked in match {}: {error:#}", record.id)
                }
            }
            progress.advance();
            Ok(())
        };
        in_parallel(&records, add).into_iter().collect()
    }

    /// Returns the analysis with only what the loser may know. In a game with secrets, the value at
    /// another seat's move depends on that seat's cards, so the loser's last own value stands there.
    pub fn as_its_seat_saw(&self, Loss { record, seat }: &Loss, setup: &Setup) -> Option<Analysis> {
        let mut analysis = self.get(record)?;
        let is_own = |ply| ply >= record.opening_plies && !record.has_left(*seat, ply);
        analysis.mistakes.retain(|mistake| mistake.seat == *seat && is_own(mistake.ply));
        if setup.has_secret_seed() || record.rules.is_some() {
            let own_moves =
                analysis.movers.iter().zip(&analysis.values).filter(|(mover, _)| *mover == seat);
            let mut known = own_moves.map(|(_, values)| values.clone()).next()?;
            for (ply, mover) in analysis.movers.iter().enumerate() {
                if mover == seat {
                    known.clone_from(&analysis.values[ply]);
                } else {
                    (analysis.values[ply], analysis.exact[ply]) = (known.clone(), false);
                }
            }
        }
        Some(analysis)
    }

    fn get(&self, record: &Record) -> Option<Analysis> {
        let of = |store: &Store| store.get(record).map(|stored| stored.analysis.clone());
        of(&self.of_league).or_else(|| of(&lock(&self.own)))
    }
}
