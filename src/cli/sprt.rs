//! `palestra sprt`

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::{
    Exit,
    game_args::GameArgs,
    league::{WorkerArgs, advise, conclude},
    match_args::{MatchArgs, check_builtins},
    progress::Progress,
};
use crate::{
    league::{Bot, Ending, League, Time, Tournament},
    rating::sprt::{Hypotheses, Sprt, Verdict},
    record::{GameEntry, LogWriter, Pairing, Plan},
    standings::{Standings, Table},
    text::{count, printable},
};

const EXAMPLES: &str = "\
Exits with 0 when NEW is stronger, 1 when it is not, and 3 when the test is undecided.
The same command resumes it.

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
    /// Seats at the table
    #[arg(long, value_name = "N", default_value_t = 2)]
    players: usize,
    /// A bot for the other seats, with three or more; several take turns [default: OLD]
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
    /// Start no new deal after this
    #[arg(long, value_name = "TIME")]
    time_limit: Option<Time>,
    /// The results folder [default: one in results/, named for these bots and settings]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also append each match to this log
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// A fresh process for every match
    #[arg(long)]
    restart: bool,
    #[command(flatten)]
    workers: WorkerArgs,
    #[command(flatten)]
    settings: MatchArgs,
}

#[derive(Serialize)]
struct Summary<'a> {
    verdict: &'static str,
    new: &'a str,
    old: &'a str,
    llr: f64,
    bounds: (f64, f64),
    elo0: f64,
    elo1: f64,
    alpha: f64,
    beta: f64,
    matches: u64,
    deals: u64,
    pentanomial: [u64; 5],
    elo: Option<f64>,
    elo_error: Option<f64>,
    nelo: Option<f64>,
    nelo_error: Option<f64>,
    results: String,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let hypotheses = Hypotheses::new(self.elo0, self.elo1, self.alpha, self.beta)?;
        let tournament = self.tournament()?;
        check_builtins(&tournament.bots)?;
        advise(&tournament.plan, tournament.seed)?;
        let jobs = self.workers.jobs(&tournament.bots);
        let dir = match &self.out {
            Some(dir) => dir.clone(),
            None => Path::new("results").join(format!(
                "sprt-{}-{}",
                self.game.game,
                tournament.label()?
            )),
        };
        let copy = self.log.as_deref().map(LogWriter::open).transpose()?;
        let mut league = League::open(tournament, &dir, None, &[])?;
        if league.finished() > 0 {
            tracing::info!(
                "resuming {}, which holds {}",
                dir.display(),
                count(league.finished(), "match", "matches")
            );
        }

        let mut sprt = Sprt::new(hypotheses).with_players(self.players);
        let progress = Progress::status();
        let watch = |sprt: &Sprt| progress.show(|| self.status(sprt));
        let log = |record: &_| copy.as_ref().map_or(Ok(()), |copy| copy.append(record));
        let ending =
            self.workers.run(jobs, &log, |running| league.test(running, &mut sprt, watch))?;
        drop(progress);

        let [new, old] = [0, 1].map(|bot| league.manifest().bots[bot].name.as_str());
        self.print(&sprt, new, old, &dir)?;
        warn_of_repeats(&dir)?;
        match sprt.verdict() {
            Some(Verdict::Accept) => Ok(Exit::Done),
            Some(Verdict::Reject) => Ok(Exit::Fault),
            None => conclude(ending)
                .map(|exit| if ending == Ending::Interrupted { exit } else { Exit::Undecided }),
        }
    }

    /// Head to head a deal is played twice; otherwise NEW and OLD each play it from every seat.
    fn matches_per_deal(&self) -> u64 {
        if self.players == 2 { 2 } else { 2 * self.players as u64 }
    }

    fn tournament(&self) -> Result<Tournament> {
        let setup = self.game.setup(self.players)?;
        let others = if self.players == 2 { 0 } else { self.players - 1 };
        ensure!(
            self.opponents.len() <= others,
            "with --players {}, there is room for {}",
            self.players,
            count(others, "--opponent", "--opponent bots")
        );
        let rounds = self.max_matches / self.matches_per_deal();
        ensure!(
            rounds > 0,
            "--max-matches must allow one deal of {} matches",
            self.matches_per_deal()
        );

        let opponents = if self.opponents.is_empty() {
            std::slice::from_ref(&self.old)
        } else {
            &self.opponents
        };
        let bots = [&self.new, &self.old].into_iter().chain(opponents.iter().cycle().take(others));
        let game = GameEntry {
            game: setup.kind(),
            players: self.players,
            options: setup.options().clone(),
            opening_plies: self.settings.opening_plies(&setup)?,
            rounds,
            clock: self.settings.clock()?,
        };
        let (restart, sandbox) = (self.restart, self.settings.sandbox);
        Ok(Tournament {
            name: "sprt".into(),
            seed: self.settings.seed,
            plan: Plan {
                pairing: Pairing::Sprt,
                restart,
                sandbox,
                games: vec![game],
                ..Plan::default()
            },
            bots: Bot::from_arguments(bots, self.settings.limits())?,
            set_aside: Vec::new(),
            time_limit: self.time_limit.map(|time| time.0),
            private: self.log.iter().cloned().chain(["results".into()]).collect(),
        })
    }

    fn status(&self, sprt: &Sprt) -> String {
        let (lower, upper) = sprt.bounds();
        let matches = count(sprt.deals() * self.matches_per_deal(), "match", "matches");
        let estimate = sprt.estimate().map(|e| {
            format!(
                ", Elo {:+.1} ± {:.1}, nElo {:+.1} ± {:.1}",
                e.elo, e.elo_error, e.nelo, e.nelo_error
            )
        });
        format!(
            "LLR {:.2} ({lower:.2}, {upper:.2}) after {matches}{}",
            sprt.llr(),
            estimate.unwrap_or_default()
        )
    }

    fn print(&self, sprt: &Sprt, new: &str, old: &str, dir: &Path) -> Result<()> {
        let &Self { elo0, elo1, alpha, beta, .. } = self;
        let (verdict, meaning) = match sprt.verdict() {
            Some(Verdict::Accept) => (
                "accepted",
                format!("{new} gains on {old} nearer {elo1} nElo than {elo0}, or more"),
            ),
            Some(Verdict::Reject) => (
                "rejected",
                format!("{new} gains on {old} nearer {elo0} nElo than {elo1}, or less"),
            ),
            None => ("undecided", format!("{new} and {old} need more matches")),
        };
        let out = &mut io::stdout().lock();
        if !self.json {
            writeln!(out, "{verdict}: {}\n{}", printable(&meaning), self.status(sprt))?;
            writeln!(
                out,
                "deals by the score of {}, from 0 to 1: {:?}",
                printable(new),
                sprt.counts()
            )?;
            tracing::info!("the matches are in {}", dir.display());
            return Ok(());
        }
        let estimate = sprt.estimate();
        let summary = Summary {
            verdict,
            new,
            old,
            llr: sprt.llr(),
            bounds: sprt.bounds(),
            elo0,
            elo1,
            alpha,
            beta,
            matches: sprt.deals() * self.matches_per_deal(),
            deals: sprt.deals(),
            pentanomial: sprt.counts(),
            elo: estimate.map(|estimate| estimate.elo),
            elo_error: estimate.map(|estimate| estimate.elo_error),
            nelo: estimate.map(|estimate| estimate.nelo),
            nelo_error: estimate.map(|estimate| estimate.nelo_error),
            results: dir.to_string_lossy().into(),
        };
        Ok(writeln!(out, "{}", serde_json::to_string(&summary)?)?)
    }
}

/// The test takes every deal for new evidence, which the same game over again is not.
fn warn_of_repeats(dir: &Path) -> Result<()> {
    for Table { repeats, matches, .. } in Standings::read(&[dir.to_owned()], None)?.tables {
        if repeats * 10 > matches {
            tracing::warn!(
                "{repeats} of {matches} matches repeat another move for move, so the test is surer \
                 than it should be; vary the games with --opening-plies"
            );
        }
    }
    Ok(())
}
