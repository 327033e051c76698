//! What is to be played: the tournament file and its checks, the formats and the schedule.

mod book;
mod class;
mod file;
mod formats;
mod grading;
mod schedule;
mod settings;
mod shard;

use std::{path::PathBuf, time::Duration};

use anyhow::{Result, ensure};

pub(crate) use self::{
    book::{Book, parse_line as parse_opening},
    class::{Authors, ChosenFile, Class, ClassKeys, CourseSystem, Entries, FindEntries, Student},
    file::{ContestTerms, MAX_BOTS, Size, Source, Time, TournamentFile, Words, edit},
    formats::{Event, FormatKind, Meeting, Round, Side, sprt, tune},
    grading::{Goal, GradeRule, GradedTable, Grading, MAX_GRADED_DEALS},
    schedule::{Deal, DealPlayer, Deals, MatchId, OnDealEnd, Schedule},
    settings::{GameEntry, Plan, Settings},
    shard::Shard,
};
use crate::{
    record::Clock,
    referee::{NoResult, Opening},
    roster::{Bot, FolderWatch, LoadedGame, Roster, SetAside, Sources},
    rules::Setup,
    seed::Seed,
};

/// What is to be played, as a file or a command line gave it.
pub(crate) struct Tournament {
    pub name: String,
    /// Without a seed, the league takes the one in its results folder, or else a random one.
    pub seed: Option<Seed>,
    pub plan: Plan,
    /// There is one for each of the plan's games.
    pub games: Vec<LoadedGame>,
    /// Each of those games may have a book.
    pub books: Vec<Option<Book>>,
    pub bots: Vec<Bot>,
    pub set_aside: Vec<SetAside>,
    pub class: Option<Class>,
    /// The class's entries may lie in this folder until they are built.
    pub unpacked: Option<tempfile::TempDir>,
    /// A knockout may take its entrants from a league. `league::seed_entrants` does that.
    pub seeding: Option<Seeding>,
    pub time_limit: Option<Duration>,
    /// No sandboxed bot may read these paths, nor the results.
    pub private: Vec<PathBuf>,
    /// A ladder watches its file and its submissions, as they were when they were read.
    pub inputs: FolderWatch,
}

/// Where a knockout takes its entrants and their order from.
pub(crate) struct Seeding {
    /// This is a results folder or a log.
    pub results: PathBuf,
    /// Only this many of the best bots enter.
    pub top: Option<usize>,
    /// These bots did not qualify. They move up, in this order, for entrants that cannot be built.
    pub reserves: Vec<Bot>,
}

impl Tournament {
    pub fn names(&self) -> Vec<&str> {
        self.bots.iter().map(|bot| bot.name.as_str()).collect()
    }

    /// Refuses what could not be played, without starting or writing anything.
    pub fn check(&self, shard: Option<Shard>) -> Result<()> {
        if shard.is_some() {
            let Plan { format, until_error, .. } = &self.plan;
            let depends = "depends on earlier results, so it cannot be split into shards";
            ensure!(!format.follows_results(), "a {format} schedule {depends}");
            ensure!(until_error.is_none(), "`until_error` {depends}");
        }
        for (bot, game) in
            self.bots.iter().flat_map(|bot| self.plan.games.iter().map(move |it| (bot, it)))
        {
            let has_time = game.clock.with(bot.odds).has_time_to_move();
            ensure!(
                has_time,
                "with its odds, bot `{}` has no time to move in {}",
                bot.name,
                game.game
            );
        }
        Roster::check(&self.bots, self.plan.sandbox)
    }

    /// Returns a short hash of the settings and of the bots' `code`, which is their fingerprints and
    /// sources. The number of rounds does not change it.
    pub fn label(&self, code: &[(String, Sources)]) -> Result<String> {
        let games = self.plan.games.iter().map(|entry| GameEntry { rounds: 0, ..entry.clone() });
        let plan = Plan { games: games.collect(), ..self.plan.clone() };
        let bots =
            self.bots.iter().zip(code.iter().map(|(own, sources)| own.clone() + &sources.hash));
        // A bot with no odds and no parameters must keep the label that it has always had.
        let terms = |bot: &Bot| match bot.odds.is_none() && bot.params.is_empty() {
            true => String::new(),
            false => serde_json::json!([bot.odds, bot.params]).to_string(),
        };
        let bots =
            Vec::from_iter(bots.map(|(bot, label)| (&bot.name, bot.limits, label + &terms(bot))));
        let key = serde_json::to_vec(&(plan, self.seed, bots))?;
        Ok(Seed::from(0).derive("tournament", &[&key]).label()[..8].into())
    }
}

/// Refuses an opening so long that few deals survive it.
pub(crate) fn check_opening(setup: &Setup, plies: usize) -> Result<(), NoResult> {
    (0..3)
        .try_for_each(|seed| Opening::default().draw(setup, Seed::from(seed), plies, 300).map(drop))
}

/// Estimates how long a match of `entry` takes when every ply uses its whole clock.
pub(crate) fn time_at_full_clocks(entry: &GameEntry, setup: &Setup) -> Result<Duration> {
    const SAMPLES: u32 = 20;
    let mut plies = 0;
    for sample in 0..SAMPLES {
        let seed = Seed::from(u128::from(sample));
        let (mut position, mut rng) = (setup.deal(seed)?, crate::seed::Rng::new(seed));
        while position.to_move().is_some() {
            position.play_random(&mut rng)?;
            plies += 1;
        }
    }
    let plies = (plies / u64::from(SAMPLES)).saturating_sub(entry.opening_plies as u64).max(1);
    let Clock { move_ms, increment_ms, bank_ms, .. } = entry.clock;
    Ok(Duration::from_millis(plies * (move_ms + increment_ms) + entry.players as u64 * bank_ms))
}
