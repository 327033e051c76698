//! A running bot, as the referee talks to it.

use std::{
    future::poll_fn,
    pin::Pin,
    sync::Arc,
    task::Poll,
    time::{Duration, Instant},
};

use tokio::time::Sleep;

use super::{
    keeper_handle::KeeperHandle,
    pipes::{Event, Pipes},
    tree::{ExceededLimit, ProcessTree},
};

/// A running bot. Dropping it kills the bot and all that it started.
pub(crate) struct Child {
    pipes: Pipes,
    pub(super) tree: Arc<ProcessTree>,
    pub(super) keeper: KeeperHandle,
}

impl Child {
    pub(super) fn new(pipes: Pipes, tree: Arc<ProcessTree>, keeper: KeeperHandle) -> Self {
        Self { pipes, tree, keeper }
    }

    /// What is added here is sent during [`Self::next`] or [`Self::send_without_waiting`].
    pub fn outbox(&mut self) -> &mut Vec<u8> {
        &mut self.pipes.outbox
    }

    /// Sends the outbox, and takes the answer if it comes at once. This is for a bot that is quick
    /// and shares this thread's core: handing it the core costs less than a wait in the runtime.
    pub fn send_and_read_at_once(&mut self) -> Option<Event> {
        self.pipes.send_and_read_at_once()
    }

    /// Keeps all three pipes moving until something happens, or until `alarm` rings `at` that time.
    pub async fn next(&mut self, mut alarm: Pin<&mut Sleep>, at: Instant) -> Event {
        alarm.as_mut().reset(at.into());
        poll_fn(|cx| match alarm.as_mut().poll(cx) {
            Poll::Ready(()) => Poll::Ready(Event::Alarm),
            Poll::Pending => self.pipes.poll(cx),
        })
        .await
    }

    /// Like [`Self::next`], but reads no line: it only waits for [`Event::Sent`].
    pub async fn flush(&mut self, mut alarm: Pin<&mut Sleep>, at: Instant) -> Event {
        alarm.as_mut().reset(at.into());
        poll_fn(|cx| {
            self.pipes.poll_stderr(cx);
            match self.pipes.poll_stdin(cx) {
                Poll::Ready(()) => Poll::Ready(Event::Sent),
                Poll::Pending => alarm.as_mut().poll(cx).map(|()| Event::Alarm),
            }
        })
        .await
    }

    /// Sends as much as the bot's pipe takes now, for a message that needs no answer.
    pub fn send_without_waiting(&mut self) {
        self.tree.resume();
        self.pipes.send_now();
    }

    /// The line of the last [`Event::Line`], with its ending.
    pub fn line(&self) -> &[u8] {
        &self.pipes.inbox[self.pipes.line.clone()]
    }

    /// What has come after the last whole line.
    pub fn partial_line(&self) -> &[u8] {
        &self.pipes.inbox[self.pipes.line.end..]
    }

    /// Files the last line as debug output.
    pub fn keep_line(&mut self) {
        self.pipes.debug.push(&self.pipes.inbox[self.pipes.line.clone()]);
    }

    /// The end of the debug output since the last call.
    pub fn take_debug(&mut self) -> String {
        self.pipes.take_debug()
    }

    /// The processor time of the bot and its descendants so far.
    pub fn cpu(&self) -> Duration {
        self.tree.cpu()
    }

    /// Measures now what the watchdog measures from time to time.
    pub fn exceeded_limit(&self) -> Option<ExceededLimit> {
        self.tree.inspect()
    }

    pub(super) fn into_parts(self) -> (Pipes, Arc<ProcessTree>, KeeperHandle) {
        (self.pipes, self.tree, self.keeper)
    }
}
