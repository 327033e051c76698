//! What `sprt` and `tune` share: a league of one game that has no file, in a folder that is named
//! after its settings.

mod forfeits;

use std::{
    path::{Path, PathBuf},
    sync::Mutex,
    time::Duration,
};

use anyhow::{Context, Result};

pub(super) use self::forfeits::Forfeits;
use super::{
    league::{WorkerArgs, advise, note_resume},
    match_args::{MatchArgs, check_builtins},
};
use crate::{
    input,
    league::{Ending, League, Manifest, Observer, Redo, ResultsFolder, RunOptions},
    record::Record,
    roster::{Bot, LoadedGame, Roster, SnapshotStore},
    threads::lock,
    tournament::{Book, FormatKind, GameEntry, Plan, Time, Tournament},
};

#[derive(clap::Args)]
pub(super) struct ExperimentArgs {
    /// Seats at the table [default: the fewest that the game allows]
    #[arg(long, value_name = "N")]
    pub players: Option<usize>,
    /// A book, with an opening on each line
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
    /// Stop with an error once more than this many matches are forfeited [default: no limit]
    #[arg(long, value_name = "N")]
    pub max_forfeits: Option<u64>,
    /// The files and folders that are the bots' code, besides their scripts and what those import
    #[arg(long, value_name = "PATH", num_args = 1..)]
    files: Vec<PathBuf>,
    /// Move the earlier matches of this same command aside, and start again
    #[arg(long)]
    fresh: bool,
    /// Start no new deal after this
    #[arg(long, value_name = "TIME")]
    time_limit: Option<Time>,
    /// The results folder [default: one in results/, named for these bots and settings]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    /// Start a fresh process for every match
    #[arg(long)]
    restart: bool,
    #[command(flatten)]
    pub workers: WorkerArgs,
    #[command(flatten)]
    pub settings: MatchArgs,
}

/// An experiment in its results folder.
pub(super) struct Experiment {
    pub league: League,
    pub forfeits: Mutex<Forfeits>,
    jobs: usize,
}

impl ExperimentArgs {
    /// Returns a tournament of `rounds` deals.
    pub fn tournament(
        &self,
        format: FormatKind,
        game: LoadedGame,
        mut bots: Vec<Bot>,
        rounds: u64,
    ) -> Result<Tournament> {
        self.files.iter().try_for_each(|path| input::find(path).map(drop)).context("--files")?;
        for bot in bots.iter_mut().filter(|bot| !self.files.is_empty() && bot.snapshot.is_none()) {
            bot.list_files(&self.files);
        }
        let (setup, opening_plies) = (&game.setup, self.settings.opening_plies(&game.setup)?);
        let book = self
            .openings
            .as_ref()
            .map(|path| Book::read(path, setup, opening_plies))
            .transpose()?;
        let games = vec![GameEntry::new(
            setup,
            book.as_ref(),
            opening_plies,
            rounds,
            self.settings.clock()?,
        )];
        let (restart, sandbox) = (self.restart, self.settings.sandbox);
        let private = ["results".into(), SnapshotStore::in_folder(".".as_ref()).0];
        Ok(Tournament {
            name: format.to_string(),
            seed: self.settings.seed,
            seeding: None,
            plan: Plan { format, restart, sandbox, games, ..Plan::default() },
            games: vec![game],
            books: vec![book],
            bots,
            set_aside: Vec::new(),
            class: None,
            unpacked: None,
            time_limit: self.time_limit.map(|time| time.0),
            private: self.openings.iter().cloned().chain(private).collect(),
            inputs: Default::default(),
        })
    }

    /// Checks the tournament, and returns its results folder.
    pub fn folder(&self, tournament: &Tournament) -> Result<PathBuf> {
        check_builtins(&tournament.bots, &tournament.games)?;
        advise(tournament);
        self.workers.jobs(&tournament.bots)?;
        self.out.clone().map_or_else(|| default_folder(tournament), Ok)
    }

    pub fn open(&self, tournament: Tournament, dir: &Path) -> Result<Experiment> {
        let jobs = self.workers.jobs(&tournament.bots)?;
        if self.fresh {
            tournament.check(None)?;
            ResultsFolder::lock(dir, Duration::ZERO)?.start_afresh(tournament.plan.format)?;
        }
        let league = League::open(tournament, dir, None, Redo::default())?;
        note_resume(&league);
        Ok(Experiment {
            league,
            forfeits: Mutex::new(Forfeits::read(dir, self.max_forfeits)?),
            jobs,
        })
    }
}

impl Experiment {
    /// Runs `play`, and fails if forfeits make the outcome void.
    pub fn run(
        &mut self,
        workers: &WorkerArgs,
        observer: Observer,
        play: &mut dyn FnMut(&mut League, &RunOptions) -> Result<Ending>,
    ) -> Result<Ending> {
        let observer = |record: &Record| {
            observer(record)?;
            lock(&self.forfeits).add(&record.bots, &record.forfeits, record.opening_plies)
        };
        let ending =
            workers.run(self.jobs, &observer, &mut |options| play(&mut self.league, options))?;
        if ending != Ending::Interrupted {
            lock(&self.forfeits).check_at_the_end()?;
        }
        Ok(ending)
    }
}

/// Returns the folder of this experiment. Its name depends on the files that the bots import. Those that
/// differ only in another source file get the same name, with a number added.
fn default_folder(tournament: &Tournament) -> Result<PathBuf> {
    let code = Roster::read_code(&tournament.bots, &tournament.private)?;
    let is_unsafe = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let game = tournament.plan.games[0].game.replace(is_unsafe, "-");
    let name = format!("results/{}-{game}-{}", tournament.name, tournament.label(&code)?);
    let (mut dir, mut change) = (PathBuf::from(&name), None);
    for number in 2.. {
        let Some(earlier) = Manifest::read(&dir)? else { break };
        let mut pairs = earlier.settings.bots.iter().zip(&code);
        change = pairs.find_map(|(old, (_, new))| old.sources.as_ref()?.changed_files(new, true));
        if change.is_none() {
            break;
        }
        dir = format!("{name}-{number}").into();
    }
    if let Some(files) = change {
        tracing::warn!(
            "a new test starts, because a source file beside a bot has changed: {files}"
        );
    }
    Ok(dir)
}
