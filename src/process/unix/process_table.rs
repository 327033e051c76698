//! Finds a process's descendants. Not every kernel lists a process's children, so this goes
//! through all of /proc, and remembers what it has learned. Without /proc it finds none.

use std::{collections::HashMap, fs, os::unix::fs::DirEntryExt};

use rustix::process::Pid;

use super::procfs::Stat;

/// Every process on the machine as of the last [`Self::update`], with its inode and its parent.
/// The inode of its folder in /proc tells a new process from an old one with the same id.
#[derive(Default)]
pub(super) struct ProcessTable(HashMap<Pid, (u64, Option<Pid>)>);

impl ProcessTable {
    /// Lists /proc every time. The last process id in /proc/loadavg would be a cheaper sign that
    /// nothing has started, but it never changes under gVisor or LXCFS.
    pub fn update(&mut self) {
        let Ok(entries) = fs::read_dir("/proc") else { return };
        let inodes = entries.flatten().filter_map(|entry| {
            Some((Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?, entry.ino()))
        });
        self.take_in(&inodes.collect(), |pid| Stat::read(pid)?.parent);
    }

    /// Lists the descendants of `root`. Some may have ended since the last update.
    pub fn descendants(&self, root: Pid) -> Vec<Pid> {
        let (mut found, mut unvisited) = (Vec::new(), vec![root]);
        while let Some(parent) = unvisited.pop() {
            let children = self.0.iter().filter(|&(&pid, it)| it.1 == Some(parent) && pid != root);
            unvisited.extend(children.map(|(&pid, _)| pid));
            found.push(parent);
        }
        found.split_off(1)
    }

    /// Asks for a process's parent only if the process is new, or if its known parent has gone.
    fn take_in(&mut self, inodes: &HashMap<Pid, u64>, parent_of: impl Fn(Pid) -> Option<Pid>) {
        let mut known = std::mem::take(&mut self.0);
        known.retain(|pid, (inode, _)| inodes.get(pid) == Some(inode));
        for (&pid, &inode) in inodes {
            let parent = known.get(&pid).and_then(|it| it.1).filter(|it| known.contains_key(it));
            self.0.insert(pid, (inode, parent.or_else(|| parent_of(pid))));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Shows `table` the processes `(id, inode, parent)`, and returns the descendants of 10.
    fn show(table: &mut ProcessTable, processes: &[(i32, u64, i32)]) -> Vec<i32> {
        let pid = |id| Pid::from_raw(id).unwrap();
        let inodes = processes.iter().map(|&(id, inode, _)| (pid(id), inode)).collect();
        table.take_in(&inodes, |of| Pid::from_raw(processes.iter().find(|it| pid(it.0) == of)?.2));
        let mut found = Vec::from_iter(table.descendants(pid(10)).iter().map(|it| it.as_raw_pid()));
        found.sort_unstable();
        found
    }

    #[test]
    fn descendants_are_found_at_any_depth_and_others_are_not() {
        let all = [(1, 0, 0), (5, 0, 21), (10, 0, 1), (11, 0, 1), (20, 0, 10), (21, 0, 20)];
        assert_eq!(show(&mut ProcessTable::default(), &all), [5, 20, 21]);
    }

    #[test]
    fn a_reused_id_is_not_taken_for_the_old_process() {
        let mut table = ProcessTable::default();
        assert_eq!(show(&mut table, &[(10, 0, 1), (20, 7, 10), (30, 7, 1), (31, 0, 30)]), [20]);
        assert_eq!(show(&mut table, &[(10, 0, 1), (20, 8, 1), (30, 8, 10), (31, 0, 1)]), [30]);
    }

    #[test]
    fn an_orphan_is_found_once_it_has_been_adopted() {
        let mut table = ProcessTable::default();
        assert_eq!(show(&mut table, &[(10, 0, 1), (20, 0, 10), (22, 0, 21)]), [20]);
        assert_eq!(show(&mut table, &[(10, 0, 1), (20, 0, 10), (22, 0, 10)]), [20, 22]);
    }

    #[test]
    fn parents_that_seem_to_form_a_circle_end_the_search() {
        assert_eq!(show(&mut ProcessTable::default(), &[(10, 0, 21), (21, 0, 10)]), [21]);
    }
}
