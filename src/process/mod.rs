//! Starts a bot's process, talks to it, holds it to its limits and ends it. All the code that
//! depends on the operating system is here.
//!
//! Each bot is the child of a *keeper*, a small `palestra` process that adopts whatever the bot
//! leaves behind and kills it all when the bot ends or the referee does, however that happens.

mod child;
mod ended_cpu;
mod host;
pub(crate) mod keeper;
mod keeper_handle;
mod keeper_messages;
#[cfg(target_os = "linux")]
mod linux;
mod locate;
mod pipes;
#[cfg(not(target_os = "linux"))]
mod portable;
mod prepared_launch;
mod process_table;
mod procfs;
mod program;
mod responder;
mod sandbox;
mod scratch;
mod stopwatch;
mod tail;
mod tree;
mod watchdog;

#[cfg(target_os = "linux")]
use linux as os;
#[cfg(not(target_os = "linux"))]
use portable as os;

pub(crate) use child::Child;
pub(crate) use host::{EndedProcess, Host, StartError, check_room, prepare, run_to_end};
pub(crate) use locate::{is_executable, is_installed, locate, make_executable};
pub(crate) use os::{MEASURES_MEMORY, check_sandbox};
pub(crate) use pipes::{Event, MAX_LINE_MIB};
pub(crate) use program::Program;
pub(crate) use responder::Responder;
pub(crate) use sandbox::{Sandbox, installation, is_bin};
pub(crate) use scratch::remove_folder;
pub(crate) use stopwatch::{CoreUse, Lap, Stopwatch};
pub(crate) use tree::ExceededLimit;
