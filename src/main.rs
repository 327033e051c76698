//! The `palestra` command.

use std::{process::ExitCode, thread};

/// The main thread has this much stack on Linux and macOS, but only an eighth of it on Windows.
const STACK_BYTES: usize = 8 << 20;

fn main() -> ExitCode {
    if cfg!(windows)
        && let Ok(thread) = thread::Builder::new().stack_size(STACK_BYTES).spawn(palestra::main)
    {
        return thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    }
    palestra::main()
}
