//! Work on several cores.

use std::{
    env, iter,
    num::NonZero,
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
};

/// Slurm sets the first only if the job asked for it.
pub(crate) const CORE_VARIABLES: [&str; 2] = ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"];

/// The cores that this process may use. Not every cluster holds a job to those that it gave it.
pub(crate) fn allowed_cores() -> usize {
    let usable = thread::available_parallelism().map_or(1, NonZero::get);
    let given = CORE_VARIABLES.iter().find_map(|name| env::var(name).ok()?.parse().ok());
    given.map_or(usable, |given: NonZero<usize>| usable.min(given.get()))
}

/// `work` for each item, in order, on up to `threads` threads of which the caller is one.
pub(crate) fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    let queue = Mutex::new(items.iter().zip(&mut results));
    let next = || lock(&queue).next();
    let worker = || iter::from_fn(next).for_each(|(item, result)| *result = Some(work(item)));
    thread::scope(|scope| {
        for _ in 1..threads.min(items.len()) {
            // One that the machine has no room for leaves more to the others.
            let _ = thread::Builder::new().spawn_scoped(scope, worker);
        }
        worker();
    });
    results.into_iter().flatten().collect()
}

/// Even after another thread's panic: the bots must still be killed, and the log synced.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
