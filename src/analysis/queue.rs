//! Hands the matches of a log to several threads, so that a slow match holds up only its own.

use std::{iter, sync::Mutex};

use anyhow::Result;

use crate::threads::{in_parallel, lock};

/// Runs `work` on each item, and returns what it found in the order of the items. After an error no
/// item is begun, and the error of the earliest item is returned.
pub(crate) fn filter_map_in_parallel<T, R: Send>(
    items: impl Iterator<Item = T> + Send,
    threads: usize,
    work: impl Fn(T) -> Result<Option<R>> + Sync,
) -> Result<Vec<R>> {
    let queue = Mutex::new(Some(items.enumerate().fuse()));
    let next = || lock(&queue).as_mut()?.next();
    let run = |(index, item)| {
        let found = work(item).inspect_err(|_| *lock(&queue) = None);
        Some((index, found.transpose()?))
    };
    let take_items = |(): &()| Vec::from_iter(iter::from_fn(next).filter_map(run));
    let mut all = Vec::from_iter(in_parallel(&vec![(); threads], take_items).into_iter().flatten());
    all.sort_by_key(|&(index, _)| index);
    all.into_iter().map(|(_, found)| found).collect()
}

#[cfg(test)]
mod tests {
    use std::{sync::mpsc::channel, time::Duration};

    use anyhow::ensure;

    use super::*;
    use crate::threads::allowed_cores;

    #[test]
    fn a_slow_item_holds_up_no_later_one() {
        let (finish, finished) = channel();
        let finished = Mutex::new(finished);
        let work = |item| {
            match item {
                0 if allowed_cores() > 1 => {
                    lock(&finished).recv_timeout(Duration::from_secs(60))?;
                }
                99 => finish.send(())?,
                _ => {}
            }
            Ok((item % 33 == 0).then_some(item))
        };
        assert_eq!(filter_map_in_parallel(0..100, 2, work).unwrap(), [0, 33, 66, 99]);
    }

    #[test]
    fn the_earliest_error_ends_the_work() {
        let work = |item: u64| {
            ensure!(item < 500, "{item}");
            Ok(None::<()>)
        };
        assert_eq!(filter_map_in_parallel(0.., 4, work).unwrap_err().to_string(), "500");
    }
}
