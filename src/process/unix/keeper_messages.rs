//! The messages between the referee and a keeper, which are lines of JSON on a socket pair.

use std::{
    io::{self, ErrorKind, IoSlice, IoSliceMut},
    mem::MaybeUninit,
    os::fd::{BorrowedFd, OwnedFd},
    path::PathBuf,
    time::Duration,
};

use rustix::{
    io::{Errno, FdFlags, fcntl_setfd, retry_on_intr},
    net::{
        RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
        SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
    },
};
use serde::{Deserialize, Serialize};

use crate::process::Program;

/// Asks a keeper to start a program. The program's stdin, stdout and stderr are sent with it.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct StartRequest {
    pub program: Program,
    /// An empty list leaves the bot unpinned.
    pub cores: Vec<usize>,
}

/// The answer to a [`StartRequest`].
pub(super) type StartReply = Result<Started, StartFailure>;

#[derive(Serialize, Deserialize)]
pub(super) struct Started {
    pub pid: i32,
    pub scratch: Option<PathBuf>,
    /// The keeper's earlier bots used this much. The kernel adds this bot's orphans to it.
    pub earlier_cpu: Duration,
}

/// Says who is at fault for a failed start, and why it failed.
#[derive(Serialize, Deserialize)]
pub(super) enum StartFailure {
    Program(String),
    Machine(String),
}

/// A child that cannot enter its sandbox fails with this error, which `exec` never gives.
pub(in crate::process) const SANDBOX_FAILED: Errno = Errno::NOTRECOVERABLE;

impl StartFailure {
    /// Preparing is the machine's job. It fails through the program only for a zero byte in it.
    pub fn while_preparing(error: io::Error) -> Self {
        let has_zero = error.kind() == ErrorKind::InvalidInput && error.raw_os_error().is_none();
        if has_zero { Self::Program(error.to_string()) } else { Self::Machine(error.to_string()) }
    }

    /// A start fails through the program, unless the machine has run short of something.
    pub fn while_starting(error: io::Error) -> Self {
        let cause = error.to_string();
        match Errno::from_io_error(&error) {
            Some(SANDBOX_FAILED) => Self::Machine("the kernel refused the sandbox".into()),
            Some(Errno::AGAIN | Errno::NOMEM | Errno::MFILE | Errno::NFILE) => Self::Machine(cause),
            _ => Self::Program(cause),
        }
    }
}

/// A keeper sends this after [`Started`], once the bot and all of its descendants are gone.
#[derive(Serialize, Deserialize)]
pub(super) struct ExitReport {
    /// This is the raw status from `wait`.
    pub status: i32,
    /// The bot failed with too much in its scratch folder.
    pub overfilled: bool,
    pub cpu: Duration,
}

pub(super) fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}

const STREAMS_SPACE: usize = rustix::cmsg_space!(ScmRights(3));

/// Sends the beginning of `bytes`, and returns how much that was.
pub(super) fn send(socket: BorrowedFd, bytes: &[u8], streams: &[BorrowedFd]) -> io::Result<usize> {
    let mut space = [MaybeUninit::uninit(); STREAMS_SPACE];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !streams.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(streams));
    }
    Ok(sendmsg(socket, &[IoSlice::new(bytes)], &mut control, SendFlags::empty())?)
}

/// Waits for the next request. `None` means that the referee is gone.
pub(super) fn receive(socket: BorrowedFd) -> io::Result<Option<(StartRequest, Vec<OwnedFd>)>> {
    let (mut line, mut streams) = (Vec::new(), Vec::new());
    while !line.ends_with(b"\n") {
        let mut chunk = [0; 4096];
        let mut space = [MaybeUninit::uninit(); STREAMS_SPACE];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let received = retry_on_intr(|| {
            recvmsg(socket, &mut [IoSliceMut::new(&mut chunk)], &mut control, RecvFlags::empty())
        })?;
        if received.bytes == 0 {
            return Ok(None);
        }
        line.extend(&chunk[..received.bytes]);
        for message in control.drain() {
            if let RecvAncillaryMessage::ScmRights(passed) = message {
                streams.extend(passed);
            }
        }
    }
    for stream in &streams {
        fcntl_setfd(stream, FdFlags::CLOEXEC)?;
    }
    Ok(Some((serde_json::from_slice(&line)?, streams)))
}

#[cfg(test)]
mod tests {
    use std::ffi::CString;

    use super::*;

    #[test]
    fn a_failed_start_is_blamed_on_the_right_party() {
        let blames_program = |failure| matches!(failure, StartFailure::Program(_));
        let start = |errno: Errno| blames_program(StartFailure::while_starting(errno.into()));
        assert!([Errno::NOENT, Errno::NOEXEC, Errno::ACCESS].into_iter().all(start));
        assert!(![Errno::AGAIN, Errno::NOMEM, Errno::MFILE, SANDBOX_FAILED].into_iter().any(start));
        let zero_byte = CString::new("a\0").unwrap_err();
        assert!(blames_program(StartFailure::while_preparing(zero_byte.into())));
        assert!(!blames_program(StartFailure::while_preparing(Errno::INVAL.into())));
    }
}
