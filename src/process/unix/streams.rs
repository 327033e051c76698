//! The referee's ends of pipes, which can be used with or without the runtime.

use std::{
    io::{self, PipeReader, PipeWriter},
    os::fd::{AsFd, OwnedFd},
    time::Duration,
};

use arrayvec::ArrayVec;
use rustix::{
    buffer::spare_capacity,
    event::{PollFd, PollFlags, poll},
};
pub(in crate::process) use tokio::net::unix::pipe::{Receiver, Sender};

use crate::process::pipes::Readiness;

const PIPE_BYTES: usize = 64 << 10;

pub(in crate::process) type BotEnd = OwnedFd;

pub(in crate::process) fn sender(pipe: PipeWriter) -> io::Result<Sender> {
    Sender::from_owned_fd(pipe.into())
}

pub(in crate::process) fn receiver(pipe: PipeReader) -> io::Result<Receiver> {
    Receiver::from_owned_fd(pipe.into())
}

/// Sends what the pipe takes now, and returns how much that was.
#[inline]
pub(in crate::process) fn write_now(stream: &Sender, bytes: &[u8]) -> Option<usize> {
    rustix::io::write(stream, bytes).ok()
}

/// Appends the bytes that `stream` has now to `buffer`, and returns whether there were any.
#[inline]
pub(in crate::process) fn read_now(stream: &Receiver, buffer: &mut Vec<u8>) -> bool {
    buffer.reserve(PIPE_BYTES);
    rustix::io::read(stream, spare_capacity(buffer)).is_ok_and(|bytes| bytes > 0)
}

/// Blocks for up to `timeout`, until `stdin` has room or one of the outputs is ready.
pub(in crate::process) fn wait_until_ready(
    stdin: Option<&Sender>,
    [stdout, stderr]: [Option<&Receiver>; 2],
    timeout: Duration,
) -> Readiness {
    let streams = [
        stdin.map(|it| (it.as_fd(), PollFlags::OUT)),
        stdout.map(|it| (it.as_fd(), PollFlags::IN)),
        stderr.map(|it| (it.as_fd(), PollFlags::IN)),
    ];
    let open = streams.iter().flatten().map(|&(fd, flags)| PollFd::from_borrowed_fd(fd, flags));
    let mut open = ArrayVec::<_, 3>::from_iter(open);
    // A signal ends the wait with nothing ready, which the caller takes as a short timeout.
    let _ = poll(&mut open, timeout.try_into().ok().as_ref());
    let mut reports = open.iter().map(PollFd::revents);
    let [stdin, stdout, stderr] =
        streams.map(|stream| stream.and_then(|_| reports.next()).unwrap_or(PollFlags::empty()));
    // For a pipe that nobody reads, Linux reports an error, and macOS a hang-up.
    let is_stdin_broken = stdin.intersects(PollFlags::ERR | PollFlags::HUP);
    Readiness { is_stdin_broken, stdout: !stdout.is_empty(), stderr: !stderr.is_empty() }
}
