//! The keeper's side: starts one bot at a time, and leaves nothing of it behind.

use std::{
    io::{self, Read, Write},
    os::{
        fd::{AsFd, OwnedFd},
        unix::{net::UnixStream, process::CommandExt},
    },
    process::Command,
    time::{Duration, Instant},
};

use rustix::{
    event::{PollFd, PollFlags, poll},
    io::{Errno, retry_on_intr},
    process::{Pid, Signal, WaitOptions, getpid, kill_process, kill_process_group, wait},
};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};

use super::{
    Sandbox, os,
    scratch::Scratch,
    wire::{self, Exit, Order, Outcome, Refusal, Started},
};

/// The hidden command that makes `palestra` a keeper.
pub(crate) const COMMAND: &str = "keep";

/// A process that changed its user, or hangs in the kernel, cannot be killed; do not wait for good.
const SWEEP_TIME: Duration = Duration::from_secs(5);

/// How a child that could not enter its sandbox says so; `exec` never fails with this.
pub(super) const UNCONFINED: Errno = Errno::NOTRECOVERABLE;

/// Takes orders from the socket on stdin until the referee closes it or dies.
pub(crate) fn serve() -> io::Result<()> {
    let mut referee = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    os::become_keeper()?;
    let (mut signals, handler_end) = UnixStream::pair()?;
    // A signal meant for the whole run only wakes the keeper, which must be the last to go.
    for signal in [SIGCHLD, SIGHUP, SIGINT, SIGTERM] {
        signal_hook::low_level::pipe::register(signal, handler_end.try_clone()?)?;
    }
    while let Some((order, streams)) = wire::receive(referee.as_fd())? {
        let mut bot = match Bot::start(&order, streams) {
            Ok(bot) => bot,
            Err(refusal) => {
                referee.write_all(&wire::encode(&Outcome::Err(refusal))?)?;
                continue;
            }
        };
        let earlier_cpu = bot.earlier_cpu;
        let scratch = bot.scratch.as_ref().map(|scratch| scratch.path().to_owned());
        let started = Started { pid: bot.pid.as_raw_nonzero().get(), scratch, earlier_cpu };
        referee.write_all(&wire::encode(&Outcome::Ok(started))?)?;
        let Some(status) = bot.wait(&referee, &mut signals)? else { break };
        // A write past the limit fails at once, often before the watchdog has looked.
        let limit = order.program.limits.scratch;
        let overfilled = status != 0 && bot.scratch.as_ref().is_some_and(|it| it.exceeds(limit));
        drop(bot);
        referee.write_all(&wire::encode(&Exit {
            status,
            overfilled,
            cpu: reaped_cpu() - earlier_cpu,
        })?)?;
    }
    Ok(())
}

/// Dropping it kills the bot and its descendants, and then removes its scratch folder.
struct Bot {
    pid: Pid,
    earlier_cpu: Duration,
    scratch: Option<Scratch>,
}

impl Bot {
    fn start(order: &Order, streams: Vec<OwnedFd>) -> Result<Self, Refusal> {
        let host = |error: io::Error| Refusal { cause: error.to_string(), unrunnable: false };
        let program = &*order.program;
        let [stdin, stdout, stderr] = streams.try_into().map_err(|_| host(Errno::MFILE.into()))?;
        let mut command = Command::new(&program.path);
        command.args(&program.arguments).current_dir(&program.dir).process_group(0);
        command.stdin(stdin).stdout(stdout).stderr(stderr);

        os::pin(&order.cores).map_err(host)?;
        let mut scratch = None;
        if let Some(sandbox) = &program.sandbox {
            let folder = scratch.insert(Scratch::new().map_err(host)?).path();
            Sandbox::set_environment(&mut command, folder);
            os::confine(&mut command, sandbox, folder, program.limits).map_err(host)?;
        }
        os::die_with_keeper(&mut command);

        let earlier_cpu = reaped_cpu();
        match command.spawn() {
            Ok(child) => Ok(Self { pid: Pid::from_child(&child), earlier_cpu, scratch }),
            Err(error) => {
                let hosts = [Errno::AGAIN, Errno::NOMEM, Errno::MFILE, Errno::NFILE, UNCONFINED];
                let unrunnable = Errno::from_io_error(&error).is_none_or(|e| !hosts.contains(&e));
                Err(Refusal { cause: error.to_string(), unrunnable })
            }
        }
    }

    /// The bot's exit status, or `None` when the referee goes first.
    fn wait(&mut self, referee: &UnixStream, signals: &mut UnixStream) -> io::Result<Option<i32>> {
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
                if pid == self.pid {
                    return Ok(Some(status.as_raw()));
                }
            }
        }
    }
}

impl Drop for Bot {
    fn drop(&mut self) {
        let _ = kill_process_group(self.pid, Signal::KILL);
        let deadline = Instant::now() + SWEEP_TIME;
        let mut census = os::Census::new(getpid());
        // Orphans come to the keeper, so with no child left there is no descendant either.
        while let Ok(reaped) = wait(WaitOptions::NOHANG) {
            if Instant::now() > deadline {
                break;
            }
            if reaped.is_none() {
                census.update();
                for (pid, _) in census.descendants() {
                    let _ = kill_process(pid, Signal::KILL);
                }
                std::thread::sleep(Duration::from_micros(200));
            }
        }
    }
}

/// The processor time of all the children that this process has waited for.
#[expect(unsafe_code, reason = "neither std nor rustix has getrusage")]
fn reaped_cpu() -> Duration {
    // SAFETY: all zeros is a valid `rusage`, and the call writes to nothing else.
    let usage = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    time(usage.ru_utime) + time(usage.ru_stime)
}
