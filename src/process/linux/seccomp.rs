//! The system calls that a sandboxed bot is refused: those that reach past Landlock.
//!
//! A refusal is an error, not a kill, because runtimes probe for what they can do without.

use std::io;

use libc::{BPF_JEQ, BPF_JGT, BPF_JSET, c_long};
use rustix::process::Pid;

use super::{
    bpf::{ALLOW, ARCH, Filter, NUMBER, argument, fail, jump, load, one_of, require},
    spawn::succeeded,
};
use crate::seed::random_seed;

/// `AUDIT_ARCH_*` of linux/audit.h. Under another architecture's numbers the rules mean nothing.
const ARCHITECTURE: Option<u32> = match std::env::consts::ARCH.as_bytes() {
    b"x86_64" => Some(0xc000_003e),
    b"aarch64" => Some(0xc000_00b7),
    _ => None,
};

/// `futex_waitv`. Later calls, `fchmodat2` and `setxattrat` among them, are answered as an older
/// kernel would, and so are those of the x32 interface.
const NEWEST_ALLOWED: u32 = 449;

const REFUSED: &[c_long] = &[
    // The network, and every named socket.
    libc::SYS_socket,
    libc::SYS_io_uring_setup,
    // Landlock guards what is in a file, not its mode, owner, attributes or locks on its name.
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    // Storage that outlives the process, and so could carry cards to the next match.
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_semget,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_semctl,
    libc::SYS_msgget,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_mq_open,
    libc::SYS_mq_unlink,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_keyctl,
    // Other cores, and other processes' share of them.
    libc::SYS_sched_setaffinity,
    libc::SYS_sched_setattr,
    libc::SYS_sched_setparam,
    libc::SYS_sched_setscheduler,
    libc::SYS_setpriority,
    libc::SYS_ioprio_set,
    // Parts of the kernel that no bot needs.
    libc::SYS_ptrace,
    libc::SYS_unshare,
    libc::SYS_setns,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
    libc::SYS_syslog,
    libc::SYS_fanotify_init,
];

/// Older forms of the calls above, and of `utimensat`.
#[cfg(target_arch = "x86_64")]
const REFUSED_TOO: &[c_long] = &[
    libc::SYS_chmod,
    libc::SYS_chown,
    libc::SYS_lchown,
    libc::SYS_utime,
    libc::SYS_utimes,
    libc::SYS_futimesat,
];
#[cfg(not(target_arch = "x86_64"))]
const REFUSED_TOO: &[c_long] = &[];

/// The `ioctl` requests that runtimes make of their streams. Others change files' flags, type into
/// terminals or aim signals.
const IOCTLS: [u32; 6] = [
    libc::TCGETS as u32,
    libc::TIOCGWINSZ as u32,
    libc::FIONREAD as u32,
    libc::FIONBIO as u32,
    libc::FIOCLEX as u32,
    libc::FIONCLEX as u32,
];

const F_SETOWN_EX: u32 = 15;

/// Lets a bot's process, which is born under the filter, begin its own process group before it runs
/// the bot's code. It goes in an argument that `setpgid` does not have.
#[derive(Clone, Copy)]
pub(super) struct Password(u64);

impl Password {
    pub fn new() -> io::Result<Self> {
        Ok(Self(random_seed()?.bits() as u64))
    }

    #[expect(unsafe_code, reason = "no wrapper passes a third argument")]
    pub fn lead_group(self) -> io::Result<()> {
        // SAFETY: the call takes no pointer.
        succeeded(unsafe { libc::syscall(libc::SYS_setpgid, 0, 0, self.0) }).map(drop)
    }
}

pub(super) fn check() -> io::Result<()> {
    if ARCHITECTURE.is_none() {
        return Err(io::Error::other("the sandbox needs an x86-64 or AArch64 processor"));
    }
    let mode = rustix::thread::secure_computing_mode();
    mode.map(drop).map_err(|_| io::Error::other("the sandbox needs a kernel with seccomp"))
}

