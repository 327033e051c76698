//! Writes seccomp filters in classic BPF, without allocating.

use std::io;

use arrayvec::ArrayVec;
use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_LD, BPF_RET, BPF_W, c_long, sock_filter};

use super::spawn::succeeded;

/// It allows the calls that have no rule.
pub(super) struct Filter(ArrayVec<sock_filter, 256>);

impl Filter {
    /// `opening` must leave the call's number loaded.
    pub fn new(opening: &[sock_filter]) -> Self {
        Self(opening.iter().copied().collect())
    }

    /// For one call or more. `body` must end in an answer, so that the number is still loaded for the
    /// next rule.
    pub fn rule(&mut self, calls: &[c_long], body: &[sock_filter]) {
        for (&call, later) in calls.iter().zip((0..calls.len() as u8).rev()) {
            let past_body = if later == 0 { body.len() as u8 } else { 0 };
            self.0.push(jump(BPF_JEQ, call as u32, later, past_body));
        }
        self.0.extend(body.iter().copied());
    }

    #[expect(unsafe_code, reason = "rustix cannot install a filter")]
    pub fn install(mut self) -> io::Result<()> {
        self.0.push(ALLOW);
        let program = libc::sock_fprog { len: self.0.len() as u16, filter: self.0.as_mut_ptr() };
        let mode = libc::SECCOMP_SET_MODE_FILTER;
        // SAFETY: `program` describes the filter, which outlives the call.
        succeeded(unsafe { libc::syscall(libc::SYS_seccomp, mode, 0, &program) }).map(drop)
    }
}

// Offsets in `struct seccomp_data`.
pub(super) const NUMBER: u32 = 0;
pub(super) const ARCH: u32 = 4;

/// Its low half, which is all that the kernel reads of an `int`.
pub(super) const fn argument(index: u32) -> u32 {
    16 + 8 * index
}

pub(super) const ALLOW: sock_filter = answer(libc::SECCOMP_RET_ALLOW);

/// Answers `then` if an argument is among `values`.
pub(super) fn one_of(
    index: u32,
    values: &[u32],
    then: sock_filter,
    otherwise: sock_filter,
) -> ArrayVec<sock_filter, 16> {
    let tests = values.iter().zip((1..=values.len() as u8).rev());
    let tests = tests.map(|(&value, to_then)| jump(BPF_JEQ, value, to_then, 0));
    [load(argument(index))].into_iter().chain(tests).chain([otherwise, then]).collect()
}

/// Answers `otherwise` unless all 64 bits of an argument are `value`, and else goes on.
pub(super) fn require(index: u32, value: u64, otherwise: sock_filter) -> [sock_filter; 6] {
    let (low, high) = (argument(index), argument(index) + 4);
    let is = |word: u64| jump(BPF_JEQ, word as u32, 1, 0);
    [load(low), is(value), otherwise, load(high), is(value >> 32), otherwise]
}

pub(super) const fn load(offset: u32) -> sock_filter {
    sock_filter { code: (BPF_LD | BPF_W | BPF_ABS) as u16, jt: 0, jf: 0, k: offset }
}

/// Skips `if_true` or `if_false` instructions.
pub(super) const fn jump(test: u32, value: u32, if_true: u8, if_false: u8) -> sock_filter {
    sock_filter { code: (BPF_JMP | test) as u16, jt: if_true, jf: if_false, k: value }
}

pub(super) const fn fail(errno: i32) -> sock_filter {
    answer(libc::SECCOMP_RET_ERRNO | errno as u32)
}

const fn answer(action: u32) -> sock_filter {
    sock_filter { code: BPF_RET as u16, jt: 0, jf: 0, k: action }
}
