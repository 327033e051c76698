//! The system calls that a sandboxed bot may make, and what the other calls answer.
//!
//! A call belongs here only if it stays within the bot's own processes and open files, or if
//! Landlock guards it. Every call that is not listed fails with `EPERM`. No call kills the bot,
//! because runtimes try calls that they can do without.

use libc::*;

use Test::{Bits, IsNot, IsNull};

/// A test of the argument at an index. Most tests read its low 32 bits, which is all that the
/// kernel reads of an `int`.
#[derive(Clone, Copy)]
pub(super) enum Test {
    /// The bits in the mask (second) are those of the value (third).
    Bits(u8, c_int, c_int),
    IsNot(u8, c_int),
    /// All 64 bits are zero.
    IsNull(u8),
    /// The 64 bits are not the password.
    IsNotPassword(u8, u64),
}

/// A rule matches a call when all of its tests hold.
pub(super) type Rule = (c_long, Vec<Test>);

#[rustfmt::skip]
const ALWAYS_ALLOWED: &[c_long] = &[
    // These use files that are already open.
    SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_write, SYS_writev, SYS_pwrite64, SYS_pwritev,
    SYS_pwritev2, SYS_lseek, SYS_copy_file_range, SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_fstat,
    SYS_fstatfs, SYS_getdents64, SYS_dup, SYS_dup3, SYS_close, SYS_close_range,
    // Landlock decides which paths these can open or change.
    SYS_openat, SYS_openat2, SYS_truncate, SYS_mkdirat, SYS_mknodat, SYS_unlinkat, SYS_renameat2,
    SYS_linkat, SYS_symlinkat, SYS_execve, SYS_execveat,
    // These only look at a path.
    SYS_newfstatat, SYS_statx, SYS_statfs, SYS_faccessat, SYS_faccessat2, SYS_readlinkat, SYS_getcwd,
    SYS_chdir, SYS_fchdir,
    // These make and use channels among the bot's own threads and processes.
    SYS_pipe2, SYS_eventfd2, SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl,
    SYS_epoll_pwait, SYS_epoll_pwait2, SYS_sendto, SYS_sendmsg, SYS_sendmmsg, SYS_recvfrom,
    SYS_recvmsg, SYS_recvmmsg, SYS_shutdown, SYS_getsockname, SYS_getpeername, SYS_getsockopt,
    SYS_setsockopt,
    // These manage the bot's own memory.
    SYS_brk, SYS_mmap, SYS_mremap, SYS_munmap, SYS_mprotect, SYS_msync, SYS_mlock, SYS_mlock2,
    SYS_mlockall, SYS_munlock, SYS_munlockall, SYS_memfd_create, SYS_mbind, SYS_get_mempolicy,
    SYS_set_mempolicy, SYS_pkey_alloc, SYS_pkey_free, SYS_pkey_mprotect,
    // These run threads and child processes.
    SYS_futex, SYS_set_tid_address, SYS_set_robust_list, SYS_rseq, SYS_sched_yield, SYS_wait4,
    SYS_waitid, SYS_exit, SYS_exit_group,
    // Landlock, or else `signal_rules`, keeps signals inside the sandbox.
    SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo, SYS_rt_sigaction,
    SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigpending, SYS_rt_sigsuspend, SYS_rt_sigtimedwait,
    SYS_sigaltstack, SYS_signalfd4, SYS_restart_syscall,
    // These tell the time or wait for it.
    SYS_gettimeofday, SYS_clock_getres, SYS_nanosleep, SYS_getitimer, SYS_setitimer, SYS_times,
    SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime, SYS_getrusage,
    // These ask about the bot or the machine.
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getsid, SYS_getuid, SYS_geteuid,
    SYS_getresuid, SYS_getgid, SYS_getegid, SYS_getresgid, SYS_getgroups, SYS_capget, SYS_getpriority,
    SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_get_priority_min,
    SYS_sched_get_priority_max, SYS_getcpu, SYS_uname, SYS_sysinfo, SYS_getrandom,
    // Without capabilities, these give the caller no new right. `make` sets its own ids again.
    SYS_setuid, SYS_setreuid, SYS_setresuid, SYS_setgid, SYS_setregid, SYS_setresgid, SYS_capset,
    SYS_umask, SYS_personality, SYS_landlock_restrict_self,
    // Of these, `special_answers` lets only the harmless uses through.
    SYS_ioctl, SYS_setpgid, SYS_sendfile,
];

