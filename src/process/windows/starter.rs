//! Starts the bots of one worker, each in a job of its own.

use std::{
    env, io,
    os::windows::process::CommandExt,
    process::{Child, Command},
    sync::Arc,
};

use windows_sys::Win32::{
    Foundation::{
        ERROR_ACCESS_DENIED, ERROR_BAD_EXE_FORMAT, ERROR_BAD_FORMAT, ERROR_ELEVATION_REQUIRED,
        ERROR_EXE_MACHINE_TYPE_MISMATCH, ERROR_FILE_NOT_FOUND, ERROR_PATH_NOT_FOUND,
        ERROR_SXS_CANT_GEN_ACTCTX,
    },
    System::Threading::{CREATE_NO_WINDOW, CREATE_SUSPENDED},
};

use super::{KeeperHandle, ProcessTree, check_sandbox, executables, streams::BotEnd, system};
use crate::process::{Program, StartError};

/// With these errors, a start has failed through the program. Any other cause, such as a virus
/// scanner that holds the file, must not count against the bot.
const FAULTS_OF_THE_PROGRAM: [u32; 8] = [
    ERROR_ACCESS_DENIED,
    ERROR_BAD_EXE_FORMAT,
    ERROR_BAD_FORMAT,
    ERROR_ELEVATION_REQUIRED,
    ERROR_EXE_MACHINE_TYPE_MISMATCH,
    ERROR_FILE_NOT_FOUND,
    ERROR_PATH_NOT_FOUND,
    ERROR_SXS_CANT_GEN_ACTCTX,
];

/// Unless this variable is set, Python reads and writes pipes in the system's old code page.
const PYTHON_ENCODING: &str = "PYTHONIOENCODING";

pub(in crate::process) struct Starter;

impl Starter {
    /// No cores are claimed, since bots are not pinned.
    pub fn new(_cores: usize) -> io::Result<Self> {
        Ok(Self)
    }

    /// Starts `program`, with `streams` as its stdin, stdout and stderr.
    pub async fn start(
        &mut self,
        program: &Program,
        streams: [BotEnd; 3],
    ) -> Result<(Arc<ProcessTree>, KeeperHandle), StartError> {
        if program.sandbox.is_some() {
            check_sandbox().map_err(StartError::Machine)?;
        }
        let tree = Arc::new(ProcessTree::new(program.limits).map_err(StartError::Machine)?);
        let mut first = create_suspended(program, streams).map_err(blame)?;
        if let Err(error) = tree.job.add(&first).and_then(|()| system::resume(&first)) {
            let _ = first.kill();
            return Err(StartError::Machine(error));
        }
        let keeper = KeeperHandle::new(&tree, first).map_err(StartError::Machine)?;
        Ok((tree, keeper))
    }

    /// A keeper serves one bot only.
    pub fn take_back(&mut self, _: KeeperHandle) {}
}

/// Creates a process that does not run yet, so that it can start nothing outside its job.
fn create_suspended(program: &Program, [stdin, stdout, stderr]: [BotEnd; 3]) -> io::Result<Child> {
    let python = executables::python_for(&program.path);
    let mut command = Command::new(python.as_ref().unwrap_or(&program.path));
    command.args(python.map(|_| &program.path)).args(&program.arguments);
    if env::var_os(PYTHON_ENCODING).is_none() {
        command.env(PYTHON_ENCODING, "utf-8");
    }
    command.envs(&program.env).current_dir(&program.dir);
    // With a hidden console of its own, the bot gets neither Ctrl-C nor Ctrl-Break from the user's.
    command.creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW);
    command.stdin(stdin).stdout(stdout).stderr(stderr).spawn()
}

fn blame(error: io::Error) -> StartError {
    match error.raw_os_error() {
        Some(code) if FAULTS_OF_THE_PROGRAM.contains(&(code as u32)) => {
            StartError::Unrunnable(error.to_string())
        }
        _ => StartError::Machine(error),
    }
}
