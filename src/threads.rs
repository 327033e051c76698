//! Work on several cores.

use std::{
    env, iter, mem,
    num::NonZero,
    sync::{
        Mutex, MutexGuard, PoisonError,
        mpsc::{Receiver, sync_channel},
    },
    thread,
};

use anyhow::Result;

/// Slurm sets the first only if the job asked for it.
pub(crate) const CORE_VARIABLES: [&str; 2] = ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"];

/// The cores that this process may use. Not every cluster holds a job to those that it gave it.
pub(crate) fn allowed_cores() -> usize {
    let usable = thread::available_parallelism().map_or(1, NonZero::get);
    let given = CORE_VARIABLES.iter().find_map(|name| env::var(name).ok()?.parse().ok());
    given.map_or(usable, |given: NonZero<usize>| usable.min(given.get()))
}

/// `work` for each item, in order, on as many threads as there are cores.
pub(crate) fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    let queue = Mutex::new(items.iter().zip(&mut results));
    let next = || lock(&queue).next();
    on_threads(allowed_cores().min(items.len()), || {
        iter::from_fn(next).for_each(|(item, result)| *result = Some(work(item)));
    });
    results.into_iter().flatten().collect()
}

/// The state of a [`relay`], on its way from the work on the item before.
pub(crate) struct Baton<S>(Receiver<Result<S>>);

impl<S> Baton<S> {
    /// Waits for it, or for an earlier item's error.
    pub fn take(self) -> Result<S> {
        self.0.recv()?
    }
}

/// Works on several items at once, and hands `state` through them in order, as a fold would.
/// `work` does what it can before it takes the baton, but fails only after, so that the earliest
/// error is the one returned.
pub(crate) fn relay<T, S: Send>(
    items: impl Iterator<Item = T> + Send,
    threads: usize,
    state: S,
    work: impl Fn(T, Baton<S>) -> Result<S> + Sync,
) -> Result<S> {
    let (start, first) = sync_channel(1);
    let _ = start.send(Ok(state));
    let queue = Mutex::new((items, Baton(first)));
    let next = || {
        let (items, last) = &mut *lock(&queue);
        let item = items.next()?;
        let (hand, baton) = sync_channel(1);
        Some((item, mem::replace(last, Baton(baton)), hand))
    };
    on_threads(threads, || {
        while let Some((item, baton, hand)) = next() {
            let state = work(item, baton);
            let has_failed = state.is_err();
            if hand.send(state).is_err() || has_failed {
                break;
            }
        }
    });
    let (_, last) = queue.into_inner().unwrap_or_else(PoisonError::into_inner);
    last.take()
}

/// The caller is one of them. One that the machine has no room for leaves more to the others.
fn on_threads(threads: usize, work: impl Fn() + Sync) {
    thread::scope(|scope| {
        for _ in 1..threads {
            let _ = thread::Builder::new().spawn_scoped(scope, &work);
        }
        work();
    });
}

/// Even after another thread's panic: the bots must still be killed, and the log synced.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use anyhow::ensure;

    use super::*;

    #[test]
    fn a_relay_keeps_the_order_and_stops_at_the_first_error() {
        let list = |item, baton: Baton<Vec<u32>>| {
            let mut list = baton.take()?;
            ensure!(item < 500, "{item}");
            list.push(item);
            Ok(list)
        };
        assert_eq!(relay(0..500, 4, Vec::new(), list).unwrap(), Vec::from_iter(0..500));
        assert_eq!(relay(0.., 4, Vec::new(), list).unwrap_err().to_string(), "500");
    }
}
