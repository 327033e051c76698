//! The referee's ends of a bot's stdin, stdout and stderr.

use std::{
    io,
    mem::MaybeUninit,
    ops::Range,
    os::fd::OwnedFd,
    pin::Pin,
    task::{Context, Poll, ready},
    thread,
};

use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::unix::pipe::{Receiver, Sender},
};

use super::tail::Tail;

pub(crate) const MAX_LINE_BYTES: usize = 1 << 20;

/// With this much unread, the referee stops listening to a bot until it has caught up.
const MAX_BACKLOG_BYTES: usize = 16 << 20;

const CHUNK_BYTES: usize = 16 << 10;
const PIPE_BYTES: usize = 64 << 10;

pub(crate) enum Event {
    /// See [`Child::line`].
    Line,
    /// The bot has been handed all of the outbox.
    Sent,
    /// A line is past [`MAX_LINE_BYTES`].
    Overlong,
    /// Its stdout has ended, as it does when the bot dies.
    Closed,
    Alarm,
}

/// A stream is `None` once it has ended.
pub(super) struct Pipes {
    stdin: Option<Sender>,
    stdout: Option<Receiver>,
    stderr: Option<Receiver>,
    pub outbox: Vec<u8>,
    pub inbox: Vec<u8>,
    /// The last whole line in `inbox`.
    pub line: Range<usize>,
    /// How far `inbox` has been searched for the next newline.
    searched: usize,
    pub debug: Tail,
}

impl Pipes {
    /// Also returns the bot's ends.
    pub fn new() -> io::Result<(Self, [OwnedFd; 3])> {
        let (bot_stdin, stdin) = io::pipe()?;
        let (stdout, bot_stdout) = io::pipe()?;
        let (stderr, bot_stderr) = io::pipe()?;
        let pipes = Self {
            stdin: Some(Sender::from_owned_fd(stdin.into())?),
            stdout: Some(Receiver::from_owned_fd(stdout.into())?),
            stderr: Some(Receiver::from_owned_fd(stderr.into())?),
            outbox: Vec::new(),
            inbox: Vec::new(),
            line: 0..0,
            searched: 0,
            debug: Tail::default(),
        };
        Ok((pipes, [bot_stdin.into(), bot_stdout.into(), bot_stderr.into()]))
    }

    /// Ends the bot's input once the outbox is sent, and files all of its output as debug output.
    /// Ready when both of its streams have ended.
    pub fn poll_drain(&mut self, cx: &mut Context) -> Poll<()> {
        if self.poll_stdin(cx).is_ready() {
            self.stdin = None;
        }
        self.debug.push(&self.inbox[self.line.end..]);
        self.inbox.truncate(self.line.end);
        while poll_chunk(&mut self.stdout, cx, |bytes| self.debug.push(bytes)) == Poll::Ready(true)
        {
        }
        self.poll_stderr(cx);
        if self.stdout.is_none() && self.stderr.is_none() { Poll::Ready(()) } else { Poll::Pending }
    }

    pub fn take_debug(&mut self) -> String {
        // While answers come at once, a pipe's worth can gather that the runtime has not heard of.
        for _ in 0..PIPE_BYTES / CHUNK_BYTES {
            if !read_now(&self.stderr, |bytes| self.debug.push(bytes)) {
                break;
            }
        }
        self.debug.take()
    }

    pub fn send_and_read_at_once(&mut self) -> Option<Event> {
        if self.outbox.is_empty() || self.line.end < self.inbox.len() || !self.send_now() {
            return None;
        }
        self.forget_lines();
        let mut read = || read_now(&self.stdout, |bytes| self.inbox.extend_from_slice(bytes));
        // More often than not, the write has already let the bot run.
        if !read() {
            thread::yield_now();
            read();
        }
        self.find_line()
    }

    /// Returns whether the bot's pipe took all of the outbox.
    pub fn send_now(&mut self) -> bool {
        let sent = self.stdin.as_ref().and_then(|it| rustix::io::write(it, &self.outbox).ok());
        self.outbox.drain(..sent.unwrap_or(0));
        self.outbox.is_empty()
    }

    pub fn poll(&mut self, cx: &mut Context) -> Poll<Event> {
        let _ = self.poll_stdin(cx);
        let event = self.poll_line(cx);
        // After stdout: a flood here can use up the task's turn, and must not starve the reply.
        self.poll_stderr(cx);
        event
    }

    pub fn poll_stdin(&mut self, cx: &mut Context) -> Poll<()> {
        while !self.outbox.is_empty() {
            let Some(stdin) = &mut self.stdin else { break };
            match ready!(Pin::new(stdin).poll_write(cx, &self.outbox)) {
                Ok(sent) => drop(self.outbox.drain(..sent)),
                // The bot is dead or deaf, which its stdout or its clock will show.
                Err(_) => self.stdin = None,
            }
        }
        self.outbox.clear();
        Poll::Ready(())
    }

    pub fn poll_stderr(&mut self, cx: &mut Context) {
        while poll_chunk(&mut self.stderr, cx, |bytes| self.debug.push(bytes)) == Poll::Ready(true)
        {
        }
    }

    fn poll_line(&mut self, cx: &mut Context) -> Poll<Event> {
        if self.outbox.len() > MAX_BACKLOG_BYTES {
            return Poll::Pending;
        }
        loop {
            if let Some(event) = self.find_line() {
                return Poll::Ready(event);
            }
            self.forget_lines();
            let inbox = &mut self.inbox;
            if !ready!(poll_chunk(&mut self.stdout, cx, |bytes| inbox.extend_from_slice(bytes))) {
                return Poll::Ready(Event::Closed);
            }
        }
    }

    fn find_line(&mut self) -> Option<Event> {
        let newline = self.inbox[self.searched..].iter().position(|&byte| byte == b'\n');
        self.searched = newline.map_or(self.inbox.len(), |at| self.searched + at);
        if self.searched - self.line.end > MAX_LINE_BYTES {
            return Some(Event::Overlong);
        }
        newline.map(|_| {
            self.searched += 1;
            self.line = self.line.end..self.searched;
            Event::Line
        })
    }

    /// Those that have been handed out.
    fn forget_lines(&mut self) {
        self.inbox.drain(..self.line.end);
        self.searched -= self.line.end;
        self.line = 0..0;
    }
}

/// Hands `sink` the next bytes of `stream`, and tells whether there were any. Unlike the runtime's
/// own reads, it asks the kernel even when no event has come.
fn read_now(stream: &Option<Receiver>, sink: impl FnOnce(&[u8])) -> bool {
    let mut space = [MaybeUninit::uninit(); CHUNK_BYTES];
    let read = stream.as_ref().and_then(|stream| rustix::io::read(stream, &mut space).ok());
    read.filter(|(bytes, _)| !bytes.is_empty()).map(|(bytes, _)| sink(bytes)).is_some()
}

/// Hands `sink` the next bytes of `stream`. `false` means that it has ended.
fn poll_chunk(
    stream: &mut Option<Receiver>,
    cx: &mut Context,
    sink: impl FnOnce(&[u8]),
) -> Poll<bool> {
    let Some(receiver) = stream else { return Poll::Ready(false) };
    let mut space = [MaybeUninit::uninit(); CHUNK_BYTES];
    let mut chunk = ReadBuf::uninit(&mut space);
    let open =
        ready!(Pin::new(receiver).poll_read(cx, &mut chunk)).is_ok() && !chunk.filled().is_empty();
    if open {
        sink(chunk.filled());
    } else {
        *stream = None;
    }
    Poll::Ready(open)
}
