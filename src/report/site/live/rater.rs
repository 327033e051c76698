//! Computes the ratings and the events of a live report. That takes longer as the log grows, so it
//! gets a fixed share of the time, and a thread of its own once a refresh would have to wait for it.

use std::{
    mem,
    sync::{Arc, Mutex},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow};

use crate::{
    league::{LoggedMatches, Manifest, events},
    record::Line,
    report::site::list::replay_id,
    standings::{MatchResult, Standings, TableSet},
    threads::lock,
    tournament::Event,
};

/// From the start of one computation to the next, this many times its length must pass.
const REST_FACTOR: u32 = 25;

/// A computation that took longer than this is not done within a refresh the next time.
const QUICK: Duration = Duration::from_millis(20);

pub(super) struct Rater {
    pub standings: Standings,
    pub events: Vec<Event>,
    /// The thread of `running` keeps this locked.
    matches: Arc<Mutex<Matches>>,
    running: Option<JoinHandle<Result<Rated>>>,
    /// These lines came while a computation was running.
    waiting: Vec<String>,
    is_outdated: bool,
    took: Duration,
    next_start: Instant,
}

struct Matches {
    manifest: Manifest,
    tables: TableSet,
    /// Only a format with events needs these.
    logged: LoggedMatches,
}

struct Rated {
    standings: Standings,
    events: Vec<Event>,
    started: Instant,
    took: Duration,
}

impl Rater {
    pub fn new(manifest: Manifest) -> Result<Self> {
        let (tables, logged) = Default::default();
        let mut matches = Matches { manifest, tables, logged };
        let Rated { standings, events, started, took } = matches.rate()?;
        Ok(Self {
            standings,
            events,
            matches: Arc::new(Mutex::new(matches)),
            running: None,
            waiting: Vec::new(),
            is_outdated: false,
            took,
            next_start: started,
        })
    }

    pub fn add(&mut self, line: &Line, entry: &MatchResult) -> Result<()> {
        self.is_outdated = true;
        if self.running.is_some() {
            self.waiting.push(line.text.to_owned());
            return Ok(());
        }
        lock(&self.matches).add(entry)
    }

    /// Says whether [`Self::update`] has a finished computation to take over.
    pub fn has_news(&self) -> bool {
        self.running.as_ref().is_some_and(JoinHandle::is_finished)
    }

    /// Takes over a finished computation, or starts one that is due. Returns whether the ratings are
    /// new.
    pub fn update(&mut self) -> Result<bool> {
        if self.has_news() {
            return self.wait().map(|()| true);
        }
        if self.running.is_some() || !self.is_outdated || Instant::now() < self.next_start {
            return Ok(false);
        }
        if self.took <= QUICK {
            return self.rate_now().map(|()| true);
        }
        let matches = Arc::clone(&self.matches);
        self.running = Some(thread::Builder::new().spawn(move || lock(&matches).rate())?);
        self.is_outdated = false;
        Ok(false)
    }

    /// Brings the ratings up to date, however long that takes.
    pub fn rate_now(&mut self) -> Result<()> {
        self.wait()?;
        if mem::take(&mut self.is_outdated) {
            let rated = lock(&self.matches).rate()?;
            self.take_over(rated);
        }
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
        let Some(running) = self.running.take() else { return Ok(()) };
        let rated = running.join().map_err(|_| anyhow!("the ratings could not be computed"));
        for text in self.waiting.drain(..) {
            lock(&self.matches).add(&MatchResult::read(&Line::detached(&text))?)?;
        }
        self.take_over(rated??);
        Ok(())
    }

    fn take_over(&mut self, Rated { standings, events, started, took }: Rated) {
        tracing::debug!("rated {} matches in {} µs", standings.matches(), took.as_micros());
        (self.standings, self.events) = (standings, events);
        (self.took, self.next_start) = (took, started + took * REST_FACTOR);
    }
}

impl Matches {
    fn add(&mut self, entry: &MatchResult) -> Result<()> {
        if self.manifest.settings.plan.format.has_events()
            && let Some(id) = replay_id(entry)
        {
            self.logged.add(id, &entry.ranks, entry.round());
        }
        self.tables.add(entry)
    }

    fn rate(&mut self) -> Result<Rated> {
        let started = Instant::now();
        let mut standings = self.tables.rate(&[])?;
        self.manifest.mark_retired(&mut standings);
        self.logged.index();
        let events = events(&self.manifest, &self.logged)?;
        Ok(Rated { standings, events, started, took: started.elapsed() })
    }
}
