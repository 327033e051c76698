//! `palestra sprt` tests whether a new bot is stronger than an old one.

mod forfeits;
mod summary;

use std::{
    io::Write,
    iter,
    path::PathBuf,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use anyhow::{Context, Result, ensure};

use super::{
    Exit,
    game_args::GameArgs,
    league::{WorkerArgs, advise, conclude, note_resume},
    match_args::{MatchArgs, check_builtins},
    output,
    progress::Progress,
};
use crate::{
    input,
    league::{Ending, League, Manifest, ResultsFolder},
    rating::sprt::{Hypotheses, Sprt, Verdict},
    record::{LOG_FILE, LogWriter, Record, Sharing, is_same_file},
    roster::{Bot, Roster},
    text::count,
    threads::lock,
    tournament::{FormatKind, GameEntry, Plan, Time, Tournament, sprt::matches_per_deal},
};
use forfeits::Forfeits;
use summary::{Summary, status};

const EXAMPLES: &str = "\
Exits with 0 when NEW is stronger, 1 when it is not, 2 when the test is void or cannot run,
and 3 when it is undecided. The same command resumes it.

Examples:
  palestra sprt bloc ./new ./old --move-time 50ms --opening-plies 4
  palestra sprt cartagena ./new ./old --players 4 --opponent builtin:greedy --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// The bot to test
    new: String,
    /// The bot to beat
    old: String,
    /// Seats at the table [default: the fewest that the game allows]
    #[arg(long, value_name = "N")]
    players: Option<usize>,
    /// A bot for the other seats, with three or more; repeated to fill them [default: OLD]
    #[arg(long = "opponent", value_name = "BOT")]
    opponents: Vec<String>,
    /// The gain, in normalized Elo, that is to be rejected
    #[arg(long, value_name = "X", default_value_t = 0.0, allow_negative_numbers = true)]
    elo0: f64,
    /// The gain that is to be accepted
    #[arg(long, value_name = "Y", default_value_t = 5.0, allow_negative_numbers = true)]
    elo1: f64,
    /// The chance of accepting a gain of only X
    #[arg(long, default_value_t = 0.05)]
    alpha: f64,
    /// The chance of rejecting a gain of Y
    #[arg(long, default_value_t = 0.05)]
    beta: f64,
    /// Stop undecided after this many matches
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    max_matches: u64,
    /// Void the test once more than this many matches are forfeited [default: no limit]
    #[arg(long, value_name = "N")]
    max_forfeits: Option<u64>,
    /// The files and folders that are the bots' code, besides their scripts and what those import
    #[arg(long, value_name = "PATH", num_args = 1..)]
    files: Vec<PathBuf>,
    /// Move this test's earlier matches aside, and start again
    #[arg(long)]
    fresh: bool,
    /// Start no new deal after this
    #[arg(long, value_name = "TIME")]
    time_limit: Option<Time>,
    /// The results folder [default: one in results/, named for these bots and settings]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also append each match that this run plays to this log
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Start a fresh process for every match
    #[arg(long)]
    restart: bool,
    #[command(flatten)]
    workers: WorkerArgs,
    #[command(flatten)]
    settings: MatchArgs,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let hypotheses = Hypotheses::new(self.elo0, self.elo1, self.alpha, self.beta)?;
        let tournament = self.tournament()?;
        check_builtins(&tournament.bots, &tournament.games)?;
        advise(&tournament);
        let jobs = self.workers.jobs(&tournament.bots)?;
        let dir = self.out.clone().map_or_else(|| default_folder(&tournament), Ok)?;
        let GameEntry { opening_plies, players, .. } = tournament.plan.games[0];
        let mut copy =
            self.log.as_deref().map(|log| LogWriter::open(log, Sharing::Shared)).transpose()?;
        let is_own = |log: &PathBuf| is_same_file(log, &dir.join(LOG_FILE));
        copy.take_if(|_| self.log.as_ref().is_some_and(is_own));
        if self.fresh {
            tournament.check(None)?;
            ResultsFolder::lock(&dir, Duration::ZERO)?.start_afresh(FormatKind::Sprt)?;
        }
        let mut league = League::open(tournament, &dir, None, &[])?;
        note_resume(&league);
        let forfeits = Mutex::new(Forfeits::read(&dir, self.max_forfeits, opening_plies)?);

        let mut sprt = Sprt::new(hypotheses).with_players(players);
        let progress = Progress::status();
        let watch = |sprt: &Sprt| progress.show(|| status(sprt, matches_per_deal(players)));
        let has_played = AtomicBool::new(false);
        let log = |record: &Record| {
            has_played.store(true, Relaxed);
            copy.as_ref().map_or(Ok(()), |copy| copy.append(record))?;
            lock(&forfeits).add(&record.bots, &record.forfeits)
        };
        let ending =
            self.workers.run(jobs, &log, &mut |options| league.test(options, &mut sprt, &watch))?;
        drop(progress);
        copy.as_ref().map_or(Ok(()), LogWriter::sync)?;
        if ending != Ending::Interrupted {
            lock(&forfeits).check_at_the_end()?;
        }

        let summary = Summary::new(&sprt, hypotheses, matches_per_deal(players), &league, &dir)?;
        let out = &mut output::stdout();
        if self.json {
            writeln!(out, "{}", serde_json::to_string(&summary)?)?;
        } else {
            summary.write(&sprt, out)?;
            tracing::info!("the matches are in {}", dir.display());
        }
        summary.warn();
        if sprt.verdict().is_some() && !has_played.load(Relaxed) {
            tracing::warn!(
                "no new match was played: this verdict comes from the matches in {}; pass --fresh to play the test again",
                dir.display()
            );
        }
        match sprt.verdict() {
            Some(Verdict::Accept) => Ok(Exit::Done),
            Some(Verdict::Reject) => Ok(Exit::Fault),
            None => conclude(ending)
                .map(|exit| if ending == Ending::Interrupted { exit } else { Exit::Undecided }),
        }
    }

    fn tournament(&self) -> Result<Tournament> {
        let game = self.game.load(self.players, self.settings.max_plies)?;
        let players = game.setup.players();
        let others = if players == 2 { 0 } else { players - 1 };
        let room = count(others, "--opponent", "--opponent bots");
        ensure!(
            self.opponents.len() <= others,
            "with --players {players}, there is room for {room}"
        );
        let deal = matches_per_deal(players);
        ensure!(self.max_matches >= deal, "--max-matches must allow one deal of {deal} matches");

        let opponents = self.opponents.iter().cycle().chain(iter::repeat(&self.old));
        let bots = [&self.new, &self.old].into_iter().chain(opponents.take(others));
        let mut bots = Bot::from_arguments(bots, self.settings.limits())?;
        self.files.iter().try_for_each(|path| input::find(path).map(drop)).context("--files")?;
        bots.iter_mut()
            .filter(|_| !self.files.is_empty())
            .for_each(|bot| bot.list_files(&self.files));
        let opening_plies = self.settings.opening_plies(&game.setup)?;
        let rounds = self.max_matches / deal;
        let entry = GameEntry::new(&game.setup, opening_plies, rounds, self.settings.clock()?);
        let (restart, sandbox, games) = (self.restart, self.settings.sandbox, vec![entry]);
        Ok(Tournament {
            name: "sprt".into(),
            seed: self.settings.seed,
            plan: Plan { format: FormatKind::Sprt, restart, sandbox, games, ..Plan::default() },
            games: vec![game],
            bots,
            set_aside: Vec::new(),
            time_limit: self.time_limit.map(|time| time.0),
            private: self.log.iter().cloned().chain(["results".into()]).collect(),
        })
    }
}

/// Returns the folder of this test. Its name depends on the files that the bots import. Tests that
/// differ only in another source file get the same name, with a number added.
fn default_folder(tournament: &Tournament) -> Result<PathBuf> {
    let code = Roster::read_code(&tournament.bots, &tournament.private)?;
    let is_unsafe = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let game = tournament.plan.games[0].game.replace(is_unsafe, "-");
    let name = format!("results/sprt-{game}-{}", tournament.label(&code)?);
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
