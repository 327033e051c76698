//! The referee's ends of a bot's stdin, stdout and stderr.

use std::{
    future::poll_fn,
    io,
    mem::MaybeUninit,
    ops::Range,
    pin::Pin,
    task::{Context, Poll, ready},
    thread,
    time::Duration,
};

use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    time::Sleep,
};

use super::{
    platform::streams::{self, BotEnd, Receiver, Sender},
    tail::Tail,
};

pub(crate) const MAX_LINE_MIB: usize = 1;

/// While more than this waits in the outbox, the referee reads no more lines from the bot.
const MAX_BACKLOG_BYTES: usize = 16 << 20;

const CHUNK_BYTES: usize = 16 << 10;

pub(crate) enum Event {
    /// A whole line has come, which [`Pipes::line`] returns.
    Line,
    /// The whole outbox has been sent.
    Sent,
    /// A line is longer than the limit, which for a bot is [`MAX_LINE_MIB`].
    Overlong,
    /// The bot's stdout has ended, as it does when the bot dies.
    Closed,
    Alarm,
}

/// What a wait without the runtime has found. An output is ready if it has bytes or has ended.
pub(super) struct Readiness {
    pub is_stdin_broken: bool,
    pub stdout: bool,
    pub stderr: bool,
}

/// A bot's three streams, with their buffers. A stream is `None` once it has ended.
#[derive(Default)]
pub(crate) struct Pipes {
    stdin: Option<Sender>,
    stdout: Option<Receiver>,
    stderr: Option<Receiver>,
    /// What is added here is sent to the bot at the next chance.
    pub outbox: Vec<u8>,
    inbox: Vec<u8>,
    /// This is where the last whole line lies in `inbox`.
    line: Range<usize>,
    /// This much of `inbox` has been searched for the next newline.
    searched: usize,
    pub(super) max_line_bytes: usize,
    debug: Tail,
}

impl Pipes {
    /// Makes the pipes, and also returns the bot's ends of them.
    pub fn new() -> io::Result<(Self, [BotEnd; 3])> {
        let (bot_stdin, stdin) = io::pipe()?;
        let (stdout, bot_stdout) = io::pipe()?;
        let (stderr, bot_stderr) = io::pipe()?;
        let pipes = Self {
            stdin: Some(streams::sender(stdin)?),
            stdout: Some(streams::receiver(stdout)?),
            stderr: Some(streams::receiver(stderr)?),
            max_line_bytes: MAX_LINE_MIB << 20,
            ..Self::default()
        };
        Ok((pipes, [bot_stdin.into(), bot_stdout.into(), bot_stderr.into()]))
    }

    /// Keeps all three pipes moving until something happens, or until `alarm` rings. Unless it
    /// `wants_line`, it reads no line and waits only for [`Event::Sent`].
    pub async fn next(&mut self, mut alarm: Pin<&mut Sleep>, wants_line: bool) -> Event {
        poll_fn(|cx| {
            let sent = self.poll_stdin(cx).map(|()| Event::Sent);
            // The alarm comes second, so that alarms that follow each other cannot hide a line.
            let event = match if wants_line { self.poll_line(cx) } else { sent } {
                Poll::Pending => alarm.as_mut().poll(cx).map(|()| Event::Alarm),
                event => event,
            };
            // A flood on stderr can use up the task's turn, so it must come last.
            poll_debug(&mut self.stderr, cx, &mut self.debug);
            event
        })
        .await
    }

    /// Returns the line of the last [`Event::Line`], with its newline.
    pub fn line(&self) -> &[u8] {
        &self.inbox[self.line.clone()]
    }

    /// Returns what has been received after that line.
    pub fn unread(&self) -> &[u8] {
        &self.inbox[self.line.end..]
    }

    /// Adds that line to the debug output, and returns it.
    pub fn keep_line_as_debug(&mut self) -> &[u8] {
        self.debug.push(&self.inbox[self.line.clone()]);
        self.line()
    }

    /// Ends the bot's input once the outbox is sent, and keeps all of its output as debug output.
    /// The result is ready when both of its output streams have ended.
    pub fn poll_drain(&mut self, cx: &mut Context) -> Poll<()> {
        if self.poll_stdin(cx).is_ready() {
            self.stdin = None;
        }
        self.debug.push(&self.inbox[self.line.end..]);
        self.inbox.truncate(self.line.end);
        poll_debug(&mut self.stdout, cx, &mut self.debug);
        poll_debug(&mut self.stderr, cx, &mut self.debug);
        if self.stdout.is_none() && self.stderr.is_none() { Poll::Ready(()) } else { Poll::Pending }
    }

    /// Returns the end of the debug output that has come since the last call.
    pub fn take_debug(&mut self) -> String {
        // While answers come at once, the pipe can fill without the runtime hearing of it.
        read_now(&self.stderr, &mut self.debug.bytes);
        self.debug.take()
    }

    /// Sends the outbox, and takes the answer if it comes at once. This is for a quick bot on this
    /// thread's core, because handing it the core costs less than waiting in the runtime.
    pub fn send_and_read_at_once(&mut self) -> Option<Event> {
        if self.outbox.is_empty() {
            // The answer may have come together with a line of debug output.
            return self.find_line();
        }
        if !self.unread().is_empty() || !self.send_now() {
            return None;
        }
        self.forget_lines();
        // Nearly always, the write has already let the bot run.
        if !read_now(&self.stdout, &mut self.inbox) {
            thread::yield_now();
            read_now(&self.stdout, &mut self.inbox);
        }
        self.find_line()
    }

