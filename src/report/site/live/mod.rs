//! Keeps the report current while its league plays.
//!
//! A refresh reads only the log's new lines, and spends a fixed time on the replays and the bots'
//! pages. The ratings need every match, so [`Rater`] computes them apart from the refreshes.

mod latest_replays;
mod rater;
mod tail;

use std::{
    mem,
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;

use self::{latest_replays::LatestReplays, rater::Rater, tail::LogTail};
use super::{
    League, Options, Site, assets, bot_page,
    details::LogDetails,
    folder::{Folder, path_of_report},
    league_page,
    list::List,
    progress::Progress,
};
use crate::{
    file_system::FolderLock,
    league::{self, Ending, RunOptions},
    record::{LOG_FILE, Line, LogWriter, Sharing},
    standings::{MatchReader, MatchResult},
};

/// The log may hold a match back for a second, and a page asks once a second. With this period, it
/// shows within five.
const REFRESH_PERIOD: Duration = Duration::from_millis(1500);

/// Ratings that arrive between two refreshes are noticed within this time.
const TICK: Duration = Duration::from_millis(250);

/// A refresh spends this long on replays, and as long on the pages of bots.
const TIME_SLICE: Duration = Duration::from_millis(12);

struct LiveReport<'a> {
    league: &'a League<'a>,
    folder: Folder,
    log: LogDetails,
    list: List,
    replays: LatestReplays,
    rater: Rater,
    /// This many bots have a page.
    pages: usize,
    /// The bots' pages are written in turn. This one is next, and this many are out of date.
    next_page: usize,
    outdated_pages: usize,
}

/// Plays a league, and keeps its report current meanwhile.
pub(crate) fn play_live(playing: &mut league::League, options: &RunOptions) -> Result<Ending> {
    let (dir, rules) = (playing.dir().to_owned(), playing.known_rules());
    let log = dir.join(LOG_FILE);
    // This creates the log or mends its end, so that from here on it only grows.
    LogWriter::open(&log, Sharing::Exclusive)?;
    let league = League::read(&dir, &rules, Options::default())?;
    let folder = Folder::open_live(&dir)?;
    // This waits for a command that is writing the results. Later ones leave the report alone, since
    // they would remove replays that its pages lead to.
    let results_lock = FolderLock::take(&dir, "command");
    let _report_lock = FolderLock::take(&path_of_report(&dir), "command");
    drop(results_lock);
    let mut report = LiveReport::start(&league, folder, playing.manifest())?;
    let mut tail = LogTail::at_end(&log)?;
    tracing::info!("the report is live; open {}", report.folder.path(league_page::PAGE).display());

    let (finish, finished) = mpsc::channel();
    thread::scope(|scope| {
        let follow = || report.follow(&mut tail, finished);
        thread::Builder::new().spawn_scoped(scope, follow)?;
        let ending = playing.play(options);
        // After these endings the whole report is written, which then says how the league ended.
        let is_reported = !matches!(ending, Err(_) | Ok(Ending::Interrupted));
        let finish = finish;
        let _ = finish.send(is_reported);
        ending
    })
}

impl<'a> LiveReport<'a> {
    /// Reads the matches of earlier runs, and writes the first report.
    fn start(league: &'a League, folder: Folder, manifest: &league::Manifest) -> Result<Self> {
        let mut report = Self {
            league,
            folder,
            log: LogDetails::new(league),
            list: List::default(),
            replays: LatestReplays::default(),
            rater: Rater::new(manifest.clone())?,
            pages: 0,
            next_page: 0,
            outdated_pages: 0,
        };
        let paths = [league.dir.to_owned()];
        MatchReader::default().read(&paths, |line, entry| report.add(line, entry))?;
        report.rater.rate_now()?;
        assets::write(league, &mut report.folder)?;
        report.write(true)?;
        report.folder.remove_stale()?;
        Ok(report)
    }

    /// Refreshes the report until `finished` says whether another will take its place. A report that
    /// cannot be written does not stop the league.
    fn follow(&mut self, tail: &mut LogTail, finished: Receiver<bool>) {
        let (mut due, mut has_failed) = (Instant::now() + REFRESH_PERIOD, false);
        loop {
            let (is_live, is_last) = match finished.recv_timeout(TICK) {
                Ok(is_reported) => (is_reported, true),
                Err(RecvTimeoutError::Disconnected) => (false, true),
                Err(_) if Instant::now() >= due || self.rater.has_news() => (true, false),
                Err(_) => continue,
            };
            let started = Instant::now();
            due = started + REFRESH_PERIOD - TICK / 2;
            match self.refresh(tail, is_live) {
                Ok(()) => tracing::debug!(
                    "refreshed the report of {} matches in {} µs",
                    self.log.matches,
                    started.elapsed().as_micros()
                ),
                Err(_) if mem::replace(&mut has_failed, true) => {}
                Err(error) => tracing::warn!("the live report may fall behind: {error:#}"),
            }
            if is_last {
                return;
            }
        }
    }

    fn refresh(&mut self, tail: &mut LogTail, is_live: bool) -> Result<()> {
        let earlier = self.log.matches;
        tail.read_new(|line| self.add(line, &MatchResult::read(line)?))?;
        let has_new_ratings = self.rater.update()?;
        if !is_live {
            self.rater.rate_now()?;
        }
        if self.log.matches > earlier || has_new_ratings || !is_live || self.replays.has_waiting() {
            self.outdated_pages = self.pages;
        }
        if self.outdated_pages > 0 { self.write(is_live) } else { Ok(()) }
    }

    fn add(&mut self, line: &Line, entry: &MatchResult) -> Result<()> {
        self.rater.add(line, entry)?;
        let row = self.log.add(self.league, line, entry)?;
        let is_listed = self.list.add(&row, &mut self.folder)?;
        self.replays.offer(line, &row, is_listed);
        Ok(())
    }

    fn write(&mut self, is_live: bool) -> Result<()> {
        let Self { league, folder, log, list, replays, rater, .. } = self;
        let dropped = replays.embed(league, folder, Instant::now() + TIME_SLICE)?;
        let (standings, events, replays) = (&rater.standings, &rater.events, &replays.embedded);
        let progress = Progress::new(league, standings, events, log, is_live);
        let site =
            Site { league, standings, events, log, list, replays, progress, updates_itself: true };

        let (first, deadline) = (self.next_page, Instant::now() + TIME_SLICE);
        let in_turn = (first..self.pages).chain(0..first).take(self.outdated_pages);
        let (pages, mut written) = (self.pages, 0);
        let in_time =
            in_turn.take_while(|&bot| bot == first || !is_live || Instant::now() < deadline);
        let bots = in_time.inspect(|_| written += 1).chain(pages..log.bots.len());
        bot_page::write(&site, bots, folder)?;
        site.publish(folder)?;

        self.next_page = (first + written) % pages.max(1);
        (self.pages, self.outdated_pages) = (log.bots.len(), self.outdated_pages - written);
        dropped.iter().try_for_each(|replay| folder.remove(&replay.file()))
    }
}
