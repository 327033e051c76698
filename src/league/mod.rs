//! Plays a tournament's schedule into a results folder, and resumes it.

mod audit;
mod benching;
mod events;
mod extra_deals;
mod folder;
mod logged;
mod manifest;
mod match_writer;
mod names;
mod options;
pub(crate) mod resume;
mod seeding;
mod workers;

use std::{path::Path, sync::Mutex, time::Duration};

use anyhow::{Result, ensure};

pub(crate) use self::{
    audit::{Audit, audit},
    events::{events, placings, read_events},
    extra_deals::without_extra_deals,
    folder::{ResultsFolder, has_matches, replaced_files},
    logged::LoggedMatches,
    manifest::Manifest,
    options::{Ending, Observer, RunOptions, Stop},
    resume::Redo,
    seeding::seed_entrants,
};
use self::{manifest::State, workers::WorkerPool};
use crate::{
    rating::{sprt::Sprt, spsa::Spsa},
    referee::Player,
    roster::{BotEntry, BuildLock, CodeWatch, FolderWatch, LoadedGame, Roster, SetAside},
    rules::KnownRules,
    seed::random_seed,
    text::count,
    threads::lock,
    tournament::{
        Book, Plan, Schedule, Settings, Shard, Tournament, sprt::play_until_verdict,
        tune::play_and_tune,
    },
};

/// A tournament in its results folder, which it keeps locked.
pub(crate) struct League {
    manifest: Manifest,
    folder: ResultsFolder,
    /// There is one for each of the plan's games.
    games: Vec<LoadedGame>,
    books: Vec<Option<Book>>,
    players: Vec<Player>,
    /// There is one for each player.
    watches: Vec<CodeWatch>,
    /// These watch what a ladder was made from.
    inputs: (FolderWatch, Vec<CodeWatch>),
    logged: LoggedMatches,
    time_limit: Option<Duration>,
    /// Until the league is dropped, no run builds its bots again.
    _build_locks: Vec<BuildLock>,
}

impl League {
    /// Builds the bots and reads the folder's earlier results. The matches of the bots in `redo`
    /// are moved aside, to be played again.
    pub fn open(
        tournament: Tournament,
        dir: &Path,
        shard: Option<Shard>,
        redo: Redo,
    ) -> Result<Self> {
        tournament.check(shard)?;
        ensure!(
            shard.is_none() || tournament.seed.is_some(),
            "shards need a seed that they all share; set `seed` in the tournament file, or pass --seed"
        );
        let Tournament {
            name,
            seed,
            plan,
            games,
            mut books,
            bots,
            mut set_aside,
            class,
            unpacked: _unpacked,
            seeding,
            time_limit,
            mut private,
            inputs,
        } = tournament;
        let folder = ResultsFolder::lock(dir, Duration::ZERO)?;
        let mut earlier = match folder.manifest()? {
            // A task reads the file when it starts, and must not play it as edited since.
            None if shard.is_some() => Manifest::read(dir)?.filter(|it| it.state.is_submitted),
            earlier => earlier,
        };
        private.push(dir.to_owned());
        private.extend(shard.iter().flat_map(|_| folder.relatives()));
        let prepare =
            |bots: &[_]| Roster::prepare(bots, &games, plan.sandbox, &private, &folder.builds());
        let reserves = seeding.map(|seeding| seeding.reserves).unwrap_or_default();
        let mut roster = seeding::prepare_with_reserves(bots, reserves, &prepare)?;
        // The builds may have taken minutes.
        folder.check_still_locked()?;
        set_aside.extend(roster.set_aside);
        for entry in &set_aside {
            let authors = class.as_ref().and_then(|class| class.named(&entry.name));
            match authors.filter(|_| plan.aliases) {
                Some(authors) => tracing::warn!("{}: {entry}", authors.who()),
                None => tracing::warn!("{entry}"),
            }
        }
        check_field(&plan, &roster.entries, &set_aside)?;

        let mut renamings = names::Renamings::new();
        if let Some(earlier) = &mut earlier {
            renamings = names::rename(earlier, &roster.entries)?;
            if plan.format.is_open_ended() {
                roster.entries = names::as_versions(earlier, &roster.entries);
                roster
                    .players
                    .iter_mut()
                    .zip(&roster.entries)
                    .for_each(|(it, entry)| it.name.clone_from(&entry.name));
            }
        }
        names::note_order_of_joining(earlier.as_ref(), &mut roster.entries);
        let earlier_seed = earlier.as_ref().map(|earlier| earlier.settings.seed);
        let seed = seed.or(earlier_seed).map_or_else(random_seed, Ok)?;
        let settings = Settings { name, seed, plan, bots: roster.entries, shard };
        let redo = &redo.bots(earlier.as_ref(), &settings);
        let is_submitted = earlier.as_ref().is_some_and(|earlier| earlier.state.is_submitted);
        let mut manifest =
            Manifest::new(settings, State { set_aside, class, is_submitted, ..State::default() });
        let stale = resume::reconcile(earlier.as_ref(), &mut manifest, redo, dir)?;
        if has_matches(dir) {
            names::rename_in_log(&folder.log(), &renamings)?;
        }
        folder.move_matches_aside(&stale)?;
        let logged = folder.logged()?;
        if let Some(earlier) = &earlier {
            resume::check_rounds(earlier, &manifest, logged.last_round(), dir)?;
        }
        manifest.write(dir)?;
        let schedule = Schedule::new(&manifest.settings);
        for (entry, book) in books.iter_mut().enumerate() {
            book.iter_mut().for_each(|book| book.shuffle(schedule.game_seed(entry)));
        }
        let Roster { players, watches, source_watches, build_locks, .. } = roster;
        let inputs = (inputs, source_watches);
        Ok(Self {
            manifest,
            folder,
            games,
            books,
            players,
            watches,
            inputs,
            logged,
            time_limit,
            _build_locks: build_locks,
        })
    }

