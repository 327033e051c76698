//! What the kernel tells of a process; see proc(5). `None` means that the process is gone.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::Read,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::Duration,
};

use rustix::{param, process::Pid};

use crate::process::tree::Usage;

/// The fields of /proc/PID/stat that matter here.
pub(super) struct Stat {
    pub parent: Option<Pid>,
    runnable: bool,
    ended: bool,
    usage: Usage,
}

impl Stat {
    pub fn read(pid: Pid) -> Option<Self> {
        Self::at(Path::new(&format!("/proc/{pid}")))
    }

    fn at(folder: &Path) -> Option<Self> {
        let text = read(folder.join("stat"))?;
        // The second field is the process's name, which may hold spaces and brackets.
        let fields: Vec<_> = text.rsplit_once(") ")?.1.split(' ').take(22).collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        Some(Self {
            parent: Pid::from_raw(field(4)? as i32),
            runnable: fields[0] == "R",
            ended: fields[0] == "Z",
            usage: Usage {
                threads: field(20)? as usize,
                resident: field(24)? * param::page_size() as u64,
                reaped_cpu: ticks(field(16)? + field(17)?),
            },
        })
    }
}

pub(in crate::process) fn usage(pid: Pid) -> Option<Usage> {
    // A referee that is out of descriptors must not take the bot for dead.
    let alive = || rustix::process::test_kill_process(pid).ok().map(|()| Usage::default());
    let Some(Stat { ended, mut usage, .. }) = Stat::read(pid) else { return alive() };
    if ended {
        usage.resident = Stat::at(&living(pid)).map_or(0, |stat| stat.usage.resident);
    }
    Some(usage)
}

/// The processor time of all of its threads, past and present, to the nanosecond.
#[expect(unsafe_code, reason = "rustix has no clock for another process")]
pub(in crate::process) fn cpu(pid: Pid) -> Option<Duration> {
    // The clock that clock_getcpuclockid(3) names, without the system call that it adds.
    let clock = (!pid.as_raw_nonzero().get() << 3) | 2;
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes to `time` alone.
    let failed = unsafe { libc::clock_gettime(clock, &mut time) } != 0;
    (!failed).then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// The most that it ever had resident, which catches a spike between two looks.
pub(in crate::process) fn peak_memory(pid: Pid) -> Option<u64> {
    size(&read(living(pid).join("status"))?, "VmHWM:")
}

/// Its resident memory, with each shared page divided among those that share it.
pub(in crate::process) fn memory_share(pid: Pid) -> Option<u64> {
    let share = read(living(pid).join("smaps_rollup")).and_then(|text| size(&text, "Pss:"));
    // A process can make its maps unreadable, but not its total.
    share.or_else(|| Some(usage(pid)?.resident))
}

/// The size of the files that `members` hold open and that no folder lists.
pub(in crate::process) fn unlinked_bytes(members: &[Pid]) -> u64 {
    let tables = members.iter().filter_map(|&pid| fs::read_dir(living(pid).join("fd")).ok());
    let open = tables.flatten().flatten().filter_map(|entry| fs::metadata(entry.path()).ok());
    let unlinked = open.filter(|file| file.is_file() && file.nlink() == 0);
    let sizes: HashMap<_, _> =
        unlinked.map(|file| ((file.dev(), file.ino()), file.blocks())).collect();
    sizes.values().sum::<u64>() * 512
}

/// Whether a thread of theirs is running or waiting to.
pub(in crate::process) fn is_runnable(members: &[Pid]) -> bool {
    let mut stats = tasks(members).filter_map(|task| Stat::at(&task));
    stats.any(|stat| stat.runnable)
}

/// The time that their threads have spent waiting for a core.
pub(in crate::process) fn queued(members: &[Pid]) -> Duration {
    tasks(members).filter_map(|task| task_queued(&task)).sum()
}

/// The same for the calling thread.
pub(in crate::process) fn own_queued() -> Duration {
    task_queued(Path::new("/proc/thread-self")).unwrap_or_default()
}

fn task_queued(task: &Path) -> Option<Duration> {
    read(task.join("schedstat"))?.split(' ').nth(1)?.parse().ok().map(Duration::from_nanos)
}

/// Where its memory and files show: with another thread, once the first has ended.
fn living(pid: Pid) -> PathBuf {
    let is_alive = |task: &PathBuf| Stat::at(task).is_some_and(|stat| !stat.ended);
    let first = PathBuf::from(format!("/proc/{pid}"));
    if is_alive(&first) { first } else { tasks(&[pid]).find(is_alive).unwrap_or(first) }
}

pub(super) fn ticks(count: u64) -> Duration {
    Duration::from_millis(count * 1000 / param::clock_ticks_per_second())
}

pub(super) fn read(path: impl AsRef<Path>) -> Option<String> {
    let mut bytes = Vec::with_capacity(2048);
    // `take` spares the calls that ask for a size, which these files do not have.
    File::open(path).ok()?.take(u64::MAX).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn tasks(members: &[Pid]) -> impl Iterator<Item = PathBuf> {
    let folders = members.iter().filter_map(|pid| fs::read_dir(format!("/proc/{pid}/task")).ok());
    folders.flatten().flatten().map(|entry| entry.path())
}

/// The value of a line such as `VmHWM:  1234 kB`.
fn size(text: &str, label: &str) -> Option<u64> {
    let value = text.lines().find_map(|line| line.strip_prefix(label))?;
    Some(value.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}
