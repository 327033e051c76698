//! Shares the deals among the workers. Each worker is a thread with a referee of its own, and takes
//! the next deal when it is free.

mod worker;

use std::{
    ops::ControlFlow::{self, Break, Continue},
    path::PathBuf,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;

use self::worker::Worker;
use super::{Ending, League, RunOptions, benching::Bench, match_writer::MatchWriter};
use crate::{
    process::StartError,
    referee::{Referee, RefereeSettings},
    standings::Standings,
    threads::lock,
    tournament::{Deal, DealPlayer, Deals, OnDealEnd, Settings},
};

/// The log is written through to the disk this often.
const SYNC_PERIOD: Duration = Duration::from_secs(1);

pub(super) struct WorkerPool<'a> {
    league: &'a League,
    options: &'a RunOptions<'a>,
    deadline: Option<Instant>,
    writer: MatchWriter<'a>,
    synced: Instant,
    bench: Mutex<Bench>,
    /// This is set when one worker cannot go on.
    failed: AtomicBool,
    progress: Mutex<ScheduleProgress>,
}

/// How far the schedule has got.
#[derive(Default)]
struct ScheduleProgress {
    dealt: u64,
    unplayed: u64,
    cut: Option<Ending>,
}

/// One batch of deals, as the workers share it.
struct Queue<'q> {
    deals: Deals<'q>,
    on_deal_end: OnDealEnd<'q>,
    is_closed: bool,
}

impl<'a> WorkerPool<'a> {
    pub fn new(league: &'a League, options: &'a RunOptions<'a>) -> Result<Self> {
        Ok(Self {
            league,
            options,
            deadline: league.time_limit.map(|limit| Instant::now() + limit),
            writer: MatchWriter::new(&league.folder, league.players.len())?,
            synced: Instant::now(),
            bench: Mutex::default(),
            failed: AtomicBool::new(false),
            progress: Mutex::default(),
        })
    }

    /// Returns how the schedule ended, and after how many deals.
    pub fn close(self) -> Result<(Ending, u64)> {
        self.writer.sync()?;
        let progress = lock(&self.progress);
        let ending = match progress.cut {
            Some(Ending::Interrupted) => Ending::Interrupted,
            _ if progress.unplayed > 0 => Ending::Unplayed(progress.unplayed),
            cut => cut.unwrap_or(Ending::Complete),
        };
        Ok((ending, progress.dealt))
    }

    fn work(&self, queue: &Mutex<Queue>) -> Result<()> {
        let Settings { plan, bots, .. } = &self.league.manifest.settings;
        let cores = bots.iter().map(|bot| bot.limits.cores).max().filter(|_| self.options.pin);
        let settings = RefereeSettings {
            cores: cores.unwrap_or(0),
            // A process that lives on could remember the cards for the deal's next rotation.
            restart: plan.restart || plan.sandbox,
            trace: false,
            stop_now: &self.options.stop.now,
        };
        let worked = Referee::run_on_this_thread(settings, async |referee| {
            let mut worker = Worker { pool: self, referee, rewrites_seen: vec![0; bots.len()] };
            while let Some(deal) = self.take(queue) {
                let ranks = worker.play_deal(&deal).await?;
                let mut queue = lock(queue);
                queue.is_closed |= match ranks {
                    Some(ranks) => (queue.on_deal_end)(&deal, &ranks).is_break(),
                    // A match was left unplayed, and the next deals may depend on its result.
                    None => plan.format.follows_results(),
                };
            }
            Ok(())
        });
        worked
            .unwrap_or_else(|error| Err(StartError::Machine(error).into()))
            .inspect_err(|_| self.failed.store(true, Relaxed))
    }

    /// Takes the next deal that has a match to play, unless the run is to stop. Deals that the log
    /// holds are passed on here, in order, so that nothing is played if they decide an SPRT.
    fn take(&self, queue: &Mutex<Queue>) -> Option<Deal> {
        let mut queue = lock(queue);
        while !queue.is_closed && !self.failed.load(Relaxed) && lock(&self.progress).cut.is_none() {
            let deal = queue.deals.next()?;
            let logged = || {
                deal.matches.iter().map(|(id, seats)| self.league.logged.ranks(*id, seats.len()))
            };
            let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
            if is_late && logged().all(|ranks| ranks.is_none()) {
                lock(&self.progress).cut = Some(Ending::OutOfTime);
                return None;
            }
            lock(&self.progress).dealt += 1;
            let Some(ranks) = logged().collect::<Option<Vec<_>>>() else { return Some(deal) };
            queue.is_closed = (queue.on_deal_end)(&deal, &ranks).is_break();
        }
        None
    }
}

impl DealPlayer for WorkerPool<'_> {
    fn play(&mut self, deals: Deals, on_deal_end: OnDealEnd) -> Result<ControlFlow<()>> {
        let jobs = self.options.jobs.min(deals.size_hint().1.unwrap_or(usize::MAX));
        let queue = Mutex::new(Queue { deals, on_deal_end, is_closed: false });
        let (pool, mut synced) = (&*self, self.synced);
        thread::scope(|scope| {
            let (sender, results) = mpsc::channel();
            let start = |_| {
                let (sender, queue) = (sender.clone(), &queue);
                let work = move || sender.send(pool.work(queue));
                thread::Builder::new().spawn_scoped(scope, work).map(drop)
            };
            let mut outcome: Result<()> =
                (0..jobs).try_for_each(start).map_err(|error| StartError::Machine(error).into());
            drop(sender);
            loop {
                if outcome.is_err() {
                    pool.failed.store(true, Relaxed);
                }
                outcome = match results.recv_timeout(SYNC_PERIOD.saturating_sub(synced.elapsed())) {
                    Ok(worked) => outcome.and(worked),
                    Err(RecvTimeoutError::Timeout) => {
                        if pool.league.is_outdated() {
                            lock(&pool.progress).cut.get_or_insert(Ending::Changed);
                        }
                        synced = Instant::now();
                        outcome.and(pool.writer.sync())
                    }
                    Err(RecvTimeoutError::Disconnected) => break outcome,
                };
            }
        })?;
        self.synced = synced;
        let ScheduleProgress { unplayed, cut, .. } = *lock(&self.progress);
        let is_stuck = unplayed > 0 && self.league.manifest.settings.plan.format.follows_results();
        Ok(if cut.is_some() || is_stuck { Break(()) } else { Continue(()) })
    }

    fn is_precise(&mut self, round: u64, goal: f64) -> Result<bool> {
        // An earlier run went on from this round, so the goal was not met here.
        if self.league.logged.last_round() > round {
            return Ok(false);
        }
        self.writer.flush()?;
        let widest = Standings::of_folder(self.league.folder.path())?.widest_error();
        let is_precise = widest.is_some_and(|widest| widest <= goal);
        lock(&self.progress).cut = is_precise.then_some(Ending::Precise);
        Ok(is_precise)
    }

    fn log(&mut self) -> Result<Option<PathBuf>> {
        self.writer.flush().map(|()| Some(self.league.folder.log()))
    }
}
