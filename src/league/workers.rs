//! The workers. Each is a thread with a referee of its own, which takes the next deal when free.

use std::{
    ops::ControlFlow,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;

use super::{League, benching::Bench, match_writer::MatchWriter};
use crate::{
    games::Setup,
    process::{StartError, check_room},
    record::{ForfeitKind, Record},
    referee::{MatchSpec, NoResult, Referee, RefereeSettings, SeatedPlayer},
    standings::Standings,
    threads::lock,
    tournament::{Deal, DealPlayer, Deals, GameEntry, MatchId, OnDealEnd, Settings},
};

const SYNC_PERIOD: Duration = Duration::from_secs(1);

/// How to run a league, as opposed to what it is.
pub(crate) struct RunOptions<'a> {
    pub jobs: usize,
    pub pin: bool,
    pub stop: &'a Stop,
    pub observer: Observer<'a>,
}

#[derive(Default)]
pub(crate) struct Stop {
    /// Start no other match.
    pub soon: AtomicBool,
    /// Give up the running ones too.
    pub now: AtomicBool,
}

/// Is shown each match once it is logged.
pub(crate) type Observer<'a> = &'a (dyn Fn(&Record) -> Result<()> + Sync);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ending {
    Complete,
    /// `until_error` is met.
    Precise,
    OutOfTime,
    Interrupted,
    /// The machine never gave the bots of this many matches their time.
    Unplayed(u64),
}

pub(super) struct WorkerPool<'a> {
    league: &'a League,
    options: &'a RunOptions<'a>,
    /// By game entry.
    setups: Vec<Setup>,
    deadline: Option<Instant>,
    writer: MatchWriter<'a>,
    synced: Instant,
    bench: Mutex<Bench>,
    /// Set when one worker cannot go on.
    failed: AtomicBool,
    course: Mutex<Course>,
}

/// How far the schedule has got.
#[derive(Default)]
struct Course {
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
            setups: league
                .manifest
                .settings
                .plan
                .games
                .iter()
                .map(GameEntry::setup)
                .collect::<Result<_>>()?,
            deadline: league.time_limit.map(|limit| Instant::now() + limit),
            writer: MatchWriter::new(&league.folder, league.players.len())?,
            synced: Instant::now(),
            bench: Mutex::default(),
            failed: AtomicBool::new(false),
            course: Mutex::default(),
        })
    }

    /// How the schedule ended, and after how many deals.
    pub fn close(self) -> Result<(Ending, u64)> {
        self.writer.sync()?;
        let course = lock(&self.course);
        let ending = match course.cut {
            Some(Ending::Interrupted) => Ending::Interrupted,
            _ if course.unplayed > 0 => Ending::Unplayed(course.unplayed),
            cut => cut.unwrap_or(Ending::Complete),
        };
        Ok((ending, course.dealt))
    }

    fn work(&self, queue: &Mutex<Queue>) -> Result<()> {
        let manifest = &self.league.manifest;
        let cores = manifest
            .settings
            .bots
            .iter()
            .map(|bot| bot.limits.cores)
            .max()
            .filter(|_| self.options.pin);
        let settings = RefereeSettings {
            cores: cores.unwrap_or(0),
            // A process that lives on could remember the cards for the deal's next rotation.
            restart: manifest.settings.plan.restart || manifest.settings.plan.sandbox,
            trace: false,
            stop_now: &self.options.stop.now,
        };
        let worked = Referee::run_on_this_thread(settings, async |referee| {
            while let Some(deal) = self.take(queue) {
                let Some(ranks) = self.play_deal(referee, &deal).await? else {
                    // What comes next hangs on this deal, or the run is being stopped.
                    lock(queue).is_closed |= manifest.settings.plan.format.follows_results();
                    continue;
                };
                let mut queue = lock(queue);
                queue.is_closed |= (queue.on_deal_end)(&deal, &ranks).is_break();
            }
            Ok(())
        });
        worked
            .unwrap_or_else(|error| Err(StartError::Host(error).into()))
            .inspect_err(|_| self.failed.store(true, Relaxed))
    }

    fn take(&self, queue: &Mutex<Queue>) -> Option<Deal> {
        let mut queue = lock(queue);
        if queue.is_closed || self.failed.load(Relaxed) || lock(&self.course).cut.is_some() {
            return None;
        }
        let deal = queue.deals.next()?;
        let is_new =
            || deal.matches.iter().all(|(id, _)| self.league.finished.ranks(*id, 0).is_none());
        let mut course = lock(&self.course);
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) && is_new() {
            course.cut = Some(Ending::OutOfTime);
            return None;
        }
        course.dealt += 1;
        Some(deal)
    }

    /// The ranks of each of its matches, unless one is left unplayed.
    async fn play_deal(
        &self,
        referee: &mut Referee<'_>,
        deal: &Deal,
    ) -> Result<Option<Vec<Vec<u32>>>> {
        let mut results = Vec::with_capacity(deal.matches.len());
        for (id, seating) in &deal.matches {
            results.push(match self.league.finished.ranks(*id, seating.len()) {
                Some(ranks) => Some(ranks),
                None => self.play_match(referee, deal, *id, seating).await?,
            });
        }
        Ok(results.into_iter().collect())
    }

    async fn play_match(
        &self,
        referee: &mut Referee<'_>,
        deal: &Deal,
        id: MatchId,
        seating: &[usize],
    ) -> Result<Option<Vec<u32>>> {
        let interrupted = || {
            lock(&self.course).cut = Some(Ending::Interrupted);
            Ok(None)
        };
        if self.options.stop.soon.load(Relaxed) {
            return interrupted();
        }
        let entry = &self.league.manifest.settings.plan.games[deal.entry];
        let seat = |&bot: &usize| SeatedPlayer {
            player: &self.league.players[bot],
            benched: lock(&self.bench).sits_out(bot, deal.entry),
        };
        let spec = MatchSpec {
            id: id.to_string(),
            round: Some(deal.round),
            setup: &self.setups[deal.entry],
            clock: entry.clock,
            opening_plies: entry.opening_plies,
            seed: deal.seed,
            seats: seating.iter().map(seat).collect(),
        };
        let mut played = match referee.play(&spec).await {
            Ok(played) => played,
            Err(NoResult::Interrupted) => return interrupted(),
            Err(NoResult::MachineTooBusy) => {
                lock(&self.course).unplayed += 1;
                return Ok(None);
            }
            Err(no_result) => return Err(no_result.into()),
        };
        played.record.leg = deal.leg;
        if !self.is_bots_doing(&played.record).await? {
            return interrupted();
        }
        self.writer.file(&played, seating)?;
        for (seat, &bot) in
            seating.iter().enumerate().filter(|&(seat, _)| spec.seats[seat].benched.is_none())
        {
            if lock(&self.bench).note(
                bot,
                deal.entry,
                played.seats[seat].moved,
                played.record.forfeit(seat),
            ) {
                let name = &played.record.bots[seat];
                tracing::warn!(
                    "{name} is benched in {}: it never gets as far as a move",
                    entry.game
                );
            }
        }
        (self.options.observer)(&played.record)?;
        Ok(Some(played.record.ranks))
    }

    /// A crash or a hang can be the machine's doing: `false` in a run that is being killed, and an
    /// error where it has no room for the bots.
    async fn is_bots_doing(&self, record: &Record) -> Result<bool> {
        let has =
            |kind| record.forfeits.iter().any(|forfeit| forfeit.kind == kind && !forfeit.benched);
        if !has(ForfeitKind::Crash) && !has(ForfeitKind::Timeout) {
            return Ok(true);
        }
        // Slurm signals every process of a job, and the bots may hear of it before the referee.
        if std::env::var_os("SLURM_JOB_ID").is_some() {
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
        let Settings { plan, bots, .. } = &self.league.manifest.settings;
        check_room(bots.iter().map(|bot| bot.limits.scratch).max().filter(|_| plan.sandbox))?;
        Ok(!self.options.stop.now.load(Relaxed))
    }
}

