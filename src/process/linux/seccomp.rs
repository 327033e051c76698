//! The system calls that a sandboxed bot is refused: those that reach past Landlock.
//!
//! A refusal is an error, not a kill, because runtimes probe for what they can do without.

use std::io;

use libc::{
    BPF_ABS, BPF_JEQ, BPF_JGT, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, c_long, sock_filter,
};
use rustix::process::Pid;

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

#[derive(Clone, Copy)]
pub(super) enum Signals {
    /// Landlock keeps them inside the sandbox.
    Scoped,
    /// To this process and its group alone: a filter cannot know the ids of later children.
    OnlyTo(Pid),
}

pub(super) fn check() -> io::Result<()> {
    if ARCHITECTURE.is_none() {
        return Err(io::Error::other("the sandbox needs an x86-64 or AArch64 processor"));
    }
    let mode = rustix::thread::secure_computing_mode();
    mode.map(drop).map_err(|_| io::Error::other("the sandbox needs a kernel with seccomp"))
}

#[expect(unsafe_code, reason = "rustix cannot install a filter")]
pub(super) fn install(signals: Signals) -> io::Result<()> {
    let mut filter = filter(signals);
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
    // SAFETY: `program` describes `filter`, which outlives the call.
    let result =
        unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, 0, &program) };
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

fn filter(signals: Signals) -> Vec<sock_filter> {
    let (refuse, unknown) = (fail(libc::EPERM), fail(libc::ENOSYS));
    let mut code = vec![load(ARCH), jump(BPF_JEQ, ARCHITECTURE.unwrap_or(0), 1, 0), unknown];
    code.extend([load(NUMBER), jump(BPF_JGT, NEWEST_ALLOWED, 0, 1), unknown]);
    // Each body ends in an answer, so the call's number is still loaded for the next rule.
    let mut rule = |calls: &[c_long], body: &[sock_filter]| {
        for (index, &call) in calls.iter().enumerate() {
            let later = (calls.len() - 1 - index) as u8;
            code.push(jump(
                BPF_JEQ,
                call as u32,
                later,
                if later == 0 { body.len() as u8 } else { 0 },
            ));
        }
        code.extend(body);
    };

    rule(&[REFUSED, REFUSED_TOO].concat(), &[refuse]);
    // Wrappers expect these to work. Skipping them keeps the whole bot in one process group.
    rule(&[libc::SYS_setsid, libc::SYS_setpgid], &[fail(0)]);
    // It could fill a disk between two looks of the watchdog. Callers fall back on writing.
    rule(&[libc::SYS_fallocate], &[fail(libc::EOPNOTSUPP)]);
    // A timer that sends SIGCONT would let a stopped bot think on. Callers fall back on `alarm`.
    rule(&[libc::SYS_timer_create], &[unknown]);
    // Its flags are out of a filter's reach. Callers fall back on `clone`.
    rule(&[libc::SYS_clone3], &[unknown]);
    let escapes = (libc::CLONE_NEWUSER | libc::CLONE_PARENT) as u32;
    rule(&[libc::SYS_clone], &[load(argument(0)), jump(BPF_JSET, escapes, 0, 1), refuse, ALLOW]);
    rule(&[libc::SYS_prlimit64], &one_of(0, &[0], ALLOW, refuse));
    rule(&[libc::SYS_ioctl], &one_of(1, &IOCTLS, ALLOW, fail(libc::ENOTTY)));
    // One end of a datagram pair could send to any named socket.
    let connected =
        [load(argument(1)), jump(BPF_JSET, libc::SOCK_DGRAM as u32, 0, 1), refuse, ALLOW];
    rule(&[libc::SYS_socketpair], &connected);
    // It would hide the bot's open files from the watchdog.
    rule(&[libc::SYS_prctl], &one_of(0, &[libc::PR_SET_DUMPABLE as u32], refuse, ALLOW));
    // Only as `touch` does it: an open file, to the present. Chosen times could carry cards.
    let halves = [argument(1), argument(1) + 4, argument(2), argument(2) + 4];
    let nulls = halves.map(|half| [load(half), jump(BPF_JEQ, 0, 1, 0), refuse]);
    rule(&[libc::SYS_utimensat], &[nulls.as_flattened(), &[ALLOW]].concat());

    if let Signals::OnlyTo(pid) = signals {
        let pid = pid.as_raw_nonzero().get();
        let aimed = [
            libc::SYS_kill,
            libc::SYS_tkill,
            libc::SYS_tgkill,
            libc::SYS_rt_sigqueueinfo,
            libc::SYS_rt_tgsigqueueinfo,
        ];
        rule(&aimed, &one_of(0, &[pid as u32, -pid as u32, 0], ALLOW, refuse));
        rule(&[libc::SYS_pidfd_send_signal], &[refuse]);
        rule(&[libc::SYS_fcntl], &one_of(1, &[libc::F_SETOWN as u32, F_SETOWN_EX], refuse, ALLOW));
    }
    code.push(ALLOW);
    code
}

// Offsets in `struct seccomp_data`.
const NUMBER: u32 = 0;
const ARCH: u32 = 4;

/// Its low half, which is all that the kernel reads of an `int`.
const fn argument(index: u32) -> u32 {
    16 + 8 * index
}

const ALLOW: sock_filter = answer(libc::SECCOMP_RET_ALLOW);

/// Answers `then` if an argument is among `values`.
fn one_of(
    index: u32,
    values: &[u32],
    then: sock_filter,
    otherwise: sock_filter,
) -> Vec<sock_filter> {
    let tests = values.iter().zip((1..=values.len() as u8).rev());
    let tests = tests.map(|(&value, to_then)| jump(BPF_JEQ, value, to_then, 0));
    [load(argument(index))].into_iter().chain(tests).chain([otherwise, then]).collect()
}

const fn load(offset: u32) -> sock_filter {
    sock_filter { code: (BPF_LD | BPF_W | BPF_ABS) as u16, jt: 0, jf: 0, k: offset }
}

/// Skips `if_true` or `if_false` instructions.
const fn jump(test: u32, value: u32, if_true: u8, if_false: u8) -> sock_filter {
    sock_filter { code: (BPF_JMP | test) as u16, jt: if_true, jf: if_false, k: value }
}

const fn fail(errno: i32) -> sock_filter {
    answer(libc::SECCOMP_RET_ERRNO | errno as u32)
}

const fn answer(action: u32) -> sock_filter {
    sock_filter { code: BPF_RET as u16, jt: 0, jf: 0, k: action }
}
