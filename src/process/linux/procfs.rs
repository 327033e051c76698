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
    usage: Usage,
}

impl Stat {
    pub fn read(pid: Pid) -> Option<Self> {
        Self::parse(&read(format!("/proc/{pid}/stat"))?)
    }

    fn parse(text: &str) -> Option<Self> {
        // The second field is the process's name, which may hold spaces and brackets.
        let fields: Vec<_> = text.rsplit_once(") ")?.1.split(' ').take(22).collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        Some(Self {
            parent: Pid::from_raw(field(4)? as i32),
            runnable: fields[0] == "R",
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
    Stat::read(pid).map(|stat| stat.usage).or_else(alive)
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
    size(&read(format!("/proc/{pid}/status"))?, "VmHWM:")
}

/// Its resident memory, with each shared page divided among those that share it.
pub(in crate::process) fn memory_share(pid: Pid) -> Option<u64> {
    let share = read(format!("/proc/{pid}/smaps_rollup")).and_then(|text| size(&text, "Pss:"));
    // A process can make its maps unreadable, but not its total.
    share.or_else(|| Some(usage(pid)?.resident))
}

/// The size of the files that `members` hold open and that no folder lists.
pub(in crate::process) fn unlinked_bytes(members: &[Pid]) -> u64 {
    let open = inside(members, "fd").filter_map(|descriptor| fs::metadata(descriptor).ok());
    let unlinked = open.filter(|file| file.is_file() && file.nlink() == 0);
    let sizes: HashMap<_, _> =
        unlinked.map(|file| ((file.dev(), file.ino()), file.blocks())).collect();
    sizes.values().sum::<u64>() * 512
}

/// Whether a thread of theirs is running or waiting to.
pub(in crate::process) fn is_runnable(members: &[Pid]) -> bool {
    let mut stats =
        inside(members, "task").filter_map(|task| Stat::parse(&read(task.join("stat"))?));
    stats.any(|stat| stat.runnable)
}

/// The time that their threads have spent waiting for a core.
pub(in crate::process) fn queued(members: &[Pid]) -> Duration {
    let wait = |task: PathBuf| read(task.join("schedstat"))?.split(' ').nth(1)?.parse::<u64>().ok();
    Duration::from_nanos(inside(members, "task").filter_map(wait).sum())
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

fn inside(members: &[Pid], folder: &str) -> impl Iterator<Item = PathBuf> {
    let folders =
        members.iter().filter_map(move |pid| fs::read_dir(format!("/proc/{pid}/{folder}")).ok());
    folders.flatten().flatten().map(|entry| entry.path())
}

/// The value of a line such as `VmHWM:  1234 kB`.
fn size(text: &str, label: &str) -> Option<u64> {
    let value = text.lines().find_map(|line| line.strip_prefix(label))?;
    Some(value.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}
