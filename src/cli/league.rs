//! The steps that `run`, `demo`, `sprt`, `tune` and `merge` share.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use tracing::subscriber::NoSubscriber;

use super::{
    Exit, interrupt, output,
    progress::{Progress, ProgressFormat},
    ratings,
};
use crate::{
    class::Grades,
    file_system::FolderLock,
    league::{Ending, League, Manifest, Observer, RunOptions, Stop, placings},
    report::{self, TableFormat, site},
    roster::{Bot, Roster},
    rules::KnownRules,
    standings::{Anchor, Standings, Warning},
    text::count,
    tournament::{GameEntry, Tournament},
};

/// With a league seed below this, a bot could try every seed until one gives the seed it was sent.
const GUESSABLE_SEED: u128 = 1 << 80;

#[derive(clap::Args)]
pub(super) struct WorkerArgs {
    /// How many matches to play at a time [default: the cores allowed]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub jobs: Option<u16>,
    /// Let the kernel place the matches, instead of giving each a core
    #[arg(long)]
    pub no_pin: bool,
    /// How to show the progress, on stderr
    #[arg(long, value_enum, value_name = "FORMAT", default_value = "text")]
    progress: ProgressFormat,
}

impl WorkerArgs {
    pub fn jobs(&self, bots: &[Bot]) -> Result<usize> {
        let fitting = Roster::fitting_jobs(bots)?;
        Ok(self.jobs.map_or(fitting, usize::from))
    }

    /// `matches` has how many were played before and how many there are in all, if that is known.
    pub fn progress(&self, matches: Option<(u64, u64)>) -> Progress {
        Progress::new(self.progress, matches)
    }

    /// Runs `play` with these options, and tells it of Ctrl-C.
    pub fn run(&self, jobs: usize, observer: Observer, play: Play) -> Result<Ending> {
        interrupt::stoppable(|stop| play(&self.options(jobs, observer, stop)))?
    }

    pub fn options<'a>(
        &self,
        jobs: usize,
        observer: Observer<'a>,
        stop: &'a Stop,
    ) -> RunOptions<'a> {
        RunOptions { jobs, pin: !self.no_pin, stop, observer }
    }
}

type Play<'a> = &'a mut dyn FnMut(&RunOptions) -> Result<Ending>;

#[derive(Clone, Copy, clap::Args)]
pub(super) struct ResultArgs {
    /// Keep the report current while the league plays; its open pages update by themselves
    #[arg(long)]
    live: bool,
    /// How to print the tables
    #[arg(long, value_enum, default_value = "table")]
    pub format: TableFormat,
}

impl ResultArgs {
    /// Plays `league`, and with `--live` keeps its report current meanwhile.
    pub fn play(self, league: &mut League, options: &RunOptions) -> Result<Ending> {
        match self.live {
            true => site::play_live(league, options),
            false => league.play(options),
        }
    }
}

/// Warns of settings that are allowed, but seldom meant.
pub(super) fn advise(Tournament { plan, games, seed, bots, .. }: &Tournament) {
    for (GameEntry { game, opening_plies, openings, players, rounds, .. }, loaded) in
        plan.games.iter().zip(games)
    {
        if plan.tables.is_some_and(|tables| tables * rounds < bots.len().div_ceil(*players) as u64)
        {
            tracing::warn!("in {game}, some bots get no seat at all; raise `tables` or `rounds`");
        }
        let suggested = loaded.setup.facts().suggested_opening_plies;
        if *opening_plies < suggested && openings.is_none() {
            tracing::warn!(
                "in {game}, the first seat can force a draw by its opening; set opening_plies = {suggested}"
            );
        }
    }
    let is_guessable = seed.is_some_and(|seed| seed.bits() < GUESSABLE_SEED);
    if plan.sandbox && is_guessable && games.iter().any(|game| game.setup.has_secret_seed()) {
        tracing::warn!(
            "a bot could guess this small seed, and so the hidden cards or the dice; leave `seed` out, or use 32 random hex digits"
        );
    }
}

/// Plays what is left of the league, and publishes it.
pub(super) fn play(
    mut league: League,
    jobs: usize,
    workers: &WorkerArgs,
    results: ResultArgs,
) -> Result<Exit> {
    note_resume(&league);
    update_earlier_grades(&league)?;
    let progress = workers
        .progress(Some((league.logged().len() as u64, league.manifest().settings.match_count())));
    let advance = |_: &_| {
        progress.advance();
        Ok(())
    };
    let ending = workers.run(jobs, &advance, &mut |options| results.play(&mut league, options))?;
    progress.finish(|| progress.matches_status());
    if ending != Ending::Interrupted {
        publish(league.dir(), &league.known_rules(), results.format)?;
    }
    conclude(ending)
}

