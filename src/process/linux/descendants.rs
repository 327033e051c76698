//! Finds a process's descendants. Not every kernel lists a process's children, so this goes
//! through all of /proc, and remembers what it has learned.

use std::{collections::HashMap, fs, os::unix::fs::DirEntryExt};

use rustix::process::Pid;

use super::procfs::Stat;

/// The descendants of one process, as of the last [`Self::update`].
pub(in crate::process) struct Descendants {
    root: Pid,
    /// This holds every process on the machine, so that each one's parent is read only once.
    known: HashMap<Pid, KnownProcess>,
}

#[derive(Clone, Copy)]
struct KnownProcess {
    /// The inode of its folder in /proc tells a new process from an old one with the same id.
    inode: u64,
    /// This is the child of the root that the process is, or descends from.
    branch: Option<Pid>,
}

/// The inode and the parent of each process that is seen for the first time.
type NewProcesses = HashMap<Pid, (u64, Option<Pid>)>;

impl Descendants {
    pub fn new(root: Pid) -> Self {
        Self { root, known: HashMap::new() }
    }

    /// Lists /proc every time. The last process id in /proc/loadavg would be a cheaper sign that
    /// nothing has started, but it never changes under gVisor or LXCFS.
    pub fn update(&mut self) {
        let Ok(entries) = fs::read_dir("/proc") else { return };
        let processes = entries.flatten().filter_map(|entry| {
            Some((Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?, entry.ino()))
        });
        self.take_in(processes, |pid| Some(Stat::read(pid)?.parent));
    }

    /// Lists each descendant with the child of the root that it is or descends from. Some may have
    /// ended since the last update.
    pub fn iter(&self) -> impl Iterator<Item = (Pid, Pid)> {
        self.known.iter().filter_map(|(&pid, known)| Some((pid, known.branch?)))
    }

    /// Takes in the id and inode of every process. `parent_of` gives `None` for one that has ended.
    fn take_in(
        &mut self,
        processes: impl Iterator<Item = (Pid, u64)>,
        parent_of: impl Fn(Pid) -> Option<Option<Pid>>,
    ) {
        let earlier = std::mem::take(&mut self.known);
        let mut new = NewProcesses::new();
        for (pid, inode) in processes {
            match earlier.get(&pid).filter(|known| known.inode == inode) {
                Some(&known) => drop(self.known.insert(pid, known)),
                None => new.extend(parent_of(pid).map(|parent| (pid, (inode, parent)))),
            }
        }
        for &pid in new.keys() {
            self.find_branch(pid, &new);
        }
    }

    /// Follows the parents of a new process up to one that is known, and remembers them all.
    fn find_branch(&mut self, pid: Pid, new: &NewProcesses) {
        let mut chain = Vec::new();
        let mut next = pid;
        let branch = loop {
            if let Some(known) = self.known.get(&next) {
                break known.branch;
            }
            // If a parent has ended meanwhile, its children have another by the next update.
            let Some(&(inode, parent)) = new.get(&next).filter(|_| chain.len() < new.len()) else {
                return;
            };
            chain.push((next, inode));
            match parent {
                Some(parent) if parent == self.root => break Some(next),
                Some(parent) if next != self.root => next = parent,
                _ => break None,
            }
        };
        let placed = chain.into_iter().map(|(pid, inode)| (pid, KnownProcess { inode, branch }));
        self.known.extend(placed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Shows `found` the processes `(id, inode, parent)`, and returns its pairs in order.
    fn show(found: &mut Descendants, processes: &[(i32, u64, i32)]) -> Vec<(i32, i32)> {
        let listed = processes.iter().map(|&(id, inode, _)| (Pid::from_raw(id).unwrap(), inode));
        found.take_in(listed, |pid| {
            processes.iter().find(|it| it.0 == pid.as_raw_pid()).map(|it| Pid::from_raw(it.2))
        });
        let mut pairs = Vec::from_iter(found.iter().map(|(a, b)| (a.as_raw_pid(), b.as_raw_pid())));
        pairs.sort_unstable();
        pairs
    }

    fn below_10() -> Descendants {
        Descendants::new(Pid::from_raw(10).unwrap())
    }

    #[test]
    fn each_descendant_is_traced_to_a_child_of_the_root() {
        let all =
            [(1, 0, 0), (5, 0, 21), (10, 0, 1), (11, 0, 1), (20, 0, 10), (21, 0, 20), (30, 0, 10)];
        assert_eq!(show(&mut below_10(), &all), [(5, 20), (20, 20), (21, 20), (30, 30)]);
    }

    #[test]
    fn a_reused_id_is_not_taken_for_the_old_process() {
        let mut found = below_10();
        assert_eq!(show(&mut found, &[(1, 0, 0), (20, 7, 10)]), [(20, 20)]);
        assert_eq!(show(&mut found, &[(1, 0, 0), (20, 8, 1)]), []);
    }

    #[test]
    fn an_orphan_is_found_once_it_has_been_adopted() {
        let mut found = below_10();
        assert_eq!(show(&mut found, &[(20, 0, 10), (22, 0, 21)]), [(20, 20)]);
        assert_eq!(show(&mut found, &[(20, 0, 10), (22, 0, 20)]), [(20, 20), (22, 20)]);
    }

    #[test]
    fn parents_that_seem_to_form_a_circle_end_the_search() {
        assert_eq!(show(&mut below_10(), &[(20, 0, 21), (21, 0, 20)]), []);
    }
}