/// Most of these are older forms of the calls above, which AArch64 never had.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const ALLOWED_ON_THIS_PROCESSOR: &[c_long] = &[
    SYS_open, SYS_creat, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_mkdir,
    SYS_mknod, SYS_rmdir, SYS_unlink, SYS_rename, SYS_renameat, SYS_link, SYS_symlink, SYS_dup2,
    SYS_pipe, SYS_eventfd, SYS_signalfd, SYS_poll, SYS_select, SYS_epoll_create, SYS_epoll_wait,
    SYS_fork, SYS_vfork, SYS_pause, SYS_alarm, SYS_time, SYS_getpgrp, SYS_getrlimit, SYS_setrlimit,
    SYS_arch_prctl,
];

/// These are `renameat`, `getrlimit` and `setrlimit`, which the libc crate does not name for every
/// C library.
#[cfg(target_arch = "aarch64")]
const ALLOWED_ON_THIS_PROCESSOR: &[c_long] = &[38, 163, 164];

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
const ALLOWED_ON_THIS_PROCESSOR: &[c_long] = &[];

/// Leases, folder notices, signal owners and pipe sizes are left out, since they reach other bots.
#[rustfmt::skip]
const FCNTL_COMMANDS: &[c_int] = &[
    F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_OFD_GETLK, F_GETPIPE_SZ,
    F_ADD_SEALS, F_GET_SEALS,
];

const FCNTL_LOCKS: &[c_int] = &[F_SETLK, F_SETLKW, F_OFD_SETLK, F_OFD_SETLKW];

/// Other requests change a file's flags, type into a terminal or aim a signal.
const IOCTL_REQUESTS: [c_int; 4] = [FIONREAD as _, FIONBIO as _, FIOCLEX as _, FIONCLEX as _];

/// `PR_SET_DUMPABLE` is left out, since it would hide the bot's open files from the watchdog.
#[rustfmt::skip]
const PRCTL_OPTIONS: &[c_int] = &[
    PR_SET_NAME, PR_GET_NAME, PR_SET_PDEATHSIG, PR_GET_PDEATHSIG, PR_SET_NO_NEW_PRIVS,
    PR_GET_NO_NEW_PRIVS, PR_SET_CHILD_SUBREAPER, PR_SET_TIMERSLACK, PR_GET_TIMERSLACK, PR_GET_DUMPABLE,
    PR_SET_THP_DISABLE, PR_GET_THP_DISABLE, PR_CAPBSET_READ, PR_SET_VMA, PR_SVE_SET_VL, PR_SVE_GET_VL,
];

/// Java uses these two for the length of AArch64's vectors. They are from linux/prctl.h.
const PR_SVE_SET_VL: c_int = 50;
const PR_SVE_GET_VL: c_int = 51;

/// `MADV_COLD` and `MADV_PAGEOUT` are left out, since they push shared files out of memory.
#[rustfmt::skip]
const MEMORY_ADVICE: &[c_int] = &[
    MADV_NORMAL, MADV_RANDOM, MADV_SEQUENTIAL, MADV_WILLNEED, MADV_DONTNEED, MADV_FREE, MADV_DONTFORK,
    MADV_DOFORK, MADV_HUGEPAGE, MADV_NOHUGEPAGE, MADV_DONTDUMP, MADV_DODUMP, MADV_WIPEONFORK,
    MADV_KEEPONFORK, MADV_POPULATE_READ, MADV_POPULATE_WRITE,
];

/// These flags make a thread or a child. Others make namespaces, or hand the child to the keeper.
#[rustfmt::skip]
const CLONE_FLAGS: c_int = CSIGNAL | CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_VFORK
    | CLONE_THREAD | CLONE_SYSVSEM | CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_SETTID
    | CLONE_CHILD_CLEARTID | CLONE_DETACHED | CLONE_PIDFD;

/// The calls from `futex_waitv` on are newer than this list, and have the same numbers everywhere.
const NEWER_CALLS: std::ops::Range<c_long> = 449..600;

