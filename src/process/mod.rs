//! Starts a bot's process, talks to it, holds it to its limits and ends it.
//!
//! The files here hold what all systems share. `unix` and `windows` offer the same items, and one of
//! them is the `platform`. `linux` adds pinning, measuring and the sandbox to `unix`.

mod child;
mod exceeded_limit;
mod host;
#[cfg(all(target_os = "linux", not(feature = "unstable-portable")))]
mod linux;
mod locate;
mod pipes;
mod program;
mod responder;
mod sandbox;
mod stopwatch;
mod tail;
#[cfg(unix)]
mod unix;
mod watchdog;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
use unix as platform;
#[cfg(windows)]
use windows as platform;

pub(crate) use child::Child;
pub(crate) use exceeded_limit::ExceededLimit;
pub(crate) use host::{EndedProcess, Host, StartError, check_room, run_to_end};
pub(crate) use locate::{is_installed, is_path, locate};
pub(crate) use pipes::{Event, MAX_LINE_MIB};
pub(crate) use platform::{
    MEASURES_MEMORY, check_sandbox,
    executables::{is_executable, make_executable, with_program_ending},
    interrupts::{Interrupts, exit_on_ctrl_c},
    keeper, prepare, remove_folder,
};
pub(crate) use program::Program;
pub(crate) use responder::Responder;
pub(crate) use sandbox::{Sandbox, installation, is_bin};
pub(crate) use stopwatch::{CoreUse, Lap, Stopwatch};

/// How urgently the user or the system has asked Palestra to stop.
#[derive(PartialEq)]
pub(crate) enum Interrupt {
    CtrlC,
    /// This is SIGTERM, or Ctrl-Break on Windows.
    Terminate,
}
