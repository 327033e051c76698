//! A helper process that answers lines while its caller waits, as a rules program does.
//!
//! It has a keeper and the watchdog's limits, as a bot has. Unlike a bot, it is never paused, and
//! it can be used with or without a runtime.

use std::{
    io,
    sync::LazyLock,
    thread,
    time::{Duration, Instant},
};

use tokio::runtime::{Builder, Runtime};

use super::{
    Child, EndedProcess, Event, Host, Program, StartError, pipes::Pipes,
    stopwatch::count_responder_time,
};

/// A wait is made of steps of this length. Only that much of each step counts, so the time for
/// which the run was suspended does not.
const WAIT_STEP: Duration = Duration::from_millis(20);

/// After a shorter wait than this, asking the kernel about it would cost more than it tells.
const MEASURED_WAIT: Duration = Duration::from_millis(2);

/// This runtime only starts and ends responders.
static RUNTIME: LazyLock<io::Result<Runtime>> =
    LazyLock::new(|| Builder::new_current_thread().enable_all().build());

pub(crate) struct Responder {
    host: Host,
    child: Child,
    /// The process had waited this long for a core when that was last measured.
    queued: Duration,
}

impl Responder {
    /// Starts `program` on the cores of this thread. Its lines may have up to `max_line_bytes`.
    pub fn start(program: &Program, max_line_bytes: usize) -> Result<Self, StartError> {
        let mut host = Host::new(0).map_err(StartError::Machine)?;
        let mut child = block_on(host.start(program)).map_err(StartError::Machine)??;
        child.pipes.max_line_bytes = max_line_bytes;
        Ok(Self { host, child, queued: Duration::ZERO })
    }

    pub fn pipes(&mut self) -> &mut Pipes {
        &mut self.child.pipes
    }

    /// Sends the outbox and waits for a line. The wait comes off `time_left`, and once that is used
    /// up, the result is [`Event::Alarm`].
    pub fn next(&mut self, time_left: &mut Duration) -> Event {
        let (mut waited, mut event) = (Duration::ZERO, None);
        while event.is_none() && waited < *time_left {
            let began = Instant::now();
            event = self.child.pipes.next_blocking(WAIT_STEP);
            waited += began.elapsed().min(WAIT_STEP + MEASURED_WAIT);
        }
        let mut queued = Duration::ZERO;
        if waited > MEASURED_WAIT {
            let total = self.child.tree.queued();
            queued = total.saturating_sub(std::mem::replace(&mut self.queued, total)).min(waited);
        }
        count_responder_time(waited - queued, queued);
        *time_left = time_left.saturating_sub(waited);
        event.unwrap_or(Event::Alarm)
    }

    /// Ends the program's input, and kills it if it has not exited after `grace`.
    pub fn close(mut self, grace: Duration) -> io::Result<EndedProcess> {
        block_on(self.host.close(self.child, grace))
    }
}

/// Runs `work` on a thread of its own, because the calling thread may be inside another runtime.
fn block_on<T: Send>(work: impl Future<Output = T> + Send) -> io::Result<T> {
    let runtime = RUNTIME.as_ref().map_err(|error| io::Error::other(error.to_string()))?;
    thread::scope(|scope| {
        let thread = thread::Builder::new().spawn_scoped(scope, || runtime.block_on(work))?;
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