/// The calls that a bot may make.
pub(super) fn allowed() -> Vec<Rule> {
    let mut rules = [
        always(ALWAYS_ALLOWED),
        always(ALLOWED_ON_THIS_PROCESSOR),
        one_of(SYS_fcntl, 1, FCNTL_COMMANDS),
        one_of(SYS_prctl, 0, PRCTL_OPTIONS),
        one_of(SYS_madvise, 2, MEMORY_ADVICE),
        // Process 0 is the caller.
        one_of(SYS_prlimit64, 0, &[0]),
        // A flag could ask whether someone else has read a file.
        one_of(SYS_preadv2, 5, &[0]),
        // Another filter, without flags, can only take more away.
        one_of(SYS_seccomp, 1, &[0]),
    ]
    .concat();
    rules.push((SYS_clone, vec![Bits(0, !CLONE_FLAGS, 0)]));
    // The three lowest commands are for the whole machine, and interrupt other bots' cores.
    rules.push((SYS_membarrier, vec![Bits(0, 0b111, 0)]));
    // A datagram pair is left out, since one end of it could send to any named socket.
    for kind in [SOCK_STREAM, SOCK_SEQPACKET] {
        rules.push((SYS_socketpair, vec![Bits(0, !0, AF_UNIX), Bits(1, 0xf, kind)]));
    }
    // A negative id is a processor clock. Bit 2 marks one of the caller's threads, and ones in all
    // higher bits mark its process. Any other would show how long another bot has been thinking.
    for test in [Bits(0, c_int::MIN, 0), Bits(0, 0b100, 0b100), Bits(0, !0b111, !0b111)] {
        rules.extend([(SYS_clock_gettime, vec![test]), (SYS_clock_nanosleep, vec![test])]);
    }
    rules
}

/// The refused calls for which programs need another answer than `EPERM`, by error number.
pub(super) fn special_answers(password: u64) -> [(c_int, Vec<Rule>); 5] {
    // These seem to work and do nothing, since Go, SQLite, `touch` and wrapper scripts give up if
    // they fail. Real ones would lock a shared file, drop it from memory or change its time, or
    // would take a process out of the bot's group.
    let mut skipped = always(&[SYS_flock, SYS_fadvise64, SYS_setsid]);
    skipped.extend(one_of(SYS_fcntl, 1, FCNTL_LOCKS));
    // Python's `subprocess` gives up too. Larger pipes would use up a quota that all bots share.
    skipped.extend(one_of(SYS_fcntl, 1, &[F_SETPIPE_SZ]));
    skipped.push((SYS_utimensat, vec![IsNull(1), IsNull(2)]));
    skipped.push((SYS_setpgid, vec![Test::IsNotPassword(2, password)]));
    // Callers fall back on older calls. A filter cannot read the flags of `clone3`, and a timer
    // that sends SIGCONT would let a paused bot think on.
    let mut unknown = always(&[SYS_clone3, SYS_timer_create, SYS_pidfd_open]);
    unknown.extend(NEWER_CALLS.map(|call| (call, Vec::new())));
    // Callers do without these. `fallocate` could fill a disk between two looks of the watchdog.
    #[rustfmt::skip]
    let unsupported = always(&[
        SYS_fallocate, SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr, SYS_llistxattr,
        SYS_flistxattr,
    ]);
    // Callers fall back on `read` and `write`. These can wait while they hold a pipe's lock.
    let mut invalid = always(&[SYS_splice, SYS_tee]);
    // With an offset, `sendfile` cannot read from a socket or a pipe, so it has nothing to wait for.
    invalid.push((SYS_sendfile, vec![IsNull(2)]));
    let other_requests = vec![(SYS_ioctl, IOCTL_REQUESTS.map(|it| IsNot(1, it)).to_vec())];
    [
        (0, skipped),
        (ENOSYS, unknown),
        (EOPNOTSUPP, unsupported),
        (EINVAL, invalid),
        (ENOTTY, other_requests),
    ]
}

/// The signals that are aimed at anything but the process `pid` or its group.
pub(super) fn signal_rules(pid: c_int) -> Vec<Rule> {
    let calls = [SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];
    calls.map(|call| (call, vec![IsNot(0, pid), IsNot(0, -pid), IsNot(0, 0)])).to_vec()
}

fn always(calls: &[c_long]) -> Vec<Rule> {
    calls.iter().map(|&call| (call, Vec::new())).collect()
}

fn one_of(call: c_long, index: u8, values: &[c_int]) -> Vec<Rule> {
    values.iter().map(|&value| (call, vec![Bits(index, !0, value)])).collect()
}
