//! From a tournament file to a full log: the roster, the schedule, the workers and the resume.

mod arena;
mod audit;
mod bench;
mod bot;
mod file;
mod finished;
mod folder;
mod merge;
mod resume;
mod roster;
mod schedule;
mod scribe;
pub(crate) mod slurm;
mod submissions;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Result, ensure};

pub(crate) use arena::{Ending, Observer, Running, Stop};
pub(crate) use audit::audit;
pub(crate) use bot::Bot;
pub(crate) use file::{Size, Time};
pub(crate) use finished::Finished;
pub(crate) use folder::Folder;
pub(crate) use merge::{Gap, Merged, merge};
pub(crate) use roster::Roster;
pub(crate) use schedule::{Schedule, match_count, matches_per_trial};
pub(crate) use submissions::Recipe;

use crate::{
    games::Setup,
    rating::sprt::Sprt,
    record::{self, GameEntry, Manifest, Plan, SetAside, Shard},
    referee::{EndlessOpening, Entrant, draw_opening},
    seed::Seed,
    standings::Copies,
    text::count,
};
use arena::Arena;

/// What is to be played, as a file or a command line gave it.
pub(crate) struct Tournament {
    pub name: String,
    /// `None` takes the results folder's, or else a random one.
    pub seed: Option<Seed>,
    pub plan: Plan,
    pub bots: Vec<Bot>,
    pub set_aside: Vec<SetAside>,
    pub time_limit: Option<Duration>,
    /// What no sandboxed bot may read, besides the results.
    pub private: Vec<PathBuf>,
}

/// A tournament in its results folder, which it keeps locked.
pub(crate) struct League {
    manifest: Manifest,
    folder: Folder,
    entrants: Vec<Entrant>,
    finished: Finished,
    copies: Copies,
    time_limit: Option<Duration>,
}

impl Tournament {
    /// Refuses what could not be played, without starting or writing anything.
    pub fn check(&self, shard: Option<Shard>) -> Result<()> {
        if shard.is_some() {
            let Plan { pairing, until_error, .. } = &self.plan;
            let depends = "depends on earlier results, so it cannot be split into shards";
            ensure!(!pairing.follows_results(), "a {pairing} schedule {depends}");
            ensure!(until_error.is_none(), "`until_error` {depends}");
        }
        Roster::check(&self.bots, self.plan.sandbox)
    }

    /// The same for as long as the bots and the settings are, however many rounds there are.
    pub fn label(&self) -> Result<String> {
        let games = self.plan.games.iter().map(|entry| GameEntry { rounds: 0, ..entry.clone() });
        let plan = Plan { games: games.collect(), ..self.plan.clone() };
        let bots = self
            .bots
            .iter()
            .map(|bot| Ok((&bot.name, bot.limits, roster::fingerprint::of(bot, &[])?)));
        let key = serde_json::to_vec(&(plan, self.seed, bots.collect::<Result<Vec<_>>>()?))?;
        Ok(Seed::from(0).derive("tournament", &[&key]).label()[..8].into())
    }
}