/// Writes an earlier run's grades again, so that none whose matches are missing now can be
/// imported if this run is interrupted.
fn update_earlier_grades(league: &League) -> Result<()> {
    let dir = league.dir();
    if !Grades::are_saved(dir) {
        return Ok(());
    }
    let _lock = FolderLock::take(dir, "command");
    // The messages about the grades come once, at the end of the run.
    tracing::subscriber::with_default(NoSubscriber::new(), || {
        let standings = read_standings(&[dir.to_owned()], &[])?;
        Grades::read(league.manifest(), &standings, dir)?.map_or(Ok(()), |grades| grades.save())
    })
}

pub(super) fn note_resume(league: &League) {
    if league.logged().len() > 0 {
        let held = count(league.logged().len(), "match", "matches");
        tracing::info!("resuming {}, which holds {held}", league.dir().display());
    }
}

/// Rates logs and results folders. If a merge has left one incomplete, each table says so.
/// A ladder's retired bots are marked, and one Swiss or knockout gets its placings.
pub(super) fn read_standings(paths: &[PathBuf], anchors: &[Anchor]) -> Result<Standings> {
    let mut standings = Standings::read(paths, anchors)?;
    // The tables need only the log, so a league.json that cannot be read does not stop them.
    let manifests = Vec::from_iter(paths.iter().filter_map(|dir| Manifest::read(dir).ok()?));
    manifests.iter().for_each(|manifest| manifest.mark_retired(&mut standings));
    if let ([dir], [manifest]) = (paths, &manifests[..]) {
        match placings(dir, manifest, &standings) {
            Ok(placings) => standings.placings = placings,
            Err(error) => tracing::warn!("the placings are left out: {error:#}"),
        }
    }
    if manifests.iter().any(|it| it.outcome.is_incomplete) {
        let text =
            "This league is incomplete: some shards were missing or unfinished when it was merged.";
        for table in &mut standings.tables {
            table.warnings.push(Warning { kind: "incomplete", text: text.into() });
        }
    }
    Ok(standings)
}

/// Writes all that a results folder derives from its log. Returns the tables and the report's page.
pub(super) fn save_results(
    dir: &Path,
    rules: &KnownRules,
    options: site::Options,
) -> Result<(Standings, PathBuf)> {
    // Whoever writes last must also have read the log last, or old results would replace newer ones.
    let _lock = FolderLock::take(dir, "command");
    let standings = read_standings(&[dir.to_owned()], &[])?;
    report::save_tables(&standings, dir)?;
    // A class's feedback takes longest, and a room may be waiting for the report.
    let page = site::write(dir, &standings, rules, options);
    save_grades(dir, &standings, rules)?;
    Ok((standings, page?))
}

/// Writes the gradebook and the feedback, if the league has a class.
fn save_grades(dir: &Path, standings: &Standings, rules: &KnownRules) -> Result<()> {
    let Some(manifest) = Manifest::read(dir)? else { return Ok(()) };
    let Some(grades) = Grades::read(&manifest, standings, dir)? else { return Ok(()) };
    grades.save()?;
    let pages = site::FeedbackPages::new(&grades, &manifest, dir, rules)?;
    grades.save_feedback(&|feedback| pages.render(feedback))?;
    grades.point_out_flags();
    Ok(())
}

/// Saves the results, and prints the tables.
pub(super) fn publish(dir: &Path, rules: &KnownRules, format: TableFormat) -> Result<()> {
    let (standings, page) = save_results(dir, rules, site::Options::default())?;
    ratings::print(&standings, format)?;
    if format != TableFormat::Table {
        report::write_placings(&standings, &mut output::stderr())?;
    }
    tracing::info!("the results are in {}; open {}", dir.display(), page.display());
    if let Some(show) = site::show_page(&page) {
        tracing::info!("to play the knockout to a room, open {}", show.display());
    }
    rules.check()
}

/// Says why a league stopped short, if it did.
pub(super) fn conclude(ending: Ending) -> Result<Exit> {
    match ending {
        Ending::Complete | Ending::Changed => {}
        Ending::Precise => tracing::info!("every error bar is within `until_error`"),
        Ending::OutOfTime => tracing::info!("the time limit is reached; the same command plays on"),
        Ending::Interrupted => {
            tracing::info!("interrupted; the same command goes on from here");
            return Ok(Exit::Interrupted);
        }
        Ending::Unplayed(matches) => bail!(
            "{} left unplayed, since in three tries the machine was too busy or was suspended; \
             no bot is blamed, and the same command resumes",
            count(matches, "match was", "matches were")
        ),
    }
    Ok(Exit::Done)
}
