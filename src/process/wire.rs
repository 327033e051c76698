//! What the referee and a keeper say to each other: lines of JSON on a socket pair.

use std::{
    borrow::Cow,
    io::{self, IoSlice, IoSliceMut},
    mem::MaybeUninit,
    os::fd::{BorrowedFd, OwnedFd},
    path::PathBuf,
    time::Duration,
};

use rustix::{
    io::{FdFlags, fcntl_setfd, retry_on_intr},
    net::{
        RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
        SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
    },
};
use serde::{Deserialize, Serialize};

use super::Program;

/// Comes with the bot's stdin, stdout and stderr.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Order<'a> {
    pub program: Cow<'a, Program>,
    /// Empty to leave the bot unpinned.
    pub cores: Cow<'a, [usize]>,
}

/// The answer to an [`Order`].
pub(super) type Outcome = Result<Started, Refusal>;

#[derive(Serialize, Deserialize)]
pub(super) struct Started {
    pub pid: i32,
    pub scratch: Option<PathBuf>,
    /// What the keeper's earlier bots used, which the kernel adds this bot's orphans to.
    pub earlier_cpu: Duration,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Refusal {
    pub cause: String,
    /// The program is at fault, not the machine.
    pub unrunnable: bool,
}

/// Follows [`Started`], once the bot and all of its descendants are gone.
#[derive(Serialize, Deserialize)]
pub(super) struct Exit {
    /// As `wait` gives it.
    pub status: i32,
    /// It failed with too much in its scratch folder.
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

/// Waits for the next order. `None` means that the referee is gone.
pub(super) fn receive(socket: BorrowedFd) -> io::Result<Option<(Order<'static>, Vec<OwnedFd>)>> {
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
