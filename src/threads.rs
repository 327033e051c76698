//! Spreads work over several cores.

use std::{
    env, iter, mem,
    num::NonZero,
    sync::{
        Mutex, MutexGuard, PoisonError,
        mpsc::{Receiver, sync_channel},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;

/// Slurm tells a job its number of cores in these. It sets the first only if the job asked for cores.
pub(crate) const CORE_VARIABLES: [&str; 2] = ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"];

/// Counts the cores that this process may use. Some clusters do not enforce a job's share, so
/// Slurm's variables are checked too.
pub(crate) fn allowed_cores() -> usize {
    let usable = thread::available_parallelism().map_or(1, NonZero::get);
    let given = CORE_VARIABLES.iter().find_map(|name| env::var(name).ok()?.parse().ok());
    given.map_or(usable, |given: NonZero<usize>| usable.min(given.get()))
}

/// Runs `work` on each item, with a thread for each core. The results keep the order of the items.
pub(crate) fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    let queue = Mutex::new(items.iter().zip(&mut results));
    let next = || lock(&queue).next();
    on_threads(allowed_cores().min(items.len()), &|| {
        iter::from_fn(next).for_each(|(item, result)| *result = Some(work(item)));
    });
    results.into_iter().flatten().collect()
}

/// Counts the finished steps of a job that several threads share, and reports on a slow one.
pub(crate) struct Steps {
    /// The report reads "built 12 of 300 entries".
    verb: &'static str,
    total: usize,
    noun: &'static str,
    /// This has the number of finished steps, and the time of the last report or of the start.
    state: Mutex<(usize, Instant)>,
}

impl Steps {
    const REPORT_PERIOD: Duration = Duration::from_secs(2);

    pub fn new(verb: &'static str, total: usize, noun: &'static str) -> Self {
        Self { verb, total, noun, state: Mutex::new((0, Instant::now())) }
    }

    pub fn advance(&self) {
        let (done, reported) = &mut *lock(&self.state);
        *done += 1;
        if reported.elapsed() >= Self::REPORT_PERIOD || (*done == self.total && *done > 1) {
            *reported = Instant::now();
            tracing::info!("{} {done} of {} {}", self.verb, self.total, self.noun);
        }
    }
}

/// One item's turn to hold the state of a [`fold_in_parallel`]. Once the item before is done, it
/// receives the state or an earlier error.
pub(crate) type Turn<S> = Receiver<Result<S>>;

/// Works on several items at once, and hands `state` through them in order, as a fold would.
/// `work` should do what it can before it waits for its turn, but fail only afterwards, so that
/// the earliest error is the one returned.
pub(crate) fn fold_in_parallel<T, S: Send>(
    items: impl Iterator<Item = T> + Send,
    threads: usize,
    state: S,
    work: impl Fn(T, Turn<S>) -> Result<S> + Sync,
) -> Result<S> {
    let (start, first) = sync_channel(1);
    let _ = start.send(Ok(state));
    let queue = Mutex::new((items, first));
    let next = || {
        let (items, last) = &mut *lock(&queue);
        let item = items.next()?;
        let (next_turn, turn) = sync_channel(1);
        Some((item, mem::replace(last, turn), next_turn))
    };
    on_threads(threads, &|| {
        while let Some((item, turn, next_turn)) = next() {
            let state = work(item, turn);
            let has_failed = state.is_err();
            if next_turn.send(state).is_err() || has_failed {
                break;
            }
        }
    });
    let (_, last) = queue.into_inner().unwrap_or_else(PoisonError::into_inner);
    last.recv()?
}

/// Runs `work` on this many threads, counting the caller's. If a thread cannot start, the others do
/// its share.
fn on_threads(threads: usize, work: &(dyn Fn() + Sync)) {
    thread::scope(|scope| {
        for _ in 1..threads {
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
}

/// Locks a mutex even after another thread panicked, since the bots must still be killed and the
/// log must still be saved.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use anyhow::ensure;

    use super::*;

    #[test]
    fn a_parallel_fold_keeps_the_order_and_stops_at_the_first_error() {
        let list = |item, turn: Turn<Vec<u32>>| {
            let mut list = turn.recv()??;
            ensure!(item < 500, "{item}");
            list.push(item);
            Ok(list)
        };
        assert_eq!(fold_in_parallel(0..500, 4, Vec::new(), list).unwrap(), Vec::from_iter(0..500));
        assert_eq!(fold_in_parallel(0.., 4, Vec::new(), list).unwrap_err().to_string(), "500");
    }
}
