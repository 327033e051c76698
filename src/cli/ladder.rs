//! Runs a ladder, and opens it again whenever its file or its bots change.

use std::{
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use serde_json::json;

use super::{
    Exit, interrupt,
    league::{ResultArgs, WorkerArgs, conclude, note_resume, publish, save_results},
    progress::Status,
};
use crate::{
    league::{Ending, League, Stop},
    text::count,
};

/// Files get this long to settle after a change, since an editor or a copy writes in steps.
const SETTLING_TIME: Duration = Duration::from_secs(1);

/// After a change that breaks the league, the user has this long to mend it.
const MENDING_TIME: Duration = Duration::from_secs(60);

/// The league stops after this many changes with no match between them.
const MAX_FRUITLESS_CHANGES: u32 = 20;

/// Opens the league as its file now has it, with the number of jobs that suits it. It is given the
/// time that has been played, which comes off the time limit.
type Open<'a> = &'a dyn Fn(Duration) -> Result<(League, usize)>;

pub(super) fn play(
    first: (League, usize),
    open: Open,
    workers: &WorkerArgs,
    results: ResultArgs,
) -> Result<Exit> {
    let (league, ending) =
        interrupt::stoppable(|stop| play_through_changes(first, open, workers, results, stop))??;
    if let Some(league) = league {
        publish(league.dir(), &league.known_rules(), results.format)?;
    }
    conclude(ending)
}

/// There is no league to return if the run was interrupted between two.
fn play_through_changes(
    first: (League, usize),
    open: Open,
    workers: &WorkerArgs,
    results: ResultArgs,
    stop: &Stop,
) -> Result<(Option<League>, Ending)> {
    let ((mut league, mut jobs), started, mut fruitless) = (first, Instant::now(), 0);
    note_resume(&league);
    loop {
        let earlier = league.logged().len() as u64;
        let (matches, progress) = (AtomicU64::new(earlier), workers.progress(None));
        let status = || {
            let matches = matches.load(Relaxed);
            Status { text: count(matches, "match", "matches"), fields: json!({"matches": matches}) }
        };
        let advance = |_: &_| {
            matches.fetch_add(1, Relaxed);
            progress.show(status);
            Ok(())
        };
        let ending = results.play(&mut league, &workers.options(jobs, &advance, stop))?;
        progress.finish(status);
        if ending != Ending::Changed && !(ending == Ending::Complete && league.is_outdated()) {
            return Ok((Some(league), ending));
        }
        let rules = league.known_rules();
        save_results(league.dir(), &rules, Default::default()).and_then(|_| rules.check())?;
        fruitless = if matches.load(Relaxed) == earlier { fruitless + 1 } else { 0 };
        ensure!(
            fruitless < MAX_FRUITLESS_CHANGES,
            "the bots' files keep changing before a match ends; if a bot writes to one, list those \
             that are its code with `files`"
        );
        drop(league);
        tracing::info!("the tournament file or a bot has changed");
        let Some(opened) = open_when_mended(&|| open(started.elapsed()), stop)? else {
            return Ok((None, Ending::Interrupted));
        };
        (league, jobs) = opened;
    }
}

/// Returns `None` if the run is interrupted first.
fn open_when_mended(
    open: &dyn Fn() -> Result<(League, usize)>,
    stop: &Stop,
) -> Result<Option<(League, usize)>> {
    let (give_up, mut shown) = (Instant::now() + MENDING_TIME, String::new());
    loop {
        thread::sleep(SETTLING_TIME);
        match open() {
            _ if stop.soon.load(Relaxed) => return Ok(None),
            Err(error) if Instant::now() < give_up => {
                let cause = format!("{error:#}");
                if cause != shown {
                    tracing::warn!("{cause}\nthe ladder waits a minute for this to be mended");
                    shown = cause;
                }
            }
            opened => return opened.map(Some),
        }
    }
}
