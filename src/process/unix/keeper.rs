//! The keeper process, which starts one bot at a time and leaves nothing of it behind.

use std::{
    io::{self, Read, Write},
    os::{fd::AsFd, unix::net::UnixStream},
    time::{Duration, Instant},
};

use rustix::{
    event::{PollFd, PollFlags, poll},
    io::retry_on_intr,
    process::{Pid, Signal, WaitOptions, getpid, kill_process, kill_process_group, wait},
};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};

use super::{
    keeper_messages::{self, ExitReport, StartFailure, StartReply, Started},
    os,
    prepared_launch::PreparedLaunch,
    process_table::ProcessTable,
};

/// This hidden command makes `palestra` a keeper.
pub(crate) const COMMAND: &str = "keep";

/// The keeper gives up after this long, since it cannot kill a process that has changed its user or
/// hangs in the kernel.
const CLEANUP_TIMEOUT: Duration = Duration::from_secs(5);

/// Takes requests from the socket on stdin until the referee closes it or dies.
pub(crate) fn serve() -> io::Result<()> {
    let mut referee = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    os::become_keeper()?;
    let (mut signals, handler_end) = UnixStream::pair()?;
    // A signal meant for the whole run only wakes the keeper, which must be the last to go.
    for signal in [SIGCHLD, SIGHUP, SIGINT, SIGTERM] {
        signal_hook::low_level::pipe::register(signal, handler_end.try_clone()?)?;
    }
    ignore_stops();
    let mut last = None;
    while let Some((request, streams)) = keeper_messages::receive(referee.as_fd())? {
        let earlier_cpu = reaped_cpu();
        let launched = PreparedLaunch::for_request(request, last.take())
            .map_err(StartFailure::while_preparing)
            .and_then(|it| Ok((it.launch(streams).map_err(StartFailure::while_starting)?, it)));
        let (pid, prepared) = match launched {
            Ok(launched) => launched,
            Err(failure) => {
                referee.write_all(&keeper_messages::encode(&StartReply::Err(failure))?)?;
                continue;
            }
        };
        // The bot is declared after `prepared`, so it is killed before its folder is removed.
        let bot = RunningBot(pid);
        let scratch = prepared.scratch.as_ref().map(|folder| folder.path.clone());
        let started = Started { pid: pid.as_raw_pid(), scratch, earlier_cpu };
        referee.write_all(&keeper_messages::encode(&StartReply::Ok(started))?)?;
        let Some(status) = bot.wait(&referee, &mut signals)? else { break };
        // A write past the limit fails at once, often before the watchdog has looked.
        let overfilled = status != 0 && prepared.is_overfilled();
        drop(bot);
        last = Some(prepared).filter(PreparedLaunch::is_reusable);
        let cpu = reaped_cpu() - earlier_cpu;
        referee.write_all(&keeper_messages::encode(&ExitReport { status, overfilled, cpu })?)?;
    }
    Ok(())
}

/// A bot's first process. Dropping it kills the bot and its descendants.
struct RunningBot(Pid);

impl RunningBot {
    /// Returns the bot's exit status, or `None` if the referee ends first.
    fn wait(&self, referee: &UnixStream, signals: &mut UnixStream) -> io::Result<Option<i32>> {
        loop {
            let mut either =
                [PollFd::new(referee, PollFlags::IN), PollFd::new(signals, PollFlags::IN)];
            retry_on_intr(|| poll(&mut either, None))?;
            // The referee says nothing while a bot runs, so this is the end of its input.
            if !either[0].revents().is_empty() {
                return Ok(None);
            }
            signals.read_exact(&mut [0])?;
            while let Some((pid, status)) = wait(WaitOptions::NOHANG)? {
                if pid == self.0 {
                    return Ok(Some(status.as_raw()));
                }
            }
        }
    }
}

impl Drop for RunningBot {
    fn drop(&mut self) {
        let _ = kill_process_group(self.0, Signal::KILL);
        let deadline = Instant::now() + CLEANUP_TIMEOUT;
        let mut processes = ProcessTable::default();
        // Orphans come to the keeper, so with no child left there is no descendant either.
        while let Ok(reaped) = wait(WaitOptions::NOHANG)
            && Instant::now() < deadline
        {
            if reaped.is_none() {
                processes.update();
                for pid in processes.descendants(getpid()) {
                    let _ = kill_process(pid, Signal::KILL);
                }
                std::thread::sleep(Duration::from_micros(200));
            }
        }
    }
}

/// Spares the keeper a SIGCHLD each time that the referee stops its bot or lets it go on.
#[expect(unsafe_code, reason = "signal-hook takes no flags")]
fn ignore_stops() {
    // SAFETY: All zeros is a valid `sigaction`, and the handler that is read is put back.
    unsafe {
        let mut action = std::mem::zeroed::<libc::sigaction>();
        libc::sigaction(SIGCHLD, std::ptr::null(), &mut action);
        action.sa_flags |= libc::SA_NOCLDSTOP;
        libc::sigaction(SIGCHLD, &action, std::ptr::null_mut());
    }
}

/// Returns the processor time of all the children that this process has waited for.
#[expect(unsafe_code, reason = "neither std nor rustix has getrusage")]
fn reaped_cpu() -> Duration {
    // SAFETY: All zeros is a valid `rusage`.
    let mut usage = unsafe { std::mem::zeroed::<libc::rusage>() };
    // SAFETY: The call writes to `usage` alone.
    unsafe { libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage) };
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    time(usage.ru_utime) + time(usage.ru_stime)
}
