//! Compiles the lists in [`system_calls`] into seccomp filters, and installs them.

use std::{array, collections::BTreeMap, env::consts::ARCH, io};

use rustix::process::Pid;
use seccompiler::{
    BpfProgram, SeccompAction,
    SeccompCmpArgLen::{Dword, Qword},
    SeccompCmpOp::{Eq, MaskedEq, Ne},
    SeccompCondition, SeccompFilter, SeccompRule, apply_filter, sock_filter,
};

use super::{
    spawn::succeeded,
    system_calls::{self, Rule, Test},
};
use crate::seed::random_seed;

/// This stands for the bot's id in the signal filter until that is known. No process has it.
const PLACEHOLDER_PID: i32 = 0x7654_3210;

/// The signal filter has fewer instructions than this.
const SIGNAL_FILTER_ROOM: usize = 96;

/// Fails if this machine cannot filter system calls.
pub(super) fn check() -> io::Result<()> {
    if !["x86_64", "aarch64"].contains(&ARCH) {
        return Err(io::Error::other("the sandbox needs an x86-64 or AArch64 processor"));
    }
    let mode = rustix::thread::secure_computing_mode();
    mode.map(drop).map_err(|_| io::Error::other("the sandbox needs a kernel with seccomp"))
}

/// The filters of one thread, which every process that it starts inherits.
pub(super) struct Filters {
    /// `setpgid` works only with this secret in an argument that the call does not use. So a new
    /// process can begin its own group before it runs the bot's code, and never again.
    password: u64,
    signal_filter: BpfProgram,
}

impl Filters {
    /// Filters the calling thread for good. It also forbids new privileges, so that even root does
    /// not get its capabilities back from `exec`.
    pub fn install() -> io::Result<Self> {
        let password = random_seed()?.bits() as u64;
        let (allow, refuse) = (SeccompAction::Allow, SeccompAction::Errno(libc::EPERM as u32));
        let mut filters = vec![compile(system_calls::allowed(), allow.clone(), refuse.clone())?];
        // Each error number needs a filter of its own. If several filters refuse a call, the kernel
        // returns the number of the one that was installed last.
        for (errno, rules) in system_calls::special_answers(password) {
            filters.push(compile(rules, SeccompAction::Errno(errno as u32), allow.clone())?);
        }
        filters.iter().try_for_each(|filter| apply_filter(filter)).map_err(io::Error::other)?;
        let signal_filter = compile(system_calls::signal_rules(PLACEHOLDER_PID), refuse, allow)?;
        Ok(Self { password, signal_filter })
    }

    /// Makes the calling process the leader of a new process group.
    #[expect(unsafe_code, reason = "no wrapper passes a third argument")]
    pub fn start_process_group(&self) -> io::Result<()> {
        // SAFETY: The call takes no pointer.
        succeeded(unsafe { libc::syscall(libc::SYS_setpgid, 0, 0, self.password) }).map(drop)
    }

    /// Lets the caller signal only `pid` and its group, for kernels whose Landlock cannot keep
    /// signals inside. A filter cannot know the ids of later children. This allocates nothing.
    pub fn keep_signals_to(&self, pid: Pid) -> io::Result<()> {
        let pid = pid.as_raw_nonzero().get();
        let filled: [_; SIGNAL_FILTER_ROOM] = array::from_fn(|index| {
            let unused = sock_filter { code: 0, jt: 0, jf: 0, k: 0 };
            let mut instruction = self.signal_filter.get(index).cloned().unwrap_or(unused);
            let constant = instruction.k as i32;
            if constant.wrapping_abs() == PLACEHOLDER_PID {
                instruction.k = (constant.signum() * pid) as u32;
            }
            instruction
        });
        let filter = filled.get(..self.signal_filter.len()).unwrap_or_default();
        apply_filter(filter).map_err(|_| io::ErrorKind::Other.into())
    }
}

fn compile(
    rules: Vec<Rule>,
    on_match: SeccompAction,
    otherwise: SeccompAction,
) -> io::Result<BpfProgram> {
    let condition = |test| match test {
        Test::Bits(index, mask, value) => {
            SeccompCondition::new(index, Dword, MaskedEq(mask as u64), value as u64)
        }
        Test::IsNot(index, value) => SeccompCondition::new(index, Dword, Ne, value as u64),
        Test::IsNull(index) => SeccompCondition::new(index, Qword, Eq, 0),
        Test::IsNotPassword(index, password) => SeccompCondition::new(index, Qword, Ne, password),
    };
    let build = || {
        let mut by_call = BTreeMap::<_, Vec<_>>::new();
        for (call, tests) in rules {
            // To seccompiler, a call with no rule at all matches whatever its arguments are.
            let chain = by_call.entry(call).or_default();
            if !tests.is_empty() {
                let conditions = tests.into_iter().map(condition).collect::<Result<_, _>>()?;
                chain.push(SeccompRule::new(conditions)?);
            }
        }
        SeccompFilter::new(by_call, otherwise, on_match, ARCH.try_into()?)?.try_into()
    };
    build().map_err(|error: seccompiler::BackendError| io::Error::other(error))
}