    /// Says whether this is a ladder whose file or bots have changed since it was opened.
    pub fn is_outdated(&self) -> bool {
        let (files, sources) = &self.inputs;
        self.manifest.settings.plan.format.is_open_ended()
            && (files.has_changed() || sources.iter().any(|watch| watch.check().is_err()))
    }

    pub fn dir(&self) -> &Path {
        self.folder.path()
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// Returns the rules that replay this league's matches.
    pub fn known_rules(&self) -> KnownRules {
        KnownRules::new(self.games.iter().map(|game| game.setup.rules.clone()))
    }

    /// Returns the matches that earlier runs finished.
    pub fn logged(&self) -> &LoggedMatches {
        &self.logged
    }

    /// Lets each of these entries play this many graded deals more than the others.
    pub fn add_graded_deals(&mut self, entries: &[String], deals: u64) -> Result<()> {
        for bot in self.manifest.settings.bots.iter_mut().filter(|it| entries.contains(&it.name)) {
            bot.extra_deals = bot.extra_deals.max(deals);
        }
        self.manifest.write(self.folder.path())
    }

    pub fn play(&mut self, options: &RunOptions) -> Result<Ending> {
        let mut pool = WorkerPool::new(self, options)?;
        let events = Schedule::new(&self.manifest.settings).play(&mut pool);
        let (ending, dealt) = pool.close()?;
        let placings = events?.into_iter().map(|event| event.placings);
        self.manifest.outcome.placings = placings.take_while(|it| !it.is_empty()).collect();
        let is_cut = matches!(ending, Ending::OutOfTime | Ending::Precise);
        self.conclude(ending, is_cut.then_some(dealt))
    }

    /// Plays until `sprt` has a verdict, and shows it to `watch` after each deal.
    pub fn test(
        &mut self,
        options: &RunOptions,
        sprt: &mut Sprt,
        watch: &(dyn Fn(&Sprt) + Sync),
    ) -> Result<Ending> {
        let mut pool = WorkerPool::new(self, options)?;
        let tested =
            play_until_verdict(&Schedule::new(&self.manifest.settings), &mut pool, sprt, watch);
        let (ending, _) = pool.close()?;
        tested?;
        self.conclude(ending, Some(sprt.deals()))
    }

    /// Plays the deals of a tuning, and shows `spsa` to `watch` after each.
    pub fn tune(
        &mut self,
        options: &RunOptions,
        spsa: &Mutex<Spsa>,
        watch: &(dyn Fn(&Spsa) + Sync),
    ) -> Result<Ending> {
        let mut pool = WorkerPool::new(self, options)?;
        let tuned = play_and_tune(&Schedule::new(&self.manifest.settings), &mut pool, spsa, watch);
        let (ending, _) = pool.close()?;
        tuned?;
        self.conclude(ending, (ending == Ending::OutOfTime).then(|| lock(spsa).deals()))
    }

    fn conclude(&mut self, ending: Ending, cut_after_deals: Option<u64>) -> Result<Ending> {
        // The rating tables come next, and they need the memory.
        self.logged = LoggedMatches::default();
        self.manifest.outcome.cut_after_deals = cut_after_deals;
        if matches!(ending, Ending::Complete | Ending::Precise) {
            self.manifest.state.redoing.clear();
        }
        self.manifest.write(self.folder.path())?;
        Ok(ending)
    }
}

/// Refuses a plan that the `bots` which are ready cannot play.
fn check_field(plan: &Plan, bots: &[BotEntry], set_aside: &[SetAside]) -> Result<()> {
    let seats = plan.games.iter().map(|entry| entry.players).max().unwrap_or(0);
    let names = Vec::from_iter(bots.iter().map(|bot| bot.name.as_str()));
    let (can_fill, checked) = (bots.len() >= seats, plan.format.check(plan, &names));
    let has_no_entry = !set_aside.is_empty() && !bots.iter().any(|bot| bot.submitted);
    ensure!(
        !has_no_entry || (can_fill && checked.is_ok()),
        "every entry is set aside, for the reasons above, so there is nothing to play"
    );
    let ready = count(bots.len(), "bot", "bots");
    ensure!(can_fill, "only {ready} can play, and a table has {seats} seats");
    let yardsticks =
        plan.grading.iter().flat_map(|it| plan.games.iter().flat_map(|game| it.yardsticks(game)));
    for name in yardsticks {
        ensure!(names.contains(&name), "a grade needs `{name}`, which is not among the entrants");
    }
    checked
}