impl DealPlayer for WorkerPool<'_> {
    fn play<'q>(
        &mut self,
        deals: Deals<'q>,
        on_deal_end: OnDealEnd<'q>,
    ) -> Result<ControlFlow<()>> {
        let jobs = self.options.jobs.min(deals.size_hint().1.unwrap_or(usize::MAX));
        let queue = Mutex::new(Queue { deals, on_deal_end, is_closed: false });
        let (pool, mut synced) = (&*self, self.synced);
        thread::scope(|scope| {
            let (sender, results) = mpsc::channel();
            let start = |_| {
                let (sender, queue) = (sender.clone(), &queue);
                thread::Builder::new()
                    .spawn_scoped(scope, move || sender.send(pool.work(queue)))
                    .map(drop)
            };
            let mut outcome: Result<()> =
                (0..jobs).try_for_each(start).map_err(|error| StartError::Host(error).into());
            drop(sender);
            loop {
                if outcome.is_err() {
                    pool.failed.store(true, Relaxed);
                }
                outcome = match results.recv_timeout(SYNC_PERIOD.saturating_sub(synced.elapsed())) {
                    Ok(worked) => outcome.and(worked),
                    Err(RecvTimeoutError::Timeout) => {
                        synced = Instant::now();
                        outcome.and(pool.writer.sync())
                    }
                    Err(RecvTimeoutError::Disconnected) => break outcome,
                };
            }
        })?;
        self.synced = synced;
        let course = lock(&self.course);
        let is_stuck =
            course.unplayed > 0 && self.league.manifest.settings.plan.format.follows_results();
        Ok(if course.cut.is_some() || is_stuck {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        })
    }

    fn is_precise(&mut self, round: u64, goal: f64) -> Result<bool> {
        // An earlier run went on from here, so it was not.
        if self.league.finished.last_round() > round {
            return Ok(false);
        }
        let widest = Standings::of_folder(self.league.folder.path())?.widest_error();
        let is_precise = widest.is_some_and(|widest| widest <= goal);
        lock(&self.course).cut = is_precise.then_some(Ending::Precise);
        Ok(is_precise)
    }
}