#[cfg(test)]
mod tests {
    use std::{os::fd::AsRawFd, thread};

    use libc::*;

    use super::*;

    /// Returns the error number of a call, or 0 if it succeeds.
    #[expect(unsafe_code, reason = "the filter is about raw calls")]
    fn errno(call: c_long, [a, b, c]: [c_long; 3]) -> c_int {
        // SAFETY: The tests pass no pointer but null.
        let result = succeeded(unsafe { syscall(call, a, b, c, 0, 0, 0) });
        result.map_or_else(|error| error.raw_os_error().unwrap(), |_| 0)
    }

    fn in_filtered_thread(test: impl FnOnce(Filters) + Send) {
        thread::scope(|scope| scope.spawn(|| test(Filters::install().unwrap())).join().unwrap());
    }

    #[test]
    fn each_kind_of_call_gets_its_answer() {
        let file = tempfile::tempfile().unwrap();
        let fd = c_long::from(file.as_raw_fd());
        let process_clock = |pid: u32| c_long::from((!(pid as i32) << 3) | 2);
        // An allowed call with a null pointer gets as far as EFAULT.
        let cases = [
            (SYS_getpid, [0; 3], 0),
            (SYS_inotify_init1, [0; 3], EPERM),
            (SYS_mincore, [0; 3], EPERM),
            (SYS_fcntl, [fd, F_GETFL.into(), 0], 0),
            (SYS_fcntl, [fd, F_SETLEASE.into(), F_RDLCK.into()], EPERM),
            (SYS_fcntl, [fd, 1 << 32 | c_long::from(F_SETLEASE), F_RDLCK.into()], EPERM),
            (SYS_fcntl, [fd, F_SETLKW.into(), 0], 0),
            (SYS_ioctl, [fd, FIOCLEX as c_long, 0], 0),
            (SYS_ioctl, [fd, FS_IOC_GETFLAGS as c_long, 0], ENOTTY),
            (SYS_madvise, [0, 0, MADV_DONTNEED.into()], 0),
            (SYS_madvise, [0, 0, MADV_PAGEOUT.into()], EPERM),
            (SYS_clock_gettime, [process_clock(0), 0, 0], EFAULT),
            (SYS_clock_gettime, [process_clock(std::process::id()), 0, 0], EPERM),
            (SYS_socketpair, [AF_UNIX.into(), (SOCK_STREAM | SOCK_CLOEXEC).into(), 0], EFAULT),
            (SYS_socketpair, [AF_UNIX.into(), SOCK_DGRAM.into(), 0], EPERM),
            // The kernel itself would call both of these invalid.
            (SYS_clone, [CLONE_THREAD.into(), 0, 0], EINVAL),
            (SYS_clone, [(CLONE_THREAD | CLONE_NEWUSER).into(), 0, 0], EPERM),
            (SYS_clone3, [0; 3], ENOSYS),
            (SYS_mseal, [0; 3], ENOSYS),
            (SYS_fallocate, [fd, 0, 1], EOPNOTSUPP),
            (SYS_splice, [0; 3], EINVAL),
            (SYS_sendfile, [fd, fd, 0], EINVAL),
        ];
        in_filtered_thread(|_| {
            for (call, arguments, expected) in cases {
                assert_eq!(errno(call, arguments), expected, "call {call} with {arguments:?}");
            }
        });
    }

    #[test]
    fn the_signal_filter_lets_through_only_its_own_process() {
        let own = rustix::process::getpid();
        let other = Pid::from_raw(own.as_raw_nonzero().get() + 1).unwrap();
        for (allowed, expected) in [(own, 0), (other, EPERM)] {
            in_filtered_thread(|filters| {
                filters.keep_signals_to(allowed).unwrap();
                // Signal 0 only asks whether a signal could be sent.
                assert_eq!(errno(SYS_kill, [std::process::id().into(), 0, 0]), expected);
            });
        }
    }

    #[test]
    fn no_call_is_listed_both_with_and_without_tests() {
        let special = system_calls::special_answers(1).map(|(_, rules)| rules);
        for rules in special.into_iter().chain([system_calls::allowed()]) {
            for (call, _) in rules.iter().filter(|(_, tests)| tests.is_empty()) {
                assert_eq!(rules.iter().filter(|rule| rule.0 == *call).count(), 1, "call {call}");
            }
        }
    }
}
