//! Reads what the kernel tells of a process; see proc(5). `None` means that the process is gone.
//! On a system without /proc, every measurement is zero or `None`.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::Read,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::Duration,
};

use rustix::{param, process::Pid};

use super::os::HAS_PROCFS;

/// The threads, memory and children's processor time of one process, as /proc/PID/stat gives them.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Usage {
    pub threads: usize,
    pub resident_bytes: u64,
    /// The processor time of the children that the process has waited for.
    pub reaped_cpu: Duration,
}

/// The fields of /proc/PID/stat that matter here.
pub(super) struct Stat {
    pub parent: Option<Pid>,
    is_runnable: bool,
    is_zombie: bool,
    usage: Usage,
}

impl Stat {
    pub fn read(pid: Pid) -> Option<Self> {
        Self::at(Path::new(&format!("/proc/{pid}")))
    }

    fn at(folder: &Path) -> Option<Self> {
        Self::parse(&read(folder.join("stat"))?)
    }

    fn parse(text: &str) -> Option<Self> {
        // The second field is the process's name, which may hold spaces and brackets.
        let fields: Vec<_> = text.rsplit_once(") ")?.1.split(' ').take(22).collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        Some(Self {
            parent: Pid::from_raw(field(4)? as i32),
            is_runnable: fields[0] == "R",
            is_zombie: fields[0] == "Z",
            usage: Usage {
                threads: field(20)? as usize,
                resident_bytes: field(24)? * param::page_size() as u64,
                reaped_cpu: ticks(field(16)? + field(17)?),
            },
        })
    }
}

pub(super) fn usage(pid: Pid) -> Option<Usage> {
    // A referee that is out of descriptors must not take the bot for dead.
    let alive = || rustix::process::test_kill_process(pid).ok().map(|()| Usage::default());
    let Some(Stat { is_zombie, mut usage, .. }) = Stat::read(pid) else { return alive() };
    if is_zombie {
        let thread = Stat::at(&living_thread(pid));
        usage.resident_bytes = thread.map_or(0, |stat| stat.usage.resident_bytes);
    }
    Some(usage)
}

/// Returns the most memory that it ever had resident, which catches a spike between two looks.
pub(super) fn peak_memory(pid: Pid) -> Option<u64> {
    labeled_bytes(&read(living_thread(pid).join("status"))?, "VmHWM:")
}

/// Returns its resident memory, with each shared page divided among those that share it.
pub(super) fn memory_share(pid: Pid) -> Option<u64> {
    let maps = read(living_thread(pid).join("smaps_rollup")).unwrap_or_default();
    // A process can make its maps unreadable, but not its total.
    labeled_bytes(&maps, "Pss:").or_else(|| Some(usage(pid)?.resident_bytes))
}

/// Returns the size of the files that `members` hold open and that no folder lists.
pub(super) fn unlinked_bytes(members: &[Pid]) -> u64 {
    let tables = members.iter().filter_map(|&pid| fs::read_dir(living_thread(pid).join("fd")).ok());
    let open = tables.flatten().flatten().filter_map(|entry| fs::metadata(entry.path()).ok());
    let unlinked = open.filter(|file| file.is_file() && file.nlink() == 0);
    let sizes: HashMap<_, _> = unlinked.map(|it| ((it.dev(), it.ino()), it.blocks())).collect();
    sizes.values().sum::<u64>() * 512
}

/// Tells whether one of their threads is running or waiting for a core.
pub(super) fn is_runnable(members: &[Pid]) -> bool {
    thread_folders(members).any(|thread| Stat::at(&thread).is_some_and(|stat| stat.is_runnable))
}

/// Returns the time that their threads have spent waiting for a core.
pub(super) fn queued(members: &[Pid]) -> Duration {
    thread_folders(members).filter_map(|task| thread_queued(&task)).sum()
}

/// Returns the time that the calling thread has spent waiting for a core.
pub(in crate::process) fn own_queued() -> Duration {
    thread_queued(Path::new("/proc/thread-self")).unwrap_or_default()
}

fn thread_queued(task: &Path) -> Option<Duration> {
    read(task.join("schedstat"))?.split(' ').nth(1)?.parse().ok().map(Duration::from_nanos)
}

/// Returns the folder that shows a process's memory and files. Once the main thread has ended, only
/// the folders of the other threads do.
fn living_thread(pid: Pid) -> PathBuf {
    let is_alive = |task: &PathBuf| Stat::at(task).is_some_and(|stat| !stat.is_zombie);
    let first = PathBuf::from(format!("/proc/{pid}"));
    if is_alive(&first) { first } else { thread_folders(&[pid]).find(is_alive).unwrap_or(first) }
}

pub(in crate::process) fn ticks(count: u64) -> Duration {
    Duration::from_millis(count * 1000 / param::clock_ticks_per_second())
}

pub(in crate::process) fn read(path: impl AsRef<Path>) -> Option<String> {
    if !HAS_PROCFS {
        return None;
    }
    let mut bytes = Vec::with_capacity(2048);
    // `take` spares the calls that ask for a size, which these files do not have.
    File::open(path).ok()?.take(u64::MAX).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn thread_folders(members: &[Pid]) -> impl Iterator<Item = PathBuf> {
    let folders = members.iter().filter_map(|pid| fs::read_dir(format!("/proc/{pid}/task")).ok());
    folders.flatten().flatten().map(|entry| entry.path())
}

/// Returns the bytes in a line such as `VmHWM:  1234 kB`.
fn labeled_bytes(text: &str, label: &str) -> Option<u64> {
    let value = text.lines().find_map(|line| line.strip_prefix(label))?;
    Some(value.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn a_size_is_read_from_the_line_with_its_label() {
        let text = "Name:\tPss: 9 kB\nPss_Anon:   3 kB\nPss:\t   12 kB\n";
        assert_eq!(labeled_bytes(text, "Pss:"), Some(12 * 1024));
        assert_eq!(labeled_bytes(text, "VmHWM:"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn no_process_name_can_change_the_other_fields(name in "[() \nZ0-9]{0,15}") {
            let text = format!("9 ({name}) R 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25");
            let stat = Stat::parse(&text).unwrap();
            prop_assert_eq!((stat.parent, stat.is_runnable, stat.is_zombie), (Pid::from_raw(4), true, false));
            let resident_bytes = 24 * param::page_size() as u64;
            prop_assert_eq!(stat.usage, Usage { threads: 20, resident_bytes, reaped_cpu: ticks(33) });
        }
    }
}
