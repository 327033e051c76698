//! What is to be played: the tournament file and its checks, the formats and the schedule.

mod file;
mod formats;
mod schedule;
mod settings;
mod shard;

use std::{path::PathBuf, time::Duration};

use anyhow::{Result, ensure};

pub(crate) use self::{
    file::{Size, Source, Time, TournamentFile, Words},
    formats::{FormatKind, Placing, sprt},
    schedule::{Deal, DealPlayer, Deals, MatchId, OnDealEnd, Schedule},
    settings::{GameEntry, Plan, Settings},
    shard::Shard,
};
use crate::{
    record::Clock,
    referee::{NoResult, draw_opening},
    roster::{Bot, LoadedGame, Roster, SetAside, Sources},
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
    pub bots: Vec<Bot>,
    pub set_aside: Vec<SetAside>,
    pub time_limit: Option<Duration>,
    /// No sandboxed bot may read these paths, nor the results.
    pub private: Vec<PathBuf>,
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
        Roster::check(&self.bots, self.plan.sandbox)
    }

    /// Returns a short hash of the settings and of the bots' `code`, which is their fingerprints and
    /// sources. The number of rounds does not change it.
    pub fn label(&self, code: &[(String, Sources)]) -> Result<String> {
        let games = self.plan.games.iter().map(|entry| GameEntry { rounds: 0, ..entry.clone() });
        let plan = Plan { games: games.collect(), ..self.plan.clone() };
        let bots =
            self.bots.iter().zip(code.iter().map(|(own, sources)| own.clone() + &sources.hash));
        let bots = Vec::from_iter(bots.map(|(bot, label)| (&bot.name, bot.limits, label)));
        let key = serde_json::to_vec(&(plan, self.seed, bots))?;
        Ok(Seed::from(0).derive("tournament", &[&key]).label()[..8].into())
    }
}

/// Refuses an opening so long that few deals survive it.
pub(crate) fn check_opening(setup: &Setup, plies: usize) -> Result<(), NoResult> {
    (0..3).try_for_each(|seed| draw_opening(setup, Seed::from(seed), plies, 300).map(drop))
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
