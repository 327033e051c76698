//! `palestra run` plays or resumes a tournament.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::{
    Exit, ladder,
    league::{ResultArgs, WorkerArgs, advise, play},
    match_args::check_builtins,
    output,
    progress::rough_time,
    slurm::{self, SlurmArgs},
};
use crate::{
    class::find_entries,
    cluster::slurm::jobs_within_memory,
    league::{League, seed_entrants},
    seed::Seed,
    text::count,
    tournament::{Shard, Source, Tournament, TournamentFile, time_at_full_clocks},
};

const EXAMPLES: &str = "\
Examples:
  palestra run tournaments/demo.toml
  palestra run league.toml --dry-run
  palestra run league.toml --live         # watch the report while it plays
  palestra run league.toml --redo ana     # after ana's bot has changed
  palestra run league.toml --slurm 16 -- --time=2:00:00";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A tournament file
    file: PathBuf,
    /// The results folder [default: results/ and the file's stem, beside the file]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    workers: WorkerArgs,
    /// Print the number of matches and how long they could take, and play none
    #[arg(long)]
    dry_run: bool,
    /// Play this bot's matches again; its old lines go to a file beside the log
    #[arg(long, value_name = "NAME")]
    redo: Vec<String>,
    /// Play only part K of N parts of the league; `merge` joins the parts
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Use this seed in place of the file's
    #[arg(long)]
    seed: Option<Seed>,
    /// Run the bots in the sandbox, whatever the file says (Linux only)
    #[arg(long)]
    sandbox: bool,
    #[command(flatten)]
    results: ResultArgs,
    #[command(flatten)]
    slurm: SlurmArgs,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let tournament = self.read()?;
        advise(&tournament);
        if self.dry_run {
            tournament.check(self.shard)?;
            let in_tasks = |tasks: u32| tasks as usize * self.workers.jobs.map_or(1, usize::from);
            let jobs = match self.slurm.parallel_shards() {
                Some(tasks) => in_tasks(tasks),
                None => self.workers.jobs(&tournament.bots)?,
            };
            self.forecast(&tournament, jobs)?;
            return Ok(Exit::Done);
        }

        let dir = self.out.clone().unwrap_or_else(|| self.default_folder(&tournament.name));
        if let Some(request) = self.slurm.request(&self.file, &dir, &self.workers, &self.redo) {
            return slurm::submit(tournament, &request, self.results.format);
        }
        let is_open_ended = tournament.plan.format.is_open_ended();
        let (league, jobs) = self.open(tournament, &dir, &self.redo)?;
        if !is_open_ended {
            return play(league, jobs, &self.workers, self.results);
        }
        let open_again = |played| {
            let mut tournament = self.read()?;
            tournament.time_limit = tournament.time_limit.map(|limit| limit.saturating_sub(played));
            self.open(tournament, &dir, &[])
        };
        ladder::play((league, jobs), &open_again, &self.workers, self.results)
    }

    fn read(&self) -> Result<Tournament> {
        let file = TournamentFile::new(Source::read(&self.file)?)?;
        let mut tournament = file.tournament(self.out.as_deref(), find_entries)?;
        tournament.seed = self.seed.or(tournament.seed);
        tournament.plan.sandbox |= self.sandbox;
        seed_entrants(&mut tournament)?;
        check_builtins(&tournament.bots, &tournament.games)?;
        Ok(tournament)
    }

    /// Returns the league with the number of jobs that suits it.
    fn open(&self, tournament: Tournament, dir: &Path, redo: &[String]) -> Result<(League, usize)> {
        let mut jobs = self.workers.jobs(&tournament.bots)?;
        if self.workers.jobs.is_none() {
            jobs = jobs_within_memory(&tournament, jobs);
        }
        Ok((League::open(tournament, dir, self.shard, redo)?, jobs))
    }

    fn default_folder(&self, name: &str) -> PathBuf {
        let shard = self.shard.map(|Shard { number, count }| format!("-shard-{number}-of-{count}"));
        let beside = self.file.parent().unwrap_or(Path::new(""));
        beside.join("results").join(name.to_owned() + &shard.unwrap_or_default())
    }

    fn forecast(&self, tournament: &Tournament, jobs: usize) -> Result<()> {
        let (plan, bots) = (&tournament.plan, tournament.names());
        let out = &mut output::stdout();
        if plan.format.is_open_ended() {
            let bots = count(bots.len(), "bot", "bots");
            return Ok(writeln!(
                out,
                "A ladder of {bots}, which plays until `until_error`, `time_limit` or Ctrl-C."
            )?);
        }
        let (mut total, mut seconds, mut games) = (0, 0.0, String::new());
        for (index, entry) in plan.games.iter().enumerate() {
            let matches = plan.format.match_count(plan, &bots, index, self.shard);
            total += matches;
            seconds += time_at_full_clocks(entry, &tournament.games[index].setup)?.as_secs_f64()
                * matches as f64;
            games +=
                &format!("  {} for {}, {}: {matches}\n", entry.game, entry.players, entry.clock);
        }
        let at_most = if plan.until_error.is_some() { " at most" } else { "" };
        let tie_breaks = if plan.format.has_tie_breaks() { ", and any tie-breaks" } else { "" };
        let (total, bots) = (count(total, "match", "matches"), count(bots.len(), "bot", "bots"));
        let (time, jobs) = (rough_time(seconds / jobs as f64), count(jobs, "job", "jobs"));
        writeln!(out, "{total}{at_most}{tie_breaks}, among {bots}")?;
        writeln!(out, "{games}About {time} at full clocks, with {jobs}.")?;
        for entry in &tournament.set_aside {
            tracing::warn!("{entry}");
        }
        Ok(())
    }
}
