//! `palestra sprt` tests whether a new bot is stronger than an old one.

mod from_log;
mod sides;
mod summary;

use std::{
    io::Write,
    iter,
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use anyhow::{Result, bail, ensure};

use self::{
    sides::{NewFlags, OldFlags},
    summary::{Summary, status},
};
use super::{Exit, experiment::ExperimentArgs, game_args::GameArgs, league::conclude, output};
use crate::{
    file_system::is_same_file,
    league::Ending,
    rating::sprt::{Hypotheses, Sprt, Verdict},
    record::{LOG_FILE, LogWriter, Record, Sharing},
    roster::{Bot, Command, split_name},
    text::count,
    tournament::{FormatKind, Tournament, sprt::matches_per_deal},
};

const EXAMPLES: &str = "\
Exits with 0 when NEW is stronger, 1 when it is not, 2 when the test is void or cannot run,
and 3 when it is undecided. The same command resumes it.

With a folder, a revision or a build for either side, both play from snapshots of their folders.

Examples:
  palestra sprt bloc ./new ./old --move-time 50ms --opening-plies 4
  palestra sprt bloc ./bot ./bot --build make --old-rev main --openings book.txt
  palestra sprt bloc ./bot ./bot --new-param depth=4 --old-param depth=3 --old-move-time 2s
  palestra sprt cartagena ./new ./old --players 4 --opponent builtin:greedy --json
  palestra sprt --from matches.jsonl new old";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(
    override_usage = "palestra sprt [OPTIONS] <GAME> <NEW> <OLD>\n       palestra sprt [OPTIONS] --from <LOG> [[GAME] NEW OLD]"
)]
pub(super) struct Args {
    /// The game: one that `palestra games` lists, rules:COMMAND or openspiel:NAME
    #[arg(required_unless_present = "from")]
    game: Option<String>,
    /// The bot to test
    #[arg(required_unless_present = "from")]
    new: Option<String>,
    /// The bot to beat
    #[arg(required_unless_present = "from")]
    old: Option<String>,
    /// Play nothing, and test the matches of this log; NEW and OLD are then names in it
    #[arg(long, value_name = "LOG")]
    #[arg(conflicts_with_all = ["options", "opponents", "build", "log", "out", "fresh", "openings", "NewFlags", "OldFlags"])]
    from: Option<PathBuf>,
    /// Set one of the game's options; a VALUE of @FILE is read from that JSON file
    #[arg(long = "set", value_name = "KEY=VALUE")]
    options: Vec<String>,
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
    /// The command that builds each side
    #[arg(long, value_name = "CMD")]
    build: Option<Command>,
    /// Also append each match that this run plays to this log
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    #[command(flatten)]
    experiment: ExperimentArgs,
    #[command(flatten)]
    new_flags: NewFlags,
    #[command(flatten)]
    old_flags: OldFlags,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let hypotheses = Hypotheses::new(self.elo0, self.elo1, self.alpha, self.beta)?;
        let words =
            Vec::from_iter([&self.game, &self.new, &self.old].into_iter().flatten().cloned());
        let names = words.last_chunk().cloned();
        let game = words.first().filter(|_| words.len() != 2).map(String::as_str);
        match (&self.from, game, names) {
            (Some(log), game, names) => {
                let test = from_log::read(log, game, names, self.experiment.max_forfeits)?;
                self.test_log(test, log, hypotheses)
            }
            (None, Some(game), Some(bots)) => self.play(self.tournament(game, &bots)?, hypotheses),
            _ => bail!("name a GAME, NEW and OLD"),
        }
    }

    fn test_log(
        &self,
        test: from_log::LoggedTest,
        log: &Path,
        hypotheses: Hypotheses,
    ) -> Result<Exit> {
        let (mut sprt, mut matches) = (Sprt::new(hypotheses).with_players(test.players), 0);
        for (score, size) in test.deals {
            if sprt.verdict().is_none() && matches + size <= self.max_matches {
                sprt.add(score);
                matches += size;
            }
        }
        self.print(&Summary::new(&sprt, hypotheses, matches, test.names, log)?, &sprt)?;
        Ok(exit_of(&sprt).unwrap_or(Exit::Undecided))
    }

    fn play(&self, tournament: Tournament, hypotheses: Hypotheses) -> Result<Exit> {
        let (dir, players) =
            (self.experiment.folder(&tournament)?, tournament.plan.games[0].players);
        let names = [0, 1].map(|side| tournament.bots[side].name.clone());
        let mut copy =
            self.log.as_deref().map(|log| LogWriter::open(log, Sharing::Shared)).transpose()?;
        let is_own = |log: &PathBuf| is_same_file(log, &dir.join(LOG_FILE));
        copy.take_if(|_| self.log.as_ref().is_some_and(is_own));
        let mut experiment = self.experiment.open(tournament, &dir)?;

        let (mut sprt, workers) =
            (Sprt::new(hypotheses).with_players(players), &self.experiment.workers);
        let progress = workers.progress(None);
        let matches = |sprt: &Sprt| sprt.deals() * matches_per_deal(players);
        let watch = |sprt: &Sprt| progress.show(|| status(sprt, matches(sprt)));
        let has_played = AtomicBool::new(false);
        let log = |record: &Record| {
            has_played.store(true, Relaxed);
            copy.as_ref().map_or(Ok(()), |copy| copy.append(record))
        };
        let ending = experiment
            .run(workers, &log, &mut |league, options| league.test(options, &mut sprt, &watch));
        progress.finish(|| status(&sprt, matches(&sprt)));
        let ending = ending?;
        copy.as_ref().map_or(Ok(()), LogWriter::sync)?;

        self.print(&Summary::new(&sprt, hypotheses, matches(&sprt), names, &dir)?, &sprt)?;
        if !self.experiment.json {
            tracing::info!("the matches are in {}", dir.display());
        }
        if sprt.verdict().is_some() && !has_played.load(Relaxed) {
            tracing::warn!(
                "no new match was played: this verdict comes from the matches in {}; pass --fresh to play the test again",
                dir.display()
            );
        }
        match exit_of(&sprt) {
            Some(exit) => Ok(exit),
            None => conclude(ending)
                .map(|exit| if ending == Ending::Interrupted { exit } else { Exit::Undecided }),
        }
    }

    fn print(&self, summary: &Summary, sprt: &Sprt) -> Result<()> {
        let out = &mut output::stdout();
        if self.experiment.json {
            writeln!(out, "{}", serde_json::to_string(summary)?)?;
        } else {
            summary.write(sprt, out)?;
        }
        summary.warn();
        Ok(())
    }

    fn tournament(&self, game: &str, arguments: &[String; 2]) -> Result<Tournament> {
        let game = GameArgs { game: game.parse()?, options: self.options.clone() };
        let game = game.load(self.experiment.players, self.experiment.settings.max_plies)?;
        let players = game.setup.players();
        let others = if players == 2 { 0 } else { players - 1 };
        let room = count(others, "--opponent", "--opponent bots");
        ensure!(
            self.opponents.len() <= others,
            "with --players {players}, there is room for {room}"
        );
        let deal = matches_per_deal(players);
        ensure!(self.max_matches >= deal, "--max-matches must allow one deal of {deal} matches");

        let bots = self.bots(arguments, others)?;
        let mut tournament =
            self.experiment.tournament(FormatKind::Sprt, game, bots, self.max_matches / deal)?;
        tournament.private.extend(self.log.clone());
        Ok(tournament)
    }

    /// Returns NEW, OLD and `others` more bots for the remaining seats.
    fn bots(&self, arguments: &[String; 2], others: usize) -> Result<Vec<Bot>> {
        let sides =
            [self.new_flags.side(self.build.as_ref()), self.old_flags.side(self.build.as_ref())];
        let uses_versions = sides.iter().any(|side| side.asks_for_a_version());
        // The two versions mostly have one command, which would give them one name.
        let [new, old] = [0, 1].map(|side| match split_name(&arguments[side]) {
            (None, command) if uses_versions => format!("{}={command}", sides[side].name),
            _ => arguments[side].clone(),
        });
        let opponents = self.opponents.iter().cycle().chain(iter::repeat(&old)).take(others);
        let mut bots = Bot::from_arguments(
            [&new, &old].into_iter().chain(opponents),
            self.experiment.settings.limits(),
        )?;
        let skipped = Vec::from_iter(self.log.iter().chain(&self.experiment.out).cloned());
        for (side, bot) in sides.iter().zip(&mut bots) {
            side.apply(bot, uses_versions, &skipped)?;
        }
        let [new, old] = [0, 1].map(|side| {
            (&bots[side].snapshot, &bots[side].command, &bots[side].params, bots[side].odds)
        });
        if uses_versions && new == old {
            tracing::warn!(
                "NEW and OLD have the same files and settings, so this tests a bot against itself"
            );
        }
        for seat in (2..bots.len()).filter(|_| self.opponents.is_empty()) {
            bots[seat] = Bot { name: bots[seat].name.clone(), ..bots[1].clone() };
        }
        Ok(bots)
    }
}

fn exit_of(sprt: &Sprt) -> Option<Exit> {
    sprt.verdict().map(|verdict| if verdict == Verdict::Accept { Exit::Done } else { Exit::Fault })
}
