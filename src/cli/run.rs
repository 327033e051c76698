//! `palestra run` plays or resumes a tournament.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};

use super::{
    Exit, class_list, ladder,
    league::{ResultArgs, WorkerArgs, advise, play, read_standings},
    match_args::check_builtins,
    output,
    progress::rough_time,
    slurm::{self, SlurmArgs},
};
use crate::{
    class::{EntrySearch, close_calls},
    cluster::slurm::jobs_within_memory,
    league::{League, Redo, has_matches, seed_entrants},
    seed::Seed,
    text::{count, full_name, printable},
    tournament::{
        MAX_GRADED_DEALS, Shard, Source, Tournament, TournamentFile, time_at_full_clocks,
    },
};

const EXAMPLES: &str = "\
Examples:
  palestra run tournaments/demo.toml
  palestra run league.toml --dry-run
  palestra run league.toml --live         # watch the report while it plays
  palestra run final.toml                 # a knockout also gets report/show.html, for a room
  palestra run league.toml --redo ana     # after ana's bot has changed
  palestra run class.toml --redo-changed  # after a new download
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
    /// Print a class's entries, the number of matches and how long they could take, and play none
    #[arg(long)]
    dry_run: bool,
    /// Play this bot's matches again; its old lines go to a file beside the log
    #[arg(long, value_name = "NAME")]
    redo: Vec<String>,
    /// Do that for every bot that has changed, and take out the entries that are gone
    #[arg(long, conflicts_with = "slurm")]
    redo_changed: bool,
    /// Play N more graded deals for each entry whose score is within chance of a goal
    #[arg(long, value_name = "N", conflicts_with_all = ["slurm", "shard", "dry_run"])]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MAX_GRADED_DEALS))]
    more_deals: Option<u64>,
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
            class_list::write(&tournament, &mut output::stdout())?;
            self.forecast(&tournament, jobs)?;
            return Ok(Exit::Done);
        }

        let (dir, redo) = (self.folder(&tournament.name), self.bots_to_redo(&tournament)?);
        if let Some(request) = self.slurm.request(&self.file, &dir, &self.workers, &redo) {
            return slurm::submit(tournament, &request, self.results.format);
        }
        let is_open_ended = tournament.plan.format.is_open_ended();
        let redo = Redo { names: &redo, changed: self.redo_changed };
        let (mut league, jobs) = self.open(tournament, &dir, redo)?;
        self.more_deals.map_or(Ok(()), |deals| add_deals_for_close_calls(&mut league, deals))?;
        if !is_open_ended {
            return play(league, jobs, &self.workers, self.results);
        }
        let open_again = |played| {
            let mut tournament = self.read()?;
            tournament.time_limit = tournament.time_limit.map(|limit| limit.saturating_sub(played));
            self.open(tournament, &dir, Redo::default())
        };
        ladder::play((league, jobs), &open_again, &self.workers, self.results)
    }

    fn read(&self) -> Result<Tournament> {
        let file = TournamentFile::new(Source::read(&self.file)?)?;
        let search = EntrySearch {
            shared_results: &self.shared_results(),
            results: &self.folder(&file.name()),
            seed: self.seed.or(file.seed()),
            is_dry_run: self.dry_run,
        };
        let mut tournament = file.tournament(self.out.as_deref(), &|keys| search.find(keys))?;
        tournament.seed = search.seed;
        tournament.plan.sandbox |= self.sandbox;
        check_builtins(&tournament.bots, &tournament.games)?;
        seed_entrants(&mut tournament)?;
        Ok(tournament)
    }

    /// Returns the league with the number of jobs that suits it.
    fn open(&self, tournament: Tournament, dir: &Path, redo: Redo) -> Result<(League, usize)> {
        let mut jobs = self.workers.jobs(&tournament.bots)?;
        if self.workers.jobs.is_none() {
            jobs = jobs_within_memory(&tournament, jobs);
        }
        Ok((League::open(tournament, dir, self.shard, redo)?, jobs))
    }

    /// `--redo` may name an entry by its student.
    fn bots_to_redo(&self, tournament: &Tournament) -> Result<Vec<String>> {
        let Some(class) = &tournament.class else { return Ok(self.redo.clone()) };
        self.redo
            .iter()
            .map(|name| Ok(class.entry_name(name, &tournament.names())?.into()))
            .collect()
    }

    /// Returns the results folder of the tournament with this name.
    fn folder(&self, name: &str) -> PathBuf {
        let shard = self.shard.map(|Shard { number, count }| format!("-shard-{number}-of-{count}"));
        let usual = || self.shared_results().join(name.to_owned() + &shard.unwrap_or_default());
        self.out.clone().unwrap_or_else(usual)
    }

    fn shared_results(&self) -> PathBuf {
        self.file.parent().unwrap_or(Path::new("")).join("results")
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
        if tournament.seeding.is_some() {
            for (seed, name) in (1..).zip(&bots) {
                writeln!(out, "seed {seed}: {}", printable(&full_name(name)))?;
            }
        }
        let (mut total, mut seconds, mut games) = (0, 0.0, String::new());
        for (index, entry) in plan.games.iter().enumerate() {
            let matches = plan.format.match_count(plan, &bots, index, self.shard)
                + tournament.graded_match_count(entry, self.shard);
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
        Ok(())
    }
}

fn add_deals_for_close_calls(league: &mut League, deals: u64) -> Result<()> {
    ensure!(league.manifest().settings.plan.grading.is_some(), "--more-deals needs [[grades]]");
    ensure!(has_matches(league.dir()), "--more-deals needs results; run without it first");
    let standings = read_standings(&[league.dir().to_owned()], &[])?;
    let entries = close_calls(league.manifest(), &standings, league.dir())?;
    let close = count(entries.len(), "entry is", "entries are");
    tracing::info!(
        "{close} within chance of a goal, and each gets {deals} more deals than the others"
    );
    league.add_graded_deals(&entries, deals)
}