    /// Moves all three pipes once, without the runtime. If none is ready, this blocks for up to
    /// `timeout`.
    pub(super) fn next_blocking(&mut self, timeout: Duration) -> Option<Event> {
        if !self.outbox.is_empty() {
            self.send_now();
        }
        if let Some(event) = self.find_line() {
            return Some(event);
        }
        self.forget_lines();
        let stdin = self.stdin.as_ref().filter(|_| !self.outbox.is_empty());
        let outputs = [self.stdout.as_ref(), self.stderr.as_ref()];
        let ready = streams::wait_until_ready(stdin, outputs, timeout);
        if ready.is_stdin_broken {
            self.stdin = None;
        }
        // A stream that is ready and has no bytes has ended.
        if ready.stderr {
            let mut bytes = Vec::new();
            if !read_now(&self.stderr, &mut bytes) {
                self.stderr = None;
            }
            self.debug.push(&bytes);
        }
        if ready.stdout && !read_now(&self.stdout, &mut self.inbox) {
            return Some(Event::Closed);
        }
        self.find_line()
    }

    /// Sends what the bot's pipe takes now, and returns whether that was the whole outbox.
    pub(super) fn send_now(&mut self) -> bool {
        let sent = self.stdin.as_ref().and_then(|it| streams::write_now(it, &self.outbox));
        self.outbox.drain(..sent.unwrap_or(0));
        self.outbox.is_empty()
    }

    fn poll_stdin(&mut self, cx: &mut Context) -> Poll<()> {
        while !self.outbox.is_empty() {
            let Some(stdin) = &mut self.stdin else { break };
            match ready!(Pin::new(stdin).poll_write(cx, &self.outbox)) {
                Ok(sent) => drop(self.outbox.drain(..sent)),
                // The bot has died or closed its stdin, which its stdout or its clock will show.
                Err(_) => self.stdin = None,
            }
        }
        self.outbox.clear();
        Poll::Ready(())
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

    /// Takes the next line of those that have already been received.
    pub fn find_line(&mut self) -> Option<Event> {
        let newline = self.inbox[self.searched..].iter().position(|&byte| byte == b'\n');
        self.searched = newline.map_or(self.inbox.len(), |at| self.searched + at);
        if self.searched - self.line.end > self.max_line_bytes {
            return Some(Event::Overlong);
        }
        newline.map(|_| {
            self.searched += 1;
            self.line = self.line.end..self.searched;
            Event::Line
        })
    }

    /// Drops the lines that have been handed out.
    fn forget_lines(&mut self) {
        self.inbox.drain(..self.line.end);
        self.searched -= self.line.end;
        self.line = 0..0;
    }
}

/// Appends the next bytes of `stream` to `buffer`, and returns whether there were any. Unlike the
/// runtime's own reads, this does not wait for an event.
fn read_now(stream: &Option<Receiver>, buffer: &mut Vec<u8>) -> bool {
    stream.as_ref().is_some_and(|stream| streams::read_now(stream, buffer))
}

/// Keeps all that `stream` has now as debug output.
fn poll_debug(stream: &mut Option<Receiver>, cx: &mut Context, debug: &mut Tail) {
    while poll_chunk(stream, cx, |bytes| debug.push(bytes)) == Poll::Ready(true) {}
}

/// Hands `sink` the next bytes of `stream`. The result is `false` once the stream has ended.
fn poll_chunk(
    stream: &mut Option<Receiver>,
    cx: &mut Context,
    sink: impl FnOnce(&[u8]),
) -> Poll<bool> {
    let Some(receiver) = stream else { return Poll::Ready(false) };
    let mut space = [MaybeUninit::uninit(); CHUNK_BYTES];
    let mut chunk = ReadBuf::uninit(&mut space);
    if ready!(Pin::new(receiver).poll_read(cx, &mut chunk)).is_err() || chunk.filled().is_empty() {
        *stream = None;
    }
    sink(chunk.filled());
    Poll::Ready(stream.is_some())
}

#[cfg(all(test, unix))]
mod tests {
    use rustix::io::{read, write};

    use super::*;

    /// The runtime never gets a turn here, so only the quick path can move the bytes.
    #[tokio::test]
    async fn the_quick_path_sends_and_reads_without_the_runtime() {
        let (mut pipes, [stdin, stdout, stderr]) = Pipes::new().unwrap();
        write(&stdout, b"note\nanswer\nhalf").unwrap();
        write(&stderr, b"trace").unwrap();
        pipes.outbox.extend(b"turn\n");
        for line in ["note\n", "answer\n"] {
            assert!(matches!(pipes.send_and_read_at_once(), Some(Event::Line)));
            assert_eq!(pipes.line(), line.as_bytes());
        }
        assert!(pipes.send_and_read_at_once().is_none());
        assert_eq!(pipes.unread(), b"half");
        assert_eq!(read(&stdin, &mut [0; 99]), Ok("turn\n".len()));
        assert_eq!([pipes.take_debug(), pipes.take_debug()], ["trace", ""]);
    }
}
