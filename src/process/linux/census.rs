//! Finds a process's descendants. Not every kernel lists a process's children, so this goes
//! through all of /proc, and remembers what it learned.

use std::{collections::HashMap, fs, os::unix::fs::DirEntryExt};

use rustix::process::Pid;

use super::procfs::Stat;

pub(in crate::process) struct Census {
    root: Pid,
    known: HashMap<Pid, Known>,
}

#[derive(Clone, Copy)]
struct Known {
    /// Of its folder in /proc, which tells a new process from an old one with the same id.
    inode: u64,
    /// The child of the root that it is, or descends from.
    branch: Option<Pid>,
}

impl Census {
    pub fn new(root: Pid) -> Self {
        Self { root, known: HashMap::new() }
    }

    /// Lists /proc every time. The last process id in /proc/loadavg would be a cheaper sign that
    /// nothing has started, but it never changes under gVisor or LXCFS.
    pub fn update(&mut self) {
        let Ok(entries) = fs::read_dir("/proc") else { return };
        let earlier = std::mem::take(&mut self.known);
        let mut fresh = HashMap::new();
        for entry in entries.flatten() {
            let number = entry.file_name().to_str().and_then(|name| name.parse().ok());
            let Some(pid) = number.and_then(Pid::from_raw) else { continue };
            match earlier.get(&pid).filter(|known| known.inode == entry.ino()) {
                Some(&known) => drop(self.known.insert(pid, known)),
                None => fresh.extend(Stat::read(pid).map(|stat| (pid, (entry.ino(), stat.parent)))),
            }
        }
        for &pid in fresh.keys() {
            self.place(pid, &fresh);
        }
    }

    /// Each with the child of the root that it descends from. Some may have ended since.
    pub fn descendants(&self) -> impl Iterator<Item = (Pid, Pid)> {
        self.known.iter().filter_map(|(&pid, known)| Some((pid, known.branch?)))
    }

    /// Follows the parents of a new process up to one that is known.
    fn place(&mut self, pid: Pid, fresh: &HashMap<Pid, (u64, Option<Pid>)>) {
        let mut line = Vec::new();
        let mut next = pid;
        let branch = loop {
            if let Some(known) = self.known.get(&next) {
                break known.branch;
            }
            let Some(&(inode, parent)) = fresh.get(&next).filter(|_| line.len() < fresh.len())
            else {
                // Its parent ended meanwhile, so it has another by the next count.
                return;
            };
            line.push((next, inode));
            match parent {
                Some(parent) if parent == self.root => break Some(next),
                Some(parent) if next != self.root => next = parent,
                _ => break None,
            }
        };
        self.known.extend(line.into_iter().map(|(pid, inode)| (pid, Known { inode, branch })));
    }
}
