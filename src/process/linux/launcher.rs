//! Starts one program again and again, in its sandbox if it has one.

use std::{
    env, io,
    os::fd::OwnedFd,
    path::Path,
    sync::{
        Arc, Mutex,
        mpsc::{Receiver, Sender, channel},
    },
    thread,
};

use rustix::{
    process::{Pid, setpgid},
    thread::{gettid, sched_getaffinity, sched_setaffinity},
};

use super::{confine::Confinement, environment, seccomp::Filters, spawn::RawCommand};
use crate::{
    process::{Program, unix::keeper_messages::SANDBOX_FAILED},
    threads::lock,
};

type Streams = [OwnedFd; 3];

/// Holds all that the starts of one program have in common.
pub(in crate::process) enum Launcher {
    Open(RawCommand),
    Sandboxed(Arc<Sandboxed>),
}

pub(in crate::process) struct Sandboxed(RawCommand, Confinement);

impl Launcher {
    /// A program with a sandbox needs a `scratch` folder.
    pub fn new(program: &Program, scratch: Option<&Path>) -> io::Result<Self> {
        let variables = environment::for_program(env::vars_os().collect(), &program.env, scratch);
        let command = RawCommand::new(program, variables)?;
        let Some((sandbox, scratch)) = program.sandbox.as_ref().zip(scratch) else {
            return Ok(Self::Open(command));
        };
        let confinement = Confinement::new(sandbox, scratch, program.limits)?;
        Ok(Self::Sandboxed(Arc::new(Sandboxed(command, confinement))))
    }

    /// Starts the program. It leads a process group of its own, and dies with the keeper.
    #[expect(unsafe_code, reason = "only the child can prepare itself")]
    pub fn launch(&self, streams: Streams) -> io::Result<Pid> {
        static THREAD: Mutex<Option<FilteredThread>> = Mutex::new(None);
        match self {
            // SAFETY: The closure makes one system call and nothing else.
            Self::Open(command) => unsafe { command.spawn(streams, || Ok(setpgid(None, None)?)) },
            Self::Sandboxed(program) => match &mut *lock(&THREAD) {
                Some(thread) => thread.launch(program, streams),
                empty => empty.insert(FilteredThread::start()?).launch(program, streams),
            },
        }
    }
}

/// The thread that starts all of a keeper's sandboxed programs. Installing the seccomp filters
/// costs more than a small bot's whole start, and inheriting them costs nothing. The rest of the
/// keeper stays unfiltered, because it needs calls that the filters refuse.
struct FilteredThread {
    id: Pid,
    requests: Sender<(Arc<Sandboxed>, Streams)>,
    replies: Receiver<io::Result<Pid>>,
}

impl FilteredThread {
    #[expect(unsafe_code, reason = "only the child can confine itself")]
    fn start() -> io::Result<Self> {
        let (requests, inbox) = channel::<(Arc<Sandboxed>, Streams)>();
        let (outbox, replies) = channel();
        thread::Builder::new().spawn(move || {
            let Ok(filters) = Filters::install() else { return Ok(()) };
            // The first reply is the thread's own id.
            outbox.send(Ok(gettid()))?;
            inbox.iter().try_for_each(|(program, streams)| {
                let Sandboxed(command, confinement) = &*program;
                let enter = || confinement.enter(&filters).or(Err(SANDBOX_FAILED.into()));
                // SAFETY: `Confinement::enter` makes only system calls.
                outbox.send(unsafe { command.spawn(streams, enter) })
            })
        })?;
        let id = replies.recv().or(Err(SANDBOX_FAILED))??;
        Ok(Self { id, requests, replies })
    }

    fn launch(&self, program: &Arc<Sandboxed>, streams: Streams) -> io::Result<Pid> {
        // The program inherits the thread's cores, which the filters do not let the thread change.
        if let Ok(cores) = sched_getaffinity(None) {
            sched_setaffinity(Some(self.id), &cores).or(Err(SANDBOX_FAILED))?;
        }
        self.requests.send((Arc::clone(program), streams)).or(Err(SANDBOX_FAILED))?;
        self.replies.recv().or(Err(SANDBOX_FAILED))?
    }
}
