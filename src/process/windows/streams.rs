//! The referee's ends of pipes, which can be used with or without the runtime.
//!
//! Windows cannot wait for an anonymous pipe to be ready. So each pipe has a thread that blocks on
//! it, and that shares a buffer with the referee.

use std::{
    collections::VecDeque,
    io::{self, PipeReader, PipeWriter, Read, Write},
    os::windows::io::OwnedHandle,
    pin::Pin,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    task::{Context, Poll, Wake, Waker},
    thread::{self, Thread},
    time::Duration,
};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use crate::{process::pipes::Readiness, threads::lock};

/// A buffer counts as full with this much in it, as a pipe does on Linux.
const BUFFER_BYTES: usize = 64 << 10;

pub(in crate::process) type BotEnd = OwnedHandle;

/// The bot's stdin. When it is dropped, the pipe closes after the bytes that are on their way.
pub(in crate::process) struct Sender(Stream);

pub(in crate::process) struct Receiver(Stream);

pub(in crate::process) fn sender(mut pipe: PipeWriter) -> io::Result<Sender> {
    let send_all = move |shared: &Shared| {
        loop {
            let bytes = Vec::from(shared.wait_for(|bytes| !bytes.is_empty()).bytes.clone());
            if bytes.is_empty() || pipe.write_all(&bytes).is_err() {
                break;
            }
            shared.change(|state| drop(state.bytes.drain(..bytes.len())));
        }
    };
    Stream::start(send_all).map(Sender)
}

pub(in crate::process) fn receiver(mut pipe: PipeReader) -> io::Result<Receiver> {
    let receive_all = move |shared: &Shared| {
        let mut chunk = vec![0; BUFFER_BYTES];
        while !shared.wait_for(|bytes| bytes.len() < BUFFER_BYTES).has_ended {
            let Ok(length @ 1..) = pipe.read(&mut chunk) else { break };
            shared.change(|state| state.bytes.extend(&chunk[..length]));
        }
    };
    Stream::start(receive_all).map(Receiver)
}

/// Sends what the buffer takes now, and returns how much that was.
pub(in crate::process) fn write_now(stream: &Sender, bytes: &[u8]) -> Option<usize> {
    let shared = &stream.0.0;
    let mut state = lock(&shared.state);
    if state.has_ended {
        return None;
    }
    let length = bytes.len().min(BUFFER_BYTES - state.bytes.len());
    state.bytes.extend(&bytes[..length]);
    shared.thread_may_go_on.notify_one();
    Some(length)
}

/// Appends the bytes that `stream` has now to `buffer`, and returns whether there were any.
pub(in crate::process) fn read_now(stream: &Receiver, buffer: &mut Vec<u8>) -> bool {
    stream.take(usize::MAX, |bytes| buffer.extend_from_slice(bytes)) > 0
}

/// Blocks for up to `timeout`, until `stdin` has room or one of the outputs is ready.
pub(in crate::process) fn wait_until_ready(
    stdin: Option<&Sender>,
    outputs: [Option<&Receiver>; 2],
    timeout: Duration,
) -> Readiness {
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    let ready_outputs = || outputs.map(|stream| stream.is_some_and(|it| it.is_ready(&waker)));
    if !stdin.is_some_and(|it| it.is_ready(&waker)) && ready_outputs() == [false; 2] {
        thread::park_timeout(timeout);
    }
    let [stdout, stderr] = ready_outputs();
    let is_stdin_broken = stdin.is_some_and(|it| lock(&it.0.0.state).has_ended);
    Readiness { is_stdin_broken, stdout, stderr }
}

impl Sender {
    fn is_ready(&self, waker: &Waker) -> bool {
        self.0.is_ready(waker, |bytes| bytes.len() < BUFFER_BYTES)
    }
}

impl AsyncWrite for Sender {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        if !self.is_ready(cx.waker()) {
            return Poll::Pending;
        }
        Poll::Ready(write_now(&self, bytes).ok_or(io::ErrorKind::BrokenPipe.into()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

impl Receiver {
    fn is_ready(&self, waker: &Waker) -> bool {
        self.0.is_ready(waker, |bytes| !bytes.is_empty())
    }

    /// Hands `sink` up to `limit` bytes, and returns how many that were.
    fn take(&self, limit: usize, sink: impl FnOnce(&[u8])) -> usize {
        let shared = &self.0.0;
        let bytes = &mut lock(&shared.state).bytes;
        let length = bytes.len().min(limit);
        sink(&bytes.make_contiguous()[..length]);
        bytes.drain(..length);
        shared.thread_may_go_on.notify_one();
        length
    }
}

impl AsyncRead for Receiver {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context,
        out: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        // As with the runtime's own pipes, a flood of output must not keep timers from ringing.
        let turn = std::task::ready!(tokio::task::coop::poll_proceed(cx));
        if !self.is_ready(cx.waker()) {
            return Poll::Pending;
        }
        turn.made_progress();
        self.take(out.remaining(), |bytes| out.put_slice(bytes));
        Poll::Ready(Ok(()))
    }
}

/// The referee's hold on what it shares with a pipe's thread.
struct Stream(Arc<Shared>);

impl Stream {
    /// Runs `work` on a new thread. The stream ends when that returns.
    fn start(work: impl FnOnce(&Shared) + Send + 'static) -> io::Result<Self> {
        let shared = Arc::new(Shared::default());
        let stream = Self(Arc::clone(&shared));
        thread::Builder::new().spawn(move || {
            work(&shared);
            shared.change(|state| state.has_ended = true);
        })?;
        Ok(stream)
    }

    /// Says whether the stream has ended or its buffer `suits`. If not, `waker` hears of a change.
    fn is_ready(&self, waker: &Waker, suits: fn(&VecDeque<u8>) -> bool) -> bool {
        let mut state = lock(&self.0.state);
        let is_ready = state.has_ended || suits(&state.bytes);
        state.referee = (!is_ready).then(|| waker.clone());
        is_ready
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        lock(&self.0.state).has_ended = true;
        self.0.thread_may_go_on.notify_one();
    }
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    thread_may_go_on: Condvar,
}

#[derive(Default)]
struct State {
    bytes: VecDeque<u8>,
    /// The referee has dropped the stream, or the bot has closed its end.
    has_ended: bool,
    referee: Option<Waker>,
}

/// These are for the pipe's thread.
impl Shared {
    /// Blocks until the stream has ended or its buffer `suits`.
    fn wait_for(&self, suits: fn(&VecDeque<u8>) -> bool) -> MutexGuard<'_, State> {
        let must_wait = |state: &mut State| !state.has_ended && !suits(&state.bytes);
        let state = self.thread_may_go_on.wait_while(lock(&self.state), must_wait);
        state.unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes a change, and wakes the referee if it is waiting for one.
    fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = lock(&self.state);
        change(&mut state);
        let referee = state.referee.take();
        drop(state);
        referee.into_iter().for_each(Waker::wake);
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}