impl League {
    /// Builds the bots and takes up the folder's earlier results, but for those of the bots in `redo`.
    pub fn open(
        tournament: Tournament,
        dir: &Path,
        shard: Option<Shard>,
        redo: &[String],
    ) -> Result<Self> {
        tournament.check(shard)?;
        ensure!(
            shard.is_none() || tournament.seed.is_some(),
            "shards need a seed that they all share; set `seed` in the tournament file, or pass --seed"
        );
        let Tournament { name, seed, plan, bots, mut set_aside, time_limit, mut private } =
            tournament;
        let folder = Folder::lock(dir)?;
        let earlier = match folder.manifest()? {
            // A task reads the file when it starts, and must not play it as edited since.
            None if shard.is_some() => slurm::submitted_for(dir)?,
            earlier => earlier,
        };
        private.push(dir.to_owned());
        private.extend(shard.iter().flat_map(|_| folder.relatives()));
        let roster = Roster::prepare(&bots, plan.sandbox, &private, &folder.builds())?;
        set_aside.extend(roster.set_aside);
        for entry in &set_aside {
            tracing::warn!("{entry}");
        }
        let seats = plan.games.iter().map(|entry| entry.players).max().unwrap_or(0);
        let ready = count(roster.entries.len(), "bot", "bots");
        ensure!(
            roster.entries.len() >= seats,
            "only {ready} can play, and a table has {seats} seats"
        );

        let seed =
            seed.or(earlier.as_ref().map(|earlier| earlier.seed)).map_or_else(Seed::random, Ok)?;
        let mut manifest = Manifest {
            format: record::FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            name,
            seed,
            plan,
            bots: roster.entries,
            withdrawn: Vec::new(),
            set_aside,
            shard,
            redoing: Vec::new(),
            cut_after_deals: None,
            placings: Vec::new(),
        };
        let stale = resume::reconcile(earlier.as_ref(), &mut manifest, redo, dir)?;
        folder.put_away(&stale)?;
        manifest.write(dir)?;
        let finished = folder.finished()?;
        let copies = finished.copies();
        Ok(Self { manifest, folder, entrants: roster.entrants, finished, copies, time_limit })
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The matches that earlier runs finished.
    pub fn finished(&self) -> u64 {
        self.finished.len() as u64
    }

    /// In its log. Playing adds none.
    pub fn copies(&self) -> Copies {
        self.copies
    }

    pub fn match_count(&self) -> u64 {
        let Manifest { plan, bots, shard, .. } = &self.manifest;
        let counts =
            (0..plan.games.len()).map(|entry| match_count(plan, bots.len(), entry, *shard));
        counts.sum::<u128>().try_into().unwrap_or(u64::MAX)
    }

    pub fn play(&mut self, running: &Running) -> Result<Ending> {
        let mut arena = Arena::new(self, running)?;
        let placings = Schedule::new(&self.manifest).play(&mut arena);
        let (ending, dealt) = arena.close()?;
        self.manifest.placings = placings?;
        let is_cut = matches!(ending, Ending::OutOfTime | Ending::Precise);
        self.conclude(ending, is_cut.then_some(dealt))
    }

    /// Plays deals until `sprt` has a verdict, and shows it to `watch` after each.
    pub fn test(
        &mut self,
        running: &Running,
        sprt: &mut Sprt,
        watch: impl FnMut(&Sprt) + Send,
    ) -> Result<Ending> {
        let mut arena = Arena::new(self, running)?;
        let tested = Schedule::new(&self.manifest).test(&mut arena, sprt, watch);
        let (ending, _) = arena.close()?;
        tested?;
        self.conclude(ending, Some(sprt.deals()))
    }

    fn conclude(&mut self, ending: Ending, cut_after_deals: Option<u64>) -> Result<Ending> {
        // The tables come next, and need the memory.
        self.finished = Finished::default();
        self.manifest.cut_after_deals = cut_after_deals;
        if matches!(ending, Ending::Complete | Ending::Precise) {
            self.manifest.redoing.clear();
        }
        self.manifest.write(self.folder.path())?;
        Ok(ending)
    }
}

/// Refuses an opening so long that few deals survive it.
pub(crate) fn check_opening(setup: &Setup, plies: usize) -> Result<(), EndlessOpening> {
    (0..3).try_for_each(|seed| draw_opening(setup, Seed::from(seed), plies, 300).map(drop))
}

/// About how long a match of `entry` takes when every ply uses its whole clock.
pub(crate) fn time_at_full_clocks(entry: &GameEntry) -> Result<Duration> {
    const SAMPLES: u32 = 20;
    let setup = entry.setup()?;
    let mut plies = 0;
    for sample in 0..SAMPLES {
        let seed = Seed::from(u128::from(sample));
        let (mut position, mut rng) = (setup.deal(seed), crate::seed::Rng::new(seed));
        while position.to_move().is_some() {
            position.play_random(&mut rng);
            plies += 1;
        }
    }
    let plies = (plies / u64::from(SAMPLES)).saturating_sub(entry.opening_plies as u64).max(1);
    let clock = entry.clock;
    Ok(Duration::from_millis(
        plies * (clock.move_ms + clock.increment_ms) + entry.players as u64 * clock.bank_ms,
    ))
}