/// For the calling thread, and all that it starts.
pub(super) fn refuse_calls(password: Password) -> io::Result<()> {
    let (refuse, unknown, skip) = (fail(libc::EPERM), fail(libc::ENOSYS), fail(0));
    let mut filter = Filter::new(&[
        load(ARCH),
        jump(BPF_JEQ, ARCHITECTURE.unwrap_or(0), 1, 0),
        unknown,
        load(NUMBER),
        jump(BPF_JGT, NEWEST_ALLOWED, 0, 1),
        unknown,
    ]);
    filter.rule(&[REFUSED, REFUSED_TOO].concat(), &[refuse]);
    // Wrappers expect these to work. Skipping them keeps the whole bot in one process group.
    filter.rule(&[libc::SYS_setsid], &[skip]);
    filter.rule(&[libc::SYS_setpgid], &[&require(2, password.0, skip)[..], &[ALLOW]].concat());
    // It could fill a disk between two looks of the watchdog. Callers fall back on writing.
    filter.rule(&[libc::SYS_fallocate], &[fail(libc::EOPNOTSUPP)]);
    // A timer that sends SIGCONT would let a stopped bot think on. Callers fall back on `alarm`.
    filter.rule(&[libc::SYS_timer_create], &[unknown]);
    // Its flags are out of a filter's reach. Callers fall back on `clone`.
    filter.rule(&[libc::SYS_clone3], &[unknown]);
    let escapes = (libc::CLONE_NEWUSER | libc::CLONE_PARENT) as u32;
    filter.rule(
        &[libc::SYS_clone],
        &[load(argument(0)), jump(BPF_JSET, escapes, 0, 1), refuse, ALLOW],
    );
    filter.rule(&[libc::SYS_prlimit64], &one_of(0, &[0], ALLOW, refuse));
    filter.rule(&[libc::SYS_ioctl], &one_of(1, &IOCTLS, ALLOW, fail(libc::ENOTTY)));
    // One end of a datagram pair could send to any named socket.
    let connected =
        [load(argument(1)), jump(BPF_JSET, libc::SOCK_DGRAM as u32, 0, 1), refuse, ALLOW];
    filter.rule(&[libc::SYS_socketpair], &connected);
    // It would hide the bot's open files from the watchdog.
    filter.rule(&[libc::SYS_prctl], &one_of(0, &[libc::PR_SET_DUMPABLE as u32], refuse, ALLOW));
    // Only as `touch` does it: an open file, to the present. Chosen times could carry cards.
    let nulls = [1, 2].map(|index| require(index, 0, refuse));
    filter.rule(&[libc::SYS_utimensat], &[nulls.as_flattened(), &[ALLOW]].concat());
    filter.install()
}

/// Where Landlock cannot keep signals inside: allows them to `pid` and its group alone, as a filter
/// cannot know the ids of later children. It adds to [`refuse_calls`], and allocates nothing.
pub(super) fn keep_signals_to(pid: Pid) -> io::Result<()> {
    let (pid, refuse) = (pid.as_raw_nonzero().get(), fail(libc::EPERM));
    let aimed = [
        libc::SYS_kill,
        libc::SYS_tkill,
        libc::SYS_tgkill,
        libc::SYS_rt_sigqueueinfo,
        libc::SYS_rt_tgsigqueueinfo,
    ];
    let mut filter = Filter::new(&[load(NUMBER)]);
    filter.rule(&aimed, &one_of(0, &[pid as u32, -pid as u32, 0], ALLOW, refuse));
    filter.rule(&[libc::SYS_pidfd_send_signal], &[refuse]);
    let owners = [libc::F_SETOWN as u32, F_SETOWN_EX];
    filter.rule(&[libc::SYS_fcntl], &one_of(1, &owners, refuse, ALLOW));
    filter.install()
}
